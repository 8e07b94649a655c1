"""The options of a search. Importing this module does not load numpy."""

import re
from dataclasses import dataclass

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal

MAX_QUERY_LENGTH = 2000
MAX_LINE_COUNT = 100_000
"""The limit on a sample, on one request's lines, and on the sorted lines that can be read."""

SORT_ORDERS = {
    "corpus": _("Corpus order"),
    "left": _("Left context"),
    "right": _("Right context"),
    "match": _("Match"),
    "examples": _("Best examples first"),
}
TOKEN_GROUPINGS = {
    "form": _("Form"),
    "lemma": _("Lemma"),
    "pos": _("Part of speech"),
    "left": _("Left neighbour"),
    "right": _("Right neighbour"),
    "left2": _("Second word to the left"),
    "right2": _("Second word to the right"),
}
FIELD_PREFIX = "doc."
"""Starts the name of a grouping by a metadata field, as in `doc.source`."""
DATE_GROUPINGS = {"year": _("Year"), "month": _("Month")}

# A bracket with a comparison, or a start that only CQL has. A quoted phrase is plain text.
_CQL_SIGNATURE = re.compile(
    r"""\[[^\]]*=|\[\s*\]|^\s*\(*(?:\[\s*[a-z!(]|"[^"\s]*"|'[^'\s]+'|\?[a-z]+\)|<s>)"""
)


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """A query, as `text` or as `cql`, and how to select and order its lines."""

    text: str = ""
    cql: str = ""
    whole_words: bool = False
    """Whether `text` must start and end at token boundaries."""
    where: tuple[str, ...] = ()
    """Conditions on documents, for `parse_metadata_filter`."""
    only: tuple[str, ...] = ()
    """Conditions GROUPING=VALUE, each of which keeps the matches of one row of a breakdown."""
    sort: str = "corpus"
    sample: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if bool(self.text.strip()) == bool(self.cql.strip()):
            raise Refusal(_("A search needs either plain text or a CQL query."))
        if len(self.text + self.cql) > MAX_QUERY_LENGTH:
            raise Refusal(_("A query has at most {limit:,} characters.", limit=MAX_QUERY_LENGTH))
        if re.search("[\0\ud800-\udfff]", self.text + self.cql):
            raise Refusal(_("The query contains NUL or an invalid character."))
        if self.sort not in SORT_ORDERS:
            raise Refusal(_("The sort order is one of: {names}.", names=format_list(SORT_ORDERS)))
        if self.sample is not None and not 1 <= self.sample <= MAX_LINE_COUNT:
            raise Refusal(_("A sample has 1 to {limit:,} lines.", limit=MAX_LINE_COUNT))


def is_cql(query: str) -> bool:
    """Return whether `query`, from a box that accepts both kinds, looks like CQL."""
    return bool(_CQL_SIGNATURE.search(query))


def list_groupings(field_names: list[str]) -> dict[str, str]:
    """Return the title of each grouping of a corpus whose documents have `field_names`."""
    fields = {FIELD_PREFIX + name: _("Document: {name}", name=name) for name in field_names}
    return TOKEN_GROUPINGS | (DATE_GROUPINGS if "date" in field_names else {}) | fields
