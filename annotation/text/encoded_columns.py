"""Dictionary-encoded columns of optional values. Importing this module loads numpy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer]


def encode_items[T: Hashable](items: Iterable[T]) -> tuple[list[T], Integers]:
    """Return the distinct `items` in order of first occurrence, and each item's index in them."""
    id_by_item: dict[T, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(id_by_item.__getitem__, items), np.int32)
    return list(id_by_item), ids


def merge_vocabularies[T: Hashable](
    parts: Sequence[tuple[list[T], Integers]],
) -> tuple[list[T], Integers]:
    """Concatenate results of `encode_items`. `parts` must not be empty."""
    vocabulary, new_ids = encode_items(chain.from_iterable(items for items, _ in parts))
    id_maps = np.split(new_ids, np.cumsum([len(items) for items, _ in parts[:-1]], dtype=int))
    return vocabulary, np.concatenate(
        [id_map.take(ids) for id_map, (_, ids) in zip(id_maps, parts, strict=True)]
    )


@dataclass(frozen=True, slots=True, eq=False)
class EncodedColumn:
    """One value per row: row `i` has `values[ids[i]]`, which is None if it is unknown."""

    values: list[Any]
    ids: Integers

    def get_value(self, row: int) -> Any:
        return self.values[self.ids[row]]

    def to_list(self) -> list[Any]:
        return list(map(self.values.__getitem__, self.ids.tolist()))


EncodedColumns = dict[str, EncodedColumn]


def encode_columns(columns: Mapping[str, Iterable[Any]]) -> EncodedColumns:
    return {name: EncodedColumn(*encode_items(columns[name])) for name in sorted(columns)}


def concatenate_encoded_columns(parts: Sequence[tuple[EncodedColumns, int]]) -> EncodedColumns:
    """Join `parts`, each (columns, row count), with None where a part lacks a column."""
    result = {}
    for name in sorted({name for columns, _ in parts for name in columns}):
        encoded_parts = [
            (columns[name].values, columns[name].ids)
            if name in columns
            else ([None], np.zeros(row_count, np.int32))
            for columns, row_count in parts
        ]
        result[name] = EncodedColumn(*merge_vocabularies(encoded_parts))
    return result
