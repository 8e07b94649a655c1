"""The `restore` command: load a backup into an empty installation."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.management.base import CommandResult, ResultCommand
from wsdsite.backups import restore_backup
from wsdsite.db.startup import prepare_database


class Command(ResultCommand):
    help = "Fills a new data folder, and a new database of either kind, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path, metavar="FILE")

    def run(self, **options: Any) -> CommandResult:
        data_directory = Path(settings.SENSELOOM_HOME)
        restore_backup(options["file"])
        prepare_database()
        return CommandResult(
            {"home": str(data_directory)}, [f"Restored {options['file']} into {data_directory}."]
        )
