"""A real deployment with an owner, eight annotators and a project, and a load simulator."""

import json
import os
import random
import signal
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count
from uuid import UUID, uuid4

import httpx
import psutil

from annotation.models.fields import unpack_senses
from tests.support.files import make_instance_row, write_file
from tests.support.server import Installation

ANNOTATORS = [f"annotator{number}" for number in range(8)]
_WORDS = ["工地", "缺少", "建筑", "学生", "准备", "考试", "公司", "生产", "新型", "会议", "讨论"]
_SETUP_SCRIPT = """
import json
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from annotation.models import Member
from annotation.services.projects.creation import create_project
from annotation.services.accounts.api_tokens import create_token

users = [User.objects.create_superuser("owner"), *map(User.objects.create_user, {annotators})]
project = create_project("lab", "zh", users[0])
for user in users[1:]:
    project.members.create(user=user, name=user.username, role=Member.Role.ANNOTATOR)
for kind in ("inventory", "instances", "background"):
    call_command("import_data", "lab", kind + ".jsonl", "--as", kind)
keys = {{}}
for user in users:
    browser = Client()
    browser.force_login(user)
    keys[user.username] = [user.pk, browser.session.session_key, create_token(user, "test")]
open("keys.json", "w").write(json.dumps(keys))
"""


def generate_sentences(sentence_count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(_WORDS, k=8)) for _ in range(sentence_count)]


def generate_instance_rows(row_count, seed, senses=("stuff", "papers")):
    return [
        make_instance_row(f"{text}[材料]{seed}{index}。", senses[index % 2], id=f"{seed}-{index}")
        for index, text in enumerate(generate_sentences(row_count, seed))
    ]


def populate_installation(installation):
    """Create the users, the project and its data in `installation`, and return it."""
    data_directory = installation.data_directory
    write_file(
        data_directory / "inventory.jsonl",
        [{"lemma": "材料", "sense": s} for s in ("stuff", "papers")],
    )
    write_file(
        data_directory / "instances.jsonl",
        generate_instance_rows(60, "gold") + generate_instance_rows(400, "open", ("", "")),
    )
    write_file(data_directory / "background.jsonl", [{"text": "工地缺少建筑材料。"}])
    result = installation.run_command("shell", "-c", _SETUP_SCRIPT.format(annotators=ANNOTATORS))
    assert result.returncode == 0, result.stderr
    return installation


def wait_until(condition, timeout=120):
    """Return the first truthy result of `condition`, or fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"`condition` is still false after {timeout} s."
        time.sleep(0.02)
    return result


def list_group_processes(process):
    """Return the live processes in the group of `process`, even if it has exited itself."""
    processes = []
    for candidate in psutil.process_iter():
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            if (
                os.getpgid(candidate.pid) == process.pid
                and candidate.status() != psutil.STATUS_ZOMBIE
            ):
                processes.append(candidate)
    return processes


def kill_process_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    wait_until(lambda: not list_group_processes(process))


class Deployment(Installation):
    """An `Installation` that tracks its subprocesses and provides HTTP clients."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.processes = []

    def spawn_command(self, *arguments):
        self.processes.append(super().spawn_command(*arguments))
        return self.processes[-1]

    def close(self):
        for process in self.processes:
            if list_group_processes(process):
                kill_process_group(process)

    def make_client(self, username="owner"):
        """Return an HTTP client authenticated as `username` for both the pages and the API."""
        credentials = json.loads((self.data_directory / "keys.json").read_text())
        user_id, session_key, token = credentials[username]
        client = httpx.Client(
            base_url=self.url,
            cookies={"senseloom_session": session_key, "senseloom_csrf": "x" * 32},
            headers={"Authorization": f"Bearer {token}", "X-CSRFToken": "x" * 32},
            timeout=120,
            verify=False,  # No TLS is used, and loading certificates is slow.
            trust_env=False,
        )
        client.user = user_id
        return client

    def count_rows(self, table, where="TRUE"):
        return self.execute_sql(f"SELECT count(*) FROM annotation_{table} WHERE {where}")[0][0]

    def start_import(self, kind, rows):
        content = "".join(json.dumps(row) + "\n" for row in rows)
        with self.make_client() as owner:
            files = {"files": ("rows.jsonl", content)}
            return owner.post("/api/v1/projects/1/imports", data={"kind": kind}, files=files)

    def get_job(self, start_response):
        assert start_response.status_code == 202, start_response.text
        with self.make_client() as owner:
            return owner.get(f"/api/v1/projects/1/jobs/{start_response.json()['id']}").json()

    def wait_for_job(self, start_response):
        return wait_until(lambda: (job := self.get_job(start_response))["finished"] and job)

    def find_orphaned_shards(self):
        """Return the names of the corpus directories that no shard row references."""
        referenced = {
            directory for (directory,) in self.execute_sql("SELECT directory FROM annotation_shard")
        }
        return {path.name for path in self.data_directory.glob("corpus/*")} - referenced


