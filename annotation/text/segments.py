"""Convert a segmenter's output to column arrays. Importing this module loads numpy."""

import os
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, chain, count, islice

import numpy as np

from annotation.text.columns import TokenColumns, compact_vocabulary
from annotation.text.encoded_columns import Integers
from annotation.text.model import TokenPiece
from annotation.text.tags import TAG_CODES

_WHITE_SPACE = -1
_LINES_PER_CALL = 200
_MAX_THREAD_COUNT = 3
_MAX_PACKED_LENGTH = 3


class SegmentTable:
    """Caches the analysis of each distinct segment across calls."""

    def __init__(
        self,
        segment_text: Callable[[str], list[str]],
        analyse_segment: Callable[[list[str], list[str]], list[Sequence[TokenPiece]]],
    ) -> None:
        """`segment_text` must be thread-safe.

        `analyse_segment` takes a list of segments, and for each of them a line that contains it.
        """
        self._segment_text, self._analyse_segment = segment_text, analyse_segment
        self._segment_ids: dict[str, int] = defaultdict(count().__next__)
        self._lemma_ids: dict[str, int] = defaultdict(count().__next__)
        self._vocabulary: list[str] = []
        self._pieces = array("i")
        """The length, lemma id and tag code of each piece, flattened."""
        self._piece_offsets = array("i", [0])
        """The index of each segment's first piece, followed by the total piece count."""

    def __len__(self) -> int:
        return len(self._piece_offsets) - 1

    def build_columns(self, texts: list[str], batches: list[str]) -> TokenColumns:
        """Tokenise `texts`. Joined, `batches` must equal `texts` with a space after each."""
        pieces = self._get_pieces(self._encode_segments(batches))
        is_token = pieces[:, 2] != _WHITE_SPACE
        ends = pieces[:, 0].cumsum()[is_token]
        lengths, lemmas, tags = pieces.compress(is_token, axis=0).T
        edges = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
        sizes = np.diff(np.searchsorted(ends, edges, side="right")).astype(np.int32)
        ends = (ends - np.repeat(edges[:-1], sizes)).astype(np.int32)
        vocabulary, lemmas = compact_vocabulary(self._vocabulary, lemmas)
        return TokenColumns(
            texts, sizes, vocabulary, lemmas, tags.astype(np.uint8), ends - lengths, ends
        )

    def _get_pieces(self, segment_ids: Integers) -> Integers:
        edges = np.frombuffer(self._piece_offsets, np.intc)
        stops = edges.take(segment_ids + 1)
        sizes = stops - edges.take(segment_ids)
        indices = np.repeat(stops - sizes.cumsum(), sizes)
        indices += np.arange(len(indices))
        return np.frombuffer(self._pieces, np.intc).reshape(-1, 3).take(indices, axis=0)

    def _encode_segments(self, batches: list[str]) -> Integers:
        """Return the table index of each segment of `batches`, adding the new segments."""
        text, lengths = "".join(batches), self._compute_segment_lengths(batches)
        starts = lengths.cumsum() - lengths
        # Deduplicating in numpy is several times as fast as one dict lookup per segment.
        representatives, inverse = _deduplicate_spans(text, starts, lengths)
        starts, lengths = starts.take(representatives), lengths.take(representatives)
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        indices = np.array([self._segment_ids[text[start:end]] for start, end in spans], np.int32)
        if new_segments := list(islice(self._segment_ids, len(self), None)):
            offsets = np.empty(len(self._segment_ids), np.intp)
            offsets[indices] = starts
            line_ends = np.cumsum(list(map(len, batches)))
            line_indices = np.searchsorted(line_ends, offsets[len(self) :], side="right")
            self._add_segment(
                self._analyse_segment(
                    new_segments, [batches[index] for index in line_indices.tolist()]
                )
            )
        return indices.take(inverse)

    def _compute_segment_lengths(self, lines: list[str]) -> Integers:
        """Segment `lines` on several threads, since the segmenter releases the GIL."""

        def segment_block(block: Sequence[str]) -> Integers:
            return np.fromiter(map(len, self._segment_text("".join(block))), np.int32)

        if len(lines) <= _LINES_PER_CALL:
            return segment_block(lines)
        blocks = batched(lines, _LINES_PER_CALL, strict=False)
        with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MAX_THREAD_COUNT)) as threads:
            return np.concatenate(list(threads.map(segment_block, blocks)))

    def _add_segment(self, pieces_by_segment: list[Sequence[TokenPiece]]) -> None:
        lemma_ids = self._lemma_ids
        self._pieces.fromlist(
            [
                value
                for length, lemma, tag in chain.from_iterable(pieces_by_segment)
                for value in (length, lemma_ids[lemma], TAG_CODES.get(tag, _WHITE_SPACE))
            ]
        )
        self._vocabulary += islice(lemma_ids, len(self._vocabulary), None)
        piece_counts = list(map(len, pieces_by_segment))
        self._piece_offsets.fromlist((self._piece_offsets[-1] + np.cumsum(piece_counts)).tolist())


def _deduplicate_spans(text: str, starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """Group equal spans of `text`. Return one span's index per group, and each span's group.

    Each span's characters and index are packed into one int64, because sorting values is several
    times as fast as an argsort. A span that is too long to pack is a group of its own.
    """
    code_points = np.frombuffer((text + " " * _MAX_PACKED_LENGTH).encode("utf-32-le"), "<i4")
    is_used = np.zeros(code_points.max() + 1, bool)
    is_used[code_points] = True
    ranks = is_used.cumsum(dtype=np.int32)  # from 1, so that 0 can pad a short span
    characters = ranks.take(code_points)
    character_bits, index_bits = int(ranks[-1]).bit_length(), len(starts).bit_length()
    max_length = min(_MAX_PACKED_LENGTH, (63 - index_bits) // character_bits)
    keys = np.zeros(len(starts), np.int64)
    for offset in range(max_length):
        keys <<= character_bits
        keys |= characters[offset:].take(starts) * (lengths > offset)
    keys[lengths > max_length] = 0
    keys <<= index_bits
    keys |= np.arange(len(keys))
    keys.sort()
    order = keys & ((1 << index_bits) - 1)
    keys >>= index_bits
    is_first = keys == 0
    is_first[:1] = True
    is_first[1:] |= keys[1:] != keys[:-1]
    groups = np.empty(len(keys), np.int32)
    groups[order] = is_first.cumsum(dtype=np.int32) - 1
    return order[is_first], groups
