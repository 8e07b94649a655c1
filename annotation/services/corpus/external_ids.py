"""The ids of instances, documents and annotators in exports, unique within a project.

A source id is used unchanged if it is unique. Otherwise `~` and a content hash are appended.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
from django.db.models import Count, F, Q, QuerySet, TextField, Value
from django.db.models.functions import Replace

from annotation.core.hashing import compute_digest
from annotation.db.bulk import iter_chunks
from annotation.models import Document, Project

ExternalIdRow = tuple[int, str, str]
"""A row's primary key, source id and content hash."""


class ExternalIdResolver:
    """Resolves id collisions in a temporary SQLite database, which spills to disk."""

    def __init__(self, collision_candidates: Iterable[ExternalIdRow]) -> None:
        self._database = database = sqlite3.connect("")
        database.execute("CREATE TABLE names (pk INTEGER PRIMARY KEY, given, content, made)")
        database.executemany("INSERT INTO names VALUES (?, ?, ?, NULL)", collision_candidates)
        self._has_candidates = database.total_changes > 0
        database.executescript("""
            CREATE INDEX by_given ON names (given);
            UPDATE names SET made = iif(given = '', 'id', given) || '~' || content
            WHERE given = '' OR given IN (SELECT given FROM names GROUP BY 1 HAVING count(*) > 1)
        """)
        collisions = database.execute("""
            SELECT pk, made FROM names WHERE made IN (SELECT given FROM names)
            OR made IN (SELECT made FROM names GROUP BY 1 HAVING count(*) > 1) ORDER BY pk
        """)
        used_ids, source_id_query = set(), "SELECT 1 FROM names WHERE given = ?"
        for pk, external_id in collisions.fetchall():  # e.g. two words with one span
            while (
                external_id in used_ids
                or database.execute(source_id_query, (external_id,)).fetchone()
            ):
                external_id += compute_digest(external_id)[:2]
            used_ids.add(external_id)
            database.execute("UPDATE names SET made = ? WHERE pk = ?", (external_id, pk))

    def resolve_ids(self, rows: Sequence[ExternalIdRow]) -> list[str]:
        """Return the external id of each of `rows`."""
        generated_ids = {}
        if self._has_candidates:
            query = "SELECT pk, made FROM names WHERE pk IN (SELECT value FROM json_each(?))"
            generated_ids = dict(
                self._database.execute(query, [orjson.dumps([r[0] for r in rows]).decode()])
            )
        return [
            generated_ids.get(pk) or source_id or f"id~{content_hash}"
            for pk, source_id, content_hash in rows
        ]

    def iter_ids(self, rows: Iterable[ExternalIdRow]) -> Iterator[tuple[int, str]]:
        """Yield (primary key, external id) for each of `rows`."""
        for batch in iter_chunks(rows):
            yield from zip((row[0] for row in batch), self.resolve_ids(batch), strict=True)


def make_instance_id_row(pk: int, source_id: str, shuffle_key: int) -> ExternalIdRow:
    return pk, source_id.replace(" ", "_"), f"{shuffle_key:012x}"


def make_article_id_row(pk: int, source_id: str, key: str) -> ExternalIdRow:
    return pk, source_id, key[:12]


def build_instance_id_resolver(project: Project) -> ExternalIdResolver:
    instances = project.instances.annotate(
        given=Replace("source_id", Value(" "), Value("_"), output_field=TextField())
    )
    candidates = _filter_collision_candidates(instances, "shuffle_key").values_list(
        "pk", "source_id", "shuffle_key"
    )
    return ExternalIdResolver(make_instance_id_row(*row) for row in candidates.iterator())


def build_article_id_resolver(project: Project) -> ExternalIdResolver:
    candidates = _filter_collision_candidates(
        _get_articles(project).annotate(given=F("source_id")), "key"
    )
    return ExternalIdResolver(
        make_article_id_row(*row) for row in candidates.values_list("pk", "given", "key").iterator()
    )


def iter_instance_external_ids(project: Project) -> Iterator[tuple[int, str]]:
    """Yield (primary key, external id) for each instance of `project`."""
    rows = project.instances.values_list("pk", "source_id", "shuffle_key").iterator()
    return build_instance_id_resolver(project).iter_ids(make_instance_id_row(*row) for row in rows)


def get_instance_external_ids(project: Project) -> dict[int, str]:
    """Return the external id of each instance of `project`, by primary key."""
    return dict(iter_instance_external_ids(project))


def get_article_external_ids(project: Project) -> dict[int, str]:
    """Return the external id of each article of `project`, by primary key."""
    rows = _get_articles(project).values_list("pk", "source_id", "key")
    return dict(
        build_article_id_resolver(project).iter_ids(make_article_id_row(*row) for row in rows)
    )


def _get_articles(project: Project) -> QuerySet[Document]:
    return project.documents.filter(kind=Document.Kind.ARTICLE)


def _filter_collision_candidates(rows: QuerySet[Any], hash_field: str) -> QuerySet[Any]:
    """Return a superset of the `rows` whose external id needs collision handling.

    Every other row uses its source id or, without one, `id~` and its `hash_field`.
    """

    def find_duplicates(queryset: QuerySet[Any], field: str) -> QuerySet[Any]:
        counted: QuerySet[Any] = queryset.values(field).annotate(uses=Count("pk"))
        return counted.filter(uses__gt=1).values(field)

    has_no_source_id, has_tilde = Q(source_id=""), Q(source_id__contains="~")
    counts = rows.aggregate(
        all=Count("pk"),
        unnamed=Count("pk", filter=has_no_source_id),
        names=Count("given", distinct=True, filter=~has_no_source_id),
        hashes=Count(hash_field, distinct=True, filter=has_no_source_id),
        tildes=Count("pk", filter=has_tilde),
    )
    condition = Q(pk__in=())
    if counts["tildes"]:
        condition |= has_tilde | has_no_source_id
    if counts["names"] < counts["all"] - counts["unnamed"]:
        condition |= Q(given__in=find_duplicates(rows.exclude(has_no_source_id), "given"))
    if counts["hashes"] < counts["unnamed"]:
        condition |= Q(
            **{f"{hash_field}__in": find_duplicates(rows.filter(has_no_source_id), hash_field)}
        )
    return rows.filter(condition)


def get_annotator_names(project: Project) -> dict[int, str]:
    """Return a unique name per member id. In a collision, the member with an account keeps it."""
    members = sorted(project.members.all(), key=lambda member: (not member.user_id, member.pk))
    names: dict[str, int] = {}
    for member in members:
        name = member.name
        while name in names:
            name += " (imported)"
        names[name] = member.pk
    return {pk: name for name, pk in names.items()}
