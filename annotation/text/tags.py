"""Coarse parts of speech (Universal Dependencies), and mappings from other tag sets."""

import re

# Shards store indices into this tuple: append only.
TAGS = (
    "X", "PUNCT", "NOUN", "PROPN", "VERB", "ADJ", "ADV", "ADP", "AUX",
    "CCONJ", "SCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "SYM",
)  # fmt: skip
TAG_CODES = {tag: code for code, tag in enumerate(TAGS)}
NOUNS = frozenset({"NOUN", "PROPN"})
NOUNS_AND_VERBS = NOUNS | {"VERB"}
CONTENT_TAGS = NOUNS_AND_VERBS | {"ADJ", "ADV"}

_LETTER_OR_NUMBER = re.compile(r"[^\W_]")
_COARSE_NAMES = {tag: tag for tag in TAGS} | {"CONJ": "CCONJ", "PRT": "PART"}
_INVENTORY_NAMES = {
    "NOUN": "n 名 名词 名詞",
    "VERB": "v 动 动词 動詞",
    "ADJ": "a s j adjective 形 形容词 形容詞",
    "ADV": "r d adverb 副 副词 副詞",
}
_WORD_POS = _COARSE_NAMES | {
    name.upper(): tag for tag, names in _INVENTORY_NAMES.items() for name in names.split()
}


def build_prefix_table(prefixes_by_tag: dict[str, str]) -> dict[str, str]:
    """Invert `prefixes_by_tag`, whose values are space-separated, to map prefixes to tags."""
    return {prefix: tag for tag, names in prefixes_by_tag.items() for prefix in names.split()}


def to_coarse_tag(fine_tag: str, prefixes: dict[str, str]) -> str:
    """Map `fine_tag` by its longest prefix in `prefixes`. A coarse tag maps to itself."""
    if fine_tag in _COARSE_NAMES:
        return _COARSE_NAMES[fine_tag]
    for length in range(len(fine_tag), 0, -1):
        if tag := prefixes.get(fine_tag[:length].lower()):
            return tag
    return "X"


def parse_pos(name: str) -> str | None:
    """Return the part of speech that `name` denotes in an inventory or table, or None."""
    return _WORD_POS.get(name.upper()) if name else ""


def get_matching_tags(pos: str) -> frozenset[str]:
    """Return the token tags under which a word with the part of speech `pos` can occur."""
    if not pos:
        return frozenset(TAGS)
    return NOUNS if pos in NOUNS else frozenset({pos})


def is_punctuation(surface: str) -> bool:
    """Classify `surface` by Unicode category, since taggers disagree. Symbols count too."""
    return _LETTER_OR_NUMBER.search(surface) is None
