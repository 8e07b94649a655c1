"""Add metadata, analysers, compounds, subsenses and dictionary entries."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_stored_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="fields",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Its metadata other than `source_id` and `title`.",
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="example_details",
            field=models.JSONField(
                default=list, help_text="Serialised `Example`s, with those that reveal gold."
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="translations",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="entry",
            name="written_form",
            field=models.TextField(
                blank=True, default="", help_text="Empty for the commonest form in the corpus."
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="analysis_key",
            field=models.CharField(
                blank=True,
                default="unknown",
                help_text="The `AnalyserConfig.key` of its raw text.",
                max_length=24,
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="analysis_step",
            field=models.PositiveBigIntegerField(
                default=None,
                help_text="How many shards, then sentences, have `analysis_key` so far; None if all do.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="analyser",
            field=models.CharField(
                blank=True, default="", help_text="Empty for the language's default.", max_length=16
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="analysis_version",
            field=models.PositiveIntegerField(
                default=0,
                help_text="A cache key, which grows whenever stored text is analysed again.",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="pipeline",
            field=models.TextField(
                blank=True,
                default="",
                help_text="The name of the pipeline, if the analyser is spaCy.",
            ),
        ),
        migrations.AddField(
            model_name="sense",
            name="aliases",
            field=models.JSONField(default=list, help_text="Other ids by which files may name it."),
        ),
        migrations.AddField(
            model_name="sense",
            name="classes",
            field=models.JSONField(
                default=list, help_text="The names of its classes. Pages group senses by the first."
            ),
        ),
        migrations.AddField(
            model_name="sense",
            name="parent",
            field=models.ForeignKey(
                help_text="The active sense of the same word that this one is a subsense of.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="subsenses",
                to="annotation.sense",
            ),
        ),
        migrations.AddField(
            model_name="userdictionaryword",
            name="frequency",
            field=models.PositiveBigIntegerField(
                default=None,
                help_text="As in a jieba dictionary, where 0 deletes the word.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="userdictionaryword",
            name="tag",
            field=models.TextField(blank=True, default="", help_text="As the word list gave it."),
        ),
        migrations.AlterField(
            model_name="entry",
            name="examples",
            field=models.JSONField(
                default=list, help_text="The texts of the examples that every member may see."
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
        migrations.CreateModel(
            name="Headword",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reading",
                    models.TextField(blank=True, help_text="Empty while the reading is drafted."),
                ),
                ("variants", models.JSONField(default=list)),
                (
                    "pos_label",
                    models.TextField(blank=True, help_text="Empty for the name of `Word.pos`."),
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
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reading", models.TextField(blank=True)),
                ("labels", models.JSONField(default=list)),
                ("translations", models.JSONField(default=list)),
                ("examples", models.JSONField(default=list, help_text="Serialised `Example`s.")),
                (
                    "imported_share",
                    models.FloatField(help_text="Shown while the word has no gold.", null=True),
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
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "coarse_ids",
                    models.JSONField(help_text="The id of the coarse-grained sense, by sense id."),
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
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "headword",
                    models.TextField(help_text="As `text.compounds.get_headword_key` spells it."),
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
