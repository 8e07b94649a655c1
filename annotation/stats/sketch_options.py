"""The options of a word sketch. Cheap to import: no numpy."""

from dataclasses import dataclass

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal

SKETCH = "sketch"
"""The kind of extraction that gives a word sketch."""
MAX_TABLE_ROWS = 200
_MIN_COUNT_BY_OCCURRENCES = {50_000: 5, 1_000: 3, 50: 2, 0: 1}


@dataclass(frozen=True)
class SketchOptions:
    min_count: int | None = None
    """None selects a minimum that grows with the word's frequency."""
    limit: int = 10
    """The maximum number of rows in each table."""
    search: str = ""
    """Text that a collocate must contain."""

    def __post_init__(self) -> None:
        if self.min_count is not None and not 1 <= self.min_count < 2**63:
            raise Refusal(_("The least count is a whole number from 1 up."))
        if not 1 <= self.limit <= MAX_TABLE_ROWS:
            raise Refusal(
                _("A table of a sketch has from 1 to {count} rows.", count=MAX_TABLE_ROWS)
            )

    def resolve_min_count(self, occurrence_count: int) -> int:
        return self.min_count or next(
            min_count
            for threshold, min_count in _MIN_COUNT_BY_OCCURRENCES.items()
            if occurrence_count >= threshold
        )
