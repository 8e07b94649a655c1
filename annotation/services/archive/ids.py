"""Map the row ids in an archive to newly allocated ids."""

from array import array
from bisect import bisect_right


class IdMap:
    """Maps a table's old ids to new ones. Both ascend, so they are stored compactly as ranges."""

    def __init__(self) -> None:
        self._range_starts, self._range_ends, self._offsets = array("q"), array("q"), array("q")

    def add_mapping(self, old_id: int, new_id: int) -> None:
        """Map `old_id` to `new_id`.

        Raises `ValueError` unless old ids are added in ascending order.
        """
        if self._range_ends and old_id <= self._range_ends[-1]:
            raise ValueError(f"id {old_id} is out of order")
        if (
            self._range_ends
            and old_id == self._range_ends[-1] + 1
            and new_id - old_id == self._offsets[-1]
        ):
            self._range_ends[-1] = old_id
        else:
            self._range_starts.append(old_id)
            self._range_ends.append(old_id)
            self._offsets.append(new_id - old_id)

    def get_new_id(self, old_id: int) -> int:
        """Return the new id for `old_id`, or raise `KeyError`."""
        range_index = bisect_right(self._range_starts, old_id) - 1
        if range_index < 0 or old_id > self._range_ends[range_index] or not isinstance(old_id, int):
            raise KeyError(old_id)
        return old_id + self._offsets[range_index]

    def get_new_id_or_zero(self, old_id: int) -> int:
        """Return the new id for `old_id`, or 0, which no row has.

        Use it for history, which may reference a deleted row.
        """
        try:
            return self.get_new_id(old_id)
        except KeyError:
            return 0
