"""Rename models and fields to the standard vocabulary."""

from django.db import migrations, models

from annotation.db.format_1 import RENAMED_FIELDS, RENAMED_MODELS
from annotation.models import fields


def drop_released_triggers(apps, schema_editor):
    """Drop the triggers, functions and indexes of version 0.1.0, whose prefix was `tally_`."""
    queries = {
        "sqlite": "SELECT type, name FROM sqlite_master WHERE type IN ('trigger', 'index')",
        "postgresql": "SELECT 'function', proname FROM pg_proc WHERE pg_function_is_visible(oid) "
        "UNION ALL SELECT 'index', relname FROM pg_class "
        "WHERE relkind = 'i' AND pg_table_is_visible(oid)",
    }
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(queries[schema_editor.connection.vendor])
        for kind, name in cursor.fetchall():
            if name.startswith("tally_"):
                cursor.execute(f"DROP {kind} {name} {'CASCADE' if kind == 'function' else ''}")


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
        # The dependencies of the squashed migration, which counts as applied after this series.
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("django_tasks_database", "0021_conditional_partial_index_ordering"),
        ("sessions", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(drop_released_triggers, migrations.RunPython.noop),
        # RenameField does not update the indexes that name the field.
        migrations.RemoveIndex("instance", "annotation__project_1a1d53_idx"),
        migrations.RemoveIndex("instance", "annotation__word_id_037032_idx"),
        migrations.RemoveIndex("instance", "planned_instances"),
        *(migrations.RenameModel(*names) for names in RENAMED_MODELS.items()),
        *(
            migrations.RenameField(model_name, *names)
            for model_name, new_names in RENAMED_FIELDS.items()
            for names in new_names.items()
        ),
        migrations.AlterField(
            model_name="representativeinstance",
            name="instance",
            field=models.OneToOneField(
                on_delete=models.CASCADE,
                primary_key=True,
                related_name="representative",
                serialize=False,
                to="annotation.instance",
            ),
        ),
        migrations.AlterField(
            model_name="userdictionaryword",
            name="project",
            field=models.ForeignKey(
                on_delete=models.CASCADE,
                related_name="user_dictionary_words",
                to="annotation.project",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                fields=["project", "state", "word", "shuffle_key"],
                name="annotation__project_b18150_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                fields=["word", "shuffle_key", "state", "planned", "split"],
                name="annotation__word_id_a28e43_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("planned", True)),
                fields=["project", "state", "word", "shuffle_key"],
                name="planned_instances",
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="action",
            field=models.CharField(
                choices=[
                    ("label", "Label"),
                    ("comment", "Comment"),
                    ("adjudicate", "Adjudicate"),
                    ("undo adjudicate", "Undo Adjudication"),
                    ("send back", "Request Review"),
                    ("cancel send back", "Cancel Review"),
                    ("add instance", "Add Instance"),
                    ("mend instance", "Edit Instance"),
                    ("drop gold", "Drop Gold"),
                    ("find", "Find Instances"),
                    ("test split", "Create Test Split"),
                    ("undo test split", "Undo Test Split"),
                    ("undo import", "Undo Import"),
                    ("inventory", "Edit Inventory"),
                    ("collocation", "Judge Collocation"),
                    ("collocation note", "Edit Collocation Note"),
                    ("plan", "Start Plan"),
                    ("end plan", "End Plan"),
                    ("join", "Join"),
                    ("change role", "Change Role"),
                ],
                max_length=32,
            ),
        ),
        migrations.RemoveConstraint(
            model_name="cachedwordstatistics",
            name="one_set_of_figures",
        ),
        migrations.RenameIndex(
            model_name="suggestion",
            new_name="low_confidence_suggestions",
            old_name="doubtful_suggestions",
        ),
        migrations.AlterField(
            model_name="entry",
            name="seen",
            field=models.JSONField(
                default=list,
                help_text="Fingerprints of the instances whose gold its judges could see.",
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="operation",
            field=models.UUIDField(
                help_text="An idempotency key that the client generates.", null=True, unique=True
            ),
        ),
        migrations.AlterField(
            model_name="goldcounter",
            name="checkable",
            field=models.BooleanField(
                default=False,
                help_text="In the gold state, unplanned, and not reserved as an example.",
            ),
        ),
        migrations.AlterField(
            model_name="goldcounter",
            name="times",
            field=models.BigIntegerField(help_text="A checksum of `Gold.updated_at`."),
        ),
        migrations.AlterField(
            model_name="import",
            name="finished",
            field=models.BooleanField(
                default=True,
                help_text="False while being saved or undone. An interrupted import is rolled back.",
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="journal",
            field=models.JSONField(
                help_text="The rollback data; None if it cannot be undone.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="instance",
            name="planned",
            field=models.BooleanField(
                default=False, help_text="Whether the current plan includes it."
            ),
        ),
        migrations.AlterField(
            model_name="instance",
            name="required",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="The required label count; 0 uses `Project.labels_required`."
            ),
        ),
        migrations.AlterField(
            model_name="instance",
            name="review_reason",
            field=fields.TranslatableTextField(
                blank=True, default="", help_text="Why it needs review; empty if it does not."
            ),
        ),
        migrations.AlterField(
            model_name="instance",
            name="shuffle_key",
            field=models.BigIntegerField(
                help_text="A hash of its position. Queues sort by it, because file order reveals senses."
            ),
        ),
        migrations.AlterField(
            model_name="instancecounter",
            name="words",
            field=models.BigIntegerField(
                default=0, help_text="A checksum of the instances' word ids."
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="message",
            field=fields.TranslatableJSONField(
                default=str, help_text="The current step, then the outcome."
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="next_url",
            field=models.TextField(blank=True, help_text="The URL of its result."),
        ),
        migrations.AlterField(
            model_name="judgement",
            name="ruling",
            field=models.BooleanField(
                default=False,
                help_text="Whether it overrides other judgements: imported, or by a curator.",
            ),
        ),
        migrations.AlterField(
            model_name="label",
            name="is_check",
            field=models.BooleanField(
                default=False, help_text="Answers a check item; never affects gold."
            ),
        ),
        migrations.AlterField(
            model_name="label",
            name="seconds",
            field=models.FloatField(default=0, help_text="The labelling time; 0 if unknown."),
        ),
        migrations.AlterField(
            model_name="loginattempt",
            name="counter",
            field=models.CharField(
                help_text="A keyed hash of the rate limit's subject.", max_length=64
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="check_every",
            field=models.PositiveSmallIntegerField(
                default=0,
                help_text="The interval between an annotator's check items; 0 disables them.",
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="labels_required",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="Labels per instance in the current plan; 0 without a plan."
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="purge_at",
            field=models.DateTimeField(
                help_text="Set by soft deletion. The project can be restored until this time.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="projectagreement",
            name="sums",
            field=models.JSONField(
                default=list, help_text="The element-wise total of the words' sums."
            ),
        ),
        migrations.AlterField(
            model_name="representativeinstance",
            name="word",
            field=models.ForeignKey(
                help_text="Denormalised from `instance`.",
                on_delete=models.CASCADE,
                related_name="+",
                to="annotation.word",
            ),
        ),
        migrations.AlterField(
            model_name="sense",
            name="merged_into",
            field=models.ForeignKey(
                help_text="The active sense that replaces this one in labels submitted after a merge.",
                null=True,
                on_delete=models.SET_NULL,
                related_name="+",
                to="annotation.sense",
            ),
        ),
        migrations.AlterField(
            model_name="sense",
            name="number",
            field=models.PositiveIntegerField(
                help_text="1-based. Sets its order, shortcut and colour."
            ),
        ),
        migrations.AlterField(
            model_name="sensecounter",
            name="ids",
            field=models.BigIntegerField(help_text="The sum of the sense ids, as a checksum."),
        ),
        migrations.AlterField(
            model_name="sentence",
            name="tokens",
            field=models.BinaryField(help_text="Serialised `text.model.Tokens`."),
        ),
        migrations.AlterField(
            model_name="suggestion",
            name="reason",
            field=fields.TranslatableTextField(
                blank=True, help_text="A short explanation for the annotator."
            ),
        ),
        migrations.AlterField(
            model_name="undo",
            name="review_reason",
            field=fields.TranslatableTextField(
                blank=True, help_text="The `Instance.review_reason` that the change set."
            ),
        ),
        migrations.AlterField(
            model_name="word",
            name="key",
            field=models.TextField(help_text="The normalised lemma, for lookups."),
        ),
        migrations.AlterField(
            model_name="wordagreement",
            name="confusions",
            field=models.JSONField(
                help_text="(count, answer, answer) triples, by descending count."
            ),
        ),
        migrations.AlterField(
            model_name="wordagreement",
            name="sums",
            field=models.JSONField(help_text="Its contribution to `ProjectAgreement.sums`."),
        ),
        migrations.AddConstraint(
            model_name="cachedwordstatistics",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "word"), name="one_cached_statistics"
            ),
        ),
    ]
