"""Read and validate articles or instances one part at a time, without writing any row."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, scale_progress
from annotation.formats.rows import RoundedDecimal
from annotation.models import Document, Project, Sentence
from annotation.services.corpus.analysers import get_analyser_config
from annotation.services.importing.analysis_pool import AnalysisPool
from annotation.services.importing.analysis_worker import serialise_passage
from annotation.services.importing.background_corpus import find_background_keys
from annotation.services.importing.context import ImportContext
from annotation.services.importing.document_matching import (
    MatchedDocument,
    SourcedPassage,
    is_snippet,
    match_articles,
    match_snippets,
)
from annotation.services.importing.export_matching import ExportMatcher
from annotation.services.importing.reading import iter_records
from annotation.services.importing.spool import ImportSpool
from annotation.services.importing.targets import TargetResolver, TargetRow
from annotation.text.analysis import analyse_passage, compute_sentence_starts, find_sentence_index
from annotation.text.languages import load_analyser
from annotation.text.model import Tokens, Word
from annotation.text.passage import Metadata, Passage, Target

PlannedDocument = tuple[str, str, Metadata, list[tuple[int, int]] | None, list[TargetRow]]
"""A document's key, source id, metadata, stored sentences as (id, start) or None, and targets."""
STORED_INSTANCE_KIND = "stored instance"
"""The kind of a part whose keys are ids of stored instances, not document keys."""

_MAX_PASSAGES_PER_PART = 5000
_SECONDS_PER_PART = 0.25
# The first parts are a tenth of the normal size, so that the worker processes start early.
_SMALL_PART_COUNT = 8
_MIN_PARALLEL_SECONDS = 1
_BYTES_PER_CHARACTER = 3
_CHARACTERS_SAVED_PER_SECOND, _ROWS_SAVED_PER_SECOND = 5_000_000, 30_000
_USER_DICTIONARY_SLOWDOWN = 4
_ANALYSING_MESSAGE = _("Analysing the text")


