"""Control of the cyclic garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def disable_gc() -> Iterator[None]:
    """Disable the cycle collector while a block allocates many long-lived objects.

    It affects every thread, so use it only where `gc.callbacks` shows that collection takes
    5% or more of the block's CPU time.
    """
    # Only a block that saw it enabled disables it, so no interleaving of threads leaves it off.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
