"""Work that was queued or undoable under release 0.1.0 can be finished or undone today."""

import json

import pytest

from tests.support.server import Installation
from tests.system.content import dump_schema, run_json_script
from tests.system.deployments import wait_until
from tests.system.releases import PENDING_WORK_DIRECTORY, install_release_data

_SCRIPT_PREFIX = """
import json
from annotation.models import *

project = Project.objects.get(name={project_name!r})
member = project.members.get(name="owner")
word = project.words.get(lemma="材料")
"""
_TASKS_TABLE = "django_tasks_database_dbtaskresult"


@pytest.fixture(scope="module")
def upgraded_template(tmp_path_factory):
    installation = install_release_data(
        Installation(tmp_path_factory.mktemp("upgraded")),
        PENDING_WORK_DIRECTORY / "data-directory.zip",
    )
    installation.run_json_command("agreement", "stored")
    return installation


@pytest.fixture
def upgraded(upgraded_template, deployment_factory, tmp_path):
    return deployment_factory(upgraded_template.copy_to(tmp_path / "copy").data_directory)


def evaluate_script(installation, script, project_name="stored"):
    """Run `script` with `project`, `member` and `word` defined, and return its `result`."""
    prefix = _SCRIPT_PREFIX.format(project_name=project_name)
    return run_json_script(installation, f"{prefix}{script}\nprint(json.dumps(result))")


def test_upgraded_schema_equals_that_of_a_new_database(upgraded, deployment_factory, tmp_path):
    schema = dump_schema(upgraded)
    assert schema == dump_schema(deployment_factory(tmp_path / "new"))
    assert "counter_" in json.dumps(schema)
    assert "tally_" not in json.dumps(schema["triggers"])


def test_queued_rows_match_the_signature_of_every_task_and_job_type(upgraded):
    script = """
from inspect import signature
from django_tasks_db.models import DBTaskResult
from annotation import tasks
from disambig import tasks as disambig_tasks

paths, names = set(), set()
for row in DBTaskResult.objects.all():
    arguments = row.args_kwargs["args"]
    signature(row.task.func).bind(*arguments, **row.args_kwargs["kwargs"])
    paths.add(row.task_path)
    if row.task_path == "annotation.tasks.run_job":
        signature(tasks.JOB_TYPES[arguments[1]].function).bind("job", "progress", **arguments[2])
        names.add(arguments[1])
result = [len(paths), len(names)]
"""
    assert evaluate_script(upgraded, script) == [5, 13]


def test_worker_finishes_the_queued_jobs(upgraded):
    # This job would load a model. The test above checks its arguments.
    upgraded.execute_sql(
        "UPDATE annotation_job SET state = 'cancelled' WHERE CAST(title AS TEXT) = ?",
        '"install_job"',
    )
    upgraded.spawn_command("worker")
    wait_until(lambda: not upgraded.count_rows("job", "state IN ('waiting', 'running')"))
    assert (
        upgraded.execute_sql("SELECT title, message FROM annotation_job WHERE state = 'failed'")
        == []
    )
    assert upgraded.count_rows("job", "state = 'done'") == 12


def test_delayed_purge_keeps_its_time_and_deletes_the_project(upgraded):
    condition = "task_path = 'annotation.tasks.purge_expired_projects'"
    assert upgraded.execute_sql(
        f"SELECT name FROM annotation_project JOIN {_TASKS_TABLE} ON run_after = purge_at "
        f"WHERE {condition}"
    ) == [("deleted",)]
    upgraded.execute_sql(f"DELETE FROM {_TASKS_TABLE} WHERE NOT {condition}")
    upgraded.execute_sql(f"UPDATE {_TASKS_TABLE} SET run_after = '2026-01-01 00:00:00'")
    upgraded.execute_sql(
        "UPDATE annotation_project SET purge_at = '2026-01-01 00:00:00' WHERE name = 'deleted'"
    )
    upgraded.spawn_command("worker")
    wait_until(lambda: upgraded.execute_sql("SELECT name FROM annotation_project") == [("stored",)])


def test_imports_can_be_undone(upgraded):
    script = """
from annotation.services.importing.undo import undo_import

def get_state():
    lemmas = project.user_dictionary_words.values_list("lemma", flat=True)
    return [Sense.objects.get(source_id="hit").gloss, list(lemmas)]

result = [get_state()]
for source_import in project.imports.filter(kind="inventory").order_by("-pk")[:2]:
    undo_import(source_import)
result.append(get_state())
"""
    assert evaluate_script(upgraded, script) == [["new", ["建材厂"]], ["old", []]]


def test_inventory_changes_can_be_undone(upgraded):
    script = """
from annotation.services.inventory.history import get_undoable_event, undo_change

while event := get_undoable_event(word):
    undo_change(member, word, event.pk)
[sense_id] = project.instances.get(source_id="talent").gold.senses
senses = word.senses.values_list("source_id", "gloss", "retired")
result = [list(senses), Sense.objects.get(pk=sense_id).source_id]
"""
    senses = [[source_id, "", False] for source_id in ("stuff", "papers", "talent")]
    assert evaluate_script(upgraded, script) == [senses, "talent"]


@pytest.mark.parametrize("project_name", ["stored", "from archive"])
def test_undone_adjudication_restores_gold_and_a_translatable_reason(upgraded, project_name):
    archive = PENDING_WORK_DIRECTORY / "project.zip"
    upgraded.run_json_command("import_project", "from archive", archive)
    script = """
from django.utils import translation
from annotation.services.labels.adjudication import undo_adjudication

instances = project.instances.filter(source_id="stuff5")
undo_adjudication(member, instances.get().pk)
instance = instances.get()
with translation.override("zh-hans"):
    translated_reason = str(instance.review_reason)
result = {
    "gold": [instance.gold.source, Sense.objects.get(pk=instance.gold.senses[0]).source_id],
    "reason": instance.review_reason,
    "is_translated": not translated_reason.isascii(),
    "user_dictionary": [entry.lemma for entry in project.user_dictionary_words.all()],
}
"""
    assert evaluate_script(upgraded, script, project_name) == {
        "gold": ["imported", "matter"],
        "reason": "Sent back for review.",
        "is_translated": True,
        "user_dictionary": ["建材厂"],
    }


def test_label_issue_kind_is_renamed(upgraded):
    assert upgraded.execute_sql("SELECT kind, score FROM disambig_labelissue") == [("outlier", 0.5)]


def test_pages_render_the_stored_run_study_text_and_preview(upgraded):
    script = """
from pathlib import Path
from uuid import UUID
from django.conf import settings
from django.test import Client
from django.urls import reverse
from disambig.services.runs.snapshot import get_gold_version

client = Client(SERVER_NAME="localhost")
client.force_login(member.user)
run = project.runs.get(method="mfs")
[preview_path] = Path(settings.UPLOAD_ROOT).glob("*/preview.json")
pages = {
    "disambig:run": [run.pk],
    "disambig:study": [project.studies.get().pk],
    "disambig:disambiguate": [],
    "annotation:preview": [UUID(preview_path.parent.name.partition("-")[2])],
}
result = {
    "statuses": [
        client.get(reverse(name, args=[project.pk, *arguments])).status_code
        for name, arguments in pages.items()
    ],
    "is_run_current": run.gold_version == get_gold_version(project),
}
"""
    assert evaluate_script(upgraded, script) == {"statuses": [200] * 4, "is_run_current": True}
