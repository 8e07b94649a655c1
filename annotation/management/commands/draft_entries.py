"""The `draft_entries` command: draft dictionary entries from what a project knows."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name


class Command(ProjectCommand):
    help = "Adds each sense's top collocations and their best examples, as model-labelled."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--lemma",
            action="append",
            default=[],
            metavar="W",
            help="repeatable (default: every word with instances)",
        )

    def run(self, **options: Any) -> CommandResult:
        from annotation.services.dictionary.drafting import draft_entries

        project = get_project_by_name(options["project"])
        counts = draft_entries(project, options["lemma"], self.report_progress)
        return CommandResult(counts._asdict(), [counts.summary])
