"""Imports of several files in one API request."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Member
from tests.support.assistance import run_queued_tasks
from tests.support.documents import build_zip
from tests.support.prose import PARAGRAPHS

FIRST, SECOND, __ = PARAGRAPHS["zh"]


@pytest.fixture
def curator(api_client_factory):
    return api_client_factory(Member.Role.CURATOR)


def run_import(client, project, kind, content_by_name):
    """Upload `content_by_name` as `kind`, run the job, and return it as the API reports it."""
    base_url = f"/api/v1/projects/{project.pk}"
    files = [SimpleUploadedFile(name, content) for name, content in content_by_name.items()]
    job_id = client.post(f"{base_url}/imports", {"kind": kind, "files": files}).json()["id"]
    run_queued_tasks()
    return client.get(f"{base_url}/jobs/{job_id}").json()


def test_a_damaged_file_in_a_directory_is_skipped_and_named(curator, project):
    texts = {"texts/good.txt": FIRST, "texts/cut.txt": SECOND.encode("gbk")[:-1] + b"\n"}
    job = run_import(curator, project, "articles", {"texts.zip": build_zip(texts)})
    assert job["state"] == "done"
    assert any("cut.txt" in note and "damaged byte" in note for note in job["notes"])
    assert [document.source_id for document in project.documents.all()] == ["good"]


def test_train_and_test_files_go_to_the_splits_that_they_name(curator, project):
    texts = {"train": "工地缺少材料。", "test": "他在整理材料。"}
    files = {
        f"{split}.csv": f"lemma,text,sense\n材料,{text},1\n".encode()
        for split, text in texts.items()
    }
    assert run_import(curator, project, "instances", files)["state"] == "done"
    instances = curator.get(f"/api/v1/projects/{project.pk}/instances").json()["items"]
    assert {instance["split"]: instance["text"] for instance in instances} == texts
