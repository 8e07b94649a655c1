"""Analyse the stored text of one import again, in steps that each survive a kill.

Only tokens change. Instances are offsets into the text, so they and their labels are untouched.
Importing this module loads numpy.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.db.bulk import AdaptiveBatchWriter, iter_chunks
from annotation.db.column_updates import update_column
from annotation.db.pagination import list_ids
from annotation.models import Import, Instance, Project, Sentence, Shard
from annotation.services.corpus.loading import get_cache_directory
from annotation.services.importing.pending_shards import track_pending_shards
from annotation.services.instances.removal import SPAN_ACTIONS
from annotation.services.instances.spans import update_instance_tokens
from annotation.stats.reanalysis import (
    SentenceReader,
    StoredSentence,
    copy_shard,
    get_batch_size,
    reanalyse_batches,
)
from annotation.stats.shard import TextShard
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.columns import TokenColumns
from annotation.text.origin import FIXED_ORIGINS, Origin
from annotation.text.packing import get_packed_origin

_TOKENISED_FORMATS = {"all-words", "conllu", "tagged"}
_OPTIONALLY_TOKENISED_FORMATS = {"senseval"}


class ImportReanalysis:
    """Brings the raw text of `source_import` to `config`. The caller holds the project's lock."""

    def __init__(self, source_import: Import, config: AnalyserConfig, progress: Progress) -> None:
        self._import, self._config, self._progress = source_import, config, progress
        self._import_row = Import.objects.filter(pk=source_import.pk)
        sentences = Sentence.objects.filter(document__source_import=source_import)
        self._sentence_ids = list_ids(sentences.order_by("pk"))
        self._shards = list(source_import.shard_set.exclude(kind=Shard.Kind.PAIRS).order_by("pk"))
        self._reader = SentenceReader(_infer_unmarked_origin(source_import))
        self._batch_size = get_batch_size(config)
        self._done_count = self._total_count = 0

    def run_steps(self) -> None:
        """Analyse the shards and then the sentences, from the step that an earlier run reached."""
        step = self._import.analysis_step
        if self._import.analysis_key != self._config.key or step is None:
            self._import_row.update(analysis_key=self._config.key, analysis_step=(step := 0))
        # Shards come first, because their count is fixed: a search can add sentences to an import.
        shards = self._shards[step:]
        sentence_ids = self._sentence_ids[max(0, step - len(self._shards)) :]
        shard_sentence_count = sum(len(TextShard(shard.path).origins) for shard in shards)
        self._total_count = len(sentence_ids) + shard_sentence_count
        cuts_by_text = self._load_imported_cuts() if shards else {}
        for shard in shards:
            self._rewrite_shard(shard, cuts_by_text)
        self._rewrite_sentences(sentence_ids)
        with transaction.atomic():
            self._import_row.update(analysis_step=None)
            projects = Project.with_deleted.filter(pk=self._import.project_id)
            projects.update(analysis_version=F("analysis_version") + 1)

    def _reanalyse(self, batches: Iterable[list[StoredSentence]]) -> Iterator[TokenColumns]:
        step = _("Parsing the text") if self._config.pipeline else _("Analysing the text")
        self._progress(self._done_count / max(self._total_count, 1), step)
        for columns in reanalyse_batches(batches, self._config, get_cache_directory()):
            yield columns
            self._done_count += len(columns.texts)
            self._progress(self._done_count / self._total_count, step)

    def _rewrite_sentences(self, sentence_ids: list[int]) -> None:
        pending_ids: deque[list[int]] = deque()

        def iter_batches() -> Iterator[list[StoredSentence]]:
            for ids in iter_chunks(sentence_ids, self._batch_size):
                cuts = _group_cuts(Instance.objects.filter(sentence__in=ids), "sentence")
                rows = Sentence.objects.filter(pk__in=ids).order_by("pk")
                pending_ids.append(ids)
                yield [
                    self._reader.read_row(text, cuts.get(pk, ()), bytes(packed))
                    for pk, text, packed in rows.values_list("pk", "text", "tokens")
                ]

        write_rows = AdaptiveBatchWriter(partial(self._write_tokens, self._load_corrections()))
        for columns in self._reanalyse(iter_batches()):
            write_rows(zip(columns.pack_sentences(), pending_ids.popleft(), strict=True))

    def _load_corrections(self) -> dict[int, list[int]]:
        """Return the ids of the instances that a curator made one token, by sentence id."""
        events = self._import.project.events.filter(
            action__in=SPAN_ACTIONS, detail__has_key="tokens", instance__isnull=False
        )
        instance_ids = defaultdict(list)
        for sentence_id, pk in events.order_by("pk").values_list("instance__sentence", "instance"):
            instance_ids[sentence_id].append(pk)
        return instance_ids

    def _write_tokens(
        self, corrections: dict[int, list[int]], rows: list[tuple[bytes, int]]
    ) -> None:
        raw_rows = [row for row in rows if get_packed_origin(row[0]) not in FIXED_ORIGINS]
        update_column(Sentence, "tokens", raw_rows)
        for _packed, sentence_id in raw_rows:
            for instance_id in corrections.get(sentence_id, ()):
                if instance := Instance.objects.filter(pk=instance_id).first():
                    update_instance_tokens(instance)
        self._import_row.update(analysis_step=F("analysis_step") + len(rows))

    def _load_imported_cuts(self) -> dict[str, list[int]]:
        """Return the edges of the instances that came with the text, at which it was counted."""
        instances = Instance.objects.filter(
            source_import=self._import, sentence__document__source_import=self._import
        )
        return _group_cuts(instances, "sentence__text")

    def _rewrite_shard(self, row: Shard, cuts_by_text: dict[str, list[int]]) -> None:
        # Whichever of the old and the new directory no row references is deleted on exit.
        with track_pending_shards() as pending_directories:
            if self._reader.has_raw_text(shard := TextShard(row.path)):
                pending_directories.register_directories([row.directory])
                directory = pending_directories.allocate_directory()
                sentences = self._reader.iter_shard_sentences(shard, cuts_by_text)
                parts = self._reanalyse(iter_chunks(sentences, self._batch_size))
                row.directory, row.size = directory.name, copy_shard(shard, parts, directory)
            with transaction.atomic():
                row.save(update_fields=["directory", "size"])
                self._import_row.update(analysis_step=F("analysis_step") + 1)


def _infer_unmarked_origin(source_import: Import) -> Origin:
    """Return the origin of the tokens that release 0.1.0 stored, by the formats of the files."""
    format_names = {file["format"] for file in source_import.files}
    if format_names & _TOKENISED_FORMATS:
        return Origin.FILE
    return Origin.UNKNOWN if format_names & _OPTIONALLY_TOKENISED_FORMATS else Origin.ANALYSER


def _group_cuts(instances: QuerySet[Instance], key_field: str) -> dict[Any, list[int]]:
    cuts: dict[Any, list[int]] = defaultdict(list)
    for key, *edges in instances.values_list(key_field, "start", "end"):
        cuts[key] += edges
    return {key: sorted(set(edges)) for key, edges in cuts.items()}
