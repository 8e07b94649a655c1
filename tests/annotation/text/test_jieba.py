"""The analyser `jieba`, and user dictionaries, compared with the jieba library itself."""

import io
import random

import pytest

from annotation.formats.source import Source
from annotation.formats.wordlist import read_words
from annotation.text.analyser_config import JIEBA, AnalyserConfig
from annotation.text.languages import load_analyser
from annotation.text.languages.chinese import Chinese
from annotation.text.model import Tokens
from annotation.text.tags import is_punctuation, to_coarse_tag
from tests.support.files import write_file

DICTIONARY = """\
平息 100 v
作用 100 n
今天天气 0
杭研 0
创新办 3 i
云计算 5
凯特琳 nz
台中
研究 n
研究 90000
很重 1
建筑材料 500 n
"""
PHRASES = [
    *(line.split()[0] for line in DICTIONARY.splitlines()),
    *("他来到了网易", "大厦", "的", "很重要", "改革开放", "3.5%", "C++", " ", "，", "\r\n", "😀"),
]  # fmt: skip


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    path = write_file(tmp_path_factory.mktemp("words") / "dictionary.txt", DICTIONARY)
    return tuple(read_words(Source(path, "zh")))


def tag_text(analyser, text):
    tokens = analyser.segment_sentence(text)
    [packed] = analyser.segment_sentences([text]).pack_sentences()
    assert Tokens.from_bytes(packed) == tokens
    spans = zip(tokens.starts, tokens.ends, tokens.tags, strict=True)
    return [(text[start:end], tag) for start, end, tag in spans]


def test_words_and_tags_equal_those_of_jieba_with_the_same_dictionary(entries):
    import jieba.posseg

    plain_analyser = load_analyser(AnalyserConfig("zh", JIEBA))
    analyser = load_analyser(AnalyserConfig("zh", JIEBA, entries))
    rng = random.Random(0)
    texts = ["".join(rng.choices(PHRASES, k=8)) for _ in range(100)]
    actual = [tag_text(analyser, text) for text in texts]
    # The analyser with no dictionary runs second, so it would show any state that the first left.
    plain_actual = [tag_text(plain_analyser, text) for text in texts]

    def tag_with_jieba(text):
        return [
            (
                word,
                "PUNCT" if is_punctuation(word) else to_coarse_tag(tag, Chinese.file_tag_prefixes),
            )
            for word, tag in jieba.posseg.cut(text)
            if not word.isspace()
        ]

    assert plain_actual == list(map(tag_with_jieba, texts))
    jieba.load_userdict(io.StringIO(DICTIONARY))
    assert actual == list(map(tag_with_jieba, texts))
    assert actual != plain_actual
    assert [word for word, _ in tag_text(analyser, "購買建築材料")] == ["購買", "建築材料"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("军队平息叛乱", ("平息", "VERB")),
        ("药的作用", ("作用", "NOUN")),
        ("这项研究", ("研究", "NOUN")),
        ("今天天气不错", ("天气", "NOUN")),
        ("购买建筑材料", ("建筑材料", "NOUN")),
        ("凯特琳来了", ("凯特琳", "PROPN")),
        ("这很重要", ("重要", "ADJ")),
    ],
)
def test_default_analyser_applies_tags_and_frequencies(entries, text, expected):
    assert expected in tag_text(load_analyser(AnalyserConfig("zh", "", entries)), text)


def test_default_analyser_does_not_guess_a_deleted_word(entries):
    text = "他来到了网易杭研大厦"
    assert "杭研" not in dict(tag_text(load_analyser(AnalyserConfig("zh", "", entries)), text))
    assert "杭研" in dict(tag_text(load_analyser(AnalyserConfig("zh")), text))
