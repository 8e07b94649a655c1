"""The `fetch_wordnet` command: download a wordnet and import it as an inventory."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.importing.wordnets import fetch_wordnet
from annotation.text.languages import LANGUAGES


class Command(ProjectCommand):
    help = "Downloads a wordnet through the wn library, and imports it as an inventory."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("name", metavar="NAME", help="as wn names it: oewn:2024, omw-cmn:1.4, omw-ja:1.4")
        add("--lang", type=str.lower, choices=LANGUAGES, help="needed to create the project")

    def run(self, **options: Any) -> CommandResult:
        with fetch_wordnet(options["name"]) as directory:
            request = ImportRequest("inventory", [directory])
            report = import_files(
                options["project"], request, options["lang"], None, self.report_progress
            )
        return CommandResult(report.to_json(), [report.summary, *report.notes])
