"""The `delete_project` command: soft-delete a project, or purge a deleted one."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from annotation.services.projects.purge import purge_project
from annotation.services.projects.soft_deletion import (
    RETENTION_PERIOD,
    delete_project,
    get_deleted_project_by_name,
)


class Command(ProjectCommand):
    help = f"Deletes a project. restore_project brings it back, for {RETENTION_PERIOD.days} days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--purge",
            action="store_true",
            help="remove a project that is already deleted now, and for good",
        )

    def run(self, **options: Any) -> CommandResult:
        if options["purge"]:
            purge_project(project := get_deleted_project_by_name(options["project"]))
            return CommandResult({"purged": project.name}, [f'"{project.name}" is gone for good.'])
        delete_project(project := get_project_by_name(options["project"]), None)
        restorable_until = f"{project.purge_at:%Y-%m-%d %H:%M} UTC"
        message = (
            f'"{project.name}" is deleted. restore_project brings it back until {restorable_until}.'
        )
        return CommandResult(
            {"deleted": project.name, "restorable_until": restorable_until}, [message]
        )
