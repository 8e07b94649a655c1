"""A batched equivalent of `analysis.analyse_passage` that returns column arrays."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from annotation.text.analysis import analyse_passage, split_sentences, split_token_at
from annotation.text.columns import TokenColumns
from annotation.text.languages.base import Analyser
from annotation.text.model import Tokens
from annotation.text.origin import Origin
from annotation.text.passage import Passage


def analyse_passages(
    passages: Sequence[Passage], analyser: Analyser
) -> tuple[TokenColumns, list[int]]:
    """Return the sentences of all `passages`, and the sentence count of each passage."""
    parts, sentence_counts = [], []
    for is_raw, group in groupby(passages, lambda passage: passage.tokens is None):
        if is_raw:
            texts: list[str] = []
            cuts: list[int] = []
            offset = 0
            for passage in group:
                texts += (passage_texts := split_sentences(passage, analyser))
                sentence_counts.append(len(passage_texts))
                for target in passage.targets:
                    cuts += offset + target.start, offset + target.end
                offset += len(passage.text)
            parts.append(analyse_sentences(texts, cuts, analyser))
        else:
            documents = [analyse_passage(passage, analyser) for passage in group]
            sentence_counts += map(len, documents)
            parts.append(
                TokenColumns.from_sentences(
                    [sentence for document in documents for sentence in document]
                )
            )
    return TokenColumns.from_parts(parts), sentence_counts


def analyse_sentences(texts: list[str], cuts: list[int], analyser: Analyser) -> TokenColumns:
    """Tokenise the sentences `texts`, with a token boundary at each of `cuts`.

    `cuts` are offsets into the joined `texts`.
    """
    columns = _split_tokens(analyser.segment_sentences(texts), cuts, analyser)
    columns.set_origin(Origin.ANALYSER)
    return columns


def _split_tokens(columns: TokenColumns, cuts: list[int], analyser: Analyser) -> TokenColumns:
    """Split the tokens that span one of `cuts`, which are offsets into the joined text."""
    if not cuts or not len(columns):
        return columns
    shifts = np.repeat(np.cumsum([0, *map(len, columns.texts[:-1])]), columns.token_counts)
    starts, ends, edges = columns.starts + shifts, columns.ends + shifts, np.sort(cuts)
    tokens = np.searchsorted(ends, edges, side="right").clip(max=len(columns) - 1)
    is_inside = (starts[tokens] < edges) & (edges < ends[tokens])
    tokens, edges = tokens[is_inside], edges[is_inside]
    offsets: dict[int, list[int]] = defaultdict(list)
    for token, offset in zip(tokens.tolist(), (edges - starts[tokens]).tolist(), strict=True):
        offsets[token].append(offset)
    text, split_indices = "".join(columns.texts), np.fromiter(offsets, np.intp)
    spans = zip(
        starts[split_indices].tolist(), ends[split_indices].tolist(), offsets.values(), strict=True
    )
    parts = [
        _split_surface(text[start:end], tuple(token_cuts), analyser)
        for start, end, token_cuts in spans
    ]
    return columns.replace_tokens(split_indices, parts) if parts else columns


@lru_cache(maxsize=1 << 14)
def _split_surface(surface: str, cuts: tuple[int, ...], analyser: Analyser) -> Tokens:
    tokens = Tokens([0], [len(surface)], [surface], ["X"])
    for cut in cuts:
        tokens = split_token_at(cut, tokens, surface, analyser)
    return tokens
