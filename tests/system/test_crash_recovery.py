"""Recovery after a server, worker or command is killed."""

import os
import random
import signal
import time

import pytest

from annotation.text.model import Tokens
from tests.support.files import write_file
from tests.system.deployments import (
    AnnotatorSimulator,
    generate_instance_rows,
    generate_sentences,
    kill_process_group,
    list_group_processes,
    wait_until,
)

KILL_COUNT = int(os.environ.get("KILLS", 3))


def test_acknowledged_labels_survive_a_killed_server(deployment):
    rng = random.Random(0)
    with AnnotatorSimulator(deployment.start()).run_in_background() as simulator:
        for _ in range(KILL_COUNT):
            simulator.wait_for_labels(rng.randint(8, 60))
            time.sleep(rng.random() / 50)
            kill_process_group(deployment.process)
            deployment.start()
        simulator.wait_for_labels()
    simulator.assert_stored_once(deployment)
    assert simulator.failures == []
    print(f"{len(simulator.acknowledged)} labels, each stored once, after {KILL_COUNT} kills")


def kill_parent_only(process):
    """Kill only `process`, as the OOM killer would, and wait for its children to exit."""
    process.kill()
    process.wait()
    wait_until(lambda: not list_group_processes(process), 30)


def test_change_of_analyser_resumes_after_its_command_is_killed(deployment):
    for kind, rows in (
        ("instances", generate_instance_rows(6000, "new")),
        ("wordlist", [{"lemma": "准备考试"}]),
    ):
        path = write_file(deployment.data_directory / "more.jsonl", rows)
        deployment.run_json_command("import_data", "lab", path, "--as", kind)
    before = [deployment.count_rows(table) for table in ("instance", "gold", "shard")]
    command = deployment.spawn_command("set_analyser", "lab", "rjieba")
    wait_until(lambda: deployment.count_rows("import", "analysis_step > 1000"))
    kill_parent_only(command)
    assert deployment.run_json_command("set_analyser", "lab", "rjieba")["pending_imports"] == 0
    assert [deployment.count_rows(table) for table in ("instance", "gold", "shard")] == before
    for text, packed in deployment.execute_sql("SELECT text, tokens FROM annotation_sentence"):
        assert Tokens.from_bytes(packed).lemmas.count("准备考试") == text.count("准备考试")
    assert deployment.find_orphaned_shards() == set()


def test_import_is_retried_after_its_worker_is_killed(deployment):
    deployment.start("--no-worker")
    before = deployment.count_rows("sentence")
    start_response = deployment.start_import("instances", generate_instance_rows(6000, "new"))
    assert "No worker is running" in deployment.get_job(start_response)["message"]
    with deployment.make_client() as owner:
        assert "No worker is running" in owner.get(f"/p/1/jobs/{start_response.json()['id']}/").text

    worker = deployment.spawn_command("worker")
    wait_until(lambda: deployment.count_rows("sentence") > before)
    kill_parent_only(worker)
    assert deployment.get_job(start_response)["state"] == "waiting"

    deployment.spawn_command("worker")
    assert deployment.wait_for_job(start_response)["state"] == "done"
    assert deployment.count_rows("instance", "source_id LIKE 'new%'") == 6000
    assert (
        deployment.count_rows("gold"),
        deployment.count_rows("sentence"),
        deployment.count_rows("import"),
    ) == (
        6060,
        before + 6000,
        4,
    )
    assert deployment.find_orphaned_shards() == set()
    assert list((deployment.data_directory / "uploads").glob("*/**/*.jsonl")) == []


def test_a_killed_import_command_is_rolled_back(deployment):
    tables = ("document", "sentence", "instance", "gold", "import", "shard")
    before = {table: deployment.count_rows(table) for table in tables}
    file = write_file(deployment.data_directory / "new.jsonl", generate_instance_rows(6000, "new"))
    command = deployment.spawn_command("import_data", "lab", file, "--as", "instances")
    wait_until(lambda: deployment.count_rows("sentence") > before["sentence"])
    kill_parent_only(command)

    deployment.run_json_command("agreement", "lab")
    assert {table: deployment.count_rows(table) for table in tables} == before
    assert deployment.find_orphaned_shards() == set()


def test_background_import_is_retried_after_its_worker_is_killed(deployment):
    deployment.start("--no-worker")
    texts = [
        {"text": f"{text}。工地缺少建筑材料。" * 60} for text in generate_sentences(1200, "count")
    ]
    start_response = deployment.start_import("background", texts)
    worker = deployment.spawn_command("worker")
    wait_until(
        lambda: any(
            deployment.data_directory.joinpath("corpus", name).is_dir()
            for name in deployment.find_orphaned_shards()
        )
    )
    kill_parent_only(worker)
    assert deployment.get_job(start_response)["state"] == "waiting"

    deployment.spawn_command("worker")
    assert deployment.wait_for_job(start_response)["state"] == "done"
    collocations = deployment.run_json_command("collocations", "lab", "--lemma", "材料")[
        "collocations"
    ]
    assert [(row["collocate"], row["count"]) for row in collocations] == [("建筑", 1 + 1200 * 60)]
    assert deployment.find_orphaned_shards() == set()


def test_run_is_marked_failed_when_the_supervised_worker_is_killed(deployment):
    with deployment.start().make_client() as owner:
        start_response = owner.post("/api/v1/projects/1/runs", json={"method": "svm"})
        wait_until(lambda: deployment.get_job(start_response)["state"] == "running")
        [worker] = [
            process
            for process in list_group_processes(deployment.process)
            if "worker" in process.cmdline()
        ]
        worker.kill()
        job = deployment.wait_for_job(start_response)
        assert (job["state"], job["message"][:18]) == ("failed", "The worker stopped")
        count_sql = "SELECT (SELECT count(*) FROM disambig_prediction WHERE run_id = r.id) "
        assert set(deployment.execute_sql(count_sql + "FROM disambig_run r")) <= {(60,)}

        retry_response = owner.post("/api/v1/projects/1/runs", json={"method": "mfs"})
        assert deployment.wait_for_job(retry_response)["state"] == "done"


@pytest.mark.one_database
@pytest.mark.parametrize("stop_method", ["Ctrl+C", "SIGTERM", "SIGKILL"])
def test_stopping_a_busy_server_leaves_no_process(deployment, stop_method):
    deployment.start("--processes", "2")
    start_response = deployment.start_import("instances", generate_instance_rows(12_000, "new"))
    wait_until(lambda: deployment.get_job(start_response)["fraction"] > 0)
    if stop_method == "Ctrl+C":
        os.killpg(deployment.process.pid, signal.SIGINT)
    else:
        deployment.process.send_signal(getattr(signal, stop_method))
    assert deployment.process.wait(30) == (-signal.SIGKILL if stop_method == "SIGKILL" else 0)
    wait_until(lambda: not list_group_processes(deployment.process), 30)
