"""Group documents by `year`, `month` or `doc.FIELD`. Importing this module does not load numpy."""

from annotation.stats.search.request import DATE_GROUPINGS, FIELD_PREFIX
from annotation.text.dates import is_iso_date
from annotation.text.metadata import normalise_field_name

_DATE_PREFIX_LENGTHS = {"year": 4, "month": 7}


def get_field_name(grouping: str) -> str:
    """Return the metadata field that `grouping` reads."""
    if grouping in DATE_GROUPINGS:
        return "date"
    return normalise_field_name(grouping.removeprefix(FIELD_PREFIX))


def get_group_value(grouping: str, field_value: str | None) -> str:
    """Return the group of a document whose field is `field_value`, or "" if it has none."""
    if field_value and (length := _DATE_PREFIX_LENGTHS.get(grouping)):
        return field_value[:length] if is_iso_date(field_value) else ""
    return field_value or ""
