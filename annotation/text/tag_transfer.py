"""Tag the tokens of a file that has no tags, from the analyser's reading of the same text."""

from collections.abc import Iterable
from dataclasses import replace

from annotation.text.model import Sentence, Tokens


def transfer_tags(file_tokens: Tokens, analysed_sentences: Iterable[Sentence]) -> Tokens:
    """Return `file_tokens` with the tags and missing lemmas of `analysed_sentences`.

    A token gets the tag of the analysed token that overlaps it most, the last of equals, and its
    lemma only if their offsets are equal.
    """
    analysed, shift = Tokens(), 0
    for sentence in analysed_sentences:
        analysed.append_tokens(sentence.tokens, shift)
        shift += len(sentence.text)
    lemmas, tags = list(file_tokens.lemmas), list(file_tokens.tags)
    for index, (start, end) in enumerate(zip(file_tokens.starts, file_tokens.ends, strict=True)):
        overlaps = [
            (min(end, analysed.ends[other]) - max(start, analysed.starts[other]), other)
            for other in analysed.find_overlapping(start, end)
        ]
        if overlaps:
            best = max(overlaps)[1]
            tags[index] = analysed.tags[best]
            if (analysed.starts[best], analysed.ends[best]) == (start, end):
                lemmas[index] = lemmas[index] or analysed.lemmas[best]
    return replace(file_tokens, lemmas=lemmas, tags=tags)
