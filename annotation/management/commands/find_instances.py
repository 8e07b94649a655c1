"""The `find_instances` command: create instances from a project's articles."""

import shlex
from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.instances.extraction import find_instances
from annotation.services.projects.creation import get_project_by_name


class Command(ProjectCommand):
    help = "Finds instances in a project's articles: of some words, or of all ambiguous ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--lemma", action="append", default=[], metavar="W", help="repeatable")
        parser.add_argument("--sample", type=int, metavar="N", help="at most N of each word")

    def run(self, **options: Any) -> CommandResult:
        project = get_project_by_name(options["project"])
        report = find_instances(
            project, options["lemma"], options["sample"], None, self.report_progress
        )
        lines = [report.summary, *report.notes]
        if report.compounds:
            row = report.compounds[0]
            words = project.name, "--lemma", row["lemma"], "--include", row["compound"]
            lines.append(f"To include one: senseloom compounds {shlex.join(words)}")
        return CommandResult(report._asdict(), lines)
