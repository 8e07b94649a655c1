"""Plain text matches whatever the segmentation, with inflections and wildcards."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.stats.corpus import Corpus
from annotation.stats.search.index import INDEX_FILE
from tests.support.search import build_sentence, find_lines, find_targets, write_documents
from tests.support.texts import build_analysed_corpus, build_corpus

texts = st.text("甲乙丙", min_size=1, max_size=4)


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(texts, min_size=1, max_size=6), min_size=1, max_size=4), texts, texts)
def test_text_agrees_with_a_search_of_the_unsegmented_sentences(token_lists, query, other):
    sentences = [build_sentence([(t, t, "NOUN") for t in tokens], "") for tokens in token_lists]
    with tempfile.TemporaryDirectory() as directory:
        corpus = Corpus("zh", [write_documents(Path(directory), [sentences])])
        for text in query, query + other, f"{query}*{other}":
            expected = [
                (index, match.span(1))
                for index, sentence in enumerate(sentences)
                for match in re.finditer(f"(?=({text.replace('*', '.*?')}))", sentence.text)
            ]
            lines = find_lines(corpus, text)
            assert [
                (line.sentence_indices[0], (line.start, line.end)) for line in lines
            ] == expected


SENTENCES = {
    "zh": [
        "他给我打电话。", "她打了一个电话。", "請打電話給我。", "打完，电话响了。", "实现现代化。",
        "买了ＣＤ。",
    ],
    "ja": ["外に出た。", "外に出る。", "手を出した。", "手を出す。", "手を大きく出した。"],
    "en": [
        "The Banks took off.", "A plane takes off.", "An embankment is a well-known bank.",
        "I don't take care of the rapist.", "Kindness is unbeatable, a therapist said.",
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("language", "query", "expected"),
    [
        ("zh", "打电话", ["打电话", "打電話"]),
        ("zh", "打電話", ["打电话", "打電話"]),
        ("zh", "打 电话", ["打电话", "打電話"]),
        ("zh", "我打电", ["我打电"]),
        ("zh", "打", ["打"] * 4),
        ("zh", "打＊电话", ["打电话", "打了一个电话", "打電話"]),
        ("zh", "*化", ["现代化"]),
        ("zh", "*代*", ["现代化"]),
        ("zh", "代*", []),
        ("zh", "她 * 了", ["她打了"]),
        ("zh", "cd", ["ＣＤ"]),
        ("zh", "。她", []),
        ("ja", "出る", ["出", "出る"]),
        ("ja", "出た", ["出た"]),
        ("ja", "手を出す", ["手を出し", "手を出す"]),
        ("ja", "手*出す", ["手を出し", "手を出す", "手を大きく出し"]),
        ("en", "bank", ["Banks", "bank"]),
        ("en", "banks", ["Banks"]),
        ("en", "*bank*", ["Banks", "embankment", "bank"]),
        ("en", "take off", ["took off", "takes off"]),
        ("en", "took  off", ["took off"]),
        ("en", "known", ["known"]),
        ("en", "don’t", ["don't"]),
        ("en", "therapist", ["therapist"]),
        ("en", "the rapist", ["the rapist"]),
        ("en", "un*able", ["unbeatable"]),
        ("en", "don't take * of", ["don't take care of"]),
        ("en", "unbeatable, a", ["unbeatable, a"]),
        ("en", "(.*", []),
    ],
)
def test_worked_examples(tmp_path, language, query, expected):
    corpus = build_analysed_corpus(tmp_path, language, *SENTENCES[language])
    assert find_targets(corpus, query) == expected


def test_a_contraction_matches_text_with_spaces_between_its_tokens(tmp_path):
    corpus = build_corpus(tmp_path, ["I do n't know , John 's dog", "a part"])
    assert find_targets(corpus, "don't know, john's") == ["do n't know , John 's"]
    assert find_targets(corpus, "apart") == []


def test_whole_words_exclude_parts_of_tokens(tmp_path):
    corpus = build_analysed_corpus(tmp_path, "zh", *SENTENCES["zh"][:2])
    (line,) = find_lines(corpus, "打", whole_words=True)
    assert line.concordance_line == ("她", "打", "了一个电话。")


def test_a_corrupt_or_stale_index_is_built_again(tmp_path):
    assert find_targets(build_analysed_corpus(tmp_path, "en", "She sang."), "sang") == ["sang"]
    corpus = build_analysed_corpus(tmp_path, "en", "He ran.")
    assert find_targets(corpus, '"ran"') == ["ran"]
    (tmp_path / "text" / INDEX_FILE).write_bytes(b"damaged")
    assert find_targets(Corpus("en", [tmp_path / "text"]), '"ran"') == ["ran"]
