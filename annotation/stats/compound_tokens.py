"""The tokens of a corpus that contain a word, and the word's occurrences inside them."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from annotation.stats.corpus import Corpus, Occurrences, cache_per_corpus
from annotation.stats.split_shard import CompoundParts, SplitShard
from annotation.text.compounds import (
    Compound,
    iter_included_compounds,
    list_token_forms,
    split_compound,
    tokenise_compound,
)
from annotation.text.model import Word


@cache_per_corpus(64)
def count_compounds(corpus: Corpus, lemma: str) -> dict[Compound, int]:
    """Return the token count of each compound of the headword `lemma`, most frequent first."""
    analyser, counts = corpus.analyser, {}
    for form in list_token_forms(lemma, analyser):
        for lemma_id in corpus.find_lemmas_containing(form):
            count = int(corpus.token_frequency[lemma_id])
            if count and (compound := split_compound(corpus.lemmas[lemma_id], lemma, analyser)):
                counts[compound] = count
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0].lemma)))


def list_included_compounds(corpus: Corpus, word: Word) -> list[Compound]:
    """Return the compounds in which `word` counts as an occurrence."""
    pairs = iter_included_compounds([word], corpus.included_compounds, corpus.analyser)
    return [compound for _, compound in pairs]


def iter_inner_occurrences(
    corpus: Corpus, compounds: Iterable[Compound], get_lemma_id: Callable[[str], int]
) -> Iterator[Occurrences]:
    """Yield the occurrences of the word inside `compounds`, each in a `SplitShard`.

    `get_lemma_id` must give an id to every part of a compound.
    """
    parts_by_id = {
        corpus.vocabulary[compound.lemma]: CompoundParts(
            *tokenise_compound(compound, corpus.analyser)
        )
        for compound in compounds
        if compound.lemma in corpus.vocabulary
    }
    ids = np.fromiter(parts_by_id, np.int64)
    for shard in corpus.texts if parts_by_id else ():
        if len(positions := corpus.find_positions(shard, ids)):
            view = SplitShard(shard, corpus.get_id_map(shard), positions, parts_by_id, get_lemma_id)
            yield Occurrences(view, view.word_positions, 1)
