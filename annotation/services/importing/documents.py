"""Store the documents and sentences of an import plan, and then their instances."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.db.bulk import insert_rows, iter_chunks, reserve_ids
from annotation.models import Document, Sentence
from annotation.services.importing.context import ImportContext
from annotation.services.importing.instances import InstanceWriter, LocatedTarget
from annotation.services.importing.planning import STORED_INSTANCE_KIND, ImportPlan, PlannedDocument
from annotation.services.instances.occurrence_search import compute_instance_shuffle_key
from annotation.text.analysis import find_sentence_index
from annotation.text.metadata import Metadata

# Inserting more rows of one table per transaction rewrites fewer index pages.
_PARTS_PER_WRITE = 2
_MAX_PENDING_INSTANCES = 50_000
_MIN_INSTANCES_TO_SORT = 5000
_INSTANCES_PER_PROGRESS_REPORT = 1000

_AnalysedSentences = list[tuple[str, bytes]]


class DocumentWriter:
    """Writes the parts of an `ImportPlan` to the database in short transactions."""

    def __init__(self, context: ImportContext, plan: ImportPlan) -> None:
        self._context, self._plan = context, plan
        self._instance_writer = InstanceWriter(context, plan.target_resolver.lexicon)
        self._write_documents = context.make_step_writer(self._insert_documents)
        self._write_sentences = context.make_step_writer(self._insert_sentences)
        self._duplicate_source_ids: set[str] = set()
        self._existing_source_ids: set[str] = set()
        if context.request.kind == "articles":
            existing_documents = context.project.documents.exclude(source_id="")
            self._existing_source_ids.update(existing_documents.values_list("source_id", flat=True))
        self._existing_document_count = 0
        self._pending_instances: list[LocatedTarget] = []

    def store_documents(self, progress: Progress) -> None:
        """Store every part of the plan, and add its shards and report notes to the context."""
        context, kinds = self._context, self._plan.part_kinds
        if context.request.kind == "instances":
            self._plan.target_resolver.lexicon.save_in_steps()
        for first_index in range(0, len(kinds), _PARTS_PER_WRITE):
            (report_progress := partial(progress, first_index / len(kinds), _("Saving")))()
            self._store_parts(
                range(first_index, min(first_index + _PARTS_PER_WRITE, len(kinds))), report_progress
            )
        self._flush_pending_instances(partial(progress, 1, _("Saving")))
        context.shards += self._plan.analysis_pool.get_shards()
        if context.request.kind == "instances":
            self._instance_writer.add_report_notes()
        else:
            context.report_existing_documents(self._existing_document_count)
        if self._duplicate_source_ids:
            context.report.notes.append(
                _(
                    "Other text is already here as {names}, and both are kept. "
                    "To replace an article, undo its earlier import.",
                    names=format_truncated_list(sorted(self._duplicate_source_ids)),
                )
            )

    def _store_parts(self, part_indexes: range, report_progress: Callable[[], None]) -> None:
        spool = self._plan.spool
        is_idle = not self._plan.analysis_pool.is_part_ready(part_indexes[-1])
        if len(self._pending_instances) >= (
            _MIN_INSTANCES_TO_SORT if is_idle else _MAX_PENDING_INSTANCES
        ):
            self._flush_pending_instances(report_progress)
        new_documents: list[tuple[str, PlannedDocument, _AnalysedSentences]] = []
        targets_in_stored_documents: list[LocatedTarget] = []
        for part_index in part_indexes:
            kind = str(self._plan.part_kinds[part_index])
            documents = spool.get_part("documents", part_index)
            if kind == STORED_INSTANCE_KIND:
                self._instance_writer.update_instances(
                    (int(pk), target_row[4], target_row[5]) for pk, *_, (target_row,) in documents
                )
                continue
            if unstored_documents := [document for document in documents if document[3] is None]:
                sentences = self._plan.analysis_pool.get_sentences(part_index, report_progress)
                new_documents += (
                    (kind, *pair) for pair in zip(unstored_documents, sentences, strict=True)
                )
            for document in documents:
                if document[3] is not None:
                    self._existing_document_count += 1
                    sentence_ids, starts = zip(*document[3], strict=True)
                    targets_in_stored_documents += _locate_targets(document, sentence_ids, starts)
        self._pending_instances += self._store_new_documents(new_documents)
        self._instance_writer.upsert_instances(targets_in_stored_documents)

    def _flush_pending_instances(self, report_progress: Callable[[], None]) -> None:
        """Insert the pending instances, sorted by word and shuffle key.

        That is the order of the table's indexes. In any other order, every transaction would
        rewrite most of the index pages.
        """
        if len(self._pending_instances) >= _MIN_INSTANCES_TO_SORT:
            self._pending_instances.sort(key=itemgetter(5))
            self._pending_instances.sort(key=itemgetter(3))
        self._instance_writer.insert_instances(
            _iter_with_progress(report_progress, self._pending_instances)
        )
        self._pending_instances = []

    def _store_new_documents(
        self, new_documents: list[tuple[str, PlannedDocument, _AnalysedSentences]]
    ) -> list[LocatedTarget]:
        """Store `new_documents` with their sentences, and return their targets.

        An instance may be inserted only once all the sentences of its document are stored.
        """
        sentence_ids = reserve_ids(
            Sentence, sum(len(sentences) for _, _, sentences in new_documents)
        )
        document_rows, sentence_rows, located_targets = [], list[Any](), list[LocatedTarget]()
        for pk, (kind, document, sentences) in zip(
            reserve_ids(Document, len(new_documents)), new_documents, strict=True
        ):
            document_rows.append((pk, kind, *document[:2], *_serialise_metadata(document[2])))
            document_sentence_ids, starts, start = [], [], 0
            for position, (text, tokens) in enumerate(sentences):
                document_sentence_ids.append(sentence_id := sentence_ids[len(sentence_rows)])
                sentence_rows.append((sentence_id, pk, position, text, tokens))
                starts.append(start)
                start += len(text)
            located_targets += _locate_targets(document, document_sentence_ids, starts)
        source_ids = [row[3] for row in document_rows if row[1] == Document.Kind.ARTICLE]
        self._context.report.added["article"] += len(source_ids)
        self._duplicate_source_ids |= self._existing_source_ids.intersection(source_ids)
        self._write_documents(document_rows)
        self._write_sentences(sentence_rows)
        return located_targets

    def _insert_documents(self, rows: list[Any]) -> None:
        project, source_import = self._context.project, self._context.source_import
        insert_rows(
            Document,
            "id kind key source_id title fields",
            rows,
            project=project,
            source_import=source_import,
        )

    def _insert_sentences(self, rows: list[Any]) -> None:
        insert_rows(Sentence, "id document position text tokens", rows)


def _serialise_metadata(metadata: Metadata) -> tuple[str, str]:
    """Return the column values of `Document.title` and `Document.fields`."""
    if not metadata:
        return "", "{}"
    fields = {name: value for name, value in metadata.items() if name not in ("id", "title")}
    return metadata.get("title", ""), json.dumps(fields)


def _iter_with_progress(
    report_progress: Callable[[], None], located_targets: list[LocatedTarget]
) -> Iterator[LocatedTarget]:
    for chunk in iter_chunks(located_targets, _INSTANCES_PER_PROGRESS_REPORT):
        report_progress()
        yield from chunk


def _locate_targets(
    document: PlannedDocument, sentence_ids: Any, starts: Any
) -> Iterator[LocatedTarget]:
    for word, start, end, source_id, split, labels, __, __ in document[4]:
        position = find_sentence_index(starts, start)
        start, end = start - starts[position], end - starts[position]
        shuffle_key = compute_instance_shuffle_key(document[0], position, start, end, source_id)
        yield sentence_ids[position], start, end, word, source_id, shuffle_key, split, labels
