"""Custom migration operations. Django skips a module whose name starts with an underscore."""

from contextlib import suppress

from django.db.migrations import CreateModel, RunPython
from django.db.migrations.operations.base import Operation


class CreateModels(Operation):
    """Apply the `CreateModel` operations in `operations`, rendering the model classes once.

    Applied separately, each one re-renders all related models, which takes quadratic time.
    """

    def __init__(self, operations: list[CreateModel]) -> None:
        self.operations = operations

    def state_forwards(self, app_label, state):
        with suppress(AttributeError):
            del state.apps  # a cached property, recomputed on the next access
        for operation in self.operations:
            operation.state_forwards(app_label, state)

    def database_forwards(self, app_label, schema_editor, from_state, to_state):
        for operation in self.operations:
            operation.database_forwards(app_label, schema_editor, from_state, to_state)

    def database_backwards(self, app_label, schema_editor, from_state, to_state):
        for operation in reversed(self.operations):
            operation.database_backwards(app_label, schema_editor, from_state, to_state)

    def describe(self):
        return f"Create {len(self.operations)} models"


class RenameQueuedTasks(RunPython):
    """Rewrite queued rows by `task_paths` and `job_names`, which map old names to new ones."""

    def __init__(self, task_paths: dict[str, str], job_names: dict[str, str]) -> None:
        super().__init__(self._rename_tasks)
        self.task_paths, self.job_names = task_paths, job_names

    def _rename_tasks(self, apps, schema_editor):
        model = apps.get_model("django_tasks_database", "DBTaskResult")
        tasks = model.objects.using(schema_editor.connection.alias)
        for old_path, new_path in self.task_paths.items():
            tasks.filter(task_path=old_path).update(task_path=new_path)
        for task in tasks.filter(task_path="annotation.tasks.run_job"):
            arguments = task.args_kwargs["args"]  # job_id, name, arguments, language
            if arguments[1] in self.job_names:
                arguments[1] = self.job_names[arguments[1]]
                task.save(update_fields=["args_kwargs"])
