"""Tests for importing articles and background text."""

from pathlib import Path

import pytest
from django.conf import settings

from annotation.errors import Refusal
from annotation.models import Document, Import, Project, Sentence
from annotation.services.corpus.loading import load_corpus
from tests.support.files import FileImporter, make_instance_row

TEXT = "工地缺少材料。\r\n他在整理材料。"


def list_shard_directories():
    return set(Path(settings.CORPUS_ROOT).glob("*"))


def get_frequency(project, lemma):
    corpus = load_corpus(project)
    return corpus.frequency[corpus.vocabulary[lemma]]


def test_article_is_stored_completely_in_sentence_order(importer):
    importer("articles", TEXT, name="news.txt")
    assert Document.objects.get().source_id == "news"
    assert [sentence.text for sentence in Sentence.objects.all()] == [
        "工地缺少材料。\n",
        "他在整理材料。",
    ]


def test_frequencies_include_background_and_articles(project, importer):
    importer("articles", TEXT)
    importer("background", [{"text": "材料很贵。"}] * 3)
    assert get_frequency(project, "材料") == 5
    assert Sentence.objects.count() == 2


def test_reimported_text_is_counted_once_across_kinds(project, importer):
    for kind in ("background", "background", "articles", "articles"):
        importer(kind, TEXT, name="news.txt")
    assert get_frequency(project, "材料") == 2
    assert (Document.objects.get().kind, Sentence.objects.count()) == ("article", 2)


def test_reimported_pair_counts_add_nothing(project, importer):
    assert importer("background", "工艺-供应\t3\n").added["pair"] == 1
    assert importer("background", "工艺-供应\t3\n").added["pair"] == 0
    assert len(load_corpus(project).pair_tables) == 1


def test_snippets_are_counted_only_while_there_is_no_other_text(project, importer):
    importer("instances", [make_instance_row("他买[材料]。"), make_instance_row("他卖[材料]。")])
    assert get_frequency(project, "材料") == 2
    importer("background", "材料很贵。")
    assert get_frequency(project, "材料") == 1


def test_error_in_later_row_leaves_no_project_or_shard_directory(db, tmp_path):
    before = list_shard_directories()
    rows = [
        make_instance_row("他买[材料]。", "a", id="1"),
        make_instance_row("他买[材料]。", "b", id="1"),
    ]
    with pytest.raises(Refusal, match=r"instances\.jsonl, line 2"):
        FileImporter("new", tmp_path, "zh")("instances", rows)
    assert not Project.objects.exists()
    assert list_shard_directories() == before


def test_a_dry_run_reports_and_saves_nothing(importer):
    before = list_shard_directories()
    assert importer("articles", TEXT, dry_run=True).added["article"] == 1
    assert not Document.objects.exists()
    assert not Import.objects.exists()
    assert list_shard_directories() == before


@pytest.mark.parametrize(
    ("name", "language", "cause"), [("new", "", "--lang"), ("test", "ja", "zh")]
)
def test_missing_or_mismatched_language_is_refused(project, tmp_path, name, language, cause):
    with pytest.raises(Refusal, match=cause):
        FileImporter(name, tmp_path, language)("articles", TEXT)


def test_changed_text_with_existing_source_id_is_reported(importer):
    importer("articles", TEXT, name="news.txt")
    assert "already here as news" in importer("articles", TEXT + "完。", name="news.txt").notes[0]
