"""The `agreement` command: print inter-annotator agreement."""

from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from annotation.services.reports.agreement import compute_agreement_report
from annotation.stats.agreement import AgreementMeasures


class Command(ProjectCommand):
    help = "Measures how far a project's annotators agree: overall, by word and by pair."

    def run(self, **options: Any) -> CommandResult:
        agreement = compute_agreement_report(get_project_by_name(options["project"]))
        lines = [
            "scope\tinstances\tobserved\tcohen_kappa\tfleiss_kappa\talpha",
            _format_row("overall", agreement),
            *([_format_row("coarse-grained", agreement.coarse)] if agreement.coarse else ()),
            *(
                _format_row(f"{first} and {second}", scope)
                for first, second, scope in agreement.pairs
            ),
            *(_format_row(str(word), scope) for word, scope in agreement.words),
        ]
        return CommandResult(agreement.to_json(), lines)


def _format_row(name: str, scope: AgreementMeasures) -> str:
    values = (scope.observed, scope.cohen_kappa, scope.fleiss_kappa, scope.alpha)
    cells = ("undefined" if value is None else f"{value:.3f}" for value in values)
    return "\t".join([name, str(scope.instances), *cells, scope.reason]).rstrip()
