"""Optional token columns survive every operation, and every packed format is readable."""

import pickle
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.text.analysis import analyse_passage, split_token_at
from annotation.text.columns import TokenColumns
from annotation.text.languages import get_analyser
from annotation.text.model import Sentence, Tokens, Word
from annotation.text.optional_columns import HEAD, NORM, RELATION, drop_empty_columns
from annotation.text.passage import Passage
from annotation.text.user_dictionary import UserDictionary
from tests.support.stored import extract_release_data, query_release_database

TEXT = "他在打電話了"


def make_tokens(lemmas, start=0, **optional_columns):
    """Return adjacent nouns with `lemmas`, the first of them at the offset `start`."""
    edges = list(accumulate(map(len, lemmas), initial=start))
    return Tokens(edges[:-1], edges[1:], lemmas, ["NOUN"] * len(lemmas), optional_columns)


@pytest.fixture
def parsed():
    return make_tokens(
        ["他", "在", "打電話", "了"],
        head=[2, 1, 0, -1],
        relation=["nsubj", "advmod", "root", "aux"],
        norm=[None, None, "打电话", "了"],
    )


@st.composite
def token_sequences(draw, min_size=0):
    """Draw tokens whose heads, if any, form a tree, with any subset of the other columns."""
    lemmas = draw(st.lists(st.sampled_from(["a", "打", "𠮷b"]), min_size=min_size, max_size=6))
    size = len(lemmas)
    order, heads = draw(st.permutations(range(size))), [0] * size
    for rank in range(1, size):
        heads[order[rank]] = order[draw(st.integers(0, rank - 1))] - order[rank]
    values = st.none() | st.integers(-9, 9) | st.text(st.characters(codec="utf-8"), max_size=2)
    columns = {
        name: draw(st.lists(values, min_size=size, max_size=size))
        for name in draw(st.sets(st.sampled_from([RELATION, NORM, "读音"])).map(sorted))
    }
    if draw(st.booleans()):
        columns[HEAD] = heads
    return make_tokens(lemmas, **drop_empty_columns(columns))


def to_columns(sequences):
    return TokenColumns.from_sentences([Sentence("", tokens) for tokens in sequences])


def test_packed_layout():
    assert make_tokens(["ab"], head=[0], norm=[None]).to_bytes() == (
        b'\2\0\0\x80\1\0\0\0\0\0\0\0\2\0\0\0ab\0NOUN\0{"head":[0]}'
    )


@pytest.mark.parametrize("token_count", [0, 1, 2, 3, 128])
def test_format_1_token_count_is_not_mistaken_for_a_version(token_count):
    packed = token_count.to_bytes(4, "little") + bytes(8 * token_count) + b"{\0X\0" * token_count
    zeros = [0] * token_count
    assert Tokens.from_bytes(packed) == Tokens(
        zeros, zeros, ["{"] * token_count, ["X"] * token_count
    )


def test_tokens_of_the_first_release_are_readable(tmp_path):
    extract_release_data(tmp_path)
    rows = query_release_database(tmp_path, "SELECT text, tokens FROM annotation_sentence")
    tokens_by_text = {text: Tokens.from_bytes(packed) for text, packed in rows}
    assert tokens_by_text["𠮷田运来建筑材料。"] == Tokens(
        [0, 1, 4, 6, 8],
        [1, 4, 6, 8, 9],
        ["𠮷", "田运来", "建筑", "材料", "。"],
        ["X", "PROPN", "NOUN", "NOUN", "PUNCT"],
    )
    for text, packed in rows:
        assert tokens_by_text[text].to_bytes() == b"\2\0\0\x80" + packed


def test_newer_format_is_refused():
    with pytest.raises(Refusal, match="format 3, which needs a newer Senseloom"):
        Tokens.from_bytes(b"\3\0\0\x80\0\0\0\0")


def test_slicing_clears_heads_outside_of_the_slice(parsed):
    assert parsed.slice_tokens(1, 3).optional_columns == {
        HEAD: [1, 0],
        RELATION: ["advmod", "root"],
        NORM: [None, "打电话"],
    }
    assert parsed.slice_tokens(0, 2).optional_columns == {RELATION: ["nsubj", "advmod"]}
    assert parsed.slice_tokens(3, 4).get_column(HEAD) == [None]


def test_appending_fills_missing_values_with_none():
    tokens = make_tokens(["a"], norm=["A"])
    tokens.append_tokens(make_tokens(["b", "c"], head=[1, 0]), 1)
    tokens.add_token(3, 4, "d", "NOUN")
    assert tokens == make_tokens(
        list("abcd"), norm=["A", None, None, None], head=[None, 1, 0, None]
    )


