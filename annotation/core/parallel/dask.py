"""The pool of workers on a Dask cluster. Importing it needs the extra `cluster`."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from annotation.core.i18n import make_message as _
from annotation.core.parallel import PendingResult
from annotation.errors import Refusal

CONNECT_TIMEOUT_SECONDS = 10
"""Applies to connecting to the scheduler, and again to waiting for its first worker."""


class ClusterPool:
    def __init__(self, client: Client) -> None:
        self.worker_count: int = sum(client.nthreads().values())
        self._client = client

    def submit[T](self, call: Callable[[], T]) -> PendingResult[T]:
        # Not `Client.get_executor`: its futures never finish if fetching their result fails.
        # Dask warns that large arguments should be scattered, but those are lost with their worker.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            future: PendingResult[T] = self._client.submit(call, pure=False)
        return future


@contextmanager
def connect_cluster(address: str) -> Iterator[ClusterPool]:
    """Yield a pool on the scheduler at `address`. Exiting cancels the calls not yet started."""
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        message = _("No Dask scheduler answers at {address}.", address=address)
        raise Refusal(message) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
        except TimeoutError:
            message = _("The Dask scheduler at {address} has no workers.", address=address)
            raise Refusal(message) from None
        try:
            yield ClusterPool(client)
        except KilledWorker:
            message = _("Every Dask worker that took this work died. They may lack the memory.")
            raise Refusal(message) from None
        except CancelledError, CommClosedError, ClosedClientError:
            message = _("The Dask scheduler at {address} went away.", address=address)
            raise Refusal(message) from None
