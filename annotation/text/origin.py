"""Where the tokens of a sentence come from."""

from enum import IntEnum


class Origin(IntEnum):
    """The source of a sentence's tokens. Packed tokens and shards store the values."""

    UNKNOWN = 0
    """Stored by release 0.1.0, which recorded no origin."""
    FILE = 1
    """Supplied by an imported file. No analyser replaces them."""
    ANALYSER = 2
    """Made by the language's analyser, or by jieba."""
    PIPELINE = 3
    """Made by a spaCy pipeline."""


FIXED_ORIGINS = frozenset({Origin.FILE, Origin.UNKNOWN})
"""The origins of tokens that a file may have supplied."""
_LANGUAGES_WITH_FIXED_TAGS = frozenset({"zh"})


def has_context_tags(origin: int, language: str) -> bool:
    """Return whether tags of `origin` depend on context. jieba gives each word one fixed tag."""
    return origin in (Origin.FILE, Origin.PIPELINE) or language not in _LANGUAGES_WITH_FIXED_TAGS