def test_first_piece_of_a_split_token_takes_over_its_arcs(parsed):
    result = split_token_at(3, parsed, TEXT, get_analyser("zh"))
    assert result.ends == [1, 2, 3, 5, 6]
    assert result.optional_columns == {
        HEAD: [2, 1, 0, None, -2],
        RELATION: ["nsubj", "advmod", "root", None, "aux"],
        NORM: [None, None, None, None, "了"],
    }


def test_root_of_a_parsed_replacement_takes_over_the_arcs(parsed):
    pieces = make_tokens(["打", "電話"], 2, head=[1, 0], relation=["compound", "root"])
    result = parsed.replace_tokens([(range(2, 3), pieces)])
    assert result.get_column(HEAD) == [3, 2, 1, 0, -1]
    assert result.get_column(RELATION) == ["nsubj", "advmod", "compound", "root", "aux"]


def test_merged_token_takes_the_arc_that_is_nearest_to_the_root(parsed):
    result = UserDictionary([Word("在打電話")]).merge_tokens(parsed, TEXT, "")
    assert result == make_tokens(
        ["他", "在打電話", "了"],
        head=[1, 0, -1],
        relation=["nsubj", "root", "aux"],
        norm=[None, None, "了"],
    )


def test_replacement_with_the_same_offsets_keeps_all_values(parsed):
    result = parsed.replace_tokens([(range(2, 3), make_tokens(["打电话"], 2))])
    assert (result.lemmas[2], result.optional_columns) == ("打电话", parsed.optional_columns)


def test_dependents_of_a_deleted_token_lose_their_head():
    tokens = make_tokens(list("abcd"), head=[3, 1, 1, 0])
    assert tokens.replace_tokens([(range(2, 3), Tokens())]).get_column(HEAD) == [2, None, 0]


def test_analysis_divides_the_columns_of_a_file_among_its_sentences():
    tokens = make_tokens(list("他来她走"), head=[1, 0, 1, -2], speaker=["A", "A", None, None])
    passage = Passage("他来她走", tokens=tokens, sentence_ends=[2, 4])
    sentences = analyse_passage(passage, get_analyser("zh"))
    assert [sentence.tokens.optional_columns for sentence in sentences] == [
        {HEAD: [1, 0], "speaker": ["A", "A"]},
        {HEAD: [1, None]},
    ]


@given(token_sequences())
def test_packed_columns_round_trip(tokens):
    assert Tokens.from_bytes(tokens.to_bytes()) == tokens


@given(token_sequences(), token_sequences())
def test_slicing_reverses_appending(first, second):
    joined = Tokens()
    joined.append_tokens(first)
    joined.append_tokens(second, 20)
    assert joined.slice_tokens(0, len(first)) == first
    assert joined.slice_tokens(len(first), len(joined), -20) == second


@given(token_sequences(min_size=1), st.data())
def test_merging_keeps_a_tree(tokens, data):
    cuts = data.draw(st.sets(st.integers(1, len(tokens))))
    edges = sorted(cuts | {0, len(tokens)})
    merges = [(range(*span), make_tokens(["m"])) for span in pairwise(edges)]
    heads = tokens.replace_tokens(merges).get_column(HEAD)
    if HEAD not in tokens.optional_columns:
        assert set(heads) == {None}
        return
    ancestors = list(range(len(heads)))
    for _ in heads:
        ancestors = [index + heads[index] for index in ancestors]
    assert set(ancestors) == {heads.index(0)}


@given(st.lists(st.lists(token_sequences(), max_size=3), max_size=3))
def test_joined_and_pickled_columns_pack_like_their_sentences(parts):
    columns = TokenColumns.from_parts([pickle.loads(pickle.dumps(to_columns(p))) for p in parts])
    assert columns.pack_sentences() == [tokens.to_bytes() for part in parts for tokens in part]


@given(st.lists(token_sequences(), max_size=3), st.data())
def test_bulk_replacement_equals_replacement_by_sentence(sequences, data):
    positions, replacements, expected, first_position = [], [], [], 0
    for tokens in sequences:
        sentence_replacements = []
        for index in range(len(tokens)):
            if data.draw(st.booleans()):
                positions.append(first_position + index)
                replacements.append(pieces := data.draw(token_sequences()))
                shifted = pieces.slice_tokens(0, len(pieces), tokens.starts[index])
                sentence_replacements.append((range(index, index + 1), shifted))
        expected.append(tokens.replace_tokens(sentence_replacements).to_bytes())
        first_position += len(tokens)
    result = to_columns(sequences).replace_tokens(np.array(positions, int), replacements)
    assert result.pack_sentences() == expected
