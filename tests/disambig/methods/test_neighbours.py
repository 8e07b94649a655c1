"""Sentence similarity and neighbour selection."""

from math import hypot, log

import pytest

from annotation.stats.association import AssociationMatrix
from disambig.methods.neighbours import SentenceSimilarity, find_neighbours
from tests.support.texts import build_corpus, make_instance, make_sentence


def test_formula_2_matches_a_known_value(tmp_path):
    # N = 4 sentences. M = 8; margins a = 3, b = 2, c = 2, d = 1; a is in 3 sentences, b and c in 2.
    background = build_corpus(tmp_path, ["a b", "a b", "a c", "c d"])
    mi_ab, mi_ac, mi_dc = log(8 * 2 / (3 * 2)), log(8 / (3 * 2)), log(8 / (1 * 2))
    a, d = 2 * (1 + log(4 / 3)), 1 + log(4 / 1)  # tf·isf in "a a d"
    b = c = 1 + log(4 / 2)  # and in "b c"
    expected = (mi_ab * a * b + mi_ac * a * c + mi_dc * d * c) / (hypot(a, d) * hypot(b, c))

    sentences = [make_sentence("a a of/ADP d"), make_sentence("b c"), make_sentence("of/ADP")]
    scores = SentenceSimilarity(
        sentences, background, AssociationMatrix(background, 5)
    ).compute_rows([0])[0]

    assert scores[1:] == pytest.approx([expected, 0])


def test_neighbours_are_the_most_similar_other_sentences_with_the_word(tmp_path):
    background = build_corpus(
        tmp_path, ["loan money"] * 3 + ["loan fee", "fee tax", "x y", "fish water"]
    )
    target = make_instance("bank fee", "[bank] loan bank", "money", "bank fish", "money bank")

    def find_positions(count, threshold=0):
        neighbours = find_neighbours(
            [target], background, AssociationMatrix(background, 5), count, threshold
        )
        return [neighbour.position for neighbour in neighbours[target]]

    assert find_positions(5) == [4, 0]
    assert find_positions(1) == [4]
    assert find_positions(5, threshold=9) == []
