"""Limit the processor time of one search."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal

_BASE_SECONDS = 1.5


class SearchTimeoutError(Refusal):
    """A search has used up its processor time."""

    def __init__(self) -> None:
        super().__init__(
            _(
                "The query takes too long. Simplify its regular expressions, bound its "
                "repetitions, or add a word to it."
            )
        )


class Timeout:
    """A deadline in the processor time of this thread, so that load causes no refusal.

    It is extended as the search advances, so a slow query fails as early in a large corpus as in
    a small one.
    """

    def __init__(self) -> None:
        self._deadline = time.thread_time() + _BASE_SECONDS

    def extend_deadline(self, seconds: float) -> None:
        self._deadline += seconds

    @contextmanager
    def suspend_clock(self) -> Iterator[None]:
        """Exclude the block from the limit, for work that no query can make excessive."""
        start_time = time.thread_time()
        yield
        self._deadline += time.thread_time() - start_time

    def check_deadline(self) -> None:
        """Raise `SearchTimeoutError` if the deadline has passed."""
        if time.thread_time() > self._deadline:
            raise SearchTimeoutError
