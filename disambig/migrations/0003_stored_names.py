"""Upgrade the names inside stored values: queued tasks and the kinds of label issues."""

from django.db import migrations

from annotation.migrations._operations import RenameQueuedTasks


def rename_outlier_kind(apps, schema_editor):
    issues = apps.get_model("disambig", "LabelIssue").objects.using(schema_editor.connection.alias)
    issues.filter(kind="misfit").update(kind="outlier")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_stored_names"), ("disambig", "0002_standard_names")]

    operations = [
        RenameQueuedTasks(
            task_paths={
                "disambig.services.refreshing.prepare_figures": "disambig.tasks.prepare_statistics",
                "disambig.services.refreshing.refresh_due": "disambig.tasks.refresh_marked_words",
                "disambig.services.refreshing.survey": "disambig.tasks.scan_stale_words",
            },
            job_names={
                "disambig.services.answer_files.scoring_job": "score_answers",
                "disambig.services.discovery.discover_job": "induce_senses",
                "disambig.services.doubts.doubts_job": "find_label_issues",
                "disambig.services.installing.install_job": "install_encoder",
                "disambig.services.pasting.paste_job": "tag_text",
                "disambig.services.reruns.rerun_job": "reevaluate",
                "disambig.services.runs.run_job": "evaluate",
                "disambig.services.studies.study_job": "study",
                "disambig.services.upload_tagging.tagging_job": "tag_files",
            },
        ),
        migrations.RunPython(rename_outlier_kind),
    ]
