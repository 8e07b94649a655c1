"""The `score` command: score a Senseval answer file against a key."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.source import Source
from annotation.management.base import CommandResult, ResultCommand
from disambig.evaluation.senseval import score_against_key
from disambig.management.options import add_grain_argument

_JSON_FIELDS = ("precision", "recall", "f1", "coverage", "correct", "attempted", "total", "notes")
_COARSE_FIELDS = ("precision", "recall", "f1", "correct")


class Command(ResultCommand):
    help = "Scores a Senseval answer file against a key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("answers", type=Path, metavar="ANSWERS", help="lines of: [lexelt] id sense[/weight]...")
        add("key", type=Path, metavar="KEY", help="lines of: [lexelt] id sense...")
        add("--sensemap", type=Path, metavar="FILE", help="lines of: sense [count parent]...")
        add_grain_argument(parser)
        add("--encoding", default="", metavar="E", help="of the files (default: detected)")

    def run(self, **options: Any) -> CommandResult:
        fine = score_against_key(
            *(
                Source(options[option_name], "", options["encoding"])
                for option_name in ("answers", "key", "sensemap")
                if options[option_name]
            )
        )
        coarse = fine.to_coarse_grain()
        if (result := coarse if options["grain"] == "coarse" else fine) is None:
            raise Refusal(_("--grain coarse needs --sensemap, unless the senses are CiLin codes."))
        correct = f"{result.correct:.2f} correct"
        lines = [
            f"precision: {result.precision:.3f} ({correct} of {result.attempted} attempted)",
            f"recall: {result.recall:.3f} ({correct} of {result.total} in total)",
            f"F1: {result.f1:.3f}",
            f"attempted: {result.coverage:.2%}",
            *(
                f"{grain}-grained: precision {score.precision:.3f}, recall {score.recall:.3f}, "
                f"F1 {score.f1:.3f} ({score.correct:.2f} correct)"
                for grain, score in (("fine", fine), ("coarse", coarse))
                if coarse and score
            ),
            *result.notes,
        ]
        figures = {name: getattr(result, name) for name in _JSON_FIELDS}
        coarse_figures = coarse and {name: getattr(coarse, name) for name in _COARSE_FIELDS}
        return CommandResult(figures | {"grain": options["grain"], "coarse": coarse_figures}, lines)
