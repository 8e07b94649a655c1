"""Progress callbacks for long-running operations."""

from collections.abc import Callable, Collection, Iterator

Progress = Callable[[float, str], None]
"""A callback that takes the completed fraction, from 0 to 1, and the name of the current step."""


def ignore_progress(fraction: float, step: str) -> None:
    """Discard a progress report. The default callback."""


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback that maps 0 to 1 onto the range `start` to `end` of `progress`."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)


def iter_with_progress[T](items: Collection[T], progress: Progress, step: str) -> Iterator[T]:
    """Yield `items`, reporting the completed fraction to `progress` before each."""
    for index, item in enumerate(items):
        progress(index / len(items), step)
        yield item