class AnnotatorSimulator:
    """Eight threads that label the same instances continuously, retrying as the page does."""

    def __init__(self, *servers):
        self.servers, self.acknowledged, self.failures = servers, [], []
        self._stop_event = threading.Event()
        open_instances_sql = (
            "SELECT id FROM annotation_instance WHERE source_id LIKE 'open%' ORDER BY id"
        )
        self._instance_ids = [pk for (pk,) in servers[0].execute_sql(open_instances_sql)]
        self._sense_ids = [
            pk for (pk,) in servers[0].execute_sql("SELECT id FROM annotation_sense")
        ]

    @contextmanager
    def run_in_background(self):
        threads = [threading.Thread(target=self._submit_labels, args=[name]) for name in ANNOTATORS]
        for thread in threads:
            thread.start()
        try:
            yield self
        finally:
            self._stop_event.set()
            for thread in threads:
                thread.join()

    def wait_for_labels(self, label_count=16):
        expected_count = len(self.acknowledged) + label_count
        wait_until(lambda: len(self.acknowledged) >= expected_count)

    def _submit_labels(self, username):
        clients = [server.make_client(username) for server in self.servers]
        rng = random.Random(username)
        for step in count():
            instance_id = self._instance_ids[step % len(self._instance_ids)]
            sense_id = rng.choice(self._sense_ids)
            label = {
                "id": uuid4().hex,
                "instance": instance_id,
                "senses": [sense_id],
                "view": "single",
            }
            while not self._try_save_label(rng.choice(clients), label):
                if self._stop_event.wait(0.05):
                    return
            self.acknowledged.append((clients[0].user, label))
            if self._stop_event.is_set():
                return

    def _try_save_label(self, client, label):
        try:
            response = client.post(
                "/p/1/labels/", json={"user": client.user, "operations": [label]}
            )
        except httpx.TransportError:
            return False
        if response.status_code == 200 and response.json()["refused"] == []:
            return True
        self.failures.append((response.status_code, response.text))
        return False

    def assert_stored_once(self, deployment):
        """Assert one event per acknowledged label, and that each user's latest label is current."""
        history = deployment.execute_sql(
            "SELECT operation FROM annotation_event WHERE action = 'label'"
        )
        stored = sorted(UUID(str(operation)).hex for (operation,) in history if operation)
        assert stored == sorted(label["id"] for _, label in self.acknowledged)
        labels = deployment.execute_sql(
            "SELECT user_id, instance_id, senses FROM annotation_label "
            "JOIN annotation_member ON annotation_member.id = member_id"
        )
        latest_senses = {
            (user, submitted["instance"]): tuple(submitted["senses"])
            for user, submitted in self.acknowledged
        }
        assert sorted(
            ((user, instance_id), unpack_senses(s)) for user, instance_id, s in labels
        ) == sorted(latest_senses.items())
