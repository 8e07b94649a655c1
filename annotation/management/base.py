"""Base classes of Senseloom's management commands."""

import json
import time
from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.core.management.base import BaseCommand, CommandError

from annotation.db.disk_space import reclaim_disk_space
from annotation.db.operational_errors import DISK_FULL_MESSAGE, describe_operational_error
from annotation.errors import Refusal
from annotation.services.importing.recovery import recover_interrupted_imports

_PROGRESS_INTERVAL_SECONDS = 2


class CommandResult(NamedTuple):
    """A command's output, in both JSON and text form."""

    data: dict[str, Any]
    """The value printed with --json."""
    lines: Iterable[str]
    """The lines printed without --json."""


class ResultCommand(BaseCommand, ABC):
    """Prints the result of `run` as text or JSON, and reports a `Refusal` without a traceback."""

    requires_system_checks = ()
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback",
        "--no-color", "--force-color",
    }  # fmt: skip

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON value")

    @abstractmethod
    def run(self, **options: Any) -> CommandResult: ...

    def handle(self, *args: Any, **options: Any) -> None:
        self._last_report_time = time.monotonic()
        try:
            result = self.run(**options)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        finally:
            reclaim_disk_space()
        if options["json"]:
            self.stdout.write(json.dumps(result.data, ensure_ascii=False))
        else:
            self.stdout.write("\n".join(result.lines))

    def report_progress(self, fraction: float, step: str) -> None:
        """Write `fraction` and `step` to stderr, at most once per `_PROGRESS_INTERVAL_SECONDS`."""
        if time.monotonic() - self._last_report_time > _PROGRESS_INTERVAL_SECONDS:
            self.stderr.write(f"{fraction:4.0%} {step}", style_func=str)
            self._last_report_time = time.monotonic()


class ProjectCommand(ResultCommand):
    """A command that takes a project name. It first recovers any interrupted import."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT", help="the project's name")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            recover_interrupted_imports()
        except Exception as error:
            # Commands that only read, such as an export to another disk, must still run.
            if describe_operational_error(error) != DISK_FULL_MESSAGE:
                raise
            self.stderr.write(
                "The disk is full, so an unfinished import cannot be rolled back yet. "
                "The result may include its rows."
            )
        super().handle(*args, **options)
