"""The graph methods OrigDisam and CollaDisam."""

from math import log

import networkx as nx
import pytest

from annotation.text.model import Sense, Word
from disambig.methods.contract import Resources
from disambig.methods.graph import CollaDisam, OrigDisam
from tests.support.texts import build_corpus, make_instance

SENSES = [
    Sense("land", synonyms=("shore", "slope")),
    Sense("firm", gloss="a bank", synonyms=("lender",)),
]
# M = 12. Margins: shore, walk and deposit 1; lender 3; loan 2; and 2 each for x and y.
BACKGROUND = ["shore walk", "lender loan", "lender loan", "lender deposit", "x y", "x y"]


@pytest.fixture
def predictor(tmp_path):
    resources = Resources({Word("bank"): SENSES}, build_corpus(tmp_path, [*BACKGROUND]))
    return lambda method, target: method.fit([], resources).predict([target])[0]


def test_scores_are_pagerank_over_mean_pmi_edges(predictor):
    graph = nx.Graph()
    # "slope" is unseen and halves the mean; the gloss's "bank" is the target and is left out.
    graph.add_edge("land", "walk", weight=log(12 / 1) / 2)
    graph.add_edge("firm", "loan", weight=log(12 * 2 / (3 * 2)))
    graph.add_edge("firm", "deposit", weight=log(12 / 3))
    graph.add_node("other")
    expected = nx.pagerank(graph, tol=1e-13, max_iter=1000)

    target = make_instance("x walk/VERB loan the/DET [bank] big/ADJ deposit other y")
    prediction = predictor(OrigDisam(window=2), target)

    assert prediction.scores == pytest.approx({s: expected[s] for s in ("land", "firm")})


def test_a_neighbour_sentence_changes_the_answer(predictor):
    target = make_instance("walk/VERB [bank] big/ADJ other lender", "loan bank deposit")
    without_neighbours = predictor(OrigDisam(), target)
    with_neighbours = predictor(CollaDisam(), target)
    assert (without_neighbours.sense, with_neighbours.sense) == ("land", "firm")
    assert [neighbour["position"] for neighbour in with_neighbours.evidence["neighbours"]] == [1]


def test_zero_neighbours_equals_the_original_method(predictor):
    target = make_instance("walk/VERB [bank] other lender", "loan bank deposit")
    assert predictor(CollaDisam(neighbours=0), target) == predictor(OrigDisam(), target)


def test_ties_are_broken_randomly_unless_inventory_order_is_set(predictor):
    targets = [make_instance("[bank]", key=str(number)) for number in range(20)]
    assert {predictor(OrigDisam(), target).sense for target in targets} == {"land", "firm"}
    assert {predictor(OrigDisam(ties="first"), target).sense for target in targets} == {"land"}
    assert predictor(OrigDisam(), targets[0]).evidence["tie"]
