"""The `worker` command: run background jobs."""

import os
import signal
import sys
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from annotation.core.watchdog import start_parent_watchdog
from wsdsite.server.supervisor import request_restart
from wsdsite.server.worker import run_worker


class Command(BaseCommand):
    help = "Runs background jobs. serve starts one by itself."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervisor-pid", type=int, help=SUPPRESS)

    def handle(self, *args: Any, supervisor_pid: int | None, **options: Any) -> None:
        if supervisor_pid:
            start_parent_watchdog(supervisor_pid)
        if sys.platform != "win32":
            os.nice(10)  # give web requests priority for the CPU
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        run_worker(on_idle=request_restart if supervisor_pid else lambda: None)
