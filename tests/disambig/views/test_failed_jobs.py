"""A failed job's page links to the form that started it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.scores import reverse_project_url


@pytest.mark.parametrize(
    ("route", "values"),
    [
        (["new_run"], {"methods": ["svm", "lesk"], "svm.c": "0.5", "folds": "3"}),
        (["new_study", "sweep"], {"methods": ["svm"], "svm.c": "0.1, 1", "seed": "7"}),
        (["upload_answers"], {"system": "rival"}),
    ],
)
def test_form_reopens_with_the_submitted_values(
    project, job_submitter, owner_client, route, values
):
    """Each job fails because `project` has no gold."""
    form_url = reverse_project_url(f"disambig:{route[0]}", project, *route[1:])
    page = job_submitter(form_url, values | {"file": SimpleUploadedFile("a.txt", b"i0 stuff")})
    assert "no gold labels to score" in page.text
    assert "Back to the form" in page.text
    form_page = owner_client.get(page.context["job"].next_url)
    assert form_page.request["PATH_INFO"] == form_url
    assert {name: form_page.context["form"][name].value() for name in values} == values


def test_cancelled_import_links_to_the_upload_form_of_its_kind(
    project, owner_client, settings, tmp_path
):
    settings.UPLOAD_ROOT = tmp_path
    form_url = reverse_project_url("annotation:upload", project)
    file = SimpleUploadedFile("senses.csv", b"lemma,sense\nbank,money\n")
    job_url = owner_client.post(form_url, {"kind": "inventory", "sources": file}).url
    page = owner_client.post(job_url, follow=True)
    assert f'href="{form_url}?kind=inventory" data-key="Enter">Back to the form' in page.text
