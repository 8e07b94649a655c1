"""Score sentences by their suitability as dictionary examples."""

import numpy as np
from numpy.typing import NDArray

from annotation.stats.corpus import Corpus
from annotation.stats.shard import Integers, TextShard, expand_ranges, has_tag

IDEAL_TOKEN_COUNT = 15
_RARE_PER_MILLION = 5
_CONTEXT_DEPENDENT_TAGS = frozenset({"PROPN", "NUM", "X", "PUNCT"})
_SENTENCE_ENDS = tuple("。｡．.！!？?”」』\"'")


def score_examples(
    corpus: Corpus, shard: TextShard, sentence_indices: Integers
) -> NDArray[np.float64]:
    """Score sentences: higher if complete, of moderate length, with few rare words or names.

    Numbers and punctuation are penalised like names. Each sentence must have a token.
    """
    starts, ends = shard.token_edges[sentence_indices], shard.token_edges[sentence_indices + 1]
    lengths, id_map = ends - starts, corpus.get_id_map(shard)
    positions = expand_ranges(starts, lengths)
    frequency = corpus.frequency.take(id_map.take(shard.lemmas.take(positions)))
    is_difficult = frequency < _RARE_PER_MILLION * corpus.token_count / 1e6
    is_difficult |= has_tag(shard.tags.take(positions), _CONTEXT_DEPENDENT_TAGS)
    difficult_counts = np.add.reduceat(is_difficult, lengths.cumsum() - lengths, dtype=np.int32)
    final_ids, rows = np.unique(id_map[shard.lemmas[ends - 1]], return_inverse=True)
    is_final = [corpus.lemmas[lemma].endswith(_SENTENCE_ENDS) for lemma in final_ids.tolist()]
    length_penalties = np.abs(np.log(lengths / IDEAL_TOKEN_COUNT))
    return np.asarray(
        np.array(is_final, float)[rows] - length_penalties - 2 * difficult_counts / lengths
    )
