"""Distributed execution with a real Dask scheduler and two workers, all on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from distributed import Client

from annotation.core.parallel import SCHEDULER_VARIABLE, map_parallel
from annotation.core.parallel import dask as cluster_module
from annotation.errors import Refusal
from annotation.models import Project, Sentence
from annotation.services.importing.analyser_choice import set_analyser
from annotation.stats.shard import TextShard
from annotation.text.languages.chinese import Chinese
from disambig.encoders.encoder import EncoderSpan
from disambig.evaluation.learning_curves import compute_learning_curves
from disambig.evaluation.splits import Protocol
from disambig.evaluation.sweep import Sweep, expand_grid
from disambig.methods import METHODS
from tests.disambig.evaluation.test_sweep import dataset
from tests.support.assistance import encoder, encoder_registry, model_directory
from tests.support.files import FileImporter
from tests.support.server import ROOT
from tests.support.texts import generate_chinese_documents

__all__ = ["dataset", "encoder", "encoder_registry", "model_directory"]

pytestmark = pytest.mark.one_database

LOOPBACK_OPTIONS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LoopbackDaskCluster(ExitStack):
    def __init__(self, directory):
        super().__init__()
        self.directory, self.workers = directory, {}
        file = directory / "scheduler.json"
        self.scheduler = self.start_process("scheduler", "--port", "0", "--scheduler-file", file)
        self.client = self.enter_context(
            Client(scheduler_file=str(file), set_as_default=False, timeout=120)
        )
        self.address = self.client.scheduler.address

    def start_process(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK_OPTIONS]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        process = subprocess.Popen(command, cwd=self.directory, env=environment)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def ensure_workers(self, count):
        while len(self.workers) < count:
            options = ("--nthreads", "1", "--no-nanny", "--local-directory", self.directory)
            process = self.start_process("worker", self.address, *options)
            self.workers[process.pid] = process
        self.client.wait_for_workers(count, timeout=120)

    def count_executed_tasks(self):
        """Return the total number of tasks that the workers have executed."""
        return sum(self.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.fixture(scope="module")
def dask_cluster(tmp_path_factory):
    with LoopbackDaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def cluster_runner(dask_cluster):
    """Call a function with the scheduler configured, and assert that the cluster ran tasks."""
    dask_cluster.ensure_workers(2)

    def run_on_cluster(function):
        initial_count = dask_cluster.count_executed_tasks()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(SCHEDULER_VARIABLE, dask_cluster.address)
            result = function()
        assert dask_cluster.count_executed_tasks() > initial_count
        return result

    return run_on_cluster


def import_and_dump(directory, name, kind, rows):
    """Import `rows` into a new project `name`, and return its shards and sentences."""
    FileImporter(name, directory, "zh")(kind, rows)
    return dump_project(Project.objects.get(name=name))


def dump_project(project):
    shards = [
        (shard.key, {name: array.tobytes() for name, array in TextShard(shard.path).arrays.items()})
        for shard in project.shards.order_by("pk")
    ]
    sentences = Sentence.objects.filter(document__project=project)
    return shards, list(sentences.values_list("text", "tokens"))


@pytest.mark.parametrize("kind", ["background", "articles"])
def test_distributed_import_matches_local_import(db, tmp_path, cluster_runner, kind):
    rows = generate_chinese_documents(40)
    remote = cluster_runner(partial(import_and_dump, tmp_path, "there", kind, rows))
    assert remote == import_and_dump(tmp_path, "here", kind, rows)


def test_distributed_change_of_analyser_matches_a_local_import(db, tmp_path, cluster_runner):
    rows = generate_chinese_documents(40)
    FileImporter("there", tmp_path, "zh")("articles", rows)
    for name in ("there", "here"):
        FileImporter(name, tmp_path, "zh")("wordlist", "建筑材料 n\n整理 0\n")
    project = Project.objects.get(name="there")
    before = dump_project(project)
    cluster_runner(partial(set_analyser, project, "rjieba"))
    assert before != dump_project(project) == import_and_dump(tmp_path, "here", "articles", rows)


def test_distributed_sweeps_and_curves_match_local_results(dataset, cluster_runner):
    def run_studies():
        methods = expand_grid(METHODS["colla-disam"], {"neighbours": (0, 1, 3), "window": (1, 2)})
        curves = compute_learning_curves([METHODS["mfs"]()], dataset, Protocol())
        trials = Sweep(methods, dataset, Protocol()).trials
        return curves, [(trial.to_json(), trial.credits, trial.evidence_counts) for trial in trials]

    assert cluster_runner(run_studies) == run_studies()


def test_distributed_vectors_match_local_vectors(encoder, cluster_runner):
    spans = [EncoderSpan(f"The bank lent {number} pounds.", 4, 8) for number in range(20)]
    remote = cluster_runner(partial(encoder.get_vectors, spans))
    encoder.cache.path.unlink()
    assert np.array_equal(remote, encoder.get_vectors(spans))


def test_remote_exception_keeps_its_type(cluster_runner):
    def assert_division_fails():
        with pytest.raises(ZeroDivisionError):
            list(map_parallel(divmod, [(1, 1), (1, 0)]))

    cluster_runner(assert_division_fails)


def test_killed_worker_does_not_change_the_result(db, tmp_path, dask_cluster, monkeypatch):
    rows = generate_chinese_documents(4000)
    expected, _ = import_and_dump(tmp_path, "here", "background", rows)
    dask_cluster.ensure_workers(2)
    monkeypatch.setenv(SCHEDULER_VARIABLE, dask_cluster.address)
    monkeypatch.setattr(Chinese, "characters_per_second", 5000)

    pid_file = tmp_path / "victim"

    def call_or_kill_worker(function, number, *arguments):
        if number == 10 and not pid_file.exists():
            pid_file.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*arguments)

    def map_with_worker_kill(function, calls, *options):
        numbered_calls = ((function, number, *call) for number, call in enumerate(calls))
        return map_parallel(call_or_kill_worker, numbered_calls, *options)

    monkeypatch.setattr("annotation.stats.shard_builder.map_parallel", map_with_worker_kill)
    assert import_and_dump(tmp_path, "there", "background", rows)[0] == expected
    assert dask_cluster.workers.pop(int(pid_file.read_text())).wait(30) == -signal.SIGKILL


def test_missing_workers_and_lost_scheduler_are_reported(tmp_path, monkeypatch):
    with LoopbackDaskCluster(tmp_path) as cluster:
        monkeypatch.setenv(SCHEDULER_VARIABLE, cluster.address)
        with monkeypatch.context() as patch, pytest.raises(Refusal, match="has no workers"):  # noqa: PT012
            patch.setattr(cluster_module, "CONNECT_TIMEOUT_SECONDS", 2)
            list(map_parallel(abs, [(1,)]))
        cluster.ensure_workers(1)
        cluster.client.close()
        results = map_parallel(time.sleep, [(0,), (0,), *[(1,)] * 20])
        next(results)
        cluster.scheduler.kill()
        with pytest.raises(Refusal, match="went away"):
            list(results)


def test_scheduler_lost_while_fetching_a_result_is_reported(tmp_path, monkeypatch):
    with LoopbackDaskCluster(tmp_path) as cluster:
        monkeypatch.setenv(SCHEDULER_VARIABLE, cluster.address)
        cluster.ensure_workers(1)
        cluster.client.close()
        gather = Client._gather

        async def kill_scheduler_and_gather(*arguments, **options):
            cluster.scheduler.kill()
            cluster.scheduler.wait()
            return await gather(*arguments, **options)

        monkeypatch.setattr(Client, "_gather", kill_scheduler_and_gather)
        with pytest.raises(Refusal, match="went away"):
            list(map_parallel(abs, [(1,)] * 8))


def test_unreachable_scheduler_is_reported_and_nothing_is_imported(db, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_TIMEOUT_SECONDS", 0.5)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        monkeypatch.setenv(SCHEDULER_VARIABLE, f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}")
        with pytest.raises(Refusal, match=r"No Dask scheduler answers at tcp://127\.0\.0\.1"):
            import_and_dump(tmp_path, "new", "background", generate_chinese_documents(1))
    assert not Project.objects.exists()
