"""Tests of importing, exporting and listing collocations."""

import io
import json
from uuid import uuid4
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from annotation.errors import Refusal
from annotation.formats.writers import write_table
from annotation.models import Project, Suggestion
from annotation.services.collocations.entries import load_dictionary
from annotation.services.collocations.export import COLUMNS, iter_table_rows, write_tei
from annotation.services.collocations.judgements import CurationSession
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.stats.entries import Collocation, compute_dictionary_version
from tests.support.curation import BALL, HE, PHONE, import_curation_data, judge_collocation
from tests.support.files import FileImporter


def make_row(collocate, sense, side="right", lemma="打", **extra_columns):
    return {"lemma": lemma, "collocate": collocate, "side": side, "sense": sense} | extra_columns


@pytest.fixture
def word(importer, project):
    import_curation_data(importer)
    return project.words.get()


@pytest.fixture
def curated_project(word, member, importer):
    importer("collocations", [make_row("毛衣", "play")], model_labelled=True)
    judge_collocation(member, PHONE, "call")
    judge_collocation(member, HE, "several")
    judge_collocation(member, Collocation("人", "right", "object"), "rejected")
    judge_collocation(member, Collocation("他 ~ 篮球", "left", "phrase"), "play")
    judge_collocation(member, Collocation("=球", "either", "window-5"), "play")
    curation = CurationSession(member, word.pk)
    curation.update_entry_details(uuid4(), PHONE, note='=1+1, "<b>"\n\x01', example="他打电话|来。")
    curation.update_entry_details(uuid4(), PHONE, example="我打电话。")
    curation.update_entry_details(uuid4(), BALL, note="ask someone")
    return word.project


def get_entry_senses(word):
    return dict(word.entries.values_list("collocate", "sense__source_id"))


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_exported_table_round_trips(curated_project, tmp_path, format):
    rows = list(iter_table_rows(curated_project))
    assert len(rows) == 7
    path = tmp_path / f"dictionary.{format}"
    with path.open("wb") as file:
        write_table(format, COLUMNS, rows, file)
    import_files("copy", ImportRequest("collocations", [path]), "zh")
    copy = Project.objects.get(name="copy")
    assert sorted(iter_table_rows(copy)) == sorted(rows)
    assert compute_dictionary_version(load_dictionary(copy)) == compute_dictionary_version(
        load_dictionary(curated_project)
    )
    reimport_report = import_files(curated_project.name, ImportRequest("collocations", [path]))
    assert (reimport_report.summary, reimport_report.notes) == ("Nothing new was added.", [])


def test_tei_nests_collocations_under_senses(curated_project):
    write_tei(curated_project, file := io.BytesIO())
    root = ElementTree.fromstring(file.getvalue())
    assert root.tag == "{http://www.tei-c.org/ns/1.0}TEI"
    (entry,) = root.findall(".//{*}entry")
    assert entry.findtext("{*}form/{*}orth") == "打"
    call, play = entry.findall("{*}sense")
    assert call.findtext("{*}def") == "to call"
    assert [q.text for q in call.findall("{*}re/{*}cit/{*}quote")] == [
        "他打电话|来。",
        "我打电话。",
    ]
    forms = [node.text for node in play.findall("{*}re/{*}form/{*}orth")]
    assert forms == ["打 毛衣", "他 打 篮球", "打 … =球"]


def test_import_creates_suggestions_and_updates_only_imported_entries(word, member, importer):
    judge_collocation(member, PHONE, "call")
    importer("collocations", [make_row("篮球", "call")])
    report = importer("collocations", [make_row("篮球", "play"), make_row("电话", "play")])
    assert get_entry_senses(word) == {"电话": "call", "篮球": "play"}
    assert "Updated 1 collocation" in report.notes[0]
    assert "differ: 电话" in report.notes[1]
    assert Suggestion.objects.filter(sense__source_id="play").count() == 2


def test_curator_overrides_imported_entry_until_withdrawal(word, member, importer):
    importer("collocations", [make_row("篮球", "call")], model_labelled=True)
    entry = judge_collocation(member, BALL, "play")
    assert (entry.sense.source_id, entry.conflict, entry.model_labelled) == ("play", False, False)
    entry = judge_collocation(member, BALL, "")
    assert (entry.sense.source_id, entry.model_labelled) == ("call", True)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (make_row("篮球", "call"), "another sense"),
        (make_row("人", "call", pattern="verb"), "The pattern"),
        (make_row("人", "call", side="either"), "The side"),
    ],
)
def test_invalid_row_is_reported_and_nothing_is_stored(word, importer, second, cause):
    with pytest.raises(Refusal, match=f"line 2: .*{cause}"):
        importer("collocations", [make_row("篮球", "play"), second])
    assert get_entry_senses(word) == {}


def test_a_row_with_a_retired_sense_is_refused(word, importer):
    word.senses.filter(source_id="play").update(retired=True)
    with pytest.raises(Refusal, match=r"line 1: .*retired"):
        importer("collocations", [make_row("篮球", "play")])


def test_imported_collocates_are_normalised_to_corpus_lemmas(db, tmp_path):
    load = FileImporter("english", tmp_path, "en")
    load("background", [{"text": "She makes calls. He made phone calls."}])
    rows = [
        make_row(collocate, "do", lemma="make") for collocate in ("Calls", "phone calls", "Amends")
    ]
    load("collocations", rows)
    word = Project.objects.get(name="english").words.get()
    assert get_entry_senses(word).keys() == {"call", "~ phone call", "amends"}


def run_collocations_command(*arguments):
    call_command("collocations", "test", *arguments, "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())["collocations"]


def test_the_command_defaults_to_the_papers_setting(word):
    candidates = [
        (c["collocate"], c["side"], c["count"], round(c["pmi"], 3))
        for c in run_collocations_command()
    ]
    # log2(30·3 / (6·3)), log2(30 / 6), log2(30 / (6·2))
    assert candidates == [
        ("电话", "right", 3, 2.322),
        ("篮球", "right", 1, 2.322),
        ("毛衣", "right", 1, 1.322),
    ]
    assert [c["collocate"] for c in run_collocations_command("--min-count=2")] == ["电话"]
    assert "人" in [c["collocate"] for c in run_collocations_command("--kind=grammar")]
    assert (
        run_collocations_command("--window=2", "--measure=count", "--limit=1")[0]["pattern"]
        == "window-2"
    )
    assert run_collocations_command("--lemma=无") == []
    with pytest.raises(CommandError, match="window"):
        run_collocations_command("--window=99")
