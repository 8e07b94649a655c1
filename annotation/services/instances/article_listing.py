"""List a project's articles, filtered by title and metadata, as a member may see them."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Case, F, Q, QuerySet, TextField, Value, When

from annotation.core.i18n import make_message as _
from annotation.db.pagination import fetch_in_order
from annotation.models import Document, Member, Project
from annotation.services.corpus.metadata import filter_visible_fields
from annotation.services.corpus.opaque_ids import MemberIdCodec
from annotation.services.counters import list_with_progress
from annotation.text.metadata import Metadata
from annotation.text.metadata_filter import check_field_names, parse_metadata_filter

_NAME_HASH_LENGTH = 6


class ArticleSummary(NamedTuple):
    id: int
    """Opaque for a blind member."""
    name: str
    metadata: Metadata
    instance_count: int
    labelled_count: int

    @property
    def fields(self) -> Metadata:
        """The metadata other than `id` and `title`."""
        return {name: value for name, value in self.metadata.items() if name not in ("id", "title")}


def query_documents(project: Project, member: Member | None) -> QuerySet[Document]:
    """Return the documents of `project` in import order, each with a `visible_id`.

    A file of instances is often sorted by sense. For a blind `member`, its articles therefore have
    no id, and are in the order of their keys.
    """
    documents = project.documents.all()
    if not (member and member.is_blind):
        return documents.annotate(visible_id=F("source_id")).order_by("pk")
    is_labelled = Q(source_import__in=project.imports.filter(kind="instances"))
    visible_id = Case(
        When(is_labelled, then=Value("")), default="source_id", output_field=TextField()
    )
    sort_key = Case(When(is_labelled, then="key"), default=Value(""), output_field=TextField())
    return documents.annotate(visible_id=visible_id).order_by("source_import", sort_key, "pk")


def find_article_ids(
    member: Member, search: str = "", conditions: Iterable[str] = ()
) -> QuerySet[Any, int] | list[int]:
    """Return the ids of the articles whose title or id contains `search`, in listing order.

    Their metadata must also meet `conditions`, each KEY=VALUE. Raises `Refusal` for a malformed
    condition, or for a field that no article has.
    """
    articles = query_documents(member.project, member).filter(kind=Document.Kind.ARTICLE)
    matches = articles
    if search:
        matches = articles.filter(Q(title__icontains=search) | Q(visible_id__icontains=search))
    ids = matches.values_list("pk", flat=True)
    if not (metadata_filter := parse_metadata_filter(conditions)):
        return ids
    predicates = [(field.name, cache(field.accepts_value)) for field in metadata_filter]
    accepted_ids, names = [], dict[str, str]()
    columns: tuple[str, ...] = ("pk", "visible_id", "title", "fields")
    for pk, source_id, title, fields in articles.values_list(*columns).iterator():
        names |= (metadata := {"id": source_id, "title": title} | fields)
        if all(accepts_value(metadata.get(name)) for name, accepts_value in predicates):
            accepted_ids.append(pk)
    check_field_names((name for name, __ in predicates), filter_visible_fields(member, names))
    matching_ids = set(ids if search else accepted_ids)
    return [pk for pk in accepted_ids if pk in matching_ids]


def load_article_summaries(member: Member, ids: Sequence[int]) -> list[ArticleSummary]:
    """Return the articles `ids` with their visible metadata and their labelling progress."""
    articles = fetch_in_order(query_documents(member.project, member), ids)
    encode_id = MemberIdCodec(member, "document").encode_id
    return [
        ArticleSummary(encode_id(article.pk), *describe_article(member, article), *counts)
        for article, *counts in list_with_progress(articles, "sentence__document")
    ]


def describe_article(member: Member, article: Any) -> tuple[str, Metadata]:
    """Return the name and the visible metadata of `article`, a result of `query_documents`."""
    metadata = filter_visible_fields(member, article.metadata)
    if article.visible_id == article.source_id:
        return str(article), metadata
    del metadata["id"]
    return article.title or _("Article {number}", number=article.key[:_NAME_HASH_LENGTH]), metadata
