"""The `backup` command: write the whole installation to one zip file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.errors import Refusal
from annotation.management.base import CommandResult, ResultCommand
from wsdsite.backups import write_backup


class Command(ResultCommand):
    help = "Writes all accounts and projects to one file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path, metavar="FILE")

    def run(self, **options: Any) -> CommandResult:
        path, data_directory = options["file"], Path(settings.SENSELOOM_HOME)
        if path.exists() and path.resolve().is_relative_to(data_directory):
            raise Refusal(f"{path} is in the data folder. Choose another name.")
        write_backup(path)
        return CommandResult({"file": str(path)}, [f"Backed up {data_directory} to {path}."])
