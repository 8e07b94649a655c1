"""The `sense_distribution` command: print a word's senses by date or another field."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from disambig.services.sense_distribution import compute_word_distribution, get_word


class Command(ProjectCommand):
    help = "Prints the shares of a word's senses by date or another field, with intervals."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--lemma", required=True, metavar="WORD")
        add("--pos", default="", metavar="TAG", help="if the lemma has several")
        add("--by", default="", metavar="GROUPING", help="year, month, a field's name, or all")
        add("--method", default="", metavar="NAME", help="use its predictions; default: gold")
        add("--where", action="append", default=[], metavar="KEY=VALUE", help="repeatable")

    def run(self, **options: Any) -> CommandResult:
        word = get_word(get_project_by_name(options["project"]), options["lemma"], options["pos"])
        result = compute_word_distribution(
            word, options["by"], options["method"], options["where"], in_request=False
        )
        lines = [f"{result.label}. {result.description}", "value\tanswers\tsense\tshare\tlow\thigh"]
        for value, __, answer_count, sense, __, *shares, __ in result.build_table()[1]:
            cells = (value, str(answer_count), sense, *(f"{share:.3f}" for share in shares))
            lines.append("\t".join(cells))
        return CommandResult(result.to_json(), lines)
