"""The `frequencies` command: print a frequency list or keywords."""

from argparse import ArgumentParser
from typing import Any

from annotation.errors import Refusal
from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from annotation.stats.frequency_request import KEYNESS_MEASURES, MISSING_PARTS, FrequencyRequest


class Command(ProjectCommand):
    help = "Lists the words of the articles and background text by frequency, or as keywords."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--pos", default="", metavar="TAG", help="such as NOUN; default: all but PUNCT")
        add("--contains", default="", metavar="TEXT", help="in the lemma; TEXT* is a prefix")
        add("--where", action="append", default=[], metavar="KEY=VALUE", help="repeatable")
        add("--min-count", type=int, default=1, metavar="N")
        add("--without", choices=MISSING_PARTS, default="", help="only the words that lack this")
        add(
            "--keywords",
            nargs="?",
            choices=KEYNESS_MEASURES,
            const="log-likelihood",
            default="",
            help="rank the words of --where against the other documents; default: log-likelihood",
        )
        add("--limit", type=int, default=100, metavar="N", help="default: 100")

    def run(self, **options: Any) -> CommandResult:
        from annotation.services.search.frequencies import ProjectFrequencies

        if options["limit"] < 0:
            raise Refusal(f"--limit is {options['limit']}, but must be 0 or more.")
        request = FrequencyRequest(
            options["pos"],
            options["contains"],
            tuple(options["where"]),
            options["min_count"],
            options["keywords"],
        )
        project = get_project_by_name(options["project"])
        frequencies = ProjectFrequencies(project, None, request, options["without"])
        if options["json"]:
            return CommandResult(frequencies.to_json(0, options["limit"]), ())
        columns, rows = frequencies.build_table(options["limit"])
        lines = ("\t".join(map(_format_cell, row)) for row in (columns, *rows))
        return CommandResult({}, lines if rows else ["No word matches."])


def _format_cell(value: object) -> str:
    return f"{value:.2f}" if isinstance(value, float) else str(value)
