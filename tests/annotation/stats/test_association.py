"""The PMI association matrix."""

from math import log

import numpy as np
import pytest

from annotation.formats.records import PairCounts
from annotation.stats.association import AssociationMatrix
from annotation.stats.corpus import Corpus
from annotation.stats.shard import write_pair_shard
from tests.support.texts import build_corpus


def get_pair_pmi(association, first, second):
    return association.get_pmi(*np.array(association.get_ids([first, second]))[:, None])[0]


def test_pmi_uses_the_total_and_margins_of_the_pair_table(tmp_path):
    # Pairs: ab twice, ac, bc, de. Each fills two cells, so M = 10; a = b = 3, c = 2, d = e = 1.
    association = AssociationMatrix(build_corpus(tmp_path, ["a b c"], ["b a", "d e"]), 5)
    assert get_pair_pmi(association, "a", "b") == pytest.approx(log(10 * 2 / (3 * 3)))
    assert get_pair_pmi(association, "c", "a") == pytest.approx(log(10 * 1 / (2 * 3)))
    assert get_pair_pmi(association, "d", "e") == pytest.approx(log(10))
    assert get_pair_pmi(association, "a", "d") == get_pair_pmi(association, "a", "unseen") == 0


def test_only_content_words_in_one_window_and_sentence_are_paired(tmp_path):
    association = AssociationMatrix(build_corpus(tmp_path, ["a of/ADP b of/ADP c", "d e"]), 2)
    assert get_pair_pmi(association, "a", "b") > 0
    assert [get_pair_pmi(association, *pair) for pair in (("a", "c"), ("a", "of"), ("c", "d"))] == [
        0,
        0,
        0,
    ]


def test_imported_counts_are_used_and_negative_pmi_is_clipped(tmp_path):
    # M = 42, a = c = 11, b = d = 10: PMI(a, c) = log(42 / 121) < 0.
    write_pair_shard(tmp_path / "pairs", PairCounts(list("aca"), list("bdc"), [10, 10, 1]))
    association = AssociationMatrix(Corpus("en", pair_tables=[tmp_path / "pairs"]), 5)
    assert get_pair_pmi(association, "b", "a") == pytest.approx(log(42 * 10 / (11 * 10)))
    assert get_pair_pmi(association, "a", "c") == 0


def test_empty_corpus_has_zero_pmi():
    assert get_pair_pmi(AssociationMatrix(Corpus("en"), 5), "a", "b") == 0
