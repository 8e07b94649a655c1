"""Parallel mapping over local processes."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from annotation.core.parallel import SCHEDULER_VARIABLE, map_parallel
from annotation.errors import Refusal
from tests.support.server import ROOT


def test_calls_below_min_call_count_run_in_process():
    assert list(map_parallel(os.getpid, [(), ()], min_call_count=3)) == [os.getpid()] * 2


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_max_processes_of_one_uses_a_single_worker():
    interval = sys.getswitchinterval()
    [worker] = set(map_parallel(os.getpid, [()] * 20, max_processes=1))
    assert worker != os.getpid()
    assert sys.getswitchinterval() == interval


def test_exception_is_raised_in_order_and_pool_remains_usable(recwarn):
    results = map_parallel(divmod, [(7, 2), (1, 0), *[(1, 1)] * 20])
    assert next(results) == (3, 1)
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert list(map_parallel(abs, [(-1,), (-2,)])) == [1, 2]
    assert not recwarn


def test_infinite_input_yields_ordered_results_with_bounded_read_ahead():
    consumed = []

    def iter_calls():
        while True:
            consumed.append(len(consumed))
            yield consumed[-1], 2

    results = map_parallel(pow, iter_calls())
    assert [next(results) for _ in range(30)] == [number**2 for number in range(30)]
    assert len(consumed) <= 30 + 2 * os.cpu_count()
    results.close()


def test_workers_exit_when_parent_is_killed():
    script = (
        "import os, time; from annotation.core.parallel import map_parallel\n"
        "for pid in map_parallel(os.getpid, [(), ()]): print(pid, flush=True); time.sleep(60)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE
    ) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([worker], timeout=4)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_cluster_without_the_extra_is_refused(monkeypatch):
    monkeypatch.setenv(SCHEDULER_VARIABLE, "never contacted")
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "annotation.core.parallel.dask", raising=False)
    with pytest.raises(Refusal, match="extra `cluster`"):
        list(map_parallel(abs, [(1,)]))


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_script_without_main_guard_runs_once_and_sends_its_own_function(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os\n"
        "from annotation.core.parallel import map_parallel\n"
        "print('started', flush=True)\n"
        "def is_worker(parent_pid): return os.getpid() != parent_pid\n"
        "print(*map_parallel(is_worker, [(os.getpid(),)] * 2))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    output = subprocess.check_output([sys.executable, script], env=environment, text=True)
    assert output.splitlines() == ["started", "True True"]


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_workers_use_one_blas_thread_unless_configured(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    calls = [("OPENBLAS_NUM_THREADS",), ("OMP_NUM_THREADS",)]
    assert list(map_parallel(os.getenv, calls)) == ["1", "3"]


def test_single_core_runs_calls_in_this_process(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert set(map_parallel(os.getpid, [()] * 4)) == {os.getpid()}


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
@pytest.mark.parametrize("payload_size", [0, 4 << 20])
def test_closing_the_iterator_kills_running_calls(payload_size, recwarn):
    def sleep_and_get_pid(seconds, payload):
        time.sleep(seconds)
        return os.getpid()

    calls = [(seconds, bytes(payload_size)) for seconds in (0, *[60] * 20)]
    results = map_parallel(sleep_and_get_pid, calls, max_processes=1)
    worker = psutil.Process(next(results))
    start_time = time.monotonic()
    results.close()
    assert time.monotonic() - start_time < 20
    assert not worker.is_running()
    assert list(map_parallel(abs, [(-1,), (-2,)])) == [1, 2]
    assert not recwarn
