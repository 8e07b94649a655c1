"""The strings by which matches are sorted and grouped: their own, and their neighbours'."""

import numpy as np

from annotation.stats.search.lexicon import Lexicon
from annotation.stats.search.matches import Matches
from annotation.stats.search.timeout import Timeout
from annotation.stats.shard import Integers, TextShard
from annotation.text.encoded_columns import EncodedColumn, encode_items
from annotation.text.tags import TAGS

_MAX_TRIM = 0xFFFF


class MatchValues:
    """Reads one string per match of `shard`. The values of a returned column are distinct."""

    def __init__(self, lexicon: Lexicon, shard: TextShard, timeout: Timeout) -> None:
        self._lexicon, self._shard, self._timeout = lexicon, shard, timeout

    def read_grouping(self, matches: Matches, grouping: str) -> EncodedColumn:
        """Return the values for `grouping`, a key of `TOKEN_GROUPINGS`."""
        if grouping in ("form", "lemma", "pos"):
            return self._read_matched_tokens(matches, grouping)
        side = grouping.removesuffix("2")
        return self.read_neighbours(matches, side, 1 if side == grouping else 2)

    def read_neighbours(self, matches: Matches, side: str, distance: int) -> EncodedColumn:
        """Return the form `distance` tokens to the `side`, or "" outside the sentence.

        If a match cuts a token, the remainder of that token is the first neighbour.
        """
        shard, direction = self._shard, -1 if side == "left" else 1
        edges = matches.firsts if side == "left" else matches.lasts
        trims = matches.start_trims if side == "left" else matches.end_trims
        offsets = direction * (distance - (trims > 0))
        positions = (edges + offsets).clip(0, len(shard.lemmas) - 1)
        lengths = shard.ends[positions] - shard.starts[positions]
        is_inside = (positions == edges + offsets) & (
            shard.sentence_of[positions] == shard.sentence_of[edges]
        )
        cuts = np.where(is_inside, np.where(offsets == 0, lengths - trims, 0), lengths).clip(0)
        zeros = np.zeros_like(cuts)
        start_trims, end_trims = (zeros, cuts) if side == "left" else (cuts, zeros)
        return self._read_tokens("word", positions, start_trims, end_trims)

    def _read_tokens(
        self, attribute: str, positions: Integers, start_trims: Integers, end_trims: Integers
    ) -> EncodedColumn:
        self._timeout.check_deadline()
        column, strings = self._lexicon.columns[attribute][self._shard], self._lexicon.strings
        keys = column.string_ids[column.ids[positions]].astype(np.int64) << 16
        keys = (keys | np.minimum(start_trims, _MAX_TRIM)) << 16 | np.minimum(end_trims, _MAX_TRIM)
        distinct_keys, rows = np.unique(keys, return_inverse=True)
        values, ids = encode_items(
            strings[key >> 32][key >> 16 & _MAX_TRIM : -(key & _MAX_TRIM) or None]
            for key in distinct_keys.tolist()
        )
        return EncodedColumn(values, ids[rows])

    def _read_matched_tokens(self, matches: Matches, grouping: str) -> EncodedColumn:
        """Join the tokens of each match. Forms are spaced as in the text, the others always."""
        shard, strings = self._shard, [""]
        ids, rows = np.zeros(len(matches), np.int64), np.arange(len(matches))
        offset = 0
        while len(rows):
            positions, zeros = matches.firsts[rows] + offset, np.zeros(len(rows), np.int32)
            is_last = positions == matches.lasts[rows]
            has_space = np.full(len(rows), offset > 0)
            if grouping == "form":
                start_trims = zeros if offset else matches.start_trims
                end_trims = matches.end_trims[rows] * is_last
                tokens = self._read_tokens("word", positions, start_trims, end_trims)
                has_space &= shard.starts[positions] > shard.ends[positions - 1]
            elif grouping == "lemma":
                tokens = self._read_tokens("lemma", positions, zeros, zeros)
            else:
                tokens = EncodedColumn(list(TAGS), shard.tags[positions])
            keys = (ids[rows] << 1 | has_space) << 32 | tokens.ids
            distinct_keys, key_rows = np.unique(keys, return_inverse=True)
            ids[rows] = key_rows + len(strings)
            strings += [
                strings[key >> 33] + " " * (key >> 32 & 1) + tokens.values[key & 0xFFFFFFFF]
                for key in distinct_keys.tolist()
            ]
            self._timeout.check_deadline()
            rows, offset = rows[~is_last], offset + 1
        used_ids, rows = np.unique(ids, return_inverse=True)
        values, value_ids = encode_items(map(strings.__getitem__, used_ids.tolist()))
        return EncodedColumn(values, value_ids[rows])
