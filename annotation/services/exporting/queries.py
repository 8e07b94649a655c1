"""Query the data for an export. A `member` of None is the operator, who sees everything."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import Any

from django.db.models import ExpressionWrapper, F, IntegerField, Min, QuerySet, TextField, Window

from annotation.formats.exported import TaggedDocument, TaggedSentence
from annotation.formats.lexical_sample import format_lexelt
from annotation.models import Document, Gold, Label, Member, Project, Sense, Sentence, Word
from annotation.models.fields import unpack_senses
from annotation.services.corpus import external_ids
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.exporting.articles import build_export_metadata, load_substitute_ids
from annotation.text import model as text
from annotation.text.passage import Target

_PROVENANCE_BY_SOURCE = {Gold.Source.MODEL.value: "model-labelled"}
_CHUNK_SIZE = 5000
_INSTANCE_COLUMNS = (
    "sentence__document sentence__position pk source_id shuffle_key word start end split"
)

_ExportRecord = tuple[Any, ...]
"""`_INSTANCE_COLUMNS`, packed senses and special tag, followed by either the gold source or a
label's member id and unsure flag.
"""


class ExportReader:
    """Streams a project's data a few thousand rows at a time, so memory use is bounded."""

    def __init__(self, project: Project, member: Member | None, split: str = "") -> None:
        self.project, self.member, self._split = project, member, split
        self._is_blind = bool(member and member.is_blind)
        self._words: dict[int, tuple[text.Word, str]] = {}
        self._sense_source_ids: dict[int, str] = {}
        self._get_sense_source_ids = lru_cache(maxsize=1 << 16)(self._unpack_sense_source_ids)

    def iter_table_rows(self, per_label: bool) -> Iterator[tuple[object, ...]]:
        """Yield a table row for each instance or, if `per_label`, for each label.

        The row's text is the whole snippet, or the instance's sentence in an article.
        """
        annotators = external_ids.get_annotator_names(self.project) if per_label else {}
        words, get_sense_source_ids = self._words, self._get_sense_source_ids
        for records, instance_external_ids, article_external_ids in self._iter_chunks(per_label):
            texts = defaultdict(list)
            for document, sentence in _query_sentence_texts(
                ids=list({record[0] for record in records})
            ):
                texts[document].append(sentence)
            for record, external_id in zip(records, instance_external_ids, strict=True):
                document, position, _, _, _, word, start, end, split, senses, special = record[:11]
                sentences, article_id = texts[document], article_external_ids.get(document, "")
                if article_id:
                    context = sentences[position].strip()
                    offset = len(sentences[position].lstrip()) - len(sentences[position])
                else:
                    context = "".join(sentences)
                    offset = sum(map(len, sentences[:position])) if position else 0
                start, end = start + offset, end + offset
                trailing_cells = (
                    (annotators[record[11]], "yes" * record[12])
                    if per_label
                    else (_get_provenance(record),)
                )
                yield (
                    external_id, *words[word][0], context, start, end, context[start:end],
                    get_sense_source_ids(senses), special or "", article_id, split, *trailing_cells,
                )  # fmt: skip

    def iter_documents(
        self, with_tokens: bool = True, per_label: bool = False
    ) -> Iterator[TaggedDocument]:
        """Yield the documents that have instances, with each instance as a target with its gold.

        If `per_label`, each label is a target instead.
        """
        annotators = external_ids.get_annotator_names(self.project) if per_label else {}
        for records, instance_external_ids, article_external_ids in self._iter_chunks(per_label):
            targets, shuffle_keys = defaultdict(list), {}
            for record, external_id in zip(records, instance_external_ids, strict=True):
                document, position, _, _, shuffle_keys[record[0]], word_id, start, end, split = (
                    record[:9]
                )
                word, lexelt = self._words[word_id]
                target = Target(
                    word,
                    start,
                    end,
                    0,
                    external_id,
                    self._get_sense_source_ids(record[9]),
                    "",
                    split,
                    lexelt,
                )
                target.special = record[10] or ""
                if per_label:
                    target.annotator, target.unsure = annotators[record[11]], bool(record[12])
                else:
                    target.provenance = _get_provenance(record)
                targets[document, position].append(target)
            sentences = defaultdict(list)
            stored_sentences = Sentence.objects.filter(document__in=list(shuffle_keys))
            for row in stored_sentences.values_list(
                "document", "position", "text", *["tokens"] * with_tokens
            ):
                tokens = text.Tokens.from_bytes(row[3]) if with_tokens else text.Tokens()
                sentence = text.Sentence(row[2], tokens)
                sentences[row[0]].append(TaggedSentence(sentence, targets.get(row[:2], [])))
            articles = Document.objects.filter(pk__in=list(article_external_ids))
            metadata = {
                pk: build_export_metadata(self.member, title, fields)
                for pk, title, fields in articles.values_list("pk", "title", "fields")
            }
            for pk, shuffle_key in shuffle_keys.items():
                external_id = article_external_ids.get(pk) or f"snippet~{shuffle_key:012x}"
                yield TaggedDocument(
                    external_id, pk not in article_external_ids, sentences[pk], metadata.get(pk, {})
                )

    def _iter_chunks(
        self, per_label: bool
    ) -> Iterator[tuple[list[_ExportRecord], list[str], dict[int, str]]]:
        """Yield records, with external ids of instances and articles, per chunk of documents."""
        get_instance_ids = self._build_instance_id_getter()
        article_names = cache(partial(external_ids.build_article_id_resolver, self.project))
        for records in _split_at_document_boundaries(
            self._iter_label_records() if per_label else self._iter_gold_records()
        ):
            self._load_words({record[5] for record in records})
            instance_external_ids = get_instance_ids(records)
            article_rows = _query_articles(ids=list({record[0] for record in records}))
            articles = [external_ids.make_article_id_row(*row) for row in article_rows]
            article_ids = dict(article_names().iter_ids(articles)) if articles else {}
            if self._is_blind:
                article_ids |= load_substitute_ids(self.project, self.member, list(article_ids))
            yield records, instance_external_ids, article_ids

    def _build_instance_id_getter(self) -> Callable[[list[_ExportRecord]], list[str]]:
        """Return a function from records to external ids, which are opaque for a blind member."""
        if self._is_blind:
            codec = OpaqueIdCodec()
            return lambda records: [codec.encode_external_id(record[2]) for record in records]
        resolver = external_ids.build_instance_id_resolver(self.project)
        return lambda records: resolver.resolve_ids(
            [external_ids.make_instance_id_row(*record[2:5]) for record in records]
        )

    def _iter_label_records(self) -> Iterator[_ExportRecord]:
        labels = Label.objects.filter(member__project=self.project)
        label_columns = (
            _select_raw_column("senses", TextField()),
            "special",
            "member",
            _select_raw_column("unsure", IntegerField()),
        )
        rows = Label.objects.filter_visible(self.member) if self.member else labels
        return self._iter_records(rows, "instance__", label_columns, "member")

    def _iter_gold_records(self) -> Iterator[_ExportRecord]:
        label_columns = (
            _select_raw_column("gold__senses", TextField()),
            "gold__special",
            "gold__source",
        )
        records = self._iter_records(self.project.instances.all(), "", label_columns)
        if not (self.member and self._is_blind):
            return records
        visible_ids = set(Gold.objects.filter_visible(self.member).values_list("pk", flat=True))
        return (
            record if record[2] in visible_ids else (*record[:9], None, None, None)
            for record in records
        )

    def _iter_records(
        self,
        rows: QuerySet[Any],
        instance_prefix: str,
        label_columns: tuple[Any, ...],
        *tie_breakers: str,
    ) -> Iterator[_ExportRecord]:
        """Stream `rows` as records, grouped by document.

        `instance_prefix` is the lookup prefix from a row to its instance.
        """
        if self._split:
            rows = rows.filter(**{f"{instance_prefix}split": self._split})
        instance_columns = [instance_prefix + name for name in _INSTANCE_COLUMNS.split()]
        order: list[Any] = [
            f"{instance_columns[0]}_id",
            instance_columns[1],
            f"{instance_prefix}start",
            instance_columns[2],
            *tie_breakers,
        ]
        if self._is_blind:
            # Shuffle the documents for a blind member, because file order reveals the senses.
            order.insert(
                0, Window(Min(f"{instance_prefix}shuffle_key"), partition_by=instance_columns[0])
            )
        return (
            rows.order_by(*order)
            .values_list(*instance_columns, *label_columns)
            .iterator(_CHUNK_SIZE)
        )

    def _load_words(self, ids: set[int]) -> None:
        if missing_ids := list(ids - self._words.keys()):
            for word in Word.objects.filter(pk__in=missing_ids):
                self._words[word.pk] = (
                    word.to_text_model(),
                    word.lexelt or format_lexelt(word.to_text_model()),
                )
            senses = Sense.objects.filter(word__in=missing_ids).order_by()
            self._sense_source_ids.update(senses.values_list("pk", "source_id"))

    def _unpack_sense_source_ids(self, packed_senses: str | None) -> tuple[str, ...]:
        return tuple(self._sense_source_ids[pk] for pk in unpack_senses(packed_senses or ""))


def _query_sentence_texts(*, ids: list[int]) -> Iterable[tuple[int, str]]:
    return Sentence.objects.filter(document__in=ids).values_list("document", "text")


def _query_articles(*, ids: list[int]) -> Iterable[tuple[int, str, str]]:
    articles = Document.objects.filter(pk__in=ids, kind=Document.Kind.ARTICLE)
    return articles.values_list("pk", "source_id", "key")


def _select_raw_column(name: str, output_field: Any) -> Any:
    """Select the column `name` without its field's conversion, which would double the time."""
    return ExpressionWrapper(F(name), output_field)


def _get_provenance(record: _ExportRecord) -> str:
    return _PROVENANCE_BY_SOURCE.get(record[11], record[11] or "")


def _split_at_document_boundaries(
    records: Iterator[_ExportRecord],
) -> Iterator[list[_ExportRecord]]:
    chunk: list[_ExportRecord] = []
    for record in records:
        if len(chunk) >= _CHUNK_SIZE and record[0] != chunk[-1][0]:
            yield chunk
            chunk = []
        chunk.append(record)
    if chunk:
        yield chunk