class ImportPlan:
    """The validated documents of an import, divided into parts.

    `spool` stores each part in the "documents" namespace, and `analysis_pool` analyses the text of
    the new documents.
    """

    def __init__(
        self, context: ImportContext, spool: ImportSpool, analysis_pool: AnalysisPool
    ) -> None:
        self.spool = spool
        self.analysis_pool = analysis_pool
        self.target_resolver = TargetResolver(context)
        self.part_kinds: list[str] = []
        """The document kind of each part."""
        self._context, self._project = context, context.project
        self._analyser_config = get_analyser_config(context.project)
        self._characters_per_second = load_analyser(self._analyser_config).characters_per_second
        self._has_targets = self._is_parallel = False

    def build_parts(self, progress: Progress) -> None:
        """Read and validate all the files, spool their parts and start the analysis."""
        self._read_passages(scale_progress(progress, 0, 0.7))
        self.analysis_pool.close_queue()
        if self._context.request.kind == "instances" and not self._has_targets:
            cause = _("it marks no instances. Import it as articles.")
            raise self._context.sources[0].make_error(None, cause)
        self.target_resolver.check_rounded_sense_ids()
        for part_index, deferred_rows in self.spool.iter_groups("late"):
            documents = self.spool.get_part("documents", part_index)
            rows_by_key = {document[0]: document[4] for document in documents}
            for key, target_rows in deferred_rows:
                rows_by_key[key][:] = self.target_resolver.merge_target_rows(
                    rows_by_key[key] + target_rows
                )
            self.spool.put_part("documents", part_index, documents)
        if not self._is_parallel:
            # Analyse before saving: in this process, a concurrent thread would only compete with
            # the transactions for the GIL.
            self.analysis_pool.start(self._analyser_config, process_count=0)
            for part_index in range(len(self.part_kinds)):
                fraction = 0.7 + 0.3 * part_index / len(self.part_kinds)
                self.analysis_pool.wait_for_part(
                    part_index, partial(progress, fraction, _ANALYSING_MESSAGE)
                )

    def _read_passages(self, progress: Progress) -> None:
        """Plan snippets as they are read, and articles once all rows are grouped by id."""
        context, spooled_count = self._context, 0
        reading_fraction = 0.9 if context.request.kind == "instances" else 0.5
        records = iter_records(context, scale_progress(progress, 0, reading_fraction))
        export_matcher = ExportMatcher(self._project, self.spool)
        for passages in self._split_into_parts(zip(records)):
            if context.request.kind == "instances":
                self._plan_stored_instances(export_matcher, passages)
            else:
                for __, passage in passages:
                    passage.targets = []
            export_matcher.restore_article_ids(passage for _, passage in passages)
            article_passages = [item for item in passages if not is_snippet(item[1])]
            self.spool.append_to_groups("articles", map(_serialise_for_spool, article_passages))
            spooled_count += len(article_passages)
            if len(article_passages) < len(passages):
                snippets = match_snippets(item for item in passages if is_snippet(item[1]))
                self._plan_documents(Document.Kind.SNIPPET, snippets)
        groups = (
            [self._deserialise_passage(*fields) for fields in group]
            for _, group in self.spool.iter_groups("articles")
        )
        planned_count = 0
        for passages in self._split_into_parts(groups):
            progress(
                reading_fraction + (1 - reading_fraction) * planned_count / spooled_count,
                _ANALYSING_MESSAGE,
            )
            self._plan_documents(Document.Kind.ARTICLE, match_articles(self._project, passages))
            planned_count += len(passages)

    def _split_into_parts(self, groups: Iterable[Iterable[Any]]) -> Iterator[list[SourcedPassage]]:
        part: list[SourcedPassage] = []
        character_count, max_characters = 0, self._characters_per_second * _SECONDS_PER_PART
        size_factor = 0.1
        for group in groups:
            part += group
            for __, passage in group:
                character_count += len(passage.text)
            if (
                character_count >= max_characters * size_factor
                or len(part) >= _MAX_PASSAGES_PER_PART * size_factor
            ):
                yield part
                part, character_count = [], 0
                size_factor = size_factor if len(self.part_kinds) < _SMALL_PART_COUNT else 1
        if part:
            yield part

    def _deserialise_passage(
        self, file_index: int, fields: Any, targets: Any, tokens: bytes | None
    ) -> SourcedPassage:
        text, source_id, title, *other_values = fields
        unpacked_tokens = None if tokens is None else Tokens.from_bytes(tokens)
        passage = Passage(text, source_id, title, [], unpacked_tokens, *other_values)
        for word, start, end, line, target_id, senses, is_rounded, *other_fields in targets:
            senses = tuple(map(RoundedDecimal, senses)) if is_rounded else senses
            passage.targets.append(
                Target(Word(*word), start, end, line, target_id, senses, *other_fields)
            )
        return self._context.sources[file_index], passage

    def _plan_stored_instances(
        self, export_matcher: ExportMatcher, passages: list[SourcedPassage]
    ) -> None:
        if matches := export_matcher.extract_stored_instances(passages):
            lexicon, rows_by_instance = self.target_resolver.lexicon, defaultdict(list)
            lexicon.load_lemmas(target.word.lemma for _, target, _, _ in matches)
            for source, target, pk, word in matches:
                target_row = self.target_resolver.resolve_target(
                    source, target, lexicon.get_stored_word(word)
                )
                rows_by_instance[str(pk)].append((word, 0, 0, "", *target_row[4:]))
            self._write_part(
                STORED_INSTANCE_KIND,
                [(pk, "", {}, [], target_rows) for pk, target_rows in rows_by_instance.items()],
            )

    def _plan_documents(self, kind: str, matched_documents: dict[str, MatchedDocument]) -> None:
        stored_sentences = _load_stored_sentences(self._project, list(matched_documents))
        resolver, documents = self.target_resolver, list[PlannedDocument]()
        resolver.lexicon.load_lemmas(
            {
                target.word.lemma
                for document in matched_documents.values()
                for target in document.passage.targets
            }
        )
        for key, document in matched_documents.items():
            passage, sentences = document.passage, stored_sentences.get(key)
            get_tag = partial(self._get_token_tag, passage, sentences or [])
            target_rows = [
                resolver.resolve_target(source, target, get_tag)
                for source, target in zip(document.sources, passage.targets, strict=True)
            ]
            sentence_offsets = (
                None if sentences is None else _get_sentence_offsets(document, sentences)
            )
            documents.append((key, passage.id, passage.metadata, sentence_offsets, target_rows))
        new_keys = [
            document[0] for document in self._write_part(kind, documents) if document[3] is None
        ]
        background_keys = (
            find_background_keys(self._project, new_keys) if kind == Document.Kind.ARTICLE else ()
        )
        serialised_passages = [
            serialise_passage(matched_documents[key].passage, key, key not in background_keys)
            for key in new_keys
        ]
        if serialised_passages:
            self.analysis_pool.submit_part(
                len(self.part_kinds) - 1, kind, marshal.dumps(serialised_passages)
            )
        is_large_import = (
            self._context.total_bytes / _BYTES_PER_CHARACTER
            > self._characters_per_second * _MIN_PARALLEL_SECONDS
        )
        if (
            is_large_import
            and not self._is_parallel
            and any(matched_documents[key].passage.tokens is None for key in new_keys)
        ):
            self._is_parallel = True
            process_count = self._estimate_process_count(
                [matched_documents[key].passage for key in new_keys]
            )
            self.analysis_pool.start(self._analyser_config, process_count)

    def _estimate_process_count(self, passages: list[Passage]) -> int:
        """Return how many processes analyse text like `passages` as fast as it can be saved.

        More would only add start-up time.
        """
        character_count = sum(len(passage.text) for passage in passages)
        row_count = sum(len(passage.targets) or 1 for passage in passages)
        saving_seconds = (
            character_count / _CHARACTERS_SAVED_PER_SECOND + row_count / _ROWS_SAVED_PER_SECOND
        )
        analysis_seconds = (
            character_count
            / self._characters_per_second
            * (_USER_DICTIONARY_SLOWDOWN if self._analyser_config.words else 1)
        )
        return max(1, round(analysis_seconds / saving_seconds))

    def _write_part(self, kind: str, documents: list[PlannedDocument]) -> list[PlannedDocument]:
        """Spool `documents` as a new part, and return those that no earlier part has.

        The target rows of the others are merged into their earlier parts after reading.
        """
        part_index = len(self.part_kinds)
        for *__, target_rows in documents:
            if len(target_rows) > 1:
                target_rows[:] = self.target_resolver.merge_target_rows(target_rows)
        self._has_targets = self._has_targets or any(document[4] for document in documents)
        if earlier_part_indexes := self.spool.register_keys(
            [document[0] for document in documents], part_index
        ):
            deferred_rows = (
                (earlier_part_indexes[document[0]], (document[0], document[4]))
                for document in documents
                if document[0] in earlier_part_indexes
            )
            self.spool.append_to_groups("late", deferred_rows)
            documents = [
                document for document in documents if document[0] not in earlier_part_indexes
            ]
        self.spool.put_part("documents", part_index, documents)
        self.part_kinds.append(kind)
        return documents

    def _get_token_tag(self, passage: Passage, sentences: list[Any], target: Target) -> str:
        """Return the tag of the first token of `target`.

        If `sentences` is empty, it is filled by analysing `passage`. This is called rarely: only to
        choose between words with the same lemma.
        """
        if not sentences:
            analyser = load_analyser(self._analyser_config)
            sentences += [
                (0, sentence.text, sentence.tokens.to_bytes())
                for sentence in analyse_passage(passage, analyser)
            ]
        starts = compute_sentence_starts(text for _, text, _ in sentences)
        position = find_sentence_index(starts, target.start)
        tokens, sentence_start = Tokens.from_bytes(sentences[position][2]), starts[position]
        return next(
            (
                tokens.tags[token_index]
                for token_index in tokens.find_overlapping(
                    target.start - sentence_start, target.end - sentence_start
                )
            ),
            "",
        )


