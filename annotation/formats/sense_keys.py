"""Derive a word from a WordNet sense key, for corpora whose instances have no lemma."""

import re

from annotation.text.model import Word
from annotation.text.passage import Target

_SENSE_KEY = re.compile(r"([^%\s]+)%([1-5]):\d\d:\d\d:.*")
_POS_BY_SYNSET_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}


def parse_key_word(sense_key: str) -> Word | None:
    """Return the word that `sense_key` names, or None if it is another kind of id."""
    match = _SENSE_KEY.fullmatch(sense_key)
    return Word(match[1], _POS_BY_SYNSET_TYPE[match[2]]) if match else None


def refine_inferred_word(target: Target) -> None:
    """Let the senses of `target` decide its word, if the analyser only inferred that.

    A sense key names the word. For other ids, the inventory entry that has them gives the tag.
    """
    if target.is_word_inferred and target.senses:
        target.word = parse_key_word(target.senses[0]) or Word(target.word.lemma)
