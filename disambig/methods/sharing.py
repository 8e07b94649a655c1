"""Caches that the configurations of a sweep share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_SharedCaches = dict[str, tuple[object, dict[Any, Any]]]
_shared_caches: ContextVar[_SharedCaches | None] = ContextVar("shelves", default=None)


@contextmanager
def enable_shared_caches() -> Iterator[None]:
    """Make `shelf` caches persist within the block.

    Use it only for configurations that are evaluated sequentially on one dataset under one
    protocol.
    """
    token = _shared_caches.set({})
    try:
        yield
    finally:
        _shared_caches.reset(token)


def is_sweep_active() -> bool:
    """Return whether a sweep is running.

    It stores only scores, so costly evidence can be skipped.
    """
    return _shared_caches.get() is not None


def shelf(name: str, depends_on: object) -> dict[Any, Any]:
    """Return the cache `name`: a new dict outside a sweep, and a shared one inside.

    The shared cache is reset whenever `depends_on` changes, so a sweep's memory does not grow with
    its number of configurations.
    """
    caches = _shared_caches.get()
    if caches is None:
        return {}
    if name not in caches or caches[name][0] != depends_on:
        caches[name] = depends_on, {}
    return caches[name][1]
