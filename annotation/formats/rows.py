"""Table rows, and the mapping from a file's headings to Senseloom's columns."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotation.core.i18n import format_list, join_lines
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats import cells
from annotation.formats.source import Source
from annotation.formats.table_terms import (
    COLUMN_ALIASES,
    normalise_term,
    parse_choice,
    parse_table_pos,
)
from annotation.text.model import Word

DOCUMENT_KINDS = ("articles", "background")
COLUMNS = {
    kind: tuple(names.split())
    for kind, names in {
        "articles": "text id title source date",
        "background": "text id title source date",
        "inventory": "lemma sense pos gloss synonyms examples related parent aliases classes",
        "instances": "lemma left target right text start end sense id pos document split "
        "annotator special unsure provenance",
        "collocations": "lemma collocate side sense gloss pos status note pattern examples "
        "seen provenance written_form checksum",
        "wordlist": "lemma pos",
    }.items()
}
_MAX_REPORTED_ERRORS = 20


class RoundedDecimal(str):
    """A decimal that a spreadsheet stored as a number, so 1.10 would have become 1.1."""


@dataclass(frozen=True)
class InvalidCell:
    """A cell whose original text cannot be recovered."""

    cause: str
    iso_date: str = ""
    """The value of a date or time cell, which is valid as a document's metadata."""


def parse_column_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """Parse `pairs` such as `sense=Label` into a mapping from column to heading."""
    parts = [pair.partition("=") for pair in pairs]
    if not all(separator for _, separator, _ in parts):
        raise Refusal(_("Map a column as OURS=THEIRS, such as sense=Label."))
    return {column.strip().lower(): heading.strip() for column, _, heading in parts}


def map_headings(source: Source, kind: str, headings: Iterable[str]) -> dict[str, str]:
    """Map each of `headings` to a column of `kind`, or to "". `source.columns` has priority."""
    names = dict.fromkeys(headings, "")
    candidates = [
        (column, candidate_heading)
        for column, candidate_heading in source.columns.items()
        if candidate_heading
    ]
    unmapped_columns = [column for column in COLUMNS[kind] if column not in source.columns]
    candidates += [(column, column) for column in unmapped_columns]
    candidates += [
        (column, alias)
        for column in unmapped_columns
        for alias in COLUMN_ALIASES.get(column, "").split()
    ]
    by_normalised = {normalise_term(heading) or heading: heading for heading in reversed(names)}
    for column, candidate_heading in candidates:
        heading = by_normalised.get(normalise_term(candidate_heading) or candidate_heading)
        if heading is not None and not names[heading] and column not in names.values():
            names[heading] = column
    return names


def find_duplicate_heading(names: dict[str, str], headings: list[str]) -> str:
    """Return a mapped heading that occurs more than once in `headings`, or ""."""
    normalised = [normalise_term(heading) for heading in headings]
    return next(
        (
            name
            for name, column in names.items()
            if column and normalised.count(normalise_term(name) or name) > 1
        ),
        "",
    )


@dataclass(slots=True)
class Row:
    """One table row. Its accessors raise `Refusal` with the file name and line."""

    source: Source
    line: int
    cells: dict[str, object]
    """Keyed by Senseloom's column name or, if unmapped, by the file's heading."""
    sheet: str = ""

    def make_error(self, cause: str) -> Refusal:
        if self.sheet:
            cause = _('sheet "{sheet}": {cause}', sheet=self.sheet, cause=cause)
        return self.source.make_error(self.line, cause)

    def get_raw(self, column: str) -> str:
        """Return the unstripped text of `column`, or ""."""
        value = self.cells.get(column)
        if value is None or isinstance(value, str):
            return value or ""
        cause = value.cause if isinstance(value, InvalidCell) else _("must be text.")
        raise self.make_error(_('"{column}" {cause}', column=column, cause=cause))

    def get_optional(self, column: str) -> str:
        """Return the stripped text of `column`, or ""."""
        if (value := self.cells.get(column)) is None:
            return ""
        return (value if isinstance(value, str) else self.get_raw(column)).strip()

    def get_required(self, column: str) -> str:
        """Return the stripped text of `column`. Raise `Refusal` if it is empty or missing."""
        if value := self.get_optional(column):
            return value
        if column in self.cells:
            raise self.make_error(_('"{column}" is empty.', column=column))
        raise self.make_missing_column_error(_('there is no "{column}" column', column=column))

    def make_missing_column_error(self, cause: str) -> Refusal:
        headings = [name[:30] for name in list(self.source.headings or self.cells)[:20]]
        return self.make_error(
            _("{cause}, only: {found}. Rename or map the columns.", cause=cause, found=headings)
        )

    def get_list(self, column: str) -> tuple[str, ...]:
        """Return the distinct non-empty values of `column`, a list or a pipe-separated string."""
        value = self.cells.get(column)
        if value is None or isinstance(value, RoundedDecimal):
            return () if value is None else (value,)
        if isinstance(value, str) and "|" not in value:
            return (single_value,) if (single_value := value.strip()) else ()
        values = value if isinstance(value, list) else cells.split_values(self.get_raw(column))
        if not all(isinstance(item, str) for item in values):
            raise self.make_error(_('"{column}" must be text or a list of texts.', column=column))
        return tuple(dict.fromkeys(item.strip() for item in values if item.strip()))

    def get_choice(self, column: str, choices: tuple[str, ...]) -> str:
        value = parse_choice(self.get_required(column))
        if value not in choices:
            raise self.make_error(
                _(
                    '"{column}" is "{value}". Use one of: {choices}.',
                    column=column,
                    value=self.get_optional(column),
                    choices=format_list(choices),
                )
            )
        return value

    def get_offset(self, column: str) -> int:
        value = self.get_required(column)
        digits = value if value.isdecimal() else re.sub(r"[.,]00?$", "", value)
        if not digits.isdecimal() or len(digits) > 12:
            raise self.make_error(
                _(
                    '"{column}" is "{value}", which is not a whole number from 0 up.',
                    column=column,
                    value=value,
                )
            )
        return int(digits)

    def get_word(self, lemma: str = "") -> Word:
        """Return the row's word. A non-empty `lemma` overrides the lemma column."""
        pos = parse_table_pos(self.get_optional("pos"), self.source.language)
        if pos is None:
            raise self.make_error(
                _(
                    '"{pos}" is not a part of speech. Use NOUN, VERB, ADJ, ADV or another '
                    "Universal Dependencies tag.",
                    pos=self.get_optional("pos"),
                )
            )
        return Word(lemma or self.get_required("lemma"), pos)


RowReader = Callable[[Source, str], Iterator[Row]]
"""Takes a source and the kind of table."""


def parse_rows[T](rows: Iterable[Row], parse_row: Callable[[Row], T]) -> Iterator[T]:
    """Yield `parse_row(row)` for each non-empty row.

    Errors are collected and raised as one `Refusal`, with one line per invalid row.
    """
    errors: dict[str, str] = {}
    try:
        for row in rows:
            for cell in row.cells.values():
                if cell.strip() if isinstance(cell, str) else cell:
                    break
            else:
                continue
            try:
                yield parse_row(row)
            except Refusal as refusal:
                # Report a missing column once, not once per row.
                message = refusal.message
                errors.setdefault("" if "map the columns" in message else message, message)
                if len(errors) == _MAX_REPORTED_ERRORS:
                    raise Refusal(_("There may be more.")) from None
    except Refusal as refusal:
        errors[refusal.message] = refusal.message
    if errors:
        raise Refusal(join_lines(errors.values()))
