"""The `export_data` command: write project data to a file."""

from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.management.output import open_atomic_output
from annotation.services.exporting.registry import FORMATS, FORMATS_WITH_KEY, Export
from annotation.services.projects.creation import get_project_by_name
from annotation.text.dictionary import STATUSES

_DICTIONARY_FORMATS_BY_SUFFIX = {"xml": "tei-lex0", "json": "dmlex"}


class Command(ProjectCommand):
    help = "Writes a project's instances, labels, inventory, dictionary or articles, or all of it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--what", required=True, type=str.lower, choices=FORMATS)
        format_help = "; ".join(
            f"{export_kind}: {', '.join(formats)}" for export_kind, formats in FORMATS.items()
        )
        add(
            "--format",
            default="",
            type=str.lower,
            help=f"(default: by --out's ending) {format_help}",
        )
        add("--out", required=True, type=Path, metavar="FILE")
        add("--split", default="", metavar="NAME", help="only this split's instances or labels")
        add("--status", default="", help=f"only entries with this status: {', '.join(STATUSES)}")

    def run(self, **options: Any) -> CommandResult:
        output_path, export_kind = options["out"], options["what"]
        default_format = (
            "archive" if export_kind == "project" else output_path.suffix.lower().removeprefix(".")
        )
        if export_kind == "dictionary":
            default_format = _DICTIONARY_FORMATS_BY_SUFFIX.get(default_format, default_format)
        project = get_project_by_name(options["project"])
        export = Export(
            project,
            export_kind,
            options["format"] or default_format,
            None,
            options["split"].lower(),
            options["status"],
        )
        paths = [output_path]
        if export.format in FORMATS_WITH_KEY and output_path.suffix.lower() != ".zip":
            paths.append(output_path.with_name(output_path.name.removesuffix(".xml") + ".key"))
        with (
            open_atomic_output(output_path) as file,
            open_atomic_output(paths[1]) if paths[1:] else nullcontext() as key,
        ):
            export.write(file, key, is_zip=output_path.suffix.lower() == ".zip")
        names = [str(path) for path in paths]
        return CommandResult({"files": names}, [f"Wrote {' and '.join(names)}."])
