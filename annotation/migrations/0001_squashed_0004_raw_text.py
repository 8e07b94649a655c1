"""Create the tables of a new database directly, instead of replaying their history."""

import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotation.models.fields
from annotation.migrations._operations import CreateModels


class Migration(migrations.Migration):
    replaces = [
        ("annotation", "0001_initial"),
        ("annotation", "0002_standard_names"),
        ("annotation", "0003_stored_names"),
        ("annotation", "0004_raw_text"),
    ]

    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("django_tasks_database", "0021_conditional_partial_index_ordering"),
        ("sessions", "0001_initial"),
    ]

    operations = [
        CreateModels(
            [
                migrations.CreateModel(
                    name="LoginAttempt",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "counter",
                            models.CharField(
                                help_text="A keyed hash of the rate limit's subject.", max_length=64
                            ),
                        ),
                        (
                            "made_at",
                            models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                        ),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["counter", "made_at"], name="annotation__counter_009d02_idx"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="ApiToken",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "user",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="api_tokens",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        ("name", models.CharField(max_length=100)),
                        ("digest", models.CharField(max_length=64, unique=True)),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                        ("used_on", models.DateField(null=True)),
                    ],
                ),
                migrations.CreateModel(
                    name="Project",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("name", models.CharField(max_length=100)),
                        (
                            "language",
                            models.CharField(
                                choices=[("zh", "Chinese"), ("ja", "Japanese"), ("en", "English")],
                                max_length=8,
                            ),
                        ),
                        ("is_demo", models.BooleanField(default=False)),
                        (
                            "show_suggestions",
                            models.BooleanField(default=True, help_text="Off for blind gold."),
                        ),
                        ("suggest_on_test", models.BooleanField(default=False)),
                        (
                            "labels_required",
                            models.PositiveSmallIntegerField(
                                default=0,
                                help_text="Labels per instance in the current plan; 0 without a plan.",
                            ),
                        ),
                        (
                            "check_every",
                            models.PositiveSmallIntegerField(
                                default=0,
                                help_text="The interval between an annotator's check items; 0 disables them.",
                            ),
                        ),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                        (
                            "purge_at",
                            models.DateTimeField(
                                help_text="Set by soft deletion. The project can be restored until this time.",
                                null=True,
                            ),
                        ),
                        (
                            "analyser",
                            models.CharField(
                                blank=True,
                                default="",
                                help_text="Empty for the language's default.",
                                max_length=16,
                            ),
                        ),
                        (
                            "analysis_version",
                            models.PositiveIntegerField(
                                default=0,
                                help_text="A cache key, which grows whenever stored text is analysed again.",
                            ),
                        ),
                        (
                            "pipeline",
                            models.TextField(
                                blank=True,
                                default="",
                                help_text="The name of the pipeline, if the analyser is spaCy.",
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                condition=models.Q(("purge_at", None)),
                                fields=("name",),
                                name="one_project_name",
                            )
                        ],
                    },
                    managers=[
                        ("with_deleted", django.db.models.manager.Manager()),
                    ],
                ),
                migrations.CreateModel(
                    name="Member",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="members",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "user",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        ("name", models.TextField()),
                        (
                            "role",
                            models.PositiveSmallIntegerField(
                                choices=[
                                    (1, "Viewer"),
                                    (2, "Annotator"),
                                    (3, "Curator"),
                                    (4, "Owner"),
                                ]
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("project", "user"), name="one_membership"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Invitation",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="invitations",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "role",
                            models.PositiveSmallIntegerField(
                                choices=[
                                    (1, "Viewer"),
                                    (2, "Annotator"),
                                    (3, "Curator"),
                                    (4, "Owner"),
                                ]
                            ),
                        ),
                        ("expires_at", models.DateTimeField()),
                    ],
                ),
                migrations.CreateModel(
                    name="Word",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="words",
                                to="annotation.project",
                            ),
                        ),
                        ("lemma", models.TextField()),
                        ("key", models.TextField(help_text="The normalised lemma, for lookups.")),
                        ("pos", models.CharField(blank=True, max_length=8)),
                        (
                            "lexelt",
                            models.TextField(
                                blank=True, help_text="Its name in a lexical-sample file."
                            ),
                        ),
                        (
                            "guidelines",
                            models.TextField(blank=True, help_text="How to tell its senses apart."),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("project", "key", "pos"), name="one_word"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Import",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="imports",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "user",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        ("kind", models.CharField(max_length=16)),
                        ("files", models.JSONField(default=list)),
                        ("summary", annotation.models.fields.TranslatableTextField(blank=True)),
                        (
                            "journal",
                            models.JSONField(
                                help_text="The rollback data; None if it cannot be undone.",
                                null=True,
                            ),
                        ),
                        (
                            "finished",
                            models.BooleanField(
                                default=True,
                                help_text="False while being saved or undone. An interrupted import is rolled back.",
                            ),
                        ),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                        (
                            "analysis_key",
                            models.CharField(
                                blank=True,
                                default="unknown",
                                help_text="The `AnalyserConfig.key` of its raw text.",
                                max_length=24,
                            ),
                        ),
                        (
                            "analysis_step",
                            models.PositiveBigIntegerField(
                                default=None,
                                help_text="How many shards, then sentences, have `analysis_key` so far; None if all do.",
                                null=True,
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="UserDictionaryWord",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="user_dictionary_words",
                                to="annotation.project",
                            ),
                        ),
                        ("lemma", models.TextField()),
                        ("pos", models.CharField(blank=True, max_length=8)),
                        (
                            "frequency",
                            models.PositiveBigIntegerField(
                                default=None,
                                help_text="As in a jieba dictionary, where 0 deletes the word.",
                                null=True,
                            ),
                        ),
                        (
                            "tag",
                            models.TextField(
                                blank=True, default="", help_text="As the word list gave it."
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="InstanceCounter",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        ("split", models.TextField()),
                        (
                            "state",
                            models.CharField(
                                choices=[
                                    ("open", "Open"),
                                    ("gold", "Gold"),
                                    ("conflict", "Conflict"),
                                ],
                                max_length=16,
                            ),
                        ),
                        ("planned", models.BooleanField()),
                        ("count", models.BigIntegerField()),
                        (
                            "words",
                            models.BigIntegerField(
                                default=0, help_text="A checksum of the instances' word ids."
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="GoldCounter",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        ("split", models.TextField()),
                        (
                            "source",
                            models.CharField(
                                choices=[
                                    ("labels", "Labelled here"),
                                    ("imported", "Imported"),
                                    ("model", "Model-labelled"),
                                    ("adjudicated", "Adjudicated"),
                                ],
                                max_length=16,
                            ),
                        ),
                        (
                            "checkable",
                            models.BooleanField(
                                default=False,
                                help_text="In the gold state, unplanned, and not reserved as an example.",
                            ),
                        ),
                        ("count", models.BigIntegerField()),
                        (
                            "times",
                            models.BigIntegerField(help_text="A checksum of `Gold.updated_at`."),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="SenseCounter",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        ("retired", models.BooleanField()),
                        ("count", models.BigIntegerField()),
                        (
                            "ids",
                            models.BigIntegerField(
                                help_text="The sum of the sense ids, as a checksum."
                            ),
                        ),
                        ("changes", models.BigIntegerField()),
                    ],
                ),
                migrations.CreateModel(
                    name="EntryCounter",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        ("status", models.CharField(max_length=16)),
                        ("count", models.BigIntegerField()),
                        ("changes", models.BigIntegerField()),
                    ],
                ),
                migrations.CreateModel(
                    name="ProjectAgreement",
                    fields=[
                        (
                            "project",
                            models.OneToOneField(
                                db_constraint=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                primary_key=True,
                                related_name="+",
                                serialize=False,
                                to="annotation.project",
                            ),
                        ),
                        (
                            "sums",
                            models.JSONField(
                                default=list, help_text="The element-wise total of the words' sums."
                            ),
                        ),
                        ("revision", models.BigIntegerField(default=0)),
                    ],
                ),
                migrations.CreateModel(
                    name="Job",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="jobs",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "user",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        ("title", annotation.models.fields.TranslatableJSONField(default=str)),
                        (
                            "state",
                            models.CharField(
                                choices=[
                                    ("waiting", "Waiting"),
                                    ("running", "Running"),
                                    ("done", "Done"),
                                    ("failed", "Failed"),
                                    ("cancelled", "Cancelled"),
                                ],
                                default="waiting",
                                max_length=16,
                            ),
                        ),
                        ("fraction", models.FloatField(default=0)),
                        (
                            "message",
                            annotation.models.fields.TranslatableJSONField(
                                default=str, help_text="The current step, then the outcome."
                            ),
                        ),
                        ("cancel_requested", models.BooleanField(default=False)),
                        ("starts_left", models.PositiveSmallIntegerField(default=1)),
                        ("notes", annotation.models.fields.TranslatableJSONField(default=list)),
                        (
                            "next_url",
                            models.TextField(blank=True, help_text="The URL of its result."),
                        ),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                    ],
                ),
                migrations.CreateModel(
                    name="LabelCounter",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "member",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.member",
                            ),
                        ),
                        ("count", models.BigIntegerField()),
                        ("timed", models.BigIntegerField()),
                        ("milliseconds", models.BigIntegerField()),
                    ],
                ),
                migrations.CreateModel(
                    name="Sense",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="senses",
                                to="annotation.word",
                            ),
                        ),
                        ("source_id", models.TextField(help_text="Its id in the user's files.")),
                        (
                            "number",
                            models.PositiveIntegerField(
                                help_text="1-based. Sets its order, shortcut and colour."
                            ),
                        ),
                        ("gloss", models.TextField(blank=True)),
                        ("synonyms", models.JSONField(default=list)),
                        ("examples", models.JSONField(default=list)),
                        ("related", models.JSONField(default=list)),
                        (
                            "listed",
                            models.BooleanField(
                                default=True, help_text="False if only a label names it."
                            ),
                        ),
                        (
                            "retired",
                            models.BooleanField(
                                default=False, help_text="Kept for history; no longer offered."
                            ),
                        ),
                        (
                            "merged_into",
                            models.ForeignKey(
                                help_text="The active sense that replaces this one in labels submitted after a merge.",
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to="annotation.sense",
                            ),
                        ),
                        (
                            "aliases",
                            models.JSONField(
                                default=list, help_text="Other ids by which files may name it."
                            ),
                        ),
                        (
                            "classes",
                            models.JSONField(
                                default=list,
                                help_text="The names of its classes. Pages group senses by the first.",
                            ),
                        ),
                        (
                            "parent",
                            models.ForeignKey(
                                help_text="The active sense of the same word that this one is a subsense of.",
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="subsenses",
                                to="annotation.sense",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["word_id", "number"],
                        "indexes": [
                            models.Index(
                                condition=models.Q(("retired", True)),
                                fields=["word"],
                                name="retired_senses",
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("word", "source_id"), name="one_sense")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="GoldChanges",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.word",
                            ),
                        ),
                        ("changes", models.BigIntegerField()),
                    ],
                ),
                migrations.CreateModel(
                    name="CachedWordStatistics",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.word",
                            ),
                        ),
                        ("name", models.CharField(max_length=16)),
                        ("cache_key", models.CharField(max_length=24)),
                        ("statistics", models.JSONField()),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("project", "name", "word"), name="one_cached_statistics"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="StaleAgreement",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.word",
                            ),
                        ),
                        ("changes", models.BigIntegerField()),
                    ],
                ),
                migrations.CreateModel(
                    name="WordAgreement",
                    fields=[
                        (
                            "project",
                            models.ForeignKey(
                                db_constraint=False,
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "word",
                            models.OneToOneField(
                                db_constraint=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                primary_key=True,
                                related_name="+",
                                serialize=False,
                                to="annotation.word",
                            ),
                        ),
                        ("instances", models.PositiveIntegerField()),
                        ("observed", models.FloatField()),
                        ("cohen_kappa", models.FloatField(null=True)),
                        ("fleiss_kappa", models.FloatField(null=True)),
                        ("alpha", models.FloatField(null=True)),
                        (
                            "most_confused",
                            models.PositiveIntegerField(
                                help_text="The count of its first confusion."
                            ),
                        ),
                        (
                            "confusions",
                            models.JSONField(
                                help_text="(count, answer, answer) triples, by descending count."
                            ),
                        ),
                        (
                            "sums",
                            models.JSONField(
                                help_text="Its contribution to `ProjectAgreement.sums`."
                            ),
                        ),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["project", "observed", "word", "fleiss_kappa"],
                                name="annotation__project_82026f_idx",
                            ),
                            models.Index(
                                fields=["project", "-most_confused", "word"],
                                name="annotation__project_386822_idx",
                            ),
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="ImportStep",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "source_import",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="steps",
                                to="annotation.import",
                            ),
                        ),
                        ("journal", models.JSONField()),
                    ],
                ),
                migrations.CreateModel(
                    name="Shard",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="shards",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "source_import",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE, to="annotation.import"
                            ),
                        ),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("text", "Articles or background text"),
                                    ("snippets", "Snippets"),
                                    ("pairs", "Imported pair counts"),
                                ],
                                max_length=16,
                            ),
                        ),
                        ("directory", models.CharField(max_length=32)),
                        (
                            "key",
                            models.CharField(help_text="A hash of its content.", max_length=24),
                        ),
                        (
                            "size",
                            models.PositiveBigIntegerField(help_text="In tokens, or in pairs."),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="Document",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="documents",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "source_import",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE, to="annotation.import"
                            ),
                        ),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("article", "Article"),
                                    ("snippet", "The context of one instance"),
                                ],
                                max_length=16,
                            ),
                        ),
                        ("source_id", models.TextField(blank=True)),
                        ("title", models.TextField(blank=True)),
                        (
                            "key",
                            models.CharField(help_text="A hash of its id and text.", max_length=24),
                        ),
                        (
                            "fields",
                            models.JSONField(
                                blank=True,
                                default=dict,
                                help_text="Its metadata other than `source_id` and `title`.",
                            ),
                        ),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["project", "kind"], name="annotation__project_a999f4_idx"
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("project", "key"), name="one_document")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Entry",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="entries",
                                to="annotation.word",
                            ),
                        ),
                        ("collocate", models.TextField()),
                        ("side", models.CharField(max_length=8)),
                        ("pattern", models.CharField(default="adjacent", max_length=16)),
                        (
                            "status",
                            models.CharField(
                                blank=True,
                                choices=[
                                    ("sense", "Has one sense"),
                                    ("several", "Has several senses"),
                                    ("rejected", "Not a collocation"),
                                ],
                                max_length=16,
                            ),
                        ),
                        (
                            "sense",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                to="annotation.sense",
                            ),
                        ),
                        ("conflict", models.BooleanField(default=False)),
                        ("model_labelled", models.BooleanField(default=False)),
                        ("note", models.TextField(blank=True)),
                        (
                            "examples",
                            models.JSONField(
                                default=list,
                                help_text="The texts of the examples that every member may see.",
                            ),
                        ),
                        (
                            "seen",
                            models.JSONField(
                                default=list,
                                help_text="Fingerprints of the instances whose gold its judges could see.",
                            ),
                        ),
                        ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "example_details",
                            models.JSONField(
                                default=list,
                                help_text="Serialised `Example`s, with those that reveal gold.",
                            ),
                        ),
                        ("translations", models.JSONField(default=list)),
                        (
                            "written_form",
                            models.TextField(
                                blank=True,
                                default="",
                                help_text="Empty for the commonest form in the corpus.",
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("word", "collocate", "side", "pattern"), name="one_entry"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Sentence",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "document",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="sentences",
                                to="annotation.document",
                            ),
                        ),
                        ("position", models.PositiveIntegerField()),
                        ("text", models.TextField()),
                        ("tokens", models.BinaryField(help_text="Serialised `text.model.Tokens`.")),
                    ],
                    options={
                        "ordering": ["document_id", "position"],
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("document", "position"), name="one_sentence"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Judgement",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "entry",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="judgements",
                                to="annotation.entry",
                            ),
                        ),
                        (
                            "member",
                            models.ForeignKey(
                                help_text="None if imported.",
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                to="annotation.member",
                            ),
                        ),
                        (
                            "status",
                            models.CharField(
                                choices=[
                                    ("sense", "Has one sense"),
                                    ("several", "Has several senses"),
                                    ("rejected", "Not a collocation"),
                                ],
                                max_length=16,
                            ),
                        ),
                        (
                            "sense",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                to="annotation.sense",
                            ),
                        ),
                        (
                            "ruling",
                            models.BooleanField(
                                default=False,
                                help_text="Whether it overrides other judgements: imported, or by a curator.",
                            ),
                        ),
                        ("model_labelled", models.BooleanField(default=False)),
                        ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("entry", "member"), name="one_judgement"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Instance",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="instances",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "source_import",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                to="annotation.import",
                            ),
                        ),
                        (
                            "sentence",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="instances",
                                to="annotation.sentence",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="instances",
                                to="annotation.word",
                            ),
                        ),
                        ("start", models.PositiveIntegerField()),
                        ("end", models.PositiveIntegerField()),
                        ("source_id", models.TextField(blank=True)),
                        ("split", models.TextField(default="train")),
                        (
                            "state",
                            models.CharField(
                                choices=[
                                    ("open", "Open"),
                                    ("gold", "Gold"),
                                    ("conflict", "Conflict"),
                                ],
                                default="open",
                                max_length=16,
                            ),
                        ),
                        (
                            "planned",
                            models.BooleanField(
                                default=False, help_text="Whether the current plan includes it."
                            ),
                        ),
                        (
                            "required",
                            models.PositiveSmallIntegerField(
                                default=0,
                                help_text="The required label count; 0 uses `Project.labels_required`.",
                            ),
                        ),
                        (
                            "review_reason",
                            annotation.models.fields.TranslatableTextField(
                                blank=True,
                                default="",
                                help_text="Why it needs review; empty if it does not.",
                            ),
                        ),
                        (
                            "shuffle_key",
                            models.BigIntegerField(
                                help_text="A hash of its position. Queues sort by it, because file order reveals senses."
                            ),
                        ),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["project", "state", "word", "shuffle_key"],
                                name="annotation__project_b18150_idx",
                            ),
                            models.Index(
                                fields=["word", "shuffle_key", "state", "planned", "split"],
                                name="annotation__word_id_a28e43_idx",
                            ),
                            models.Index(
                                condition=models.Q(("planned", True)),
                                fields=["project", "state", "word", "shuffle_key"],
                                name="planned_instances",
                            ),
                            models.Index(
                                condition=models.Q(("required__gt", 1)),
                                fields=["project", "state"],
                                name="shared_instances",
                            ),
                            models.Index(
                                condition=models.Q(("split", "test")),
                                fields=["project"],
                                name="test_instances",
                            ),
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Label",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "instance",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="labels",
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "member",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="labels",
                                to="annotation.member",
                            ),
                        ),
                        ("senses", annotation.models.fields.SenseSetField()),
                        (
                            "special",
                            models.CharField(
                                blank=True,
                                choices=[
                                    ("no-sense", "No sense fits"),
                                    ("expression", "Part of a longer expression"),
                                    ("name", "A name"),
                                    ("wrong-word", "Wrong word or segmentation"),
                                ],
                                default="",
                                max_length=16,
                            ),
                        ),
                        ("unsure", models.BooleanField(default=False)),
                        (
                            "view",
                            models.CharField(
                                choices=[
                                    ("single", "One at a time"),
                                    ("concordance", "Concordance"),
                                    ("article", "Article"),
                                    ("import", "Import"),
                                    ("api", "HTTP API"),
                                ],
                                max_length=16,
                            ),
                        ),
                        ("suggestion_shown", models.BooleanField(default=False)),
                        (
                            "is_check",
                            models.BooleanField(
                                default=False, help_text="Answers a check item; never affects gold."
                            ),
                        ),
                        (
                            "reviewed",
                            models.BooleanField(
                                default=False, help_text="Unchanged since an adjudication."
                            ),
                        ),
                        (
                            "revised",
                            models.BooleanField(
                                db_default=False,
                                default=False,
                                help_text="Differs from the member's `BlindLabel`.",
                            ),
                        ),
                        (
                            "seconds",
                            models.FloatField(
                                default=0, help_text="The labelling time; 0 if unknown."
                            ),
                        ),
                        ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                condition=models.Q(("is_check", True)),
                                fields=["member"],
                                name="check_labels",
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("instance", "member"), name="one_label")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="BlindLabel",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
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
                            models.DateTimeField(
                                help_text="The label's `updated_at` when it was copied."
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("instance", "member", "word"), name="one_blind_label"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Gold",
                    fields=[
                        (
                            "instance",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="gold",
                                serialize=False,
                                to="annotation.instance",
                            ),
                        ),
                        ("senses", annotation.models.fields.SenseSetField()),
                        (
                            "special",
                            models.CharField(
                                blank=True,
                                choices=[
                                    ("no-sense", "No sense fits"),
                                    ("expression", "Part of a longer expression"),
                                    ("name", "A name"),
                                    ("wrong-word", "Wrong word or segmentation"),
                                ],
                                default="",
                                max_length=16,
                            ),
                        ),
                        (
                            "reviewed_label_count",
                            models.PositiveSmallIntegerField(
                                default=0, help_text="How many labels the adjudicator saw."
                            ),
                        ),
                        (
                            "source",
                            models.CharField(
                                choices=[
                                    ("labels", "Labelled here"),
                                    ("imported", "Imported"),
                                    ("model", "Model-labelled"),
                                    ("adjudicated", "Adjudicated"),
                                ],
                                help_text="Only gold from labels changes when they do.",
                                max_length=16,
                            ),
                        ),
                        ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["senses", "instance"], name="annotation__senses_abe420_idx"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Assignment",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "instance",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="assignments",
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "member",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="assignments",
                                to="annotation.member",
                            ),
                        ),
                        (
                            "state",
                            models.CharField(
                                choices=[
                                    ("held", "Held"),
                                    ("done", "Done"),
                                    ("skipped", "Skipped"),
                                ],
                                default="held",
                                max_length=16,
                            ),
                        ),
                        ("is_check", models.BooleanField(default=False)),
                        ("renewed_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["member", "state"], name="annotation__member__216193_idx"
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("instance", "member"), name="one_assignment"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Event",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="events",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "member",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                to="annotation.member",
                            ),
                        ),
                        (
                            "action",
                            models.CharField(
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
                                    ("analyser", "Set Analyser"),
                                    ("inventory", "Edit Inventory"),
                                    ("collocation", "Judge Collocation"),
                                    ("collocation note", "Edit Collocation Note"),
                                    ("headword", "Edit Headword"),
                                    ("headword comment", "Comment On Headword"),
                                    ("plan", "Start Plan"),
                                    ("end plan", "End Plan"),
                                    ("join", "Join"),
                                    ("change role", "Change Role"),
                                ],
                                max_length=32,
                            ),
                        ),
                        (
                            "instance",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="events",
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="events",
                                to="annotation.word",
                            ),
                        ),
                        ("detail", annotation.models.fields.TranslatableJSONField(default=dict)),
                        (
                            "operation",
                            models.UUIDField(
                                help_text="An idempotency key that the client generates.",
                                null=True,
                                unique=True,
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["project", "action"], name="annotation__project_70949e_idx"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Suggestion",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "instance",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="suggestions",
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "source",
                            models.CharField(
                                choices=[("dictionary", "Dictionary"), ("method", "Method")],
                                max_length=16,
                            ),
                        ),
                        (
                            "sense",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                to="annotation.sense",
                            ),
                        ),
                        ("confidence", models.FloatField(help_text="From 0 to 1.")),
                        (
                            "reason",
                            annotation.models.fields.TranslatableTextField(
                                blank=True, help_text="A short explanation for the annotator."
                            ),
                        ),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["sense", "confidence", "instance", "source"],
                                name="annotation__sense_i_de13ab_idx",
                            ),
                            models.Index(
                                condition=models.Q(("confidence__lte", 0.5)),
                                fields=["sense"],
                                name="low_confidence_suggestions",
                            ),
                        ],
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("instance", "source"), name="one_suggestion"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="RepresentativeInstance",
                    fields=[
                        (
                            "instance",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="representative",
                                serialize=False,
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "word",
                            models.ForeignKey(
                                help_text="Denormalised from `instance`.",
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="annotation.word",
                            ),
                        ),
                        ("rank", models.PositiveSmallIntegerField()),
                    ],
                ),
                migrations.CreateModel(
                    name="Undo",
                    fields=[
                        (
                            "event",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                serialize=False,
                                to="annotation.event",
                            ),
                        ),
                        (
                            "steps",
                            models.JSONField(
                                help_text="The journal of the values that were overwritten."
                            ),
                        ),
                        (
                            "added",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to="annotation.sense",
                            ),
                        ),
                        (
                            "split_from",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to="annotation.sense",
                            ),
                        ),
                        (
                            "review_reason",
                            annotation.models.fields.TranslatableTextField(
                                blank=True,
                                help_text="The `Instance.review_reason` that the change set.",
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="Headword",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "reading",
                            models.TextField(
                                blank=True, help_text="Empty while the reading is drafted."
                            ),
                        ),
                        ("variants", models.JSONField(default=list)),
                        (
                            "pos_label",
                            models.TextField(
                                blank=True, help_text="Empty for the name of `Word.pos`."
                            ),
                        ),
                        (
                            "examples",
                            models.JSONField(
                                default=list, help_text="Serialised `Example`s with no sense."
                            ),
                        ),
                        (
                            "status",
                            models.CharField(
                                choices=[
                                    ("draft", "Draft"),
                                    ("in-review", "In review"),
                                    ("published", "Published"),
                                ],
                                default="draft",
                                max_length=16,
                            ),
                        ),
                        ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "assignee",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to="annotation.member",
                            ),
                        ),
                        (
                            "word",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="headword",
                                to="annotation.word",
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="SenseDetail",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("reading", models.TextField(blank=True)),
                        ("labels", models.JSONField(default=list)),
                        ("translations", models.JSONField(default=list)),
                        (
                            "examples",
                            models.JSONField(default=list, help_text="Serialised `Example`s."),
                        ),
                        (
                            "imported_share",
                            models.FloatField(
                                help_text="Shown while the word has no gold.", null=True
                            ),
                        ),
                        ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "sense",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="detail",
                                to="annotation.sense",
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="SenseMap",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "coarse_ids",
                            models.JSONField(
                                help_text="The id of the coarse-grained sense, by sense id."
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "source_import",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="annotation.import",
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="IncludedCompound",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "headword",
                            models.TextField(
                                help_text="As `text.compounds.get_headword_key` spells it."
                            ),
                        ),
                        ("lemma", models.TextField()),
                        (
                            "project",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("project", "headword", "lemma"), name="one_compound"
                            )
                        ],
                    },
                ),
            ]
        )
    ]
