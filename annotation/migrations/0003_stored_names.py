"""Upgrade the names inside stored values: queued tasks, undo journals and adjudication events.

Also add blind labels, which start as the current labels that their authors can already compare.
"""

import django.db.models.deletion
from django.db import migrations, models

import annotation.models.fields
from annotation.db import format_1
from annotation.migrations._operations import RenameQueuedTasks

COPY_DISCLOSED_LABELS_SQL = """
    INSERT INTO annotation_blindlabel
        (instance_id, member_id, word_id, senses, special, unsure, labelled_at)
    SELECT instance.id, member_id, word_id, label.senses, label.special, unsure, label.updated_at
    FROM annotation_label AS label
    JOIN annotation_instance AS instance ON instance.id = label.instance_id
    LEFT JOIN annotation_gold AS gold ON gold.instance_id = instance.id
    WHERE NOT is_check AND "view" <> 'import'
    AND (reviewed OR state = 'conflict' AND COALESCE(source, 'labels') = 'labels')
    AND EXISTS (
        SELECT 1 FROM annotation_label AS other
        WHERE other.instance_id = instance.id AND other.id <> label.id AND NOT other.is_check
    )
"""


def upgrade_row_update(label, ids, before, after):
    """Return a stored `RowUpdate` with format 2 names."""
    label = format_1.upgrade_model_label(label)
    return [
        label,
        ids,
        format_1.upgrade_field_values(label, before),
        format_1.upgrade_field_values(label, after),
    ]


def upgrade_import_journal(journal):
    """Rename the models and fields in `journal`. Its updates had one id each, not a list."""
    return journal | {
        "added": {
            format_1.RENAMED_MODELS.get(name, name): id_ranges
            for name, id_ranges in journal["added"].items()
        },
        "changed": [
            upgrade_row_update(label, [pk], before, after)
            for label, pk, before, after in journal["changed"]
        ],
    }


def upgrade_undo_steps(steps):
    """Convert `steps`, which were objects with one field each, to stored `RowUpdate` values."""
    return [
        upgrade_row_update(
            step["model"],
            step["ids"],
            {step["field"]: step["before"]},
            {step["field"]: step["after"]},
        )
        for step in steps
    ]


def upgrade_json_columns(apps, schema_editor):
    for model_name, filters, field_name, upgrade_value in (
        ("ImportStep", {}, "journal", upgrade_import_journal),
        ("Undo", {}, "steps", upgrade_undo_steps),
        ("Event", {"action": "adjudicate"}, "detail", format_1.upgrade_event_detail),
    ):
        rows = apps.get_model("annotation", model_name).objects.using(
            schema_editor.connection.alias
        )
        # Read one value at a time, because a journal can be megabytes long.
        for pk in list(rows.filter(**filters).values_list("pk", flat=True)):
            row = rows.filter(pk=pk)
            value = row.values_list(field_name, flat=True).get()
            if (upgraded_value := upgrade_value(value)) != value:
                row.update(**{field_name: upgraded_value})


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_standard_names")]

    operations = [
        migrations.AddField(
            model_name="label",
            name="revised",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Differs from the member's `BlindLabel`."
            ),
        ),
        migrations.CreateModel(
            name="BlindLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.instance",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "word",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.word",
                    ),
                ),
                ("senses", annotation.models.fields.SenseSetField()),
                ("special", models.CharField(blank=True, max_length=16)),
                ("unsure", models.BooleanField()),
                (
                    "labelled_at",
                    models.DateTimeField(help_text="The label's `updated_at` when it was copied."),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("instance", "member", "word"), name="one_blind_label"
                    )
                ]
            },
        ),
        RenameQueuedTasks(
            task_paths={
                "annotation.services.jobs.run_job": "annotation.tasks.run_job",
                "annotation.services.purging.purge_due": "annotation.tasks.purge_expired_projects",
            },
            job_names={
                "annotation.services.importing.undo.undo_job": "undo_import",
                "annotation.services.importing.uploads.import_job": "import",
                "annotation.services.importing.uploads.preview_job": "preview_import",
                "annotation.services.instances.find_job": "find_instances",
            },
        ),
        migrations.RunPython(upgrade_json_columns),
        migrations.RunSQL([COPY_DISCLOSED_LABELS_SQL]),
    ]
