"""Build search indexes in the worker, so that an import need not, and a search need not wait."""

from contextlib import suppress

from django.db.models import Sum

from annotation.db.task_queue import enqueue_task
from annotation.errors import Refusal
from annotation.models import Project, Shard

_MIN_SCHEDULED_TOKENS = 500_000


def schedule_search_indexes(project: Project) -> None:
    """Enqueue `build_search_indexes` for a large corpus. Otherwise the first search builds them."""
    token_count = project.shards.aggregate(total=Sum("size"))["total"] or 0
    if token_count >= _MIN_SCHEDULED_TOKENS:
        enqueue_task("annotation.tasks.build_search_indexes", project.pk)


def build_search_indexes(project_id: int) -> None:
    """Build the missing indexes of the text shards of the project with `project_id`."""
    from annotation.stats.search.index import load_search_index
    from annotation.stats.shard import TextShard

    for shard in Shard.objects.filter(project=project_id).exclude(kind=Shard.Kind.PAIRS):
        # A search reports a corrupt shard, and a deleted one needs no index.
        with suppress(Refusal):
            load_search_index(TextShard(shard.path))
