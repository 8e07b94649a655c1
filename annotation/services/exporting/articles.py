"""Export whole articles with their metadata, as a table or as tokenised documents."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import F, QuerySet

from annotation.db.bulk import iter_chunks
from annotation.formats.exported import TaggedDocument, TaggedSentence
from annotation.formats.writers import Rows
from annotation.models import Document, Member, Project, Sentence
from annotation.services.corpus import external_ids
from annotation.services.corpus.metadata import filter_visible_fields
from annotation.services.instances.article_listing import query_documents
from annotation.text import model as text
from annotation.text.metadata import Metadata

_ARTICLES_PER_QUERY = 200


def build_table(project: Project, member: Member | None) -> tuple[tuple[str, ...], Rows]:
    """Return the columns and rows of the articles: id, title, text, and each metadata field."""
    all_fields: Metadata = {}
    for fields in _query_articles(project, member).values_list("fields", flat=True).iterator():
        all_fields |= fields
    names = list(filter_visible_fields(member, all_fields))
    rows = (
        (
            document.name,
            document.metadata.get("title", ""),
            "".join(tagged_sentence.sentence.text for tagged_sentence in document.sentences),
            *(document.metadata.get(name, "") for name in names),
        )
        for document in iter_documents(project, member, with_tokens=False)
    )
    return ("id", "title", "text", *names), rows


def iter_documents(
    project: Project, member: Member | None, with_tokens: bool = True
) -> Iterator[TaggedDocument]:
    """Yield each article under its external id, without targets."""
    resolver = external_ids.build_article_id_resolver(project)
    articles = _query_articles(project, member)
    rows = articles.values_list("pk", "source_id", "key", "title", "fields")
    for chunk in iter_chunks(rows.iterator(), _ARTICLES_PER_QUERY):
        sentence_rows = Sentence.objects.filter(document__in=[row[0] for row in chunk]).values_list(
            "document", "text", *["tokens"] * with_tokens
        )
        sentences = {
            pk: [_build_sentence(*row[1:]) for row in group]
            for pk, group in groupby(sentence_rows, itemgetter(0))
        }
        names = resolver.resolve_ids([external_ids.make_article_id_row(*row[:3]) for row in chunk])
        substitute_ids = load_substitute_ids(project, member, list(sentences))
        for (pk, __, __, *metadata), name in zip(chunk, names, strict=True):
            if pk in sentences:
                yield TaggedDocument(
                    substitute_ids.get(pk, name),
                    False,
                    sentences[pk],
                    build_export_metadata(member, *metadata),
                )


def load_substitute_ids(project: Project, member: Member | None, ids: list[int]) -> dict[int, str]:
    """Return an id for each of the articles `ids` whose source id `member` may not read."""
    if not (member and member.is_blind):
        return {}
    hidden = _query_articles(project, member).filter(pk__in=ids).exclude(visible_id=F("source_id"))
    return {pk: f"article~{key}" for pk, key in hidden.values_list("pk", "key")}


def build_export_metadata(member: Member | None, title: str, fields: Metadata) -> Metadata:
    """Return the `title`, if there is one, and the `fields` that `member` may read."""
    return filter_visible_fields(member, ({"title": title} if title else {}) | fields)


def _query_articles(project: Project, member: Member | None) -> QuerySet[Any]:
    return query_documents(project, member).filter(kind=Document.Kind.ARTICLE)


def _build_sentence(sentence_text: str, packed_tokens: bytes | None = None) -> TaggedSentence:
    tokens = text.Tokens() if packed_tokens is None else text.Tokens.from_bytes(packed_tokens)
    return TaggedSentence(text.Sentence(sentence_text, tokens), [])
