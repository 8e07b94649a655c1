"""Build shards from background text as it is read.

The only rows are those of the shards, whose files hold the document keys, so that storing even a
national corpus takes one short transaction.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.core.hashing import compute_digest
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.formats.records import PairCounts, Record
from annotation.formats.source import Source
from annotation.models import Import, Project, Shard
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.passage import Passage

if TYPE_CHECKING:
    from annotation.stats.shard import TextShard
    from annotation.stats.shard_content import ShardContent

TOKENS_PER_SHARD = 5_000_000
"""Writing a shard takes about 100 bytes of memory per token, but each shard slows every query."""
_CHARACTERS_PER_DUPLICATE_CHECK = 1_000_000


class BackgroundCorpusBuilder:
    """Writes the shard files of background text and pair counts. It writes no database rows."""

    def __init__(
        self,
        project: Project,
        analyser_config: AnalyserConfig,
        allocate_directory: Callable[[], Path],
    ) -> None:
        self._project = project
        self._analyser_config = analyser_config
        self._allocate_directory = allocate_directory
        self._new_keys: list[str] = []
        self.shards: list[Shard] = []
        """Unsaved shards, which the caller must save."""
        self.existing_document_count = 0

    @property
    def new_document_count(self) -> int:
        return len(self._new_keys)

    def add_records(self, records: Iterable[tuple[Source, Record]]) -> None:
        """Analyse the `records` that the project does not have yet, and write their shards."""
        from annotation.stats.shard_builder import analyse_stream

        passages = self._iter_new_passages(self._iter_keyed_passages(records))
        parts: list[ShardContent] = []
        for part in analyse_stream(passages, self._analyser_config):
            if sum(len(pending.tokens) for pending in parts) >= TOKENS_PER_SHARD:
                self._write_text_shard(parts, [])
            parts.append(part)
        if parts:
            self._write_text_shard(parts, self._new_keys)

    def _iter_keyed_passages(
        self, records: Iterable[tuple[Source, Record]]
    ) -> Iterator[tuple[str, Passage]]:
        """Yield each distinct passage with its document key, and write the shards of pair counts.

        Text repeated within a file counts each time, but a second copy of the file adds nothing.
        """
        last_file_by_key: dict[str, object] = {}
        repeat_counts: dict[str, int] = {}
        current_source: Source | None = None
        file_token = object()
        for source, record in records:
            if source is not current_source:
                current_source, file_token, repeat_counts = source, object(), {}
            if isinstance(record, PairCounts):
                self._write_pair_shard(record)
            elif isinstance(record, Passage):
                content_hash = compute_digest(record.id, record.text)
                if last_file_by_key.get(key := compute_digest(content_hash, 1)) is file_token:
                    repeat_counts[content_hash] = repeat_counts.get(content_hash, 1) + 1
                    key = compute_digest(content_hash, repeat_counts[content_hash])
                if key not in last_file_by_key:
                    record.targets = []
                    yield key, record
                last_file_by_key[key] = file_token

    def _iter_new_passages(
        self, keyed_passages: Iterator[tuple[str, Passage]]
    ) -> Iterator[tuple[str, Passage]]:
        project = self._project
        shards = _open_text_shards(project.shards.all() if project.pk else ())
        while group := _read_next_group(keyed_passages):
            existing_keys = _find_keys_in_shards(shards, list(group))
            for keys in iter_chunks(group if project.pk else ()):
                existing_keys.update(
                    project.documents.filter(key__in=keys).values_list("key", flat=True)
                )
            self.existing_document_count += len(existing_keys)
            for key, passage in group.items():
                if key not in existing_keys:
                    self._new_keys.append(key)
                    yield key, passage

    def _write_text_shard(self, parts: list[ShardContent], background_keys: list[str]) -> None:
        """Write `parts` as one shard. The list is cleared first, to free its memory."""
        from annotation.stats.shard import write_columns
        from annotation.stats.shard_content import ShardContent

        columns, documents = ShardContent.from_parts(parts)
        parts.clear()
        directory = self._allocate_directory()
        write_columns(directory, columns, documents, background_keys)
        key = compute_digest(columns.texts)
        self.shards.append(
            Shard(kind=Shard.Kind.TEXT, directory=directory.name, key=key, size=len(columns))
        )

    def _write_pair_shard(self, pairs: PairCounts) -> None:
        from annotation.stats.shard import write_pair_shard

        key, project = compute_digest(pairs), self._project
        existing_shards = [*self.shards, *(project.shards.all() if project.pk else ())]
        if all(shard.key != key for shard in existing_shards):
            directory = self._allocate_directory()
            write_pair_shard(directory, pairs)
            self.shards.append(
                Shard(
                    kind=Shard.Kind.PAIRS, directory=directory.name, key=key, size=len(pairs.counts)
                )
            )


def find_background_keys(project: Project, keys: Iterable[str]) -> set[str]:
    """Return those document `keys` that were imported as background text.

    Imported again as articles, they need no shard.
    """
    return (
        _find_keys_in_shards(_open_text_shards(project.shards.all()), list(keys))
        if project.pk
        else set()
    )


def has_dependent_articles(source_import: Import) -> bool:
    """Return whether later articles rely on the shards of `source_import` for their counts."""
    if source_import.kind != "background":
        return False
    shards = _open_text_shards(source_import.shard_set.all())
    later_keys = source_import.project.documents.filter(
        source_import__gt=source_import.pk
    ).values_list("key", flat=True)
    try:
        return any(
            _find_keys_in_shards(shards, keys) for keys in iter_chunks(later_keys.iterator())
        )
    except Refusal:
        # A corrupt shard must not block the undo, which is the way to remove it.
        return False


def _read_next_group(keyed_passages: Iterator[tuple[str, Passage]]) -> dict[str, Passage]:
    group, character_count = {}, 0
    for key, passage in keyed_passages:
        group[key] = passage
        if (
            character_count := character_count + len(passage.text)
        ) >= _CHARACTERS_PER_DUPLICATE_CHECK:
            break
    return group


def _open_text_shards(shards: Iterable[Shard]) -> list[TextShard]:
    from annotation.stats.shard import TextShard

    return [TextShard(shard.path) for shard in shards if shard.kind == Shard.Kind.TEXT]


def _find_keys_in_shards(shards: list[TextShard], keys: list[str]) -> set[str]:
    return {key for shard in shards for key in shard.filter_background_keys(keys)}
