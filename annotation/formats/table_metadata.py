"""Read the further columns of a table of articles or background text as metadata."""

from collections.abc import Iterator

from annotation.formats.rows import Row
from annotation.text.metadata import normalise_field_name

_DOCUMENT_COLUMNS = ("text", "id", "title")
_MAX_DEPTH = 3
_CONTAINER_NAMES = ("meta", "metadata")
"""JSON objects whose keys are fields themselves, so `meta.url` is `url`."""


def iter_row_metadata(row: Row) -> Iterator[tuple[str, str]]:
    """Yield (heading, value) for each cell of `row` other than its text, id and title.

    Omits a column that `Source.columns` maps to nothing, which is how a user ignores it.
    """
    ignored_names = {name for name, heading in row.source.columns.items() if not heading}
    for heading, value in row.cells.items():
        if heading not in _DOCUMENT_COLUMNS and normalise_field_name(heading) not in ignored_names:
            yield from _flatten_value(heading, value, _MAX_DEPTH)


def _flatten_value(name: str, value: object, depth: int) -> Iterator[tuple[str, str]]:
    match value:
        case str():
            yield name, value
        case bool():
            yield name, str(value).lower()
        case list():
            yield name, "|".join(item for item in value if isinstance(item, str))
        case dict() if depth:
            prefix = "" if normalise_field_name(name) in _CONTAINER_NAMES else f"{name} "
            for key, item in value.items():
                yield from _flatten_value(prefix + key, item, depth - 1)
