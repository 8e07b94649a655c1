"""Word sketches, and the recognition of one collocation under several patterns."""

import math

import numpy as np
import pytest

from annotation.errors import Refusal
from annotation.stats.entries import Collocation
from annotation.stats.equivalence import is_same_collocation
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.sketch import SenseSample, build_sense_sketch, build_sketch
from annotation.stats.sketch_options import SketchOptions
from annotation.text.model import Word
from tests.support.texts import build_analysed_corpus, build_corpus, make_sentence

TAKE = Word("take", "VERB")
SENTENCES = [
    *["take/VERB a/DET look"] * 2,
    *["take/VERB time"] * 3,
    *["time passes/VERB"] * 20,
    "take/VERB off/ADP",
    "smith/PROPN take/VERB",
]


def summarise_tables(sketch):
    return {
        str(table.title): [(row.written, row.candidate.frequency) for row in table.rows]
        for table in sketch.tables
    }


def test_tables_are_ranked_by_log_dice_and_omit_incidental_names(tmp_path):
    sketch = build_sketch(build_corpus(tmp_path, SENTENCES), TAKE, SketchOptions())
    assert summarise_tables(sketch) == {
        "Objects": [("take a look", 2), ("take time", 3)],
        "Phrasal verbs": [("take off", 1)],
    }
    assert [row.candidate.log_dice for row in sketch.tables[0].rows] == pytest.approx(
        [14 + math.log2(2 * 2 / (7 + 2)), 14 + math.log2(2 * 3 / (7 + 23))]
    )
    assert (sketch.occurrence_count, sketch.min_count, sketch.parsed_share) == (7, 1, 0)


def test_a_suffix_does_not_get_the_relations_of_its_derived_word(tmp_path):
    corpus = build_analysed_corpus(tmp_path, "ja", "バスの運転手を呼んだ。", "手を振った。")
    tables = summarise_tables(build_sketch(corpus, Word("手"), SketchOptions()))
    assert tables["Object of"] == [("手を振る", 1)]
    assert "Modifiers" not in tables


def test_longer_tokens_that_contain_the_word_have_a_table(tmp_path):
    corpus = build_corpus(tmp_path, ["打电话/VERB", "打/VERB 篮球"], language="zh")
    assert summarise_tables(build_sketch(corpus, Word("打"), SketchOptions())) == {
        "Objects": [("打篮球", 1)],
        "Compounds": [("打电话", 1)],
    }


def test_the_minimum_count_grows_with_the_frequency_of_the_word(tmp_path):
    corpus = build_corpus(tmp_path, [*["take/VERB time"] * 60, "take/VERB off/ADP"])
    assert list(summarise_tables(build_sketch(corpus, TAKE, SketchOptions()))) == ["Objects"]
    assert len(build_sketch(corpus, TAKE, SketchOptions(min_count=1)).tables) == 2


def test_options_filter_each_table(tmp_path):
    corpus = build_corpus(tmp_path, SENTENCES)
    objects = build_sketch(corpus, TAKE, SketchOptions(limit=1)).tables[0]
    assert (len(objects.rows), objects.collocate_count) == (1, 2)
    expected = {"Objects": [("take time", 3)]}
    assert summarise_tables(build_sketch(corpus, TAKE, SketchOptions(search="TIM"))) == expected
    excluded = {Collocation("look", "right", "object")}
    assert summarise_tables(build_sketch(corpus, TAKE, SketchOptions(2), excluded)) == expected
    assert build_sketch(corpus, Word("absent"), SketchOptions()).tables == []


@pytest.mark.parametrize("options", [{"min_count": 0}, {"limit": 0}, {"limit": 10**6}])
def test_invalid_options_are_refused(options):
    with pytest.raises(Refusal):
        SketchOptions(**options)


def test_a_sense_sketch_counts_only_its_instances_even_if_the_corpus_lacks_a_collocate(tmp_path):
    texts = ["take/VERB time", "take/VERB a/DET nap", "take/VERB a/DET look"]
    spans = [(make_sentence(text).tokens, 0, 4) for text in texts]
    contexts = InstanceContexts.from_spans(build_corpus(tmp_path, SENTENCES), TAKE, spans)
    sample = SenseSample(contexts, np.array([True, True, False]), known_count=3)
    sketch = build_sense_sketch(sample, SketchOptions())
    assert summarise_tables(sketch) == {"Objects": [("take nap", 1), ("take time", 1)]}
    # The instances are 3 of 7 occurrences, so the 23 of "time" count as 10.
    assert sketch.tables[0].rows[1].candidate.log_dice == pytest.approx(14 + math.log2(2 / 12))


@pytest.mark.parametrize(
    ("language", "first", "second", "expected"),
    [
        ("zh", ("电话", "right"), ("电话", "right", "object"), True),
        ("zh", ("电话", "left"), ("电话", "right", "object"), False),
        ("zh", ("他", "left", "subject"), ("他", "left", "modifier"), False),
        ("en", ("~ a look", "right", "phrase"), ("look", "right", "object"), True),
        ("ja", ("~ を 打つ", "right", "phrase"), ("打つ", "right", "object"), True),
        ("ja", ("~ で 打つ", "right", "phrase"), ("打つ", "right", "object"), False),
    ],
)
def test_one_collocation_is_recognised_under_another_pattern(language, first, second, expected):
    assert is_same_collocation(Collocation(*first), Collocation(*second), language) == expected
