"""Find a string in the text of a shard, whatever the token boundaries, without scanning the text.

An *alignment* places a string of the lexicon over the query so that their common characters agree.
Every occurrence is a chain of aligned tokens. It is found from the tokens that cover the query's
rarest character, and extended token by token in both directions.
"""

import re
from enum import Enum, auto

import numpy as np

from annotation.stats.search.documents import Mask
from annotation.stats.search.index import encode_characters
from annotation.stats.search.lexicon import Lexicon, StringColumn, fold_characters
from annotation.stats.search.matches import Matches
from annotation.stats.shard import Integers, TextShard

# Between two letters, except where tokenised English has a space: "do n't".
_INSIDE_WORD = re.compile(r"(?<=[^\W_])(?=[^\W_])(?!n't)")


class Boundary(Enum):
    """Where an occurrence may start or end."""

    CHARACTER = auto()
    WORD = auto()
    """At a token boundary, or beside a character that is not a letter or a digit."""
    TOKEN = auto()


class SubstringFinder:
    """Finds `text`, ignoring case and width. A space in it matches any token boundary.

    If `is_spaced`, whitespace between two letters of the corpus must be in `text` too.
    """

    def __init__(
        self, lexicon: Lexicon, text: str, boundaries: tuple[Boundary, Boundary], is_spaced: bool
    ) -> None:
        self._lexicon, self._text = lexicon, fold_characters(text)
        self._is_spaced = is_spaced
        length = len(text)
        self._is_inside_word = np.zeros(length + 1, bool)
        self._is_inside_word[[m.start() for m in _INSIDE_WORD.finditer(self._text)]] = True
        # The offsets in the query at which each aligned string starts and ends.
        ids, starts = map(
            np.concatenate, zip(*map(self._align_strings, range(length)), strict=True)
        )
        ends = starts + lexicon.lengths[ids]
        origins = lexicon.offsets[ids] - starts
        is_valid = self._test_boundary(boundaries[0], starts < 0, origins - 1, text[0])
        is_valid &= self._test_boundary(boundaries[1], ends > length, origins + length, text[-1])
        ids, starts, ends = ids[is_valid], starts[is_valid], ends[is_valid]
        is_complete = (starts <= 0) & (ends >= length)
        is_seed = min(
            (
                (starts <= offset) & (offset < ends) & ~is_complete
                for offset, character in enumerate(text)
                if character != " "
            ),
            key=lambda mask: lexicon.frequency[ids[mask]].sum(),
        )
        alignments = np.array([ids, starts, ends], np.int32)
        self._complete = alignments[:, is_complete]
        self._seeds = {
            -1: alignments[:, is_seed & (starts > 0)],
            1: alignments[:, is_seed & (starts <= 0)],
        }
        """By the direction in which they are extended first."""
        # Extending leftwards is extending rightwards in the mirrored query.
        self._steps = {
            1: _Steps(self._text, ids, starts, ends, len(lexicon.strings)),
            -1: _Steps(self._text[::-1], ids, length - ends, length - starts, len(lexicon.strings)),
        }

    def _align_strings(self, offset: int) -> tuple[Integers, Integers]:
        """Return the ids and starts of the alignments whose first common character is `offset`."""
        lexicon, codes = self._lexicon, encode_characters(self._text[offset:])
        if offset:
            indices = lexicon.offsets[lexicon.initials == codes[0]]
        else:
            indices = np.flatnonzero(lexicon.characters == codes[0])
        parts = []
        for distance in range(1, len(codes)):
            characters = lexicon.characters[indices + distance]
            parts.append(indices[characters == 0])
            if not len(indices := indices[characters == codes[distance]]):
                break
        indices = np.concatenate([*parts, indices])
        ids = lexicon.find_strings_at(indices)
        return ids, offset - (indices - lexicon.offsets[ids])

    def _test_boundary(
        self, boundary: Boundary, is_inside: Mask, neighbour_indices: Integers, character: str
    ) -> Mask:
        """Return which alignments are allowed. `is_inside` marks those that cut a token."""
        is_allowed = ~is_inside
        if boundary is Boundary.WORD and character.isalnum():
            codes = self._lexicon.characters[neighbour_indices[is_inside]].tolist()
            is_allowed[is_inside] = [not chr(code).isalnum() for code in codes]
        elif boundary is not Boundary.TOKEN:
            is_allowed[:] = True
        return is_allowed

    def find_matches(self, shard: TextShard, column: StringColumn) -> Matches:
        """Return the occurrences within sentences, in the strings of `column`."""
        length = len(self._text)
        local_ids, rows = column.find_local_ids(self._complete[0])
        positions, counts = column.get_positions(local_ids), column.count_tokens(local_ids)
        _, starts, ends = self._complete[:, rows]
        matches = Matches(
            positions, positions, (-starts).repeat(counts), (ends - length).repeat(counts)
        )
        seeds = [self._list_seeds(column, direction) for direction in self._seeds]
        positions, starts, ends = np.concatenate(seeds, axis=1)
        if not len(positions):
            return matches
        rows, firsts, mirrored_ends = self._extend(shard, column, -1, positions, length - starts)
        kept_rows, lasts, ends = self._extend(shard, column, 1, positions[rows], ends[rows])
        chains = Matches(firsts[kept_rows], lasts, mirrored_ends[kept_rows] - length, ends - length)
        is_in_sentence = shard.sentence_of[chains.firsts] == shard.sentence_of[chains.lasts]
        return Matches.from_parts([matches, chains.select_rows(is_in_sentence)])

    def _list_seeds(self, column: StringColumn, direction: int) -> Integers:
        """Return the positions, starts and ends of the seeds with a viable token in `direction`.

        Most seeds fail this test, so it is made before anything else is stored for them.
        """
        alignments = self._seeds[direction]
        local_ids, rows = column.find_local_ids(alignments[0])
        positions = column.get_positions(local_ids)
        neighbours = column.string_ids.take(column.ids.take(positions + direction, mode="clip"))
        kept = np.flatnonzero(self._steps[direction].is_continuation.take(neighbours))
        rows = rows[column.count_tokens(local_ids).cumsum().searchsorted(kept, side="right")]
        return np.vstack([positions[kept], alignments[1:, rows]])

    def _extend(
        self,
        shard: TextShard,
        column: StringColumn,
        direction: int,
        positions: Integers,
        ends: Integers,
    ) -> tuple[Integers, Integers, Integers]:
        """Follow aligned tokens from `positions`, which cover the query up to `ends`.

        Returns the rows that reach the query's end in `direction`, with their last positions and
        ends.
        """
        steps, length = self._steps[direction], len(self._text)
        rows, results = np.arange(len(positions)), []
        while True:
            finished, pending = np.flatnonzero(ends >= length), np.flatnonzero(ends < length)
            results.append((rows[finished], positions[finished], ends[finished]))
            if not len(pending):
                break
            positions, ends = positions[pending] + direction, ends[pending]
            string_ids = column.string_ids.take(column.ids.take(positions, mode="clip"))
            next_ends = steps.get_next_ends(ends, string_ids)
            kept = np.flatnonzero(next_ends != 0)
            kept = kept[(positions[kept] >= 0) & (positions[kept] < len(column.ids))]
            if self._is_spaced:
                later = positions[kept] + (direction < 0)
                has_gap = shard.starts[later] > shard.ends[later - 1]
                kept = kept[~(has_gap & self._is_inside_word[::direction][ends[kept]])]
            rows, positions, ends = rows[pending[kept]], positions[kept], next_ends[kept]
        rows, positions, ends = map(np.concatenate, zip(*results, strict=True))
        return rows, positions, ends


class _Steps:
    """The alignments that can follow a token, by the offset in `text` at which that one ends."""

    def __init__(
        self, text: str, ids: Integers, starts: Integers, ends: Integers, string_count: int
    ) -> None:
        ids, starts, ends = (array[starts > 0] for array in (ids, starts, ends))
        self._ids, rows = np.unique(ids, return_inverse=True)
        self.is_continuation = np.zeros(string_count, bool)
        """Whether each string of the lexicon can follow any token."""
        self.is_continuation[ids] = True
        self._ends = np.zeros((len(self._ids) + 1, len(text)), np.int32)
        self._ends[rows, starts] = ends
        for offset, character in enumerate(text):
            if character == " ":
                self._ends[:, offset] = self._ends[:, offset + 1]

    def get_next_ends(self, ends: Integers, string_ids: Integers) -> Integers:
        """Return where each of `string_ids` ends if it follows `ends`, or 0 if it cannot."""
        is_known = self.is_continuation.take(string_ids)
        rows = np.where(is_known, self._ids.searchsorted(string_ids), len(self._ids))
        return np.asarray(self._ends.take(rows * self._ends.shape[1] + ends))
