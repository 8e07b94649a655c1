"""The causes that runs and studies give for their scores."""

import pytest

from annotation.errors import Refusal
from annotation.models import Sense
from annotation.services.collocations.judgements import add_entry
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.services.runs.execution import run_with_baselines
from disambig.services.runs.studies import StudyRequest, run_study
from tests.support.files import make_instance_row
from tests.support.scores import create_run, reverse_project_url, upload_answers


@pytest.fixture
def key_only_project(project, importer):
    rows = [("建筑[材料]", "stuff"), ("申请[材料]", "papers")]
    importer("instances", [make_instance_row(*row, split="test") for row in rows])
    return project


def test_every_method_gives_the_missing_inventory_as_the_only_cause(key_only_project, owner_client):
    methods = [method() for method in METHODS.values() if not method.needs_encoder]
    runs, _ = run_with_baselines(key_only_project, methods, Protocol())
    assert len(runs) == len(methods)
    ((note,),) = {tuple(run.notes) for run in runs}
    assert note.startswith("Nothing could be answered: the scored words have no inventory")
    for url in (
        reverse_project_url("disambig:dashboard", key_only_project),
        reverse_project_url("disambig:run", key_only_project, runs[0].pk),
    ):
        assert owner_client.get(url).text.count(note) == 1


def test_neighbours_study_gives_the_missing_inventory_as_the_cause(key_only_project):
    with pytest.raises(Refusal, match="have no inventory and no training labels"):
        run_study(key_only_project, StudyRequest("neighbours"))


def test_inventory_with_other_ids_than_the_key_is_reported(key_only_project, importer):
    importer("inventory", [{"lemma": "材料", "sense": sense} for sense in "ab"])
    run = create_run(key_only_project, "first-sense")
    assert (run.coverage, run.macro) == (1, 0)
    assert "use the same sense ids" in run.notes[0]


def test_supervised_method_gives_the_missing_labels_as_the_only_cause(key_only_project, importer):
    importer("inventory", [{"lemma": "材料", "sense": sense} for sense in ("stuff", "papers")])
    (note,) = create_run(key_only_project, "dictionary-svm").notes
    assert "no scored word has training labels" in note


def test_words_without_candidate_senses_are_counted(gold_project, importer):
    importer("instances", [make_instance_row(f"{s}[打]", s, split="test") for s in "ab"])
    assert create_run(gold_project).notes[0].startswith("2 instances could not be answered")


def test_answer_file_without_answers_is_reported(gold_project, job_submitter):
    page = upload_answers(job_submitter, gold_project, "材料 i0\n材料 i1")
    assert "No line of the file gives a sense" in page.text


def test_note_from_some_folds_says_so(project, importer):
    importer("inventory", [{"lemma": "材料", "sense": sense} for sense in "ab"])
    # Only the first instance has a collocate, so the fold that scores it learns no entry.
    importer("instances", [make_instance_row("建筑[材料]", "a"), make_instance_row("[材料]", "b")])
    method = METHODS["dictionary-svm"](dictionary="training", pos="all", min_pmi=-100)
    (run, *_), _ = run_with_baselines(project, [method], Protocol(folds=2))
    assert run.notes[0].startswith("In 1 of 2 folds: The dictionary is empty")


def test_collocations_study_scopes_its_notes_and_numbers_its_tables(gold_project, member):
    sense = Sense.objects.get(source_id="papers")
    add_entry(member, sense.word, "工厂", "left", sense)
    report = run_study(gold_project, StudyRequest("collocations")).report
    curated_nouns = report["tables"][0]
    assert curated_nouns["rows"][4][:3] == ["Instances decided by an entry", None, 1]
    assert not any("dictionary is empty" in note for note in report["notes"])
    findings = [finding for finding in report["findings"] if "dictionary is empty" in finding]
    assert findings
    assert all(finding.startswith("Only for dictionary-svm dictionary=") for finding in findings)
    numbers = [table["title"].partition(".")[0] for table in report["tables"][:4]]
    assert numbers == ["Table IIa", "Table IIIa", "Table IIb", "Table IIIb"]
