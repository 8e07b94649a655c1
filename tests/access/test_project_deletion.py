"""Soft deletion, restoration, renaming and purging of projects."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotation.errors import Refusal
from annotation.models import Member, Project
from annotation.services.importing.uploads import StagedUpload
from annotation.services.projects import purge
from annotation.services.projects.creation import create_project
from annotation.services.projects.members import create_invitation
from annotation.services.projects.names import rename_project
from annotation.services.projects.soft_deletion import delete_project, restore_project
from disambig.models import Refresh
from tests.access.sample_project import build_sample_project
from tests.support.assistance import run_queued_tasks
from tests.support.tagging import create_instances


def test_deleted_project_is_restored_with_its_data(project, importer, owner_client):
    instance_ids = create_instances(importer, 3)
    link = f"/join/{create_invitation(project, Member.Role.VIEWER).token}/"
    page = owner_client.post(f"/p/{project.pk}/delete/", follow=True)
    assert f"{timezone.now() + timedelta(days=30):%Y-%m-%d}" in page.text
    assert owner_client.get(link).status_code == 404
    run_queued_tasks()
    assert not Refresh.objects.exists()
    owner_client.post(f"/deleted/{project.pk}/restore/")
    assert owner_client.get(f"/p/{project.pk}/instances/{instance_ids[0]}/").status_code == 200


def test_deleted_name_is_reusable_and_restore_then_requires_a_new_name(project, capsys):
    call_command("delete_project", "test")
    with pytest.raises(CommandError, match="no project named"):
        call_command("agreement", "test")
    create_project("test", "ja", None)
    with pytest.raises(CommandError, match="already a project"):
        call_command("restore_project", "test")
    call_command("restore_project", "test", name="old")
    call_command("rename_project", "test", "new")
    assert dict(Project.objects.values_list("name", "language")) == {"old": "zh", "new": "ja"}


@pytest.mark.parametrize(
    "release_name", [delete_project, lambda project, _: rename_project(project, "x")]
)
def test_queued_upload_is_not_imported_into_a_new_project_of_the_same_name(
    project, owner, release_name
):
    upload = StagedUpload.save_files(project, [SimpleUploadedFile("a.txt", "他打电话。".encode())])
    upload.start_import(owner, {"kind": "articles"})
    release_name(project, owner)
    new_project = create_project("test", "zh", User.objects.create_user("other"))
    run_queued_tasks()
    assert not new_project.documents.exists()
    assert project.documents.exists() == (release_name is not delete_project)


@pytest.mark.parametrize("name", ["", "a\nb", "a\0", "长" * 101, "taken"])
def test_invalid_project_name_is_refused(project, name):
    create_project("taken", "zh", None)
    with pytest.raises(Refusal):
        rename_project(project, name)


def collect_project_data(settings):
    """Return the row counts and file paths of all project-owned data."""
    account_model_names = {"ApiToken", "LoginAttempt"}
    project_models = [
        m for app in ("annotation", "disambig") for m in apps.get_app_config(app).get_models()
    ]
    row_counts = {
        m: m._base_manager.count() for m in project_models if m.__name__ not in account_model_names
    }
    roots = (settings.CORPUS_ROOT, settings.UPLOAD_ROOT)
    return row_counts, {path for root in roots for path in Path(root).rglob("*")}


def test_purge_runs_when_due_in_batches_and_preserves_other_projects(
    owner, importer, settings, tmp_path, monkeypatch
):
    settings.CORPUS_ROOT, settings.UPLOAD_ROOT = tmp_path / "corpus", tmp_path / "uploads"
    create_instances(importer, 3, "hit")
    run_queued_tasks()
    before = collect_project_data(settings)
    project = Project.objects.get(
        pk=build_sample_project(owner, tmp_path / "files", "x")["project"]
    )
    delete_project(project, owner)
    purge_task = DBTaskResult.objects.get(task_path__endswith="purge_expired_projects")
    assert purge_task.run_after == project.purge_at
    before_purge = collect_project_data(settings)
    purge.purge_expired_projects()
    assert collect_project_data(settings) == before_purge

    Project.with_deleted.filter(pk=project.pk).update(purge_at=timezone.now())
    with pytest.raises(Refusal, match="no longer"):
        restore_project(project, owner)
    monkeypatch.setattr(purge, "_BATCH_SIZE", 5)
    monkeypatch.setattr(purge, "_TIME_SLICE_SECONDS", 0.1)
    row_counts = []

    def record_row_count(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if sql.startswith(("DELETE", "UPDATE")) and "django_tasks" not in sql:
            row_counts.append(context["cursor"].rowcount)
        return result

    with connection.execute_wrapper(record_row_count):
        run_queued_tasks()
    assert collect_project_data(settings) == before
    assert max(row_counts) == 5


def test_immediate_purge_requires_a_deleted_project(project):
    with pytest.raises(CommandError, match="no deleted project"):
        call_command("delete_project", "test", purge=True)
    call_command("delete_project", "test")
    call_command("delete_project", "test", purge=True)
    assert not Project.with_deleted.exists()
