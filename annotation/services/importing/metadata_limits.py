"""Enforce the limits on metadata across the files of one import."""

from annotation.core.i18n import make_message as _
from annotation.text.dates import is_iso_date
from annotation.text.metadata import MAX_FIELD_COUNT, MAX_VALUE_LENGTH, STANDARD_FIELDS
from annotation.text.passage import Passage


class MetadataLimiter:
    """Removes the fields that exceed a limit, and appends one note per cause to `notes`."""

    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._names = set(STANDARD_FIELDS)
        self._reported_causes: set[str] = set()

    def limit_fields(self, passage: Passage) -> None:
        """Remove long values from `passage`, and names after the first `MAX_FIELD_COUNT`."""
        if passage.fields:
            passage.fields = {
                name: value
                for name, value in passage.fields.items()
                if self._accept_field(name, value)
            }

    def _accept_field(self, name: str, value: str) -> bool:
        if len(value) > MAX_VALUE_LENGTH:
            note = _(
                'Metadata values of over {n:,} characters were not stored, first in "{name}".',
                n=MAX_VALUE_LENGTH,
                name=name,
            )
            self._report_once("length", note)
            return False
        if name not in self._names and len(self._names) >= MAX_FIELD_COUNT:
            note = _(
                'An import stores at most {n:,} metadata fields. "{name}" and any further ones '
                "were not stored.",
                n=MAX_FIELD_COUNT,
                name=name,
            )
            self._report_once("count", note)
            return False
        if name == "date" and not is_iso_date(value):
            note = _(
                'Dates such as "{value}" are ambiguous or not recognised, and are stored as '
                "written. To filter by period, write them as 2024-01-31.",
                value=value[:40],
            )
            self._report_once("date", note)
        self._names.add(name)
        return True

    def _report_once(self, cause: str, note: str) -> None:
        if cause not in self._reported_causes:
            self._reported_causes.add(cause)
            self._notes.append(note)
