"""Create the tables of a new database directly, instead of replaying their history."""

import annotation.models.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from annotation.migrations._operations import CreateModels


class Migration(migrations.Migration):
    replaces = [
        ("disambig", "0001_initial"),
        ("disambig", "0002_standard_names"),
        ("disambig", "0003_stored_names"),
    ]

    initial = True

    dependencies = [
        ("annotation", "0001_squashed_0004_raw_text"),
    ]

    operations = [
        CreateModels(
            [
                migrations.CreateModel(
                    name="Refresh",
                    fields=[
                        (
                            "word",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="+",
                                serialize=False,
                                to="annotation.word",
                            ),
                        ),
                        (
                            "urgency",
                            models.PositiveSmallIntegerField(
                                choices=[
                                    (0, "Up to date"),
                                    (1, "To be encoded when the worker is idle"),
                                    (2, "Instances or gold were imported"),
                                    (3, "Being labelled, and partly encoded"),
                                    (4, "Has new labels"),
                                ],
                                db_index=True,
                            ),
                        ),
                        ("since", models.DateTimeField()),
                        (
                            "cache_key",
                            models.CharField(
                                blank=True,
                                help_text="A hash of the word's data at the last refresh.",
                                max_length=24,
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="ClusterMember",
                    fields=[
                        (
                            "instance",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="+",
                                serialize=False,
                                to="annotation.instance",
                            ),
                        ),
                        ("cluster", models.PositiveSmallIntegerField()),
                        (
                            "typicality",
                            models.FloatField(help_text="Its cosine with the cluster's centre."),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="LabelIssue",
                    fields=[
                        (
                            "instance",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="+",
                                serialize=False,
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("gold", "The other labels speak against its gold"),
                                    ("outlier", "It is unlike every tagged line"),
                                ],
                                max_length=8,
                            ),
                        ),
                        (
                            "sense",
                            models.ForeignKey(
                                help_text="The most probable sense, or that of the nearest instance.",
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="annotation.sense",
                            ),
                        ),
                        (
                            "score",
                            models.FloatField(help_text="Higher means more likely to be an error."),
                        ),
                        ("detected_at", models.DateTimeField()),
                    ],
                ),
                migrations.CreateModel(
                    name="Paste",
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
                                related_name="+",
                                to="annotation.project",
                            ),
                        ),
                        (
                            "user",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        ("text", models.TextField()),
                        ("method", models.CharField(max_length=100)),
                        (
                            "answers",
                            models.JSONField(help_text="None until it has been tagged.", null=True),
                        ),
                        ("notes", annotation.models.fields.TranslatableJSONField(default=list)),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(fields=("project", "user"), name="one_paste")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Run",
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
                                related_name="runs",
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
                        ("method", models.CharField(max_length=100)),
                        (
                            "uploaded",
                            models.BooleanField(
                                default=False, help_text="From another system's answer file."
                            ),
                        ),
                        ("parameters", models.JSONField(default=dict)),
                        (
                            "protocol",
                            models.JSONField(
                                default=dict, help_text="The serialised evaluation protocol."
                            ),
                        ),
                        (
                            "scored_on",
                            annotation.models.fields.TranslatableTextField(
                                help_text="A description of the split or the folds."
                            ),
                        ),
                        ("signature", models.TextField()),
                        (
                            "comparison_key",
                            models.CharField(
                                help_text="Equal for runs on the same data.", max_length=24
                            ),
                        ),
                        (
                            "gold_version",
                            models.TextField(
                                help_text="A checksum of the gold, to detect changes."
                            ),
                        ),
                        ("macro", models.FloatField()),
                        (
                            "micro",
                            models.FloatField(
                                help_text="Correct / all instances, which Senseval calls recall."
                            ),
                        ),
                        ("coverage", models.FloatField()),
                        ("instances", models.PositiveIntegerField()),
                        ("words", models.PositiveIntegerField()),
                        (
                            "left_out_words",
                            models.PositiveIntegerField(
                                help_text="Excluded for having only one sense."
                            ),
                        ),
                        ("left_out_instances", models.PositiveIntegerField()),
                        (
                            "gold_makeup",
                            models.JSONField(
                                default=dict, help_text="Gold instance counts by category."
                            ),
                        ),
                        (
                            "intervals",
                            models.JSONField(
                                default=dict, help_text="Confidence interval bounds, by metric."
                            ),
                        ),
                        (
                            "calibration",
                            models.JSONField(
                                default=list, help_text="One object per confidence bin."
                            ),
                        ),
                        (
                            "not_run",
                            annotation.models.fields.OrderedJSONField(
                                default=dict,
                                help_text="The error of each baseline that could not run.",
                            ),
                        ),
                        ("per_word", models.JSONField(default=list)),
                        (
                            "tallies",
                            annotation.models.fields.OrderedJSONField(
                                default=dict, help_text="Prediction counts by type of evidence."
                            ),
                        ),
                        ("notes", annotation.models.fields.TranslatableJSONField(default=list)),
                        ("seconds", models.FloatField()),
                        (
                            "complete",
                            models.BooleanField(
                                default=True,
                                help_text="False while its predictions are being stored or deleted.",
                            ),
                        ),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                    ],
                ),
                migrations.CreateModel(
                    name="Study",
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
                                related_name="studies",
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
                        ("title", annotation.models.fields.TranslatableTextField()),
                        ("request", models.JSONField(help_text="The serialised study request.")),
                        (
                            "gold_version",
                            models.TextField(
                                help_text="A checksum of the gold, to detect changes."
                            ),
                        ),
                        (
                            "report",
                            annotation.models.fields.OrderedJSONField(
                                help_text="The serialised study report."
                            ),
                        ),
                        ("seconds", models.FloatField()),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                    ],
                ),
                migrations.CreateModel(
                    name="Prediction",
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
                            "run",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="predictions",
                                to="disambig.run",
                            ),
                        ),
                        (
                            "instance",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="predictions",
                                to="annotation.instance",
                            ),
                        ),
                        (
                            "sense",
                            models.ForeignKey(
                                help_text="None if it abstained.",
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                to="annotation.sense",
                            ),
                        ),
                        (
                            "gold",
                            annotation.models.fields.SenseSetField(
                                help_text="The gold senses when the run was scored."
                            ),
                        ),
                        ("correct", models.BooleanField()),
                        (
                            "credit",
                            models.FloatField(
                                default=0,
                                help_text="Below 1 if an answer file weights several senses.",
                            ),
                        ),
                        ("confidence", models.FloatField(null=True)),
                        ("scores", annotation.models.fields.OrderedJSONField(default=dict)),
                        ("evidence", models.JSONField(default=dict)),
                    ],
                ),
                migrations.CreateModel(
                    name="AnswerFile",
                    fields=[
                        (
                            "run",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="answer_file",
                                serialize=False,
                                to="disambig.run",
                            ),
                        ),
                        ("name", models.TextField()),
                        (
                            "lines",
                            models.JSONField(help_text="The number and the text of each line."),
                        ),
                    ],
                ),
            ]
        )
    ]
