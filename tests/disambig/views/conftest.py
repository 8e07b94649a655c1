"""Fixtures for the score pages."""

import pytest

from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.services.runs.execution import run_with_baselines
from tests.support.files import make_instance_row
from tests.support.scores import run_latest_job

SENSES = {"材料": ("stuff", "papers"), "把握": ("grasp", "certainty")}
TRAIN = (
    ("建筑[材料]涨价。", "stuff"),
    ("工厂的[材料]很好。", "stuff"),
    ("申请[材料]要签字。", "papers"),
    ("他[把握]机会。", "grasp"),
)
TEST = (
    ("工厂买[材料]。", "stuff"),
    ("申请的[材料]没签字。", "papers"),
    ("<b>工厂[材料]", "papers"),
    ("要[把握]机会。", "grasp"),
)


@pytest.fixture
def gold_project(importer, project):
    """A project with gold. On its test split, mfs scores 1/3 and 1/1, and svm 2/3 and 1/1."""
    importer(
        "inventory", [{"lemma": w, "sense": s} for w, senses in SENSES.items() for s in senses]
    )
    for split, rows in (("train", TRAIN), ("test", TEST)):
        importer(
            "instances",
            [make_instance_row(*row, id=f"i{n}", split=split) for n, row in enumerate(rows)],
        )
    return project


@pytest.fixture
def runs(gold_project):
    created_runs, _ = run_with_baselines(gold_project, [METHODS["svm"]()], Protocol())
    return {run.method: run for run in created_runs}


@pytest.fixture
def job_submitter(owner_client):
    """Post a form that starts a job, run the job, and return the response of its page."""

    def submit_job(url, data=None):
        job_page = owner_client.post(url, data).url
        run_latest_job()
        return owner_client.get(job_page, follow=True)

    return submit_job
