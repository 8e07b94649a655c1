"""The CQL matcher, against worked examples and a naive backtracking matcher."""

import re
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.stats.corpus import Corpus
from annotation.stats.search import cql_matcher, syntax
from annotation.stats.search.cql_parser import parse_cql
from annotation.stats.search.timeout import SearchTimeoutError
from annotation.stats.shard import write_text_shard
from tests.support.search import build_sentence, find_targets, start_search, write_documents
from tests.support.texts import build_corpus, make_sentence

TOKENS = [
    ("a", "a", "NOUN"), ("A", "a", "VERB"), ("b", "b", "NOUN"), ("bb", "b", "ADJ"),
    ("ab", "a", "ADJ"), ("a", "b", "VERB"),
]  # fmt: skip
sentences = st.lists(st.sampled_from(TOKENS), min_size=1, max_size=12)
shards = st.lists(st.lists(sentences, min_size=1, max_size=5), min_size=1, max_size=4)
comparisons = st.sampled_from(
    [
        'word="a"', 'word="a"%c', 'word=".*b"', 'word!="b"', 'word=="bb"', 'word="a|bb"',
        'word="z"', 'lemma="a"', 'lemma="b"', 'lemma!="."', 'pos="NOUN"', 'pos="VERB|ADJ"',
        'tag="[A-N].*"',
    ]
)  # fmt: skip
conditions = st.recursive(
    comparisons,
    lambda inner: (
        st.builds("!({})".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from("&|"), inner)
    ),
    max_leaves=3,
)
patterns = st.recursive(
    st.just("[]") | st.builds("[{}]".format, conditions),
    lambda inner: (
        st.builds("{} {}".format, inner, inner)
        | st.builds("({} | {})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from([*"?*+", "{2}", "{0,2}", "{2,}"]))
    ),
    max_leaves=5,
)
queries = st.builds(
    "{} {} {} {} {} {}".format,
    st.sampled_from(["", "(?longest)", "(?traditional)"]),
    st.sampled_from(["", "", "", "<s>"]),
    patterns,
    st.sampled_from(["", "", "", "</s>"]),
    st.sampled_from(["", "within <s/>"]),
    st.sampled_from(["", "", 'within <doc id="[02]"/>']),
)


def is_satisfied(condition, token):
    match condition:
        case syntax.Comparison(name, value, operator, ignore_case):
            expression = value if operator == "=" else re.escape(value)
            actual = token[{"word": 0, "lemma": 1}.get(name, 2)]
            return bool(re.fullmatch(expression, actual, re.IGNORECASE if ignore_case else 0))
        case syntax.Not(operand):
            return not is_satisfied(operand, token)
    combine = all if isinstance(condition, syntax.And) else any
    return combine(is_satisfied(operand, token) for operand in condition.operands)


def find_ends(pattern, tokens, starts):
    """Return the indices in `tokens` at which `pattern` can end, from any of `starts`."""
    match pattern:
        case syntax.Token(condition):
            return {i + 1 for i in starts if i < len(tokens) and is_satisfied(condition, tokens[i])}
        case syntax.Alternation(parts):
            return set().union(*(find_ends(part, tokens, starts) for part in parts))
        case syntax.Concatenation(parts):
            for part in parts:
                starts = find_ends(part, tokens, starts)
            return starts
    ends, count = set(), 0
    while starts - ends and (pattern.max_count is None or count <= pattern.max_count):
        ends |= starts if count >= pattern.min_count else set()
        starts, count = find_ends(pattern.body, tokens, starts), count + 1
    return ends


def match_naively(query, documents):
    """Return the (first, last) token positions of the matches of `query` in `documents`."""
    spans, base = [], 0
    for index, document in enumerate(documents):
        for scope in [[sentence] for sentence in document] if query.within_sentence else [document]:
            tokens = [token for sentence in scope for token in sentence]
            edges = {sum(map(len, scope[:count])) for count in range(len(scope) + 1)}
            for start in range(len(tokens)):
                ends = find_ends(query.pattern, tokens, {start})
                ends &= edges if query.ends_sentence else ends
                if ends and (start in edges or not query.starts_sentence):
                    end = max(ends) if query.strategy == "longest" else min(ends)
                    if index in (0, 2) or not query.document_condition.operands:
                        spans.append((base + start, base + end - 1))
            base += len(tokens)
    if query.strategy == "traditional":
        return spans
    return [(a, b) for a, b in spans if not any(c < a and b <= d for c, d in spans)]


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(shards, st.lists(queries, min_size=3, max_size=3))
def test_both_start_sets_agree_with_a_naive_matcher(documents, query_texts):
    with tempfile.TemporaryDirectory() as directory:
        path = write_documents(
            Path(directory),
            [list(map(build_sentence, document)) for document in documents],
            [{"id": str(index)} for index in range(len(documents))],
        )
        corpus = Corpus("en", [path])
        for text in query_texts:
            if 0 in find_ends((query := parse_cql(text)).pattern, [], {0}):
                with pytest.raises(Refusal, match="optional"):
                    start_search(corpus, text)
                continue
            expected = match_naively(query, documents)
            for tokens_per_start in 0, 10**9:
                with patch.object(cql_matcher, "_TOKENS_PER_SPARSE_START", tokens_per_start):
                    count, matches = start_search(corpus, text).find_matches(0, 1000)
                assert (count, [match[1:3] for match in matches]) == (len(expected), expected), text


@pytest.fixture
def corpus(tmp_path):
    texts = ["the/DET old/ADJ stone bridge fell/VERB", "ships passed/VERB"], ["cows left/VERB"]
    documents = [list(map(make_sentence, document)) for document in texts]
    metadata = [{"date": "1998-01-05", "page": "9"}, {"date": "2003", "page": "10"}]
    return Corpus("en", [write_documents(tmp_path, documents, metadata)])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('[pos="DET"]? [pos="ADJ"]* [pos="NOUN"]', ["the old stone", "bridge", "ships", "cows"]),
        ('(?longest) [pos="ADJ"] [pos="NOUN"]+', ["old stone bridge"]),
        ('"old" []{0,3} [pos="NOUN"]', ["old stone"]),
        ('(?traditional) [pos="ADJ"]? "stone"', ["old stone", "stone"]),
        ('[pos="VERB"] [pos="NOUN"]', ["fellships"]),
        ('[pos="VERB"] [pos="NOUN"] within s', []),
        ('<s> [pos="NOUN"]', ["ships", "cows"]),
        ("'s.*' | \"COWS\"%c", ["stone", "ships", "cows"]),
        ("[lc=“STONE”];", ["stone"]),
        ('[word="s.*"%l]', []),
        (r'[word=".*(.)\1.*"]', ["fell", "passed"]),
        ('[lemma="Cows"]', ["cows"]),
        ('[pos="VERB"] within <doc date="1998.*" & page!="10"/>', ["fell", "passed"]),
        ('[pos="VERB"] within <doc date>"1998" page>="10"/> within <s/>', ["left"]),
        ('[sense="1"]', []),
    ],
)
def test_worked_examples(corpus, query, expected):
    assert find_targets(corpus, query) == expected


