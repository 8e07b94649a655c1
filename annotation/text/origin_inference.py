"""Infer the origin of tokens that release 0.1.0 stored."""

from annotation.text.languages.base import Analyser
from annotation.text.model import Tokens
from annotation.text.origin import Origin, has_context_tags

# Instances, curators and user dictionaries change a few of an analyser's tokens. A tagged corpus
# differs from the analyser in about one token of five.
_MAX_DIFFERING_FRACTION = 1 / 12


def infer_origin(text: str, tokens: Tokens, analyser: Analyser) -> Origin:
    """Return ANALYSER if `analyser` nearly reproduces the `tokens` of `text`, or else FILE.

    A token that `analyser` now splits further is not a difference.
    """
    new_tokens = analyser.segment_sentence(text)
    new_tags = dict(
        zip(zip(new_tokens.starts, new_tokens.ends, strict=True), new_tokens.tags, strict=True)
    )
    new_ends = set(new_tokens.ends)
    differing_count = sum(
        end not in new_ends or new_tags.get((start, end), tag) != tag
        for start, end, tag in zip(tokens.starts, tokens.ends, tokens.tags, strict=True)
    )
    is_reproduced = differing_count <= _MAX_DIFFERING_FRACTION * len(tokens)
    return Origin.ANALYSER if is_reproduced else Origin.FILE


def refresh_old_tokens(text: str, tokens: Tokens, analyser: Analyser) -> Tokens:
    """Return the current analysis of `text` if 0.1.0's `tokens` hide words, or else `tokens`.

    That release kept Chinese phrases whole, and did not compose kana.
    """
    if tokens.origin != Origin.UNKNOWN:
        return tokens
    if has_context_tags(tokens.origin, analyser.language):
        is_outdated = analyser.has_lexemes and analyser.normalise_lemma(text) != text
    else:
        tokens.origin = infer_origin(text, tokens, analyser)
        is_outdated = tokens.origin == Origin.ANALYSER
    if is_outdated:
        tokens = analyser.segment_sentence(text)
        tokens.origin = Origin.ANALYSER
    return tokens
