"""Run the WSGI application in granian worker processes."""

import gc
import multiprocessing
import os
import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from annotation.core.watchdog import start_parent_watchdog

_GC_THRESHOLD = 50_000
_THREAD_STACK_BYTES = 32 << 20
"""granian's request threads get Rust's default of 2 MiB, which OpenBLAS overflows when it
factorises a matrix. Only the pages that a thread uses take memory."""


def run_server(address: str, port: int, process_count: int, prepare: Callable[[], None]) -> None:
    """Serve on `address` and `port` until SIGINT or SIGTERM.

    The `process_count` processes load the application while `prepare` runs, and accept requests
    once it returns.
    """
    os.environ["RUST_MIN_STACK"] = str(_THREAD_STACK_BYTES)
    ready_reader, ready_writer = multiprocessing.Pipe(duplex=False)

    def prepare_and_notify() -> None:
        with ready_writer:
            prepare()

    threading.Thread(target=prepare_and_notify, daemon=True).start()
    server = Granian(
        "wsdsite.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        workers=process_count,
        blocking_threads=8,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        # Ctrl+C signals granian's worker twice, which hangs it. The browser resends an interrupted
        # label.
        workers_kill_timeout=1,
    )
    server.serve(
        target_loader=partial(_load_application, os.getpid(), ready_reader), wrap_loader=False
    )


def _load_application(parent_pid: int, ready_reader: Connection[None, None]) -> Any:
    start_parent_watchdog(parent_pid)  # an orphaned process would keep the port bound
    gc.disable()
    application = import_module("wsdsite.wsgi").application
    import_module(settings.ROOT_URLCONF)
    gc.freeze()
    # With the default threshold, a page of many rows soon triggers a full collection (0.1 s).
    gc.set_threshold(_GC_THRESHOLD)
    gc.enable()
    wait([ready_reader])
    return application
