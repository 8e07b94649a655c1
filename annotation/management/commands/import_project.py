"""The `import_project` command: create a project from an archive."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.archive.reading import read_archive


class Command(ProjectCommand):
    help = "Makes a new project from an archive that `export_data --what project` wrote."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("archive", type=Path, metavar="FILE")

    def run(self, **options: Any) -> CommandResult:
        project = read_archive(options["archive"], options["project"])
        return CommandResult({"project": project.name}, [f'Made the project "{project.name}".'])
