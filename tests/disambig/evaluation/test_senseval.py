"""Scoring of answer files by the Senseval rules."""

import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.formats.source import Source
from disambig.evaluation.answer_files import AnswerItem, read_answers
from disambig.evaluation.senseval import score_against_key
from tests.support.files import write_file

KEY = "art art.1 A B\nart art.2 C\nbar bar.1 A\n"


@pytest.fixture
def scorer(tmp_path):
    def score_answer_text(answers, key=KEY):
        files = write_file(tmp_path / "answers", answers), write_file(tmp_path / "key", key)
        return score_against_key(*(Source(path, "en") for path in files))

    return score_answer_text


@pytest.mark.parametrize(
    ("answer", "credit"),
    [
        # The table in Melamed and Resnik's proposal, for the gold A and B.
        ("A", 1),
        ("A/.5 B/.5", 1),
        ("A/.3 C/.7", 0.3),
        ("A/.3 B/.4 C/.3", 0.7),
        ("A B C", 2 / 3),
        # Weights are normalised, and unused if one is missing.
        ("A/94 C/87 !! a comment / with a slash", 94 / 181),
        ("A/0.9 C", 0.5),
        ("A/0.000 C/1.000", 0),
        ("km/h%1:28:00::", 0),
    ],
)
def test_credit_is_the_normalised_weight_on_gold_senses(scorer, answer, credit):
    result = scorer(f"art art.1 {answer}")
    assert result[:3] == (pytest.approx(credit), 1, 3)


def test_a_line_without_an_answer_is_not_attempted(scorer):
    result = scorer("art art.1 A\nart art.2\nbar bar.1 !! no idea")
    assert (result.precision, result.recall, result.f1) == pytest.approx((1, 1 / 3, 0.5))
    assert scorer("art art.1\n").precision == 0


def test_first_duplicate_answer_counts_and_unknown_ids_are_reported(scorer):
    result = scorer("art art.2 A\nart art.2 C\nart art.9 C\nbar art.1 A")
    assert result[:3] == (0, 1, 3)
    assert "2 lines, from line 3" in result.notes[0]
    assert "1 line, from line 2" in result.notes[1]


@pytest.mark.parametrize("key", [KEY, "art.1 A B\nart.2 C\nbar.1 A\n"])
@pytest.mark.parametrize(
    "answers", ["art art.1 B\nbar bar.1 C", "art.1 B\nbar.1 C", "art.n art.01 B\nbar.n bar.01 C"]
)
def test_either_file_may_lack_the_lexelt(scorer, answers, key):
    assert scorer(answers, key)[:3] == (1, 2, 3)


@pytest.mark.parametrize(
    ("answers", "key", "expected"),
    [
        ("i1 B\ni2 A", "i1 A B\ni2 C D", (1, 2, 2)),
        ("i1 A\ni2 C", "i1 A B\ni2 C D", (2, 2, 2)),
        ("i1 B\ni2 B", "i1 A B\ni2 A C", (1, 2, 2)),
        ("x i1 B\nx i2 B", "i1 A B\ni2 A C", (1, 2, 2)),
        ("art art.1 A\nbar bar.1", "art art.1 A\nbar bar.1 B", (1, 1, 2)),
        ("art.1 A", "art art.1 A\nbar bar.1 B", (1, 1, 2)),
    ],
)
def test_three_field_lines_are_disambiguated_in_minimal_keys(scorer, answers, key, expected):
    assert scorer(answers, key)[:3] == expected


def test_ids_may_repeat_under_different_lexelts(scorer):
    key = "art.n 1 A\nart.n 2 A\nart.v 1 B"
    assert scorer("art.v 1 B\nart.n 1 B", key)[:3] == (1, 2, 3)
    with pytest.raises(Refusal, match='line 1: 2 instances have the id "1"'):
        scorer("art 1 B", key)


def test_a_sense_may_have_a_slash_in_its_id(scorer):
    assert scorer("a and/or\nb 24/7\nc 24/7/3 x/1", "a and/or\nb 24/7\nc 24/7").correct == 2.75


@pytest.mark.parametrize("line", ["A/x", "A/0,5", "A/-1", "A/nan", "A/inf", "/1", "A/", "A/0 B/0"])
def test_malformed_answer_error_includes_the_line_number(scorer, line):
    with pytest.raises(Refusal, match="answers, line 3: "):
        scorer(f"art art.1 A\n\nart art.2 {line}")


@pytest.mark.parametrize(
    ("answers", "key", "message"),
    [
        ("art art.1 A\nart,art.2,C", KEY, "answers, line 2: expected an instance's id"),
        ("other other.1 A", KEY, "answers, line 1: no line names a known instance"),
        ("art 1 A\nbar 1 A", "art 1 A\nbar 1 B", "could be “lexelt id sense” or"),
        ("", KEY, "answers: no line names"),
        ("art art.1 A", KEY + "bar bar.2", "key, line 4: expected a lexelt, an id and a sense"),
        ("art art.1 A", KEY + "art art.2 D", 'key, line 4: an earlier line gives "art.2" other'),
        ("art art.1 A", "\n", "key: the key is empty"),
    ],
)
def test_files_that_cannot_be_scored_are_refused(scorer, answers, key, message):
    with pytest.raises(Refusal, match=message):
        scorer(answers, key)


@given(st.lists(st.text("ab1./!%-e 0", max_size=14), max_size=4))
def test_arbitrary_lines_give_normalised_weights_or_a_refusal(suffixes):
    lines = [(number, f"a {suffix}") for number, suffix in enumerate(suffixes, 1)]
    try:
        answers = read_answers("file", lines, [AnswerItem("a")], set())
    except Refusal as refusal:
        is_valid = str(refusal).startswith("file")
    else:
        is_valid = all(abs(sum(w.values()) - 1) < 1e-9 for w in answers.weights.values() if w)
    assert is_valid


def test_the_command_reads_files_in_different_encodings(tmp_path, capsys):
    key = write_file(tmp_path / "key", "中医 中医.01 医学\r\n中医 中医.02 医生\r\n", "gbk")
    answers = write_file(tmp_path / "answers", "中医\t中医.1\t医学/3 医生/1\n", "utf-8-sig")
    call_command("score", answers, key, "--json")
    result = json.loads(capsys.readouterr().out)
    metrics = [result[name] for name in ("precision", "recall", "correct", "attempted", "total")]
    assert metrics == [0.75, 0.375, 0.75, 1, 2]
    with pytest.raises(CommandError, match="nowhere: cannot be read"):
        call_command("score", tmp_path / "nowhere", key)


def test_duplicate_id_resolves_to_the_text_of_the_other_answers():
    items = [
        AnswerItem("t1~a", alias="t1", document_id=1),
        AnswerItem("t1~b", alias="t1", document_id=2),
        AnswerItem("t2", document_id=2),
    ]
    answers = read_answers("file", [(1, "t1 A"), (2, "t2 B")], items, set())
    assert answers.weights == {1: {"A": 1}, 2: {"B": 1}}
    with pytest.raises(Refusal, match=r'line 1: 2 instances have the id "t1"\. Use exported ids'):
        read_answers("file", [(1, "t1 A")], items, set())
