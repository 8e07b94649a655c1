"""App configuration: manages the counter triggers around migrations and project deletion."""

from typing import Any

from django.apps import AppConfig
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_delete, post_migrate, pre_migrate


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        pre_migrate.connect(_remove_triggers, self)
        post_migrate.connect(_install_triggers, self)
        post_delete.connect(_delete_derived_rows, self.get_model("Project"))


def _remove_triggers(plan: list[object], using: str, **_: Any) -> None:
    """Drop the triggers before migrations run, unless `plan` is empty."""
    from annotation.db import triggers

    if plan and using == DEFAULT_DB_ALIAS:
        triggers.drop_triggers()


def _install_triggers(using: str, **_: Any) -> None:
    """Install the triggers if all migrations are applied."""
    from annotation.db import triggers

    if using != DEFAULT_DB_ALIAS:  # the snapshot of a backup, which needs no triggers
        return
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        triggers.install_triggers()


def _delete_derived_rows(instance: Any, **_: Any) -> None:
    """Delete the derived rows of the deleted project `instance`.

    A cascade cannot do this, because triggers write counters until the project's last row is
    deleted.
    """
    from annotation.models.counters import Derived

    for model in Derived.__subclasses__():
        model._base_manager.filter(project=instance.pk).delete()
