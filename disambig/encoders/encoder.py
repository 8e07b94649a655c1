"""Contextual vectors of text spans, computed by a network and cached on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from annotation.core.disk_cache import DiskCache
from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.core.parallel import map_parallel
from annotation.core.progress import Progress, ignore_progress
from annotation.text.model import Instance

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

CACHE_VERSION = 2
"""Part of the cache key. Increment it when windows.py or network.py alters the vectors."""
_SPANS_PER_CALL = 256
_CONTEXT_MARGIN = 600
"""In characters. Exceeds any token window, and avoids tokenising all of a very long sentence."""


class EncoderSpan(NamedTuple):
    """A text, and the character offsets in it of the target to encode."""

    text: str
    start: int
    end: int

    @classmethod
    def from_instance(cls, instance: Instance) -> EncoderSpan:
        text_start = max(0, instance.start // _CONTEXT_MARGIN - 1) * _CONTEXT_MARGIN
        text = instance.sentence.text[
            text_start : (instance.end // _CONTEXT_MARGIN + 2) * _CONTEXT_MARGIN
        ]
        return cls(text, instance.start - text_start, instance.end - text_start)


class SpanVectors(NamedTuple):
    """Target and context vectors, with one row for each span."""

    targets: NDArray[np.float32]
    contexts: NDArray[np.float32]
    """The mean of the token vectors in each span's window."""


@dataclass(frozen=True)
class Encoder:
    """A pretrained model in `directory`, with a disk cache of the vectors that it has computed."""

    name: str
    directory: Path
    revision: str
    """Identifies the version of the model's files."""
    cache_directory: Path

    @property
    def cache(self) -> DiskCache:
        return DiskCache(
            self.cache_directory / f"{compute_digest(self.revision, CACHE_VERSION)}.sqlite3"
        )

    def find_uncached_spans(self, spans: Sequence[EncoderSpan]) -> list[EncoderSpan]:
        """Return the distinct `spans` whose vectors are not in the cache."""
        spans_by_key = {compute_digest(*span): span for span in spans}
        cached_keys = self.cache.get_existing_keys(list(spans_by_key))
        return [span for key, span in spans_by_key.items() if key not in cached_keys]

    def cache_vectors(
        self, spans: Sequence[EncoderSpan], progress: Progress = ignore_progress
    ) -> None:
        """Encode and cache the uncached `spans`, in batches that survive an interruption."""
        if not (uncached_spans := self.find_uncached_spans(spans)):
            return
        progress(0, _("Loading {name}", name=self.name))
        # Spans of one sentence share windows, and windows of similar length need little padding.
        uncached_spans.sort(key=lambda span: (len(span.text), span))
        batches = map(list, batched(uncached_spans, _SPANS_PER_CALL, strict=False))
        encoded_count, total = 0, len(uncached_spans)
        # No local process pool: torch already uses every core.
        for rows in map_parallel(self._encode_spans, zip(batches), min_call_count=None):
            self.cache.put_many(rows)
            encoded_count += len(rows)
            step = _("Encoding: {done:,} of {total:,} lines", done=encoded_count, total=total)
            progress(encoded_count / total, step)

    def _encode_spans(self, spans: Sequence[EncoderSpan]) -> list[tuple[str, bytes]]:
        from disambig.encoders.network import load_network

        batches = load_network(self.directory, self.revision).encode_spans(spans)
        return [
            (compute_digest(*spans[index]), vector) for batch in batches for index, vector in batch
        ]

    def get_vectors(
        self, spans: Sequence[EncoderSpan], progress: Progress = ignore_progress
    ) -> SpanVectors:
        """Return the vectors of `spans`, encoding those that are not cached.

        The values always come from the float16 cache, so a first and a repeated run agree exactly.
        """
        import numpy as np

        keys = [compute_digest(*span) for span in spans]
        cached = self.cache.get_many(keys)
        # A corrupt cache that is detected only on writing needs a second encoding pass.
        for __ in range(2):
            if uncached_spans := [
                span for span, key in zip(spans, keys, strict=True) if key not in cached
            ]:
                self.cache_vectors(uncached_spans, progress)
                cached |= self.cache.get_many([key for key in keys if key not in cached])
        stored = b"".join(cached[key] for key in keys)
        vector_pairs = np.frombuffer(stored, "<f2").reshape(len(spans), 2, -1).astype(np.float32)
        return SpanVectors(vector_pairs[:, 0], vector_pairs[:, 1])
