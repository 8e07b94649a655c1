"""The `search` command: print a concordance of plain text or of a CQL query."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.formats.writers import write_table
from annotation.management.base import CommandResult, ProjectCommand
from annotation.management.output import open_atomic_output
from annotation.services.projects.creation import get_project_by_name
from annotation.stats.search.request import SORT_ORDERS, TOKEN_GROUPINGS, SearchRequest


class Command(ProjectCommand):
    help = "Searches the articles and background text, and prints the count and a concordance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add, groupings = parser.add_argument, ", ".join(TOKEN_GROUPINGS)
        add("text", nargs="?", default="", metavar="TEXT", help="plain text; * is a wildcard")
        add("--cql", default="", metavar="QUERY", help="a CQL query, instead of TEXT")
        add("--whole-words", action="store_true", help="do not match TEXT inside longer tokens")
        add("--where", action="append", default=[], metavar="KEY=VALUE", help="repeatable")
        add("--only", action="append", default=[], metavar="GROUPING=VALUE", help="one row of --by")
        add("--sort", choices=SORT_ORDERS, default="corpus", help="default: corpus")
        add("--sample", type=int, metavar="N", help="a random sample of N matches")
        add("--seed", type=int, default=0, metavar="N", help="of the sample; default: 0")
        add("--offset", type=int, default=0, metavar="N", help="skip the first N lines")
        add("--limit", type=int, metavar="N", help="lines or groups; default: 50, or the sample")
        add("--by", metavar="GROUPING", help=f"count by {groupings}, year, month or doc.FIELD")
        add("--out", type=Path, metavar="FILE", help="write all lines as CSV, TSV, XLSX or JSONL")

    def run(self, **options: Any) -> CommandResult:
        from annotation.services.search.results import ProjectSearch

        limit = (options["sample"] or 50) if options["limit"] is None else options["limit"]
        request = SearchRequest(
            **{
                name: options[name]
                for name in ("text", "cql", "whole_words", "sort", "sample", "seed")
            },
            where=tuple(options["where"]),
            only=tuple(options["only"]),
        )
        search = ProjectSearch(get_project_by_name(options["project"]), None, request)
        if path := options["out"]:
            columns, rows = search.build_table()
            with open_atomic_output(path) as file:
                write_table(path.suffix.removeprefix(".").lower(), columns, rows, file)
        result = search.find_lines(options["offset"], 0 if path or options["by"] else limit)
        data, output = result.to_json(), [f"Matches: {result.match_count:,}"]
        for item in result.lines:
            cells = (*item.line.concordance_line, item.source)
            output.append("\t".join(" ".join(cell.split()) for cell in cells))
        if options["by"]:
            breakdown = search.compute_breakdown(options["by"], limit)
            data |= breakdown.to_json()
            output.append("value\tcount\tper_million")
            output += (f"{g.value}\t{g.match_count}\t{g.per_million:.2f}" for g in breakdown.groups)
        return CommandResult(data, output)
