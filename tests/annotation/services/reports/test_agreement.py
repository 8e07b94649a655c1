"""Tests of the agreement report, through its command and page."""

import json
from io import StringIO

import pytest
from django.core.management import call_command

from tests.support.files import make_instance_row


def run_agreement_command(*options):
    call_command("agreement", "test", *options, stdout=(out := StringIO()))
    return json.loads(out.getvalue()) if options else out.getvalue()


def test_agreement_is_computed_for_imported_annotators(importer, owner_client, project):
    answers = {"li": "aabb", "wang": "abbb"}
    rows = [
        make_instance_row(f"第{n}次[打]", sense, annotator=name)
        for name, senses in answers.items()
        for n, sense in enumerate(senses)
    ]
    importer("instances", rows)
    report = run_agreement_command("--json")
    # Chance agreement is 1/2 for Cohen and 34/64 for Fleiss. Alpha is 1 - 2 / (30/7).
    values = [report[name] for name in ("observed", "cohen_kappa", "fleiss_kappa", "alpha")]
    assert values == pytest.approx([3 / 4, 1 / 2, 7 / 15, 8 / 15])
    assert report["per_pair"][0]["annotators"] == ["li", "wang"]
    assert report["per_word"][0]["alpha"] == report["alpha"]
    assert report["confusions"] == [
        {"lemma": "打", "pos": "", "answers": ["a", "b"], "instances": 1}
    ]
    assert "0.533" in owner_client.get(f"/p/{project.pk}/agreement/").text


def test_measures_are_undefined_without_shared_instances(project):
    report = run_agreement_command("--json")
    assert (report["observed"], report["fleiss_kappa"], report["alpha"]) == (None, None, None)
    assert "undefined\tNo instance has labels from two people." in run_agreement_command()
