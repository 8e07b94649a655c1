"""Dump an installation's content with Django's serialiser, independently of our transfer."""

import hashlib
import json

_DUMP_SCRIPT = """
import json
from django.apps import apps
from django.core.serializers import serialize
from annotation.models.counters import Derived

models = [model for model in apps.get_models() if not issubclass(model, Derived)]
rows = [row for model in models for row in serialize("python", model._base_manager.order_by("pk"))]
# A restore or an upgrade enqueues this task to recompute the derived tables.
statistics_task = "disambig.tasks.prepare_statistics"
rows = [row for row in rows if row["fields"].get("task_path") != statistics_task]
print(json.dumps(rows, default=str))
"""
_SCHEMA_SCRIPT = """
import json
from django.apps import apps
from django.db import connection

introspection, schema = connection.introspection, {}
# Generated names keep the table and column names that were current at their creation.
declared_names = {
    item.name
    for model in apps.get_models()
    for item in (*model._meta.indexes, *model._meta.constraints)
}
trigger_queries = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace",
}
with connection.cursor() as cursor:
    for table in introspection.table_names():
        columns = introspection.get_table_description(cursor, table)
        schema[table] = [
            sorted(
                [column.name, str(column.type_code), column.null_ok, str(column.collation)]
                for column in columns
            ),
            sorted(
                str(constraint | {"definition": None, "name": name in declared_names and name})
                for name, constraint in introspection.get_constraints(cursor, table).items()
            ),
        ]
    cursor.execute(trigger_queries[connection.vendor])
    schema["triggers"] = sorted(cursor.fetchall())
print(json.dumps(schema))
"""
_RESULTS_SCRIPT = """
import io, json
from django.core.management import call_command

def run_json_command(*command):
    call_command(*command, "--json", stdout=(text := io.StringIO()))
    return json.loads(text.getvalue())

results = {"agreement": run_json_command("agreement", project)}
results["collocations"] = run_json_command("collocations", project, "--lemma", "材料")
for what in ("instances", "labels", "inventory", "collocations", "articles"):
    run_json_command("export_data", project, "--what", what, "--out", "exported.jsonl")
    results[f"exported {what}"] = list(map(json.loads, open("exported.jsonl", "rb")))
print(json.dumps(results))
"""


def run_json_script(installation, script):
    """Run the Python `script` in the shell of `installation`, and parse its output as JSON."""
    result = installation.run_command("shell", "--no-imports", "-v0", "-c", script)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def dump_rows(installation):
    """Return the fields of every non-derived row, keyed by model and primary key."""
    return {
        f"{row['model']} {row['pk']}": row["fields"]
        for row in run_json_script(installation, _DUMP_SCRIPT)
    }


def dump_schema(installation):
    """Return the columns, indexes and constraints by table, and the trigger names."""
    return run_json_script(installation, _SCHEMA_SCRIPT)


def hash_files(installation):
    """Return the SHA-256 of each corpus array and of the secret key, by relative path."""
    data_directory = installation.data_directory
    return {
        path.relative_to(data_directory).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in (*data_directory.glob("corpus/*/*.npy"), *data_directory.glob("secret_key"))
    }


def collect_results(installation, project):
    """Return the agreement, collocations and exports of `project`."""
    return run_json_script(installation, f"project = {project!r}{_RESULTS_SCRIPT}")
