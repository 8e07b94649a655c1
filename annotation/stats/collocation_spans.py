"""Every span of corpus text that a collocation matches."""

import numpy as np

from annotation.stats.contexts import CorpusContexts
from annotation.stats.cooccurrence import get_contexts
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation
from annotation.stats.fused_collocations import iter_fused_occurrences
from annotation.stats.patterns import find_spans
from annotation.stats.shard import Integers
from annotation.text.model import Word


def find_corpus_spans(
    corpus: Corpus, word: Word, collocation: Collocation
) -> tuple[CorpusContexts, Integers]:
    """Return contexts, and rows of (occurrence in them, first token offset, last token offset).

    Where `word` is inside a compound that is not included, the occurrence is the whole match.
    """
    contexts = get_contexts(corpus, word)
    spans = find_spans(contexts, [collocation])[:, 1:]
    if not (fused := [item for _, item in iter_fused_occurrences(corpus, word, [collocation])]):
        return contexts, spans
    all_contexts = CorpusContexts(corpus, word, [*contexts.parts, *fused])
    fused_spans = np.zeros((all_contexts.size - contexts.size, 3), np.int64)
    fused_spans[:, 0] = np.arange(contexts.size, all_contexts.size)
    return all_contexts, np.concatenate([spans, fused_spans])
