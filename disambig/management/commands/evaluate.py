"""The `evaluate` command: score a method against a project's gold labels."""

from argparse import ArgumentParser
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from disambig.evaluation.splits import Protocol
from disambig.management.options import (
    add_grain_argument,
    add_protocol_arguments,
    get_protocol_options,
)
from disambig.methods import METHODS
from disambig.services.method_context import ensure_encoder_installed
from disambig.services.method_settings import create_method, parse_settings
from disambig.services.runs.coarse_scores import compute_coarse_scores
from disambig.services.runs.execution import run_required_method
from disambig.services.runs.summaries import describe_scope, format_metrics, list_run_remarks

_JSON_FIELDS = (
    "method", "macro", "micro", "coverage", "instances", "words", "left_out_words",
    "left_out_instances", "scored_on", "parameters", "tallies", "notes", "seconds", "signature",
    "f1", "precision", "recall", "intervals", "gold_makeup", "calibration", "per_word",
)  # fmt: skip
_NO_HIERARCHY_NOTE = _(
    "No scored word has subsenses, CiLin classes or a sense map, so both grains score the same."
)


class Command(ProjectCommand):
    help = "Scores a method against a project's gold labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--method", required=True, metavar="NAME", help=", ".join(METHODS))
        parameters_help = "; ".join(
            f"{name}: {', '.join(parameter.name for parameter in method.parameters)}"
            for name, method in METHODS.items()
            if method.parameters
        )
        add("--set", action="append", default=[], metavar="KEY=VALUE", help=parameters_help)
        add_protocol_arguments(parser)
        add_grain_argument(parser)

    def run(self, **options: Any) -> CommandResult:
        method = create_method(options["method"], parse_settings(options["set"]))
        protocol = Protocol(**get_protocol_options(options))
        project = get_project_by_name(options["project"])
        ensure_encoder_installed(method, project, self.report_progress)
        run = run_required_method(project, method, protocol, self.report_progress)
        lines = [
            f"{run.method}: macro-average precision {run.macro:.4f}",
            f"micro {run.micro:.4f}, coverage {run.coverage:.4f}",
            "95% intervals: "
            + ", ".join(f"{title} {interval}" for title, _, interval in format_metrics(run)),
            f"Scored on {run.scored_on}: {describe_scope(run)}.",
            *list_run_remarks(run),
            run.signature,
        ]
        coarse, grain = compute_coarse_scores([run]).get(run.pk), options["grain"]
        result = {name: getattr(run, name) for name in _JSON_FIELDS}
        result |= {"run": run.pk, "grain": grain, "coarse": coarse}
        if coarse:
            line = f"coarse-grained: macro {coarse['macro']:.4f}, micro {coarse['micro']:.4f}"
            lines.insert(3, line)
        if grain == "coarse" and coarse:
            # The intervals and the calibration describe the fine grain.
            result |= coarse | {"intervals": {}, "calibration": []}
            result["signature"] = f"{run.signature}|grain:coarse"
            lines[:4] = [f"{run.method}, {lines[3]}", "fine-grained: " + lines[0], *lines[1:3]]
        elif grain == "coarse":
            result["notes"] = [*run.notes, _NO_HIERARCHY_NOTE]
            lines.insert(3, _NO_HIERARCHY_NOTE)
        return CommandResult(result, lines)
