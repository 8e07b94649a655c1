"""Integer keys for sequences of ids."""

from collections.abc import Sequence

import numpy as np

from annotation.stats.shard import Integers

# Odd, so multiplication is a bijection modulo 2**64 and phrase hashes collide only by chance.
_HASH_MULTIPLIER = 0x5851F42D4C957F2D


def compute_keys(ids: Sequence[Integers]) -> Integers:
    """Return one key per row of the columns `ids`: the id itself, or a hash of several."""
    keys = ids[0].astype(np.int64)
    for column in ids[1:]:
        keys *= _HASH_MULTIPLIER
        keys += column
    if len(ids) > 1:
        keys *= _HASH_MULTIPLIER  # mix the last id into the high bits
    return keys
