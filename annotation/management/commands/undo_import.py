"""The `undo_import` command: undo an import, or list a project's imports."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.importing.listing import get_import_by_id, list_import_summaries
from annotation.services.importing.undo import undo_import
from annotation.services.projects.creation import get_project_by_name


class Command(ProjectCommand):
    help = "Undoes an import. Without a number it lists the project's imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("number", nargs="?", type=int, metavar="NUMBER")

    def run(self, **options: Any) -> CommandResult:
        project = get_project_by_name(options["project"])
        if options["number"] is None:
            rows = list_import_summaries(project)
            lines = [f"{row['id']:4}  {row['files'][0]['name']}  {row['summary']}" for row in rows]
            return CommandResult({"imports": rows}, lines or ["Nothing has been imported."])
        message = undo_import(get_import_by_id(project, options["number"]))
        return CommandResult({"message": message}, [message])
