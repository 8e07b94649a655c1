"""The `compounds` command: list and include the longer words that contain a headword."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.instances.compounds import (
    can_have_instances,
    find_compound_instances,
    list_compounds,
    update_included_compounds,
)
from annotation.services.projects.creation import get_project_by_name


class Command(ProjectCommand):
    help = (
        "Lists the longer words that contain a word. Including one adds the word's instances "
        "inside it, and counts them in collocations."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--lemma", required=True, metavar="W")
        add("--include", action="extend", nargs="+", default=[], metavar="WORD")
        add("--include-all", action="store_true", help="all but those of --exclude")
        add("--exclude", action="extend", nargs="+", default=[], metavar="WORD")

    def run(self, **options: Any) -> CommandResult:
        project, lemma = get_project_by_name(options["project"]), options["lemma"]
        include, exclude = options["include"], options["exclude"]
        if options["include_all"]:
            include = [row.compound for row in list_compounds(project, lemma)]
        update_included_compounds(project, lemma, include, exclude)
        report = None
        if include and can_have_instances(project, lemma):
            report = find_compound_instances(project, lemma, self.report_progress)
        rows = list_compounds(project, lemma)
        lines = [f"{name}\t{count}" + "\tincluded" * included for name, count, included in rows]
        return CommandResult(
            {"compounds": [row.to_json() for row in rows], "added": report.added if report else 0},
            (lines or [f"No longer word contains {lemma}."]) + ([report.summary] if report else []),
        )
