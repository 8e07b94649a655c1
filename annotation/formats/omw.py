"""Open Multilingual Wordnet tab reader. A line has `offset-pos`, `language:type` and a value."""

import re
from collections import defaultdict
from collections.abc import Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.lmf import POS_BY_LETTER
from annotation.formats.records import InventoryEntry
from annotation.formats.source import Source
from annotation.text.model import Sense, Word, strip_particle

# Definitions and examples have a number before their text.
_LINE = re.compile(
    r"(\d{8}-[a-z]) *\t *(?:\w+:)?(?:(lemma)|(def|exe) *\t *\d+|[\w:]+) *(?:\t([^\t]*).*)?"
)


def can_read(source: Source) -> bool:
    return any((match := _LINE.fullmatch(line)) and match[2] for line in source.get_first_lines())


def read_entries(source: Source) -> Iterator[InventoryEntry]:
    synsets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line_number, line in source.iter_lines():
        if match := _LINE.fullmatch(line):
            if value := (match[4] or "").strip():
                synsets[match[1]][match[2] or match[3]].append(value)
        elif not line.startswith("#"):
            raise source.make_error(
                line_number, _('expected a synset, such as "02131777-v", and two tabs.')
            )
    for synset_id, values in synsets.items():
        lemmas = dict.fromkeys(map(strip_particle, values["lemma"]))
        for lemma in lemmas:
            synonyms = tuple(other for other in lemmas if other != lemma)
            sense = Sense(synset_id, "; ".join(values["def"]), synonyms, tuple(values["exe"]))
            yield InventoryEntry(Word(lemma, POS_BY_LETTER.get(synset_id[-1], "")), sense)
