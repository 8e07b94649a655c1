"""The `restore_project` command: restore a deleted project."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.soft_deletion import get_deleted_project_by_name, restore_project


class Command(ProjectCommand):
    help = "Brings a deleted project back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--name", default="", help="a new name, if its own has been taken")

    def run(self, **options: Any) -> CommandResult:
        project = get_deleted_project_by_name(options["project"])
        restore_project(project, None, options["name"])
        return CommandResult({"restored": project.name}, [f'"{project.name}" is back.'])
