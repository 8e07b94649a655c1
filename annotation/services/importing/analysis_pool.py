"""Analyse an import's text in worker processes while the main thread reads and saves."""

import marshal
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from annotation.core.hashing import compute_digest
from annotation.core.parallel import map_parallel
from annotation.models import Document, Shard
from annotation.services.importing.analysis_worker import analyse_part
from annotation.services.importing.spool import BlobStore
from annotation.text.analyser_config import AnalyserConfig

if TYPE_CHECKING:
    from annotation.stats.shard_content import ShardContent

_TOKENS_PER_SHARD = 1_000_000
_POLL_INTERVAL_SECONDS = 0.2


class AnalysisPool:
    """A background thread submits the parts for analysis and writes their shards.

    It exchanges data with the importing thread only through a queue, futures and two blob stores.
    """

    def __init__(self, allocate_directory: Callable[[], Path]) -> None:
        self._allocate_directory = allocate_directory
        self._passages, self._sentences = BlobStore(), BlobStore()
        self._queue: SimpleQueue[tuple[int, str] | None] = SimpleQueue()
        self._part_futures: dict[int, Future[None]] = {}
        self._dispatcher = ThreadPoolExecutor(1)
        self._shards_future: Future[list[Shard]] | None = None
        self._is_active = True

    def submit_part(self, part_index: int, kind: str, passages: bytes) -> None:
        """Queue the marshalled `passages` of a part whose documents are of `kind`."""
        self._passages.write_blob(part_index, passages)
        self._part_futures[part_index] = Future()
        self._queue.put((part_index, kind))

    def close_queue(self) -> None:
        """Signal that no more parts will be submitted."""
        self._queue.put(None)

    def start(self, config: AnalyserConfig, process_count: int) -> None:
        """Start analysis in at most `process_count` processes, or in this one if that is 0."""
        if process_count:
            # Import it here: in the dispatcher thread, competing with this one, the import takes
            # three times as long.
            import_module("annotation.core.parallel.local")
        self._shards_future = self._shards_future or self._dispatcher.submit(
            self._dispatch_parts, config, process_count
        )

    def get_sentences(self, part_index: int, report_progress: Callable[[], None]) -> Any:
        """Wait for a part, and return each of its passages' sentences as (text, packed tokens)."""
        self.wait_for_part(part_index, report_progress)
        return marshal.loads(self._sentences.read_blob(part_index))

    def is_part_ready(self, part_index: int) -> bool:
        return part_index not in self._part_futures or self._part_futures[part_index].done()

    def wait_for_part(self, part_index: int, report_progress: Callable[[], None]) -> None:
        """Block until part `part_index` is analysed, calling `report_progress` periodically."""
        assert self._shards_future
        while not self.is_part_ready(part_index):
            report_progress()
            if self._shards_future.done():
                self._shards_future.result()  # re-raises the dispatcher's exception
            futures: list[Future[Any]] = [self._part_futures[part_index], self._shards_future]
            wait(futures, _POLL_INTERVAL_SECONDS, "FIRST_COMPLETED")

    def get_shards(self) -> list[Shard]:
        """Wait for all parts, and return their unsaved shards."""
        assert self._shards_future
        return self._shards_future.result()

    def close(self) -> None:
        """Stop the analysis. No shard directory is written after this returns."""
        self._is_active = False
        self.close_queue()
        self._dispatcher.shutdown()
        self._passages.close()
        self._sentences.close()

    def _dispatch_parts(self, config: AnalyserConfig, process_count: int) -> list[Shard]:
        dispatched_parts: deque[tuple[int, str]] = deque()

        def iter_call_arguments() -> Iterator[tuple[object, ...]]:
            while (part := self._queue.get()) and self._is_active:
                dispatched_parts.append(part)
                yield self._passages.read_blob(part[0]), config

        shards = []
        contents_by_kind: dict[str, list[ShardContent]] = defaultdict(list)
        results = map_parallel(
            analyse_part, iter_call_arguments(), 2 if process_count else None, process_count
        )
        for sentences, content in results:
            part_index, kind = dispatched_parts.popleft()
            self._sentences.write_blob(part_index, sentences)
            self._part_futures[part_index].set_result(None)
            if content.tokens.texts and self._is_active:
                contents_by_kind[kind].append(content)
                if sum(len(part.tokens) for part in contents_by_kind[kind]) >= _TOKENS_PER_SHARD:
                    shards.append(self._write_shard(kind, contents_by_kind.pop(kind)))
        return shards + [
            self._write_shard(*remainder)
            for remainder in contents_by_kind.items()
            if self._is_active
        ]

    def _write_shard(self, kind: str, parts: list[ShardContent]) -> Shard:
        from annotation.stats.shard import write_columns
        from annotation.stats.shard_content import ShardContent

        columns, documents = ShardContent.from_parts(parts)
        directory = self._allocate_directory()
        write_columns(directory, columns, documents)
        shard_kind = Shard.Kind.SNIPPETS if kind == Document.Kind.SNIPPET else Shard.Kind.TEXT
        return Shard(
            kind=shard_kind,
            directory=directory.name,
            key=compute_digest(columns.texts),
            size=len(columns),
        )
