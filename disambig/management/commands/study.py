"""The `study` command: run a paper's study, a parameter sweep or learning curves."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.projects.creation import get_project_by_name
from disambig.evaluation.report import Report, Table
from disambig.management.options import add_protocol_arguments, get_protocol_options
from disambig.services.method_context import ensure_encoder_installed
from disambig.services.method_settings import parse_settings
from disambig.services.runs.studies import STUDY_KINDS, StudyRequest, iter_study_files, run_study


class Command(ProjectCommand):
    help = "Runs a paper's study, a sweep of a method's parameters, or learning curves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("kind", choices=STUDY_KINDS, help="Huang et al.'s study, Sasaki et al.'s, or your own")
        add("--out", type=Path, metavar="FOLDER", help="write the report, tables and charts here")
        add("--method", action="append", default=[], metavar="NAME", help="for a sweep or a curve")
        values_help = "a parameter's values, such as window=1..6 or c=0.1,1,10"
        add("--set", action="append", default=[], metavar="KEY=VALUES", help=values_help)
        add("--training-only", action="store_true", help="set the test split aside; use folds")
        add_protocol_arguments(parser)

    def run(self, **options: Any) -> CommandResult:
        from disambig.evaluation.sweep import parse_values

        project = get_project_by_name(options["project"])
        output_directory = options["out"]
        grid = {
            name: parse_values(values_text)
            for name, values_text in parse_settings(options["set"]).items()
        }
        request = StudyRequest(
            options["kind"],
            options["method"],
            grid,
            get_protocol_options(options),
            options["training_only"],
        )
        for method in request.build_methods():
            ensure_encoder_installed(method, project, self.report_progress)
        if output_directory:
            # Fail before the study runs if `output_directory` cannot be created.
            output_directory.mkdir(parents=True, exist_ok=True)
        study = run_study(project, request, progress=self.report_progress)
        for name, content in iter_study_files(study) if output_directory else ():
            (output_directory / name).write_bytes(content)
        data = study.report | {"study": study.pk, "seconds": study.seconds}
        return CommandResult(data, _format_report(Report.from_dict(study.report), options["kind"]))


def _format_report(report: Report, kind: str) -> Iterator[str]:
    yield from (report.title, *report.findings, *report.notes)
    for table in report.tables:
        if table.name != "settings" or kind == "sweep":
            yield from ("", table.title, *_format_table(table))


def _format_table(table: Table) -> Iterator[str]:
    rows = [table.columns, *table.format_rows()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row_label, *values in rows:
        cells = (cell.rjust(width) for cell, width in zip(values, widths[1:], strict=True))
        yield "  ".join((row_label.ljust(widths[0]), *cells))
