"""Queries for the senses of a project's words."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Project, Sense, Word


def get_project_senses(project: Project) -> QuerySet[Sense]:
    """Return all senses of `project`, including retired ones, with their words."""
    return Sense.objects.filter(word__project=project).select_related("word")


def get_senses_by_id(word: Word) -> dict[int, Sense]:
    """Return all senses of `word`, including retired ones, by primary key and in their order."""
    return {sense.pk: sense for sense in word.senses.all()}


def get_active_senses(word: Word) -> QuerySet[Sense]:
    """Return the senses of `word` that are not retired."""
    return word.senses.filter(retired=False)


def get_retired_senses(word: Word) -> QuerySet[Sense]:
    """Return the retired senses of `word`, with the senses that they were merged into."""
    return word.senses.filter(retired=True).select_related("merged_into")


def get_source_ids(sense_ids: Collection[int]) -> dict[int, str]:
    """Return the source id of each of `sense_ids`, by primary key."""
    return dict(Sense.objects.filter(pk__in=sense_ids).values_list("pk", "source_id"))


def get_sense_ids_by_source_id(word: Word) -> dict[str, int]:
    """Return the primary key of each sense of `word`, by source id."""
    return dict(word.senses.values_list("source_id", "pk"))


def resolve_sense_ids(word: Word, source_ids: Sequence[str]) -> list[int]:
    """Map `source_ids`, by which the API and files identify senses, to primary keys.

    Raises `Refusal` if `word` lacks one of them.
    """
    pk_by_source_id = get_sense_ids_by_source_id(word)
    if not pk_by_source_id.keys() >= set(source_ids):
        rows = word.senses.values_list("pk", "aliases")
        aliased = {alias: pk for pk, aliases in rows for alias in aliases if alias in source_ids}
        pk_by_source_id = aliased | pk_by_source_id
    if unknown := [source_id for source_id in source_ids if source_id not in pk_by_source_id]:
        raise Refusal(
            _(
                '"{lemma}" has no sense "{sense}", only: {senses}.',
                lemma=word.lemma,
                sense=unknown[0],
                senses=list(pk_by_source_id),
            )
        )
    return [pk_by_source_id[source_id] for source_id in source_ids]
