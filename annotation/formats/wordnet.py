"""Reader of a WordNet database directory, as specified in wndb(5WN) and senseidx(5WN).

Senses are identified by sense key, because offsets differ between builds of one version.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.formats.records import InventoryEntry
from annotation.formats.source import Source
from annotation.text.model import Sense, Word
from annotation.text.synsets import SynsetDescription

_DATA_FILES = {"NOUN": "data.noun", "VERB": "data.verb", "ADJ": "data.adj", "ADV": "data.adv"}
_KEY_POS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_POINTER_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_ANTONYM = "!"
_EXAMPLE = re.compile(r'"([^"]+)"')

SynsetId = tuple[str, str]


class Synset(NamedTuple):
    words: list[str]
    pointers: list[SynsetId]
    gloss: str
    examples: tuple[str, ...]


def can_read(source: Source) -> bool:
    return any((source.path / name).is_file() for name in ("index.sense", "data.noun"))


def read_entries(source: Source) -> Iterator[InventoryEntry | SynsetDescription]:
    """Yield the senses or, for a project that is not in English, descriptions of the synsets."""
    synsets = {
        (pos, offset): synset
        for pos, name in _DATA_FILES.items()
        if (source.path / name).is_file()
        for offset, synset in _iter_synsets(source.make_child(source.path / name))
    }
    if source.language != "en":
        for synset_id, synset in synsets.items():
            related_ids = tuple(map(_format_synset_id, synset.pointers))
            yield SynsetDescription(_format_synset_id(synset_id), "", synset.gloss, related_ids)
        return
    index = source.make_child(source.path / "index.sense")
    for word, __, key, synset in sorted(_iter_senses(index, synsets), key=lambda sense: sense[:2]):
        related_synsets = (synsets[pointer] for pointer in synset.pointers if pointer in synsets)
        related = dict.fromkeys(lemma for other in related_synsets for lemma in other.words)
        related.pop(word.lemma, None)
        synonyms = tuple(lemma for lemma in synset.words if lemma != word.lemma)
        sense = Sense(key, synset.gloss, synonyms, synset.examples, tuple(related))
        yield InventoryEntry(word, sense)


def _format_synset_id(synset_id: SynsetId) -> str:
    pos, offset = synset_id
    return f"{offset}-{'r' if pos == 'ADV' else pos[0].lower()}"


def _iter_senses(
    index: Source, synsets: dict[SynsetId, Synset]
) -> Iterator[tuple[Word, int, str, Synset]]:
    for line_number, line in index.iter_lines():
        try:
            key, offset, rank = line.split()[:3]
            lemma, __, lexical = key.partition("%")
            word, order = Word(lemma, _KEY_POS[lexical[0]]), int(rank)
        except ValueError, LookupError:
            raise index.make_error(
                line_number, _("expected a sense key, an offset and a number.")
            ) from None
        if (synset := synsets.get((word.pos, offset))) is None:
            raise index.make_error(
                line_number,
                _(
                    "{data_files} has no synset {offset}.",
                    data_files=_DATA_FILES[word.pos],
                    offset=offset,
                ),
            )
        yield word, order, key, synset


def _iter_synsets(data: Source) -> Iterator[tuple[str, Synset]]:
    for line_number, line in data.iter_lines():
        head, __, gloss = line.partition("|")
        fields = head.split()
        if not fields or len(fields[0]) != 8:  # licence lines start with a short number
            continue
        try:
            words_end = 4 + 2 * int(fields[3], 16)
            pointers_end = words_end + 1 + 4 * int(fields[words_end])
            pointers = [
                (_POINTER_POS[fields[index + 2]], fields[index + 1])
                for index in range(words_end + 1, pointers_end, 4)
                if fields[index] != _ANTONYM
            ]
        except ValueError, LookupError:
            raise data.make_error(line_number, _("this is not a WordNet synset.")) from None
        # An adjective may have a position marker: outback(a).
        words = dict.fromkeys(word.partition("(")[0].lower() for word in fields[4:words_end:2])
        definition = gloss.partition('"')[0].strip(" ;:") or gloss.strip()
        yield fields[0], Synset(list(words), pointers, definition, tuple(_EXAMPLE.findall(gloss)))
