"""Match rows from this project's own exports to stored instances.

An exported row may differ from its instance in id, white space and context.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from annotation.db.bulk import iter_chunks
from annotation.formats.source import Source
from annotation.models import Document, Instance, Project, Sentence
from annotation.services.corpus.external_ids import (
    get_article_external_ids,
    iter_instance_external_ids,
)
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.importing.document_matching import SourcedPassage
from annotation.services.importing.spool import ImportSpool
from annotation.text.model import fold_lemma
from annotation.text.passage import Passage, Target

MatchedTarget = tuple[Source, Target, int, int]
"""A source and a target, with the ids of the stored instance and its word."""


class ExportMatcher:
    """Finds the stored instances and articles that exported ids refer to."""

    def __init__(self, project: Project, spool: ImportSpool) -> None:
        self._project, self._spool = project, spool
        self._is_indexed = False

    def extract_stored_instances(self, passages: list[SourcedPassage]) -> list[MatchedTarget]:
        """Remove and return the targets in `passages` that match stored instances.

        A passage whose targets all match is removed from the list too.
        """
        instance_ids = self._get_instance_ids(
            {target.id for _, passage in passages for target in passage.targets} - {""}
        )
        if not instance_ids:
            return []
        stored_rows = _load_instance_rows(set(instance_ids.values()))
        sentences_by_document = _load_sentence_texts(
            {row.sentence__document for row in stored_rows.values()}
        )
        layouts = {
            document: _DocumentLayout(sentences)
            for document, sentences in sentences_by_document.items()
        }
        matches, empty_passage_ids = [], set()
        for source, passage in passages:
            if not any(target.id in instance_ids for target in passage.targets):
                continue
            compact_text, unmatched_targets = _remove_whitespace(passage.text), []
            compact_offsets = _map_compact_offsets(
                passage.text, [target.start for target in passage.targets]
            )
            for target in passage.targets:
                row = stored_rows.get(instance_ids.get(target.id, 0))
                span = (
                    compact_offsets[target.start],
                    _remove_whitespace(passage.text[target.start : target.end]),
                )
                if (
                    row
                    and _is_same_word(row, target)
                    and layouts[row.sentence__document].is_match(row, compact_text, span)
                ):
                    matches.append((source, target, row.pk, row.word))
                else:
                    unmatched_targets.append(target)
            passage.targets = unmatched_targets
            if not unmatched_targets:
                empty_passage_ids.add(id(passage))
        passages[:] = [item for item in passages if id(item[1]) not in empty_passage_ids]
        return matches

    def _get_instance_ids(self, external_ids: set[str]) -> dict[str, int]:
        if not external_ids or not self._project.pk:
            return {}
        if not self._is_indexed:
            self._spool.index_external_ids(iter_instance_external_ids(self._project))
            self._is_indexed = True
        instance_ids = self._spool.get_instance_ids(list(external_ids))
        return self._decode_opaque_ids(external_ids) | instance_ids

    def _decode_opaque_ids(self, external_ids: set[str]) -> dict[str, int]:
        """Map those `external_ids` that come from an annotator's export to primary keys."""
        codec = OpaqueIdCodec()
        external_ids_by_pk = {
            pk: external_id
            for external_id in external_ids
            if (pk := codec.decode_external_id(external_id))
        }
        return {
            external_ids_by_pk[pk]: pk
            for chunk in iter_chunks(external_ids_by_pk)
            for pk, project in Instance.objects.filter(pk__in=chunk).values_list("pk", "project")
            if project == self._project.pk
        }

    def restore_article_ids(self, passages: Iterable[Passage]) -> None:
        """Replace each exported `id~hash` in `passages` with the article's stored source id."""
        for passage in passages:
            if (
                "~" in passage.id
                and (source_id := self._source_ids_by_external_id.get(passage.id)) is not None
            ):
                passage.id = source_id if source_id or not passage.is_excerpt else passage.id

    @cached_property
    def _source_ids_by_external_id(self) -> dict[str, str]:
        if not self._project.pk:
            return {}
        articles = self._project.documents.filter(kind=Document.Kind.ARTICLE)
        source_ids = dict(articles.values_list("pk", "source_id"))
        return {
            external_id: source_ids[pk]
            for pk, external_id in get_article_external_ids(self._project).items()
        }


class _DocumentLayout:
    """A stored document's sentences and their offsets, with white space removed."""

    def __init__(self, sentences: list[str]) -> None:
        self._sentences = sentences
        self._compact_sentences = list(map(_remove_whitespace, sentences))
        self._compact_text = "".join(self._compact_sentences)
        self._sentence_starts = [0, *accumulate(map(len, self._compact_sentences))]

    def is_match(self, row: Any, text: str, span: tuple[int, str]) -> bool:
        """Return whether `text` is the sentence or document of `row`, and `span` is its target."""
        position = row.sentence__position
        sentence = self._sentences[position]
        start = len(_remove_whitespace(sentence[: row.start]))
        target = sentence[row.start : row.end]
        if (
            span == (start, _remove_whitespace(target))
            and text == self._compact_sentences[position]
        ):
            return True
        return (
            span == (self._sentence_starts[position] + start, _remove_whitespace(target))
            and text == self._compact_text
        )


def _is_same_word(row: Any, target: Target) -> bool:
    is_same_pos = not target.word.pos or target.word.pos == row.word__pos
    return bool(is_same_pos and fold_lemma(target.word.lemma) == row.word__key)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _map_compact_offsets(text: str, offsets: list[int]) -> dict[int, int]:
    """Map each of `offsets` to the corresponding offset in `text` without white space."""
    boundaries = sorted({0, *offsets})
    lengths = (len(_remove_whitespace(text[start:end])) for start, end in pairwise(boundaries))
    return dict(zip(boundaries, accumulate(lengths, initial=0), strict=True))


def _load_instance_rows(ids: set[int]) -> dict[int, Any]:
    columns = "pk start end word word__key word__pos sentence__document sentence__position"
    return {
        row[0]: row
        for chunk in iter_chunks(ids)
        for row in Instance.objects.filter(pk__in=chunk).values_list(*columns.split(), named=True)
    }


def _load_sentence_texts(document_ids: set[int]) -> dict[int, list[str]]:
    texts = defaultdict(list)
    for chunk in iter_chunks(document_ids):
        for pk, text in Sentence.objects.filter(document__in=chunk).values_list("document", "text"):
            texts[pk].append(text)
    return texts
