"""The `rename_project` command: change a project's name."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from annotation.services.projects.names import rename_project


class Command(ProjectCommand):
    help = "Gives a project another name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", metavar="NAME", help="its new name")

    def run(self, **options: Any) -> CommandResult:
        rename_project(project := get_project_by_name(options["project"]), options["name"])
        return CommandResult({"name": project.name}, [f'It is now named "{project.name}".'])
