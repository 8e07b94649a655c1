"""The `collocations` command: list collocation candidates."""

from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from annotation.errors import Refusal
from annotation.management.base import CommandResult, ProjectCommand
from annotation.models import Project
from annotation.services.collocations import sketches
from annotation.services.collocations.extraction import COLUMNS, extract_candidates
from annotation.services.corpus.loading import get_corpus_shards
from annotation.services.projects.creation import get_project_by_name
from annotation.stats.entries import KINDS, MEASURES, ExtractionOptions
from annotation.stats.sketch_options import SKETCH, SketchOptions


class Command(ProjectCommand):
    help = "Lists the collocation candidates of some words, or of all ambiguous ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--lemma", action="append", default=[], metavar="W", help="repeatable")
        add("--min-pmi", type=float, metavar="K", help="default: 1")
        add("--min-count", type=int, metavar="N", help="default: 1, and 2 for phrases")
        add("--pos", choices=("noun", "all"), help="default: noun; all for grammar and phrases")
        add("--kind", choices=[*KINDS, SKETCH], help="default: adjacent")
        add("--sense", default="", metavar="ID", help="limit a sketch to this sense")
        add("--window", type=int, metavar="N", help="tokens on each side; implies --kind window")
        add("--measure", choices=MEASURES, help="what to rank by; default: pmi")
        add("--min-score", type=float, metavar="X", help="the least value of that measure")
        add(
            "--limit",
            type=int,
            metavar="N",
            help="the most candidates for each word, or table of a sketch",
        )

    def run(self, **options: Any) -> CommandResult:
        project = get_project_by_name(options["project"])
        if options["kind"] == SKETCH:
            return _run_sketch(project, options)
        if options["sense"]:
            raise Refusal("--sense goes only with --kind sketch.")
        extraction_options = {
            field.name: options[field.name]
            for field in fields(ExtractionOptions)
            if options[field.name] is not None
        }
        if (
            "window" in extraction_options
            and extraction_options.setdefault("kind", "window") != "window"
        ):
            raise Refusal("--window goes only with --kind window.")
        if options["limit"] is not None and options["limit"] < 1:
            raise Refusal("--limit is a whole number from 1 up.")
        rows = extract_candidates(
            project, options["lemma"], ExtractionOptions(**extraction_options), options["limit"]
        )
        if not rows:
            no_match_message = (
                "No candidate passes: the text lacks the word, or the thresholds are too high."
            )
            no_corpus_message = "The project has no text to count. Import background text."
            return CommandResult(
                {"collocations": []},
                [no_match_message if get_corpus_shards(project) else no_corpus_message],
            )
        lines = ("\t".join(map(_format_cell, row.values())) for row in rows)
        return CommandResult({"collocations": rows}, ["\t".join(COLUMNS), *lines])


def _run_sketch(project: Project, options: dict[str, Any]) -> CommandResult:
    for name in ("min_pmi", "pos", "window", "measure", "min_score"):
        if options[name] is not None:
            raise Refusal(f"--{name.replace('_', '-')} does not go with --kind sketch.")
    if not options["lemma"]:
        raise Refusal("--kind sketch needs --lemma.")
    limit = SketchOptions.limit if options["limit"] is None else options["limit"]
    sketch_options = SketchOptions(options["min_count"], limit)
    results = [
        sketches.serialise_sketch(result)
        for lemma in dict.fromkeys(options["lemma"])
        for result in sketches.load_lemma_sketches(
            project, None, lemma, options["sense"], sketch_options
        )
    ]
    data = {"collocations": sketches.list_sketch_rows(results), "sketches": results}
    return CommandResult(data, [line for sketch in results for line in _format_sketch(sketch)])


def _format_sketch(sketch: dict[str, Any]) -> Iterator[str]:
    name = " ".join(filter(None, (sketch["lemma"], sketch["pos"], sketch["sense"])))
    yield f"{name}: {sketch['occurrences']:,} occurrences. {sketch['basis']}"
    for table in sketch["relations"]:
        yield f"\n{table['title']} ({table['pattern']}, {table['side']})"
        for row in table["collocations"]:
            yield f"{row['log_dice']:6.2f} {row['count']:7,}  {row['written']}"


def _format_cell(value: object) -> str:
    return f"{value:.2f}" if isinstance(value, float) else str(value)
