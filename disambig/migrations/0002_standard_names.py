"""Rename models and fields to the standard vocabulary."""

from django.db import migrations, models

from annotation.models import fields


class Migration(migrations.Migration):
    dependencies = [("disambig", "0001_initial"), ("annotation", "0002_standard_names")]

    operations = [
        migrations.RenameModel("ClusterLine", "ClusterMember"),
        migrations.RenameModel("Doubt", "LabelIssue"),
        migrations.RenameField("labelissue", "found_at", "detected_at"),
        migrations.RenameField("labelissue", "strength", "score"),
        migrations.RenameField("refresh", "basis", "cache_key"),
        migrations.AlterField(
            model_name="labelissue",
            name="kind",
            field=models.CharField(
                choices=[
                    ("gold", "The other labels speak against its gold"),
                    ("outlier", "It is unlike every tagged line"),
                ],
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="labelissue",
            name="score",
            field=models.FloatField(help_text="Higher means more likely to be an error."),
        ),
        migrations.AlterField(
            model_name="labelissue",
            name="sense",
            field=models.ForeignKey(
                help_text="The most probable sense, or that of the nearest instance.",
                on_delete=models.CASCADE,
                related_name="+",
                to="annotation.sense",
            ),
        ),
        migrations.AlterField(
            model_name="prediction",
            name="credit",
            field=models.FloatField(
                default=0, help_text="Below 1 if an answer file weights several senses."
            ),
        ),
        migrations.AlterField(
            model_name="prediction",
            name="gold",
            field=fields.SenseSetField(help_text="The gold senses when the run was scored."),
        ),
        migrations.AlterField(
            model_name="refresh",
            name="cache_key",
            field=models.CharField(
                blank=True,
                help_text="A hash of the word's data at the last refresh.",
                max_length=24,
            ),
        ),
        migrations.AlterField(
            model_name="refresh",
            name="urgency",
            field=models.PositiveSmallIntegerField(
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
        migrations.AlterField(
            model_name="run",
            name="calibration",
            field=models.JSONField(default=list, help_text="One object per confidence bin."),
        ),
        migrations.AlterField(
            model_name="run",
            name="gold_makeup",
            field=models.JSONField(default=dict, help_text="Gold instance counts by category."),
        ),
        migrations.AlterField(
            model_name="run",
            name="gold_version",
            field=models.TextField(help_text="A checksum of the gold, to detect changes."),
        ),
        migrations.AlterField(
            model_name="run",
            name="intervals",
            field=models.JSONField(
                default=dict, help_text="Confidence interval bounds, by metric."
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="left_out_words",
            field=models.PositiveIntegerField(help_text="Excluded for having only one sense."),
        ),
        migrations.AlterField(
            model_name="run",
            name="micro",
            field=models.FloatField(
                help_text="Correct / all instances, which Senseval calls recall."
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="not_run",
            field=fields.OrderedJSONField(
                default=dict, help_text="The error of each baseline that could not run."
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="protocol",
            field=models.JSONField(default=dict, help_text="The serialised evaluation protocol."),
        ),
        migrations.AlterField(
            model_name="run",
            name="scored_on",
            field=fields.TranslatableTextField(
                help_text="A description of the split or the folds."
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="tallies",
            field=fields.OrderedJSONField(
                default=dict, help_text="Prediction counts by type of evidence."
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="gold_version",
            field=models.TextField(help_text="A checksum of the gold, to detect changes."),
        ),
        migrations.AlterField(
            model_name="study",
            name="report",
            field=fields.OrderedJSONField(help_text="The serialised study report."),
        ),
        migrations.AlterField(
            model_name="study",
            name="request",
            field=models.JSONField(help_text="The serialised study request."),
        ),
    ]
