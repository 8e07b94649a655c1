"""The `similar_words` command: list the words that share a word's collocations."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.collocations.similarity import DEFAULT_WORD_COUNT, list_similar_words
from annotation.services.projects.creation import get_project_by_name
from annotation.text.model import Word


class Command(ProjectCommand):
    help = "Lists the words of the text that share most collocations with a word."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--lemma", required=True, metavar="W")
        parser.add_argument(
            "--limit",
            type=int,
            default=DEFAULT_WORD_COUNT,
            metavar="N",
            help="default: %(default)s",
        )

    def run(self, **options: Any) -> CommandResult:
        project, word = get_project_by_name(options["project"]), Word(options["lemma"].strip())
        words = list_similar_words(project, word, options["limit"])
        rows = [
            f"{item.lemma}\t{item.score:.3f}\t{item.frequency}\t{item.shared_count}"
            for item in words
        ]
        return CommandResult(
            {"similar_words": [item._asdict() for item in words]},
            ["lemma\tscore\tfrequency\tshared_count", *rows]
            if rows
            else [f"The text lacks {word}, or no word shares a collocation with it."],
        )
