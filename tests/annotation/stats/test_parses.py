"""Parsing with real spaCy pipelines: offsets, alignment, sampling and the cache."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.stats import sentence_parses, word_parses
from annotation.stats.corpus import Corpus
from annotation.stats.sentence_parses import add_parses, load_parses
from annotation.stats.shard import write_columns
from annotation.stats.word_parses import complete_word_parses, get_word_parses
from annotation.text.analyser_config import SPACY, AnalyserConfig, Pipeline
from annotation.text.analysis import analyse_passage
from annotation.text.bulk_analysis import analyse_sentences
from annotation.text.languages import get_analyser
from annotation.text.model import Sentence, Tokens, Word
from annotation.text.optional_columns import HEAD, RELATION
from annotation.text.origin import Origin
from annotation.text.parse_alignment import align_parse
from annotation.text.passage import Passage
from annotation.text.pipeline_registry import PipelineRegistry
from tests.support.pipelines import require_pipeline_directory


@pytest.fixture(scope="module")
def configs(tmp_path_factory):
    registry = PipelineRegistry(tmp_path_factory.mktemp("home") / "pipelines.json")
    return {
        language: AnalyserConfig(
            language, SPACY, (), registry.add_pipeline(str(require_pipeline_directory(language)))
        )
        for language in ("zh", "en")
    }


def make_raw_sentence(text, language):
    tokens = get_analyser(language).tokenise_sentence(text)
    tokens.origin = Origin.ANALYSER
    return Sentence(text, tokens)


def make_corpus(directory, config, *shards):
    directories = [directory / str(index) for index in range(len(shards))]
    for shard_directory, texts in zip(directories, shards, strict=True):
        write_columns(shard_directory, analyse_sentences(texts, [], get_analyser(config.language)))
    return Corpus(config.language, directories, (), directory / "cache", config)


def list_dependencies(tokens):
    columns = zip(tokens.get_column(HEAD), tokens.get_column(RELATION), strict=True)
    return [
        (tokens.lemmas[index + head], relation, tokens.lemmas[index])
        for index, (head, relation) in enumerate(columns)
    ]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("zh", "我们要把握时代的脉搏。\n", ("把握", "dobj", "脉搏")),
        ("zh", "  我們要把握時代的脈搏。", ("把握", "dobj", "脉搏")),
        ("en", "She  took\nthe old books.\n\n", ("take", "dobj", "book")),
    ],
)
def test_pipeline_finds_the_object(configs, language, text, expected):
    [tokens] = load_parses([make_raw_sentence(text, language)], configs[language], None)
    assert expected in list_dependencies(tokens)


@pytest.mark.parametrize("language", ["zh", "en"])
@given(st.text("打电话頭髮 \t\n\u3000\xa0\u200bab-'’.。😀𠮷é\u0301", max_size=25))
def test_tokens_cover_exactly_the_characters_that_are_not_whitespace(configs, language, text):
    sentence = make_raw_sentence(text, language)
    [tokens] = load_parses([sentence], configs[language], None)
    surfaces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert "".join(surfaces) == "".join(text.split())
    heads = align_parse(tokens, sentence.tokens).get_column(HEAD)
    for index in range(len(heads)):
        for _ in heads:
            index += heads[index] or 0
        assert not heads[index], "The aligned parse has a cycle"


def test_alignment_joins_and_splits_tokens():
    # 他/打/电话/问/建筑材料 onto 他/打电话/问/建筑/材料
    columns = {HEAD: [1, 0, -1, -2, -1], RELATION: ["nsubj", "root", "dobj", "conj", "dobj"]}
    tags = ["PRON", "VERB", "NOUN", "VERB", "NOUN"]
    parsed = Tokens([0, 1, 2, 4, 5], [1, 2, 4, 5, 9], list("abcde"), tags, columns)
    aligned = align_parse(
        parsed, Tokens([0, 1, 4, 5, 7], [1, 4, 5, 7, 9], list("abcde"), ["ADJ"] * 5)
    )
    assert aligned.tags == ["PRON", "VERB", "VERB", "ADJ", "NOUN"]
    assert aligned.optional_columns == {
        HEAD: [1, 0, -1, 1, -2],
        RELATION: ["nsubj", "root", "conj", "compound", "dobj"],
    }


def test_tokens_and_tags_of_a_file_are_parsed_as_they_are(configs):
    file_tokens = Tokens([0, 2, 4], [2, 4, 8], [""] * 3, ["r", "a", ""])
    sentences = analyse_passage(Passage("我们购买建筑材料", tokens=file_tokens), get_analyser("zh"))
    [tokens] = add_parses(Corpus("zh", analyser_config=configs["zh"]), sentences)
    assert (tokens.starts, tokens.tags) == ([0, 2, 4], ["PRON", "ADJ", "NOUN"])
    assert ("购买", "dobj", "建筑材料") in list_dependencies(tokens)


def test_first_sample_is_cached_and_then_completed(configs, tmp_path, monkeypatch):
    monkeypatch.setattr(word_parses, "FIRST_SAMPLE_SECONDS", 0)
    texts = [f"They took {number} books. " for number in range(2, 152)]
    corpus = make_corpus(tmp_path, configs["en"], ["It rains. ", *texts[:70]], texts[70:])
    word = Word("take")
    first = get_word_parses(corpus, word)
    assert (first.parsed_count, first.sentence_count, first.is_complete) == (100, 150, False)
    assert all(40 < len(part.sentences) < 60 for part in first.shards.values())
    assert get_word_parses(corpus, word).parsed_count == 100
    assert complete_word_parses(corpus, word).is_complete
    monkeypatch.setattr(sentence_parses, "load_parser", None)
    parses = get_word_parses(corpus, word)
    assert parses.parsed_count == 150
    for shard, part in parses.shards.items():
        is_object = part.relations == parses.relation_names.index("dobj")
        verbs = shard.lemmas[(part.positions + part.heads)[is_object]]
        assert [shard.read_vocabulary()[verb] for verb in verbs] == ["take"] * len(part.sentences)
    for path in corpus.cache_directory.rglob("*.npy"):
        path.write_bytes(b"corrupt")
    assert complete_word_parses(corpus, word).parsed_count == 150


def test_missing_pipeline_parses_nothing_and_says_why(configs, tmp_path):
    config = AnalyserConfig("en", SPACY, (), Pipeline("en_absent"))
    parses = get_word_parses(make_corpus(tmp_path, config, ["They took it."]), Word("take"))
    assert (parses.parsed_count, parses.sentence_count, parses.is_complete) == (0, 1, True)
    assert "en_absent is not on this server" in parses.problem
