"""The `disambiguate` command: tag the senses in files and write an instances table."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core import count_messages
from annotation.errors import Refusal
from annotation.formats.source import Source
from annotation.formats.writers import TABLE_FORMATS
from annotation.management.base import CommandResult, ProjectCommand
from annotation.management.output import open_atomic_output
from annotation.services.projects.creation import get_project_by_name
from disambig.methods import METHODS
from disambig.services.inference.files import list_output_notes, tag_files
from disambig.services.method_context import ensure_encoder_installed
from disambig.services.method_settings import create_method, parse_settings


class Command(ProjectCommand):
    help = "Tags the senses in files of text or of instances, and writes the instances table."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH", help="files, folders or archives")
        add(
            "--method", default="auto", metavar="NAME", help=f"{', '.join(METHODS)} (default: auto)"
        )
        add("--set", action="append", default=[], metavar="KEY=VALUE", help="a method's parameter")
        add("--out", required=True, type=Path, metavar="FILE", help=", ".join(TABLE_FORMATS))
        add("--format", default="", metavar="F", help="of the input, if it is not recognised")
        add("--encoding", default="", metavar="E", help="of the input, if it is not recognised")
        add("--keep-line-breaks", action="store_true", help="do not join hard-wrapped lines")

    def run(self, **options: Any) -> CommandResult:
        project = get_project_by_name(options["project"])
        output_path = options["out"]
        method = create_method(options["method"], parse_settings(options["set"]))
        table_format = output_path.suffix.lower().removeprefix(".") or "jsonl"
        if table_format not in TABLE_FORMATS:
            raise Refusal(f"--out must end in one of: .{', .'.join(TABLE_FORMATS)}.")
        for path in options["paths"]:
            if not path.exists():
                raise Refusal(f"{path}: there is no such file or folder.")
            if output_path.exists() and path.samefile(output_path):
                raise Refusal(f"--out would overwrite the input {path}. Choose another name.")
        ensure_encoder_installed(method, project, self.report_progress)
        encoding, keeps_breaks = options["encoding"], options["keep_line_breaks"]
        sources = [
            Source(path, project.language, encoding, keep_line_breaks=keeps_breaks)
            for path in options["paths"]
        ]
        input_notes: list[str] = []
        with open_atomic_output(output_path) as file:
            counts = tag_files(
                project,
                sources,
                options["format"],
                method,
                table_format,
                file,
                self.report_progress,
                input_notes,
            )
        instance_summary = count_messages.format_instance_count(counts["instances"])
        lines = [
            f"Wrote {instance_summary} to {output_path}, {counts['answered']:,} with a sense.",
            *list_output_notes(method, counts),
            *input_notes,
        ]
        if not counts["instances"]:
            lines.append("The text holds no word that has two senses in this project.")
        notes = [*method.notes, *input_notes]
        data = {"method": method.name, **counts, "notes": notes, "file": str(output_path)}
        return CommandResult(data, lines)
