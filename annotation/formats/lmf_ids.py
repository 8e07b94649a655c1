"""Decode the sense keys and lemmas that wordnets encode in their WN-LMF ids."""

import re
from html.entities import html5

_SENSE_KEY_ID = re.compile(r"(.+?)__([1-5]\.\d\d\.\d\d\..*)")
_ENTRY_ID = re.compile(r"(.+)-([nvasrpcxu])(?:-\d+)?")
_ESCAPE = re.compile(r"-([a-z]{2,6})-|--")
# The Open English WordNet used these until 2024, and HTML's entity names since then.
_SHORT_ESCAPES = {"ap": "'", "ex": "!", "cm": ",", "cn": ":", "pl": "+", "sl": "/", "sp": "_"}
_ENTITY_NAMES = "apos colon excl num dollar percnt amp lpar rpar ast plus comma sol"
_NAMED_ESCAPES = {name: html5[name + ";"] for name in _ENTITY_NAMES.split()}


def decode_sense_key(sense_id: str, lemma: str) -> str:
    """Return the key in `sense_id`, such as seal%1:05:00:: in oewn-seal__1.05.00.., or ""."""
    if not (match := _SENSE_KEY_ID.fullmatch(sense_id)):
        return ""
    # A satellite adjective's key ends with its head word, which may contain a full stop.
    *numbers, head = match[2].split(".", 3)
    head_word, __, head_number = head.rpartition(".")
    lexical_sense = ":".join((*numbers, _unescape_id(head_word), head_number))
    return f"{'_'.join(lemma.lower().split())}%{lexical_sense}"


def decode_entry_id(entry_id: str, lexicon_id: str) -> tuple[str, str] | None:
    """Return the lemma and part-of-speech letter of an id such as oewn-seal-n, or None."""
    prefix = lexicon_id + "-"
    name = (
        entry_id.removeprefix(prefix) if entry_id.startswith(prefix) else entry_id.partition("-")[2]
    )
    match = _ENTRY_ID.fullmatch(name)
    if not match or re.fullmatch(r"[a-z]?\d{3,}", match[1]):
        return None
    return _unescape_id(match[1]).replace("_", " "), match[2]


def _unescape_id(text: str) -> str:
    escapes = _SHORT_ESCAPES | _NAMED_ESCAPES | {None: "-"}
    return _ESCAPE.sub(lambda match: escapes.get(match[1], match[0]), text)
