"""The text that a search covers, and what of it the reader may see."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.corpus import Corpus
from annotation.stats.search.comparisons import SenseFinder
from annotation.stats.search.document_groupings import get_field_name, get_group_value
from annotation.stats.search.documents import get_field_column
from annotation.stats.search.request import DATE_GROUPINGS, FIELD_PREFIX, TOKEN_GROUPINGS
from annotation.stats.shard import TextShard
from annotation.text.encoded_columns import EncodedColumn, encode_items
from annotation.text.metadata import (
    Metadata,
    is_answer_field,
    sort_field_names,
)
from annotation.text.metadata_filter import check_field_names


@dataclass(frozen=True, slots=True)
class SearchScope:
    corpus: Corpus
    shuffled_shards: Collection[TextShard] = ()
    """The text of labelled files, whose order may reveal senses. It is listed by content hash."""
    is_blind: bool = False
    """Whether to hide the fields that may hold a sense, and all fields of `shuffled_shards`."""
    find_senses: SenseFinder = lambda *__: {}

    def is_source_hidden(self, shard: TextShard) -> bool:
        return self.is_blind and shard in self.shuffled_shards

    def _is_field_visible(self, shard: TextShard, name: str) -> bool:
        return not (self.is_source_hidden(shard) or (self.is_blind and is_answer_field(name)))

    def list_field_names(self) -> list[str]:
        """Return the names of the visible metadata fields."""
        return sort_field_names(
            name
            for shard in self.corpus.texts
            for name in (shard.documents.metadata if shard.documents else ())
            if self._is_field_visible(shard, name)
        )

    def read_field(self, shard: TextShard, name: str) -> EncodedColumn:
        """Return the field `name` of each document of `shard`, as None if it is hidden."""
        column = get_field_column(shard, name)
        if self._is_field_visible(shard, name):
            return column
        return EncodedColumn([None], np.zeros_like(column.ids))

    def read_metadata(self, shard: TextShard, document_index: int) -> Metadata:
        """Return the visible fields of one document of `shard`."""
        metadata = shard.documents.get_metadata(document_index) if shard.documents else {}
        return {
            name: metadata[name]
            for name in sort_field_names(metadata)
            if self._is_field_visible(shard, name)
        }

    def check_grouping(self, grouping: str) -> None:
        """Raise `Refusal` unless matches can be grouped by `grouping`."""
        if grouping.startswith(FIELD_PREFIX) or grouping in DATE_GROUPINGS:
            check_field_names([get_field_name(grouping)], self.list_field_names())
        elif grouping not in TOKEN_GROUPINGS:
            names = format_list([*TOKEN_GROUPINGS, *DATE_GROUPINGS, f"{FIELD_PREFIX}FIELD"])
            raise Refusal(_("Matches are grouped by one of: {names}.", names=names))

    def read_grouping(self, shard: TextShard, grouping: str) -> EncodedColumn:
        """Return the value of each document for the metadata `grouping`, "" if it has none."""
        column = self.read_field(shard, get_field_name(grouping))
        values, ids = encode_items(get_group_value(grouping, value) for value in column.values)
        return EncodedColumn(values, ids[column.ids])
