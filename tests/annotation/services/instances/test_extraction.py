"""Tests of finding instances in articles."""

import pytest

from annotation.errors import Refusal
from annotation.models import Document, Instance
from annotation.services.instances.extraction import find_instances


@pytest.fixture(autouse=True)
def articles(importer):
    texts = ("工地的材料很多。材料不够。", "他修改程序，整理材料。")
    importer("articles", [{"id": f"d{index}", "text": text} for index, text in enumerate(texts)])
    words = {"材料": "ab", "程序": "ab", "的": "ab", "工地": "a", "包袱": "ab"}
    importer("inventory", [{"lemma": w, "sense": s} for w, senses in words.items() for s in senses])


def list_targets():
    return sorted(instance.line.target for instance in Instance.objects.all())


def test_default_search_finds_ambiguous_content_words_in_one_article(project):
    find_instances(project, article=Document.objects.get(source_id="d0"))
    assert list_targets() == ["材料", "材料"]


def test_explicit_lemmas_may_be_function_words_and_absent_ones_are_reported(project):
    report = find_instances(project, ["的", "包袱"])
    assert (list_targets(), report.absent) == (["的"], ["包袱"])


def test_repeated_search_fills_the_sample_without_duplicates(project):
    added = [find_instances(project, ["材料"], sample).added for sample in (2, 2, None, None)]
    assert added == [2, 0, 1, 0]


def test_an_unknown_word_is_refused(project):
    with pytest.raises(Refusal, match="窗口"):
        find_instances(project, ["材料", "窗口"])


def test_a_test_article_gains_no_training_instance(project):
    find_instances(project, ["程序"])
    Instance.objects.update(split="test")
    find_instances(project, ["材料"])
    splits = set(Instance.objects.values_list("sentence__document__source_id", "split"))
    assert splits == {("d0", "train"), ("d1", "test")}
