"""Find or create the stored sentences of search lines. Importing this module loads numpy."""

from collections.abc import Sequence
from functools import cache

from django.db import transaction

from annotation.core.hashing import compute_digest
from annotation.db.bulk import iter_chunks
from annotation.models import Document, Sentence
from annotation.services.search.results import ProjectSearch
from annotation.stats.search.lines import SearchLine
from annotation.stats.shard_sentences import ShardReader

_CONTEXT_SENTENCES = 2
"""On each side of a sentence that is taken from background text."""
_SNIPPETS_PER_TRANSACTION = 200


def store_sentences(
    search: ProjectSearch, lines: Sequence[SearchLine]
) -> dict[SearchLine, Sentence]:
    """Return the row of the first sentence of each of `lines`, with its document.

    Background text has no rows, so such a sentence is stored as a snippet, once. The snippet
    belongs to the background's import and is not counted again. Hold the project lock.
    """
    sentences, documents = search.find_sentences_by_text(lines), search.find_documents(lines)
    background_lines = [line for line in lines if line not in documents]
    documents |= _store_snippets(search, background_lines)
    positions = {line: line.position for line in lines} | {
        line: line.sentence_indices[0] - _get_context(line).start for line in background_lines
    }
    for chunk in iter_chunks([line for line in lines if line not in sentences], 200):
        rows = Sentence.objects.filter(
            document__in={documents[line].pk for line in chunk},
            position__in={positions[line] for line in chunk},
        )
        by_position = {(row.document_id, row.position): row for row in rows.defer("tokens")}
        for line in chunk:
            sentences[line] = by_position[documents[line].pk, positions[line]]
            sentences[line].document = documents[line]
    return sentences


def _get_context(line: SearchLine) -> range:
    index, bounds = line.sentence_indices[0], line.context_indices
    width = _CONTEXT_SENTENCES if line.document_key else 0
    return range(max(bounds.start, index - width), min(bounds.stop, index + width + 1))


def _store_snippets(search: ProjectSearch, lines: list[SearchLine]) -> dict[SearchLine, Document]:
    project, get_reader = search.project, cache(ShardReader)
    snippets = {}
    for chunk in iter_chunks(lines, _SNIPPETS_PER_TRANSACTION):
        keys = {
            line: compute_digest(
                line.document_key or search.shard_rows[line.match.shard].key, line.position
            )
            for line in chunk
        }
        by_key = {row.key: row for row in project.documents.filter(key__in=keys.values())}
        new_documents, new_sentences = [], []
        for line, key in keys.items():
            if key not in by_key:
                shard, fields = line.match.shard, dict(line.metadata)
                fields.pop("id", None)
                by_key[key] = document = Document(
                    project=project,
                    source_import_id=search.shard_rows[shard].import_id,
                    kind=Document.Kind.SNIPPET,
                    key=key,
                    title=fields.pop("title", ""),
                    fields=fields,
                )
                new_documents.append(document)
                context = map(get_reader(shard).read_sentence, _get_context(line))
                new_sentences += [
                    Sentence(
                        document=document,
                        position=position,
                        text=sentence.text,
                        tokens=sentence.tokens.to_bytes(),
                    )
                    for position, sentence in enumerate(context)
                ]
            snippets[line] = by_key[key]
        with transaction.atomic():
            Document.objects.bulk_create(new_documents)
            Sentence.objects.bulk_create(new_sentences)
    return snippets
