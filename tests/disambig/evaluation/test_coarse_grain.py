"""Coarse-grained figures from subsenses, CiLin's classes and sense maps."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotation.models import Member
from annotation.services.importing.undo import undo_import
from annotation.services.reports.agreement import compute_agreement_report
from disambig.evaluation.splits import Protocol
from disambig.models.runs import AnswerFile
from disambig.services.runs.answer_files import score_answer_file
from disambig.services.runs.coarse_scores import compute_coarse_scores
from disambig.services.runs.snapshot import create_snapshot
from tests.support.files import make_instance_row, write_file

SENSE_MAP = "a\na1 2 a\na2 2 a\na2x 1 a2 2 a\nb\n"
SENSE_IDS = {
    "subsenses": ("a1", "a2", "b"),
    "sense map": ("a1", "a2", "b"),
    "CiLin": ("Fa01A01=", "Fa10A01=", "Hb06A01="),
}


def run_json_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue())


@pytest.fixture(params=SENSE_IDS)
def sense_ids(request, importer):
    """Three senses of 打, of which the first two are one coarse-grained sense."""
    rows = [{"lemma": "打", "sense": name} for name in SENSE_IDS[request.param]]
    if request.param == "subsenses":
        rows[1]["parent"] = "a1"
    importer("inventory", rows)
    if request.param == "sense map":
        importer("inventory", SENSE_MAP, "sensemap")
    return SENSE_IDS[request.param]


def test_run_has_both_grains(project, importer, sense_ids, client_factory):
    gold = [sense_ids[index] for index in (0, 1, 1, 2)]
    importer("instances", [make_instance_row(f"他[打]{n}次", name) for n, name in enumerate(gold)])
    arguments = ("evaluate", project.name, "--method", "first-sense")
    fine, coarse = run_json_command(*arguments), run_json_command(*arguments, "--grain", "coarse")
    assert (fine["macro"], fine["coarse"]["macro"]) == (0.25, 0.75)
    assert (coarse["macro"], coarse["f1"], coarse["per_word"][0]["correct"]) == (0.75, 0.75, 3)
    client = client_factory(Member.Role.CURATOR)
    run_page = client.get(reverse("disambig:run", args=[project.pk, fine["run"]]))
    assert "macro <b>0.750</b>" in run_page.text
    assert "coarse 0.750" in client.get(reverse("disambig:dashboard", args=[project.pk])).text


def test_agreement_has_both_grains(project, importer, sense_ids):
    pairs = [(0, 1), (1, 1), (2, 2), (0, 2)]
    rows = [
        make_instance_row(f"他[打]{number}次", sense_ids[index], annotator=name)
        for number, pair in enumerate(pairs)
        for name, index in zip("AB", pair, strict=True)
    ]
    importer("instances", rows)
    report = compute_agreement_report(project).to_json()
    # A says x three times and B twice, so chance agreement is (3 × 2 + 1 × 2) / 16.
    assert (report["observed"], report["coarse"]["observed"]) == (0.5, 0.75)
    assert report["coarse"]["cohen_kappa"] == 0.5


def test_sense_map_covers_uploaded_senses_until_its_import_is_undone(project, importer):
    rows = [make_instance_row(f"他[打]{name}", name, id=f"i{name}") for name in ("a1", "b")]
    importer("instances", rows)
    answers = AnswerFile(name="x", lines=[(1, "ia1 a2x/0.6 b/0.4"), (2, "ib b")])
    run = score_answer_file(create_snapshot(project), "x", answers, Protocol())
    assert importer("inventory", SENSE_MAP, "sensemap").summary == "Added 3 sense mappings."
    assert (run.micro, compute_coarse_scores([run])[run.pk]["micro"]) == (0.5, 0.8)
    undo_import(project.imports.latest("pk"))
    assert compute_coarse_scores([run]) == {}


def test_score_adds_the_weights_under_each_gold_main_sense(tmp_path):
    answers = write_file(tmp_path / "answers", "w i1 a2x/0.5 a/0.25 b/0.25\nw i2 a1\nw i3 b\n")
    key = write_file(tmp_path / "key", "w i1 a1 a2\nw i2 b\nw i3 b\n")
    options = ("--sensemap", write_file(tmp_path / "map", SENSE_MAP))
    result = run_json_command("score", answers, key, *options)
    assert (result["correct"], result["coarse"]["correct"]) == (1, 1.75)
    assert run_json_command("score", answers, key, *options, "--grain", "coarse")["correct"] == 1.75
    with pytest.raises(CommandError, match="needs --sensemap"):
        run_json_command("score", answers, key, "--grain", "coarse")
    for content, cause in (("a 1 b\nb 1 a\n", "cycle"), ("a b\n", "line 1: expected a sense")):
        with pytest.raises(CommandError, match=cause):
            run_json_command("score", answers, key, "--sensemap", write_file(options[1], content))