def test_tag_is_the_fine_tag_where_a_file_has_one(tmp_path):
    tagged, untagged = make_sentence("dogs bark/VERB"), make_sentence("cats")
    tagged.tokens.optional_columns["xpos"] = ["NNS", "VBP"]
    corpus = Corpus("en", [write_documents(tmp_path, [[tagged, untagged]])])
    assert find_targets(corpus, '[tag="NN.*"]') == ["dogs"]
    assert find_targets(corpus, '[tag="N.*"]') == find_targets(corpus, '[pos="NOUN"]')
    assert find_targets(corpus, '[tag="N.*"]') == ["dogs", "cats"]


def test_without_document_boundaries_a_match_stays_in_its_sentence(tmp_path):
    corpus = build_corpus(tmp_path, ["a b", "c d"], [])
    assert find_targets(corpus, "[] []") == ["a b", "c d"]


def test_a_gap_spans_several_words_of_a_bitmap(tmp_path):
    corpus = build_corpus(tmp_path, [" ".join(["a/ADJ", *["x"] * 200, "b/VERB"])] * 3)
    count, matches = start_search(corpus, '[pos="ADJ"] []* [pos="VERB"]').find_matches(2, 1)
    assert (count, matches[0][1:3]) == (3, (404, 605))


def test_a_runaway_regular_expression_is_refused(tmp_path):
    write_text_shard(tmp_path, [make_sentence("a" * 60 + "!")])
    with pytest.raises(SearchTimeoutError):
        start_search(Corpus("en", [tmp_path]), '[word="(a|aa)+"]')


def test_a_slow_repetition_is_refused_at_the_deadline(corpus):
    search = start_search(corpus, '([]{0,5}){0,5} [pos="VERB"]')
    with patch("time.thread_time", side_effect=[0, 1e9]), pytest.raises(SearchTimeoutError):
        search.find_matches(0, 1)


def test_nested_repetitions_are_refused_before_matching(corpus):
    with pytest.raises(Refusal, match="more than 250 tokens"):
        start_search(corpus, "(([]{100}){100}){100}")
