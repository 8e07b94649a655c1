"""The `import_data` command: import files into a project."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.formats import FORMATS, KINDS
from annotation.formats.rows import parse_column_mapping
from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.text.languages import LANGUAGES


def _parse_kind(name: str) -> str:
    """Accept "dictionary", which is what `export_data` calls collocations with their entries."""
    return "collocations" if name.lower() == "dictionary" else name.lower()


class Command(ProjectCommand):
    help = (
        "Imports files, folders or archives into a project, and creates the project on first use."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--as", dest="kind", required=True, type=_parse_kind, choices=KINDS)
        add("--lang", type=str.lower, choices=LANGUAGES, help="needed to create the project")
        add(
            "--split",
            default="",
            metavar="NAME",
            help="for rows that name none (default: the split in the file's name, or train)",
        )
        add(
            "--key",
            dest="keys",
            action="append",
            default=[],
            type=Path,
            metavar="FILE",
            help="gold senses: one key for all paths, or the nth key for the nth path",
        )
        format_names = ", ".join(file_format.name for file_format in FORMATS)
        add("--format", default="", metavar="F", help=f"overrides recognition: {format_names}")
        add("--encoding", default="", metavar="E", help="overrides detection")
        add(
            "--column",
            dest="columns",
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="reads a table's column as one of ours; with nothing after =, leaves ours out",
        )
        add("--keep-line-breaks", action="store_true", help="do not join hard-wrapped lines")
        add("--annotator", default="", metavar="NAME", help="take the answers as this person's")
        add("--guide", action="store_true", help="let an inventory's words guide segmentation")
        add("--model-labelled", action="store_true", help="mark the file's gold as a model's work")
        add("--dry-run", action="store_true", help="report what would be added, and add nothing")

    def run(self, **options: Any) -> CommandResult:
        options["columns"] = parse_column_mapping(options["columns"])
        request = ImportRequest(**{name: options[name] for name in ImportRequest.__annotations__})
        report = import_files(
            options["project"], request, options["lang"], progress=self.report_progress
        )
        data = {"project": options["project"], "dry_run": request.dry_run, **report.to_json()}
        dry_run_notes = ["This was a dry run: nothing was saved."] if request.dry_run else []
        return CommandResult(data, [report.summary, *report.notes, *dry_run_notes])