def _serialise_for_spool(item: SourcedPassage) -> tuple[str, tuple[Any, ...]]:
    source, passage = item
    targets = [
        (
            tuple(target.word), target.start, target.end, target.line, target.id,
            tuple(map(str, target.senses)),
            bool(target.senses) and isinstance(target.senses[0], RoundedDecimal),
            target.annotator, target.split, target.lexelt, target.special, target.unsure,
            target.provenance,
        )
        for target in passage.targets
    ]  # fmt: skip
    fields = (
        passage.text, passage.id, passage.title, passage.sentence_ends, passage.is_excerpt,
        passage.fields,
    )  # fmt: skip
    tokens = None if passage.tokens is None else passage.tokens.to_bytes()
    return passage.id or compute_digest(passage.text), (source.file_number, fields, targets, tokens)


def _load_stored_sentences(project: Project, keys: list[str]) -> dict[str, list[Any]]:
    """Return [id, text, packed tokens] for the sentences of the documents in `keys`, by key."""
    sentences_by_key = defaultdict(list)
    if project.pk and project.documents.exists():
        sentences = Sentence.objects.filter(document__project=project, document__key__in=keys)
        for key, *sentence in sentences.values_list("document__key", "pk", "text", "tokens"):
            sentences_by_key[key].append(sentence)
    return sentences_by_key


def _get_sentence_offsets(document: MatchedDocument, sentences: list[Any]) -> list[tuple[int, int]]:
    """Return (id, start) for each of `sentences`. Raise `Refusal` if a target spans two of them.

    Analysis never splits a target, but stored text was split before its targets were known.
    """
    starts = compute_sentence_starts(text for _, text, _ in sentences)
    for source, target in zip(document.sources, document.passage.targets, strict=True):
        position = find_sentence_index(starts, target.start)
        if target.end - starts[position] > len(sentences[position][1]):
            cause = _("the target crosses a sentence end of its article.")
            raise source.make_error(target.line, cause)
    return [(sentence[0], start) for sentence, start in zip(sentences, starts, strict=True)]
