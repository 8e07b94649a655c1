"""A malformed query is refused with its position and cause."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.stats.search.cql_parser import QuerySyntaxError, parse_cql
from annotation.stats.search.request import SearchRequest, is_cql


@pytest.mark.parametrize(
    ("query", "position", "cause"),
    [
        ('[lemma="打"', 11, "The query ends too early. Expected: &, ], |"),
        ("[lemma=打]", 8, 'Unexpected "打". Expected: a value in quotes'),
        ('[lemma="打]', 8, "This quotation mark is not closed."),
        ('[lemma "a"]', 8, "Expected: ="),
        ('[] [form="a"]', 5, 'There is no attribute "form". The attributes are: word, lemma'),
        ('[word="ab("]', 11, "Invalid regular expression: missing )."),
        ('[word="(?R)"]', 8, "do not support this kind of group"),
        ('[word="((a{999}){999}){999}"]', 8, "too many repetitions"),
        ('[word="a"%x]', 10, "The flags are %c"),
        ('[word<"a"]', 6, "Only the fields of documents"),
        ("[]{3,2}", 3, "above its maximum"),
        ("[]{0,1000000}", 3, "at most 100"),
        ("[] within <p/>", 12, '"within" takes <s/>'),
        ("[] containing []", 4, 'Unexpected "containing"'),
        ("(?first) []", 1, "standard, longest, traditional"),
    ],
)
def test_error_names_its_position_and_cause(query, position, cause):
    with pytest.raises(QuerySyntaxError) as error:
        parse_cql(query)
    assert str(error.value).startswith(f"Query error at position {position}: ")
    assert cause in str(error.value)


def test_deep_nesting_is_refused():
    with pytest.raises(Refusal, match="levels of nesting"):
        parse_cql(f'[{"!" * 1500}word="a"]')


FRAGMENTS = [*"[]()|&!?*+=\"'\\ {},2<>/%", "word", '"a"', "within", "doc", "s", "%c", "<s>"]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12).map("".join))
def test_any_input_parses_or_has_an_error_inside_it(text):
    try:
        assert parse_cql(text).pattern
    except QuerySyntaxError as error:
        offset = error.offset
        assert 0 <= offset <= len(text)


@pytest.mark.parametrize("options", [{}, {"text": "a", "cql": "[]"}, {"text": "a\0"}])
def test_a_request_needs_one_valid_query(options):
    with pytest.raises(Refusal):
        SearchRequest(**options)


def test_cql_is_told_from_plain_text():
    assert all(map(is_cql, ['[word="a"', '"a" []', "(?longest) []+", '<s> "a"', '("a"|"b")']))
    assert not any(map(is_cql, ["打*", "(see above)", "a [sic] b", "x=1", "'s", '"take off"']))
