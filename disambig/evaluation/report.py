"""Serialisable result tables and reports, with their LaTeX and chart renderings."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

from annotation.core.charts import Series, render_line_chart
from annotation.core.i18n import to_english

Cell = str | int | float | None

_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?(e[+-]?\d+)?")
_LATEX_ESCAPES = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--",
    "≥": r"$\geq$", "[": "{[}", "]": "{]}", "*": "{*}",
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    """A table of results. The field names are stored as keys in `Study.report`."""

    name: str
    """The stem of the table's download file names."""
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    plots: str = ""
    """The y-axis label, or "" for no chart. The first column is x, and each other is a series."""

    @property
    def suffixes(self) -> tuple[str, ...]:
        return ("csv", "tex", "svg") if self.plots else ("csv", "tex")

    def format_rows(self) -> list[list[str]]:
        return [[format_cell(cell) for cell in row] for row in self.rows]

    def parse_signed_numbers(self) -> Self:
        """Return a copy in which text cells such as "+5.35" are numbers.

        A CSV writer would escape them as formulas. Do not apply it to tables of users' text.
        """
        return replace(self, rows=[[*map(_parse_signed_number, row)] for row in self.rows])

    def detect_numeric_columns(self) -> list[bool]:
        """Return whether each column is numeric. The first column holds row labels and never is."""
        return [
            index > 0 and any(isinstance(row[index], int | float) for row in self.rows)
            for index in range(len(self.columns))
        ]

    def get_header_cells(self) -> list[tuple[str, bool]]:
        """Return each column's title, and whether the column is numeric."""
        return list(zip(self.columns, self.detect_numeric_columns(), strict=True))

    def get_body_cells(self) -> list[list[tuple[str, bool]]]:
        """Return each cell's formatted text, and whether its column is numeric."""
        numeric = self.detect_numeric_columns()
        return [list(zip(row, numeric, strict=True)) for row in self.format_rows()]

    def render_chart(self) -> str:
        x_values, *y_columns = zip(*self.rows, strict=True)
        series = [Series(*column) for column in zip(self.columns[1:], y_columns, strict=True)]
        return render_line_chart(self.title, self.columns[0], self.plots, x_values, series)

    def render_latex(self) -> str:
        """Return the table as LaTeX, in English, without package dependencies.

        Chinese and Japanese words need a Unicode engine such as XeLaTeX.
        """
        caption = f"{to_english(self.title)}. {to_english(self.note)}".strip()
        alignment = "".join("r" if numeric else "l" for numeric in self.detect_numeric_columns())
        header, *body = (
            " & ".join(map(_escape_latex, row)) + r" \\"
            for row in (self.columns, *self.format_rows())
        )
        return "\n".join(
            (
                *(r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{alignment}}}"),
                *(r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"),
                rf"\caption{{{_escape_latex(caption)}}}",
                "\\end{table}\n",
            )
        )


@dataclass(frozen=True)
class Report:
    """The result of a study. The field names are stored as keys in `Study.report`."""

    title: str
    findings: list[str]
    tables: list[Table]
    notes: list[str] = field(default_factory=list)
    """Caveats that affect the interpretation of the results."""
    trials: list[dict[str, Any]] = field(default_factory=list)
    """The method, parameters, scores and signature of each evaluated configuration."""

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), tables=[Table(**table) for table in stored["tables"]])


def format_cell(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    # The z option formats a small negative value as 0.0000, not -0.0000.
    return f"{cell:z.4f}" if isinstance(cell, float) else str(cell)


def _parse_signed_number(cell: Cell) -> Cell:
    if isinstance(cell, str) and (match := _SIGNED_NUMBER.fullmatch(cell)):
        return float(cell) if any(match.groups()) else int(cell)
    return cell


def _escape_latex(text: str) -> str:
    return "".join(
        _LATEX_ESCAPES.get(character, character) for character in re.sub(r"\s+", " ", text)
    )
