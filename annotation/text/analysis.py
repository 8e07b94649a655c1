"""Analyse a passage into sentences of tagged tokens, preserving its text and targets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from annotation.text.languages.base import Analyser
from annotation.text.model import Sentence, Tokens
from annotation.text.origin import Origin
from annotation.text.passage import Passage
from annotation.text.tag_transfer import transfer_tags

MAX_SENTENCE_LENGTH = 2000
"""Text without a sentence boundary is split near this length, to keep pages and taggers fast."""


def analyse_passage(passage: Passage, analyser: Analyser) -> list[Sentence]:
    """Split `passage` into tokenised sentences. Tokens that the file supplied are kept."""
    text, file_tokens = passage.text, passage.tokens
    if file_tokens is not None:
        if not any(file_tokens.tags):
            raw_passage = replace(passage, tokens=None)
            file_tokens = transfer_tags(file_tokens, analyse_passage(raw_passage, analyser))
        file_tokens = complete_tokens(file_tokens, text, analyser)
    target_edges = sorted({edge for t in passage.targets for edge in (t.start, t.end)})
    sentences = []
    for start, end in pairwise(_find_sentence_boundaries(passage, analyser)):
        sentence_text = text[start:end]
        if file_tokens is not None:
            span = file_tokens.find_overlapping(start, end)
            tokens = file_tokens.slice_tokens(span.start, span.stop, -start)
        else:
            cuts = target_edges[bisect_right(target_edges, start) : bisect_left(target_edges, end)]
            tokens = analyser.segment_sentence(sentence_text)
            for cut in cuts:
                tokens = split_token_at(cut - start, tokens, sentence_text, analyser)
        tokens.origin = Origin.ANALYSER if file_tokens is None else Origin.FILE
        sentences.append(Sentence(sentence_text, tokens))
    return sentences


def split_sentences(passage: Passage, analyser: Analyser) -> list[str]:
    return [
        passage.text[start:end]
        for start, end in pairwise(_find_sentence_boundaries(passage, analyser))
    ]


def compute_sentence_starts(texts: Iterable[str]) -> list[int]:
    return [0, *accumulate(map(len, texts))][:-1]


def find_sentence_index(starts: Sequence[int], offset: int) -> int:
    """Return the index of the sentence that contains the document offset `offset`."""
    return bisect_right(starts, offset) - 1


def _find_sentence_boundaries(passage: Passage, analyser: Analyser) -> list[int]:
    text = passage.text
    ends = passage.sentence_ends
    if ends is None:
        ends = analyser.find_sentence_ends(text)
    if len(text) <= MAX_SENTENCE_LENGTH and (not ends or ends[0] == len(text)):
        return [0, len(text)]
    inside_target = {offset for t in passage.targets for offset in range(t.start + 1, t.end)}
    boundaries = [0]
    for end in _limit_sentence_length([*ends, len(text)], text):
        splits_token = passage.tokens is not None and bool(
            passage.tokens.find_overlapping(end, end)
        )
        if end not in inside_target and not splits_token and text[boundaries[-1] : end].strip():
            boundaries.append(end)
    # Trailing white space belongs to the last sentence.
    return [*(boundaries[:-1] or [0]), len(text)]


def _limit_sentence_length(ends: list[int], text: str) -> Iterator[int]:
    start = 0
    for end in ends:
        while end - start > MAX_SENTENCE_LENGTH:
            limit = start + MAX_SENTENCE_LENGTH
            break_offset = max(
                text.rfind(separator, start + MAX_SENTENCE_LENGTH // 2, limit)
                for separator in " ，、"
            )
            yield (start := break_offset + 1 if break_offset >= 0 else limit)
        yield (start := end)


def complete_tokens(file_tokens: Tokens, text: str, analyser: Analyser) -> Tokens:
    surfaces = [
        text[start:end] for start, end in zip(file_tokens.starts, file_tokens.ends, strict=True)
    ]
    analyses = list(
        map(analyser.complete_token, surfaces, file_tokens.lemmas, file_tokens.tags, strict=False)
    )
    lemmas = analyser.normalise_lemmas([lemma for lemma, _ in analyses], text)
    return replace(file_tokens, lemmas=lemmas, tags=[tag for _, tag in analyses])


def split_token_at(offset: int, tokens: Tokens, text: str, analyser: Analyser) -> Tokens:
    """Split the token that spans `offset`, such as 打电话 for the target 打."""
    straddling = tokens.find_overlapping(offset, offset)
    if not straddling:
        return tokens
    index = straddling.start
    pieces = Tokens()
    for start, end in pairwise((tokens.starts[index], offset, tokens.ends[index])):
        pieces.append_tokens(analyser.tokenise_sentence(text[start:end]), start)
    return tokens.replace_tokens([(range(index, index + 1), pieces)])
