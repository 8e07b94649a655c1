"""The distinct lemmas and written forms of a corpus, and the tokens that have each."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import orjson

from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.search.index import encode_characters, load_search_index
from annotation.stats.shard import Integers, TextShard, expand_ranges, sort_positions

_MIN_SLICE_LENGTH = 64
"""From this mean length, copying a list of positions is faster than indexing each one."""


class _CharacterFolding(dict[int, int]):
    """A table for `str.translate` that removes case and width, and keeps the length."""

    def __missing__(self, code: int) -> int:
        character = chr(code - 0xFEE0 if 0xFF01 <= code <= 0xFF5E else code)
        character = " " if character.isspace() else "'" if character == "’" else character
        self[code] = ord(character.upper().lower()[0] if code > 0xFF else character.lower()[0])
        return self[code]


_FOLDING = _CharacterFolding()


def fold_characters(text: str) -> str:
    """Return `text` in lower case and half width, with the same offsets."""
    return text.translate(_FOLDING)


@dataclass(eq=False)
class StringColumn:
    """The lemmas or the forms of a shard's tokens, with their inverted index."""

    ids: Integers
    """One shard-local id per token."""
    index: Integers
    index_edges: Integers
    string_ids: Integers
    """The `Lexicon` id of each local id."""

    @cached_property
    def _sorted_string_ids(self) -> tuple[Integers, Integers]:
        return sort_positions(self.string_ids)

    def find_local_ids(self, string_ids: Integers) -> tuple[Integers, Integers]:
        """Return the local ids of those `string_ids` that have one, and their indices there."""
        local_ids, sorted_ids = self._sorted_string_ids
        if not len(sorted_ids):
            return local_ids, local_ids
        indices = sorted_ids.searchsorted(string_ids.astype(np.int32))
        present = np.flatnonzero(sorted_ids.take(indices, mode="clip") == string_ids)
        return local_ids[indices[present]], present

    def count_tokens(self, local_ids: Integers) -> Integers:
        return self.index_edges[local_ids + 1] - self.index_edges[local_ids]

    def get_positions(self, local_ids: Integers) -> Integers:
        """Return the positions of the tokens with `local_ids`, grouped in that order."""
        starts, lengths = self.index_edges[local_ids], self.count_tokens(local_ids)
        if lengths.sum() <= _MIN_SLICE_LENGTH * len(lengths):
            return self.index[expand_ranges(starts, lengths)]
        bounds = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        return np.concatenate([self.index[start:end] for start, end in bounds])


class Lexicon:
    """The strings of a corpus. The ids of lemmas are those of `Corpus.vocabulary`."""

    def __init__(self, corpus: Corpus) -> None:
        self._id_by_string = dict(corpus.vocabulary)
        self.columns: dict[str, dict[TextShard, StringColumn]] = {"word": {}, "lemma": {}}
        self.sentence_hashes: dict[TextShard, Integers] = {}
        for shard in corpus.texts:
            self._add_shard(shard, corpus.get_id_map(shard))
        self.strings = list(self._id_by_string)
        self.lengths = np.fromiter(map(len, self.strings), np.int32)
        self.offsets = (self.lengths + 1).cumsum() - self.lengths - 1
        """The index of each string in `characters`."""
        self.characters = encode_characters(fold_characters("\0".join([*self.strings, ""])))
        """All strings, folded, and each terminated by NUL."""
        self.initials = self.characters[self.offsets]
        self.frequency = np.zeros(len(self.strings), np.int64)
        """The number of tokens with each form."""
        for column in self.columns["word"].values():
            self.frequency[column.string_ids] += np.diff(column.index_edges)

    def _add_shard(self, shard: TextShard, lemma_ids: Integers) -> None:
        arrays, id_by_string = load_search_index(shard), self._id_by_string
        column = StringColumn(shard.lemmas, shard.index, shard.index_edges, lemma_ids)
        self.columns["lemma"][shard] = column
        if "forms" in arrays:
            forms = orjson.loads(arrays["vocabulary"].data)
            form_ids = (id_by_string.setdefault(form, len(id_by_string)) for form in forms)
            string_ids = np.concatenate([lemma_ids, np.fromiter(form_ids, np.int32)])
            column = StringColumn(
                arrays["forms"], arrays["index"], arrays["index_edges"], string_ids
            )
        self.columns["word"][shard] = column
        self.sentence_hashes[shard] = arrays["sentence_hashes"]

    def get_ids(self, strings: Iterable[str]) -> Integers:
        """Return the distinct ids of those `strings` that are in the lexicon."""
        ids = {self._id_by_string.get(string, -1) for string in strings} - {-1}
        return np.array(sorted(ids), np.int32)

    def find_strings_at(self, character_indices: Integers) -> Integers:
        """Return the id of the string that contains each of `character_indices`."""
        return self.offsets.searchsorted(character_indices, side="right") - 1

    def find_superstrings(self, substring: str) -> Integers:
        """Return the ids of the strings that contain `substring`, ignoring case and width."""
        first_code, *other_codes = map(ord, fold_characters(substring))
        indices = np.flatnonzero(self.characters == first_code)
        for offset, code in enumerate(other_codes, 1):
            indices = indices[self.characters[indices + offset] == code]
        return np.unique(self.find_strings_at(indices))


@cache_per_corpus(1)
def _get_lexicon_loader(corpus: Corpus) -> tuple[threading.Lock, Callable[[], Lexicon]]:
    return threading.Lock(), cache(partial(Lexicon, corpus))


def get_lexicon(corpus: Corpus) -> Lexicon:
    """Return the cached lexicon of `corpus`. The first call builds any missing search index."""
    # Building an index takes much memory, so concurrent first searches share one build.
    lock, load_lexicon = _get_lexicon_loader(corpus)
    with lock:
        return load_lexicon()
