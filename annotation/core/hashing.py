"""Machine-independent content hashes, for identity and for seeded shuffles."""

from hashlib import blake2b

import orjson


def compute_digest(*parts: object) -> str:
    """Return a 96-bit hexadecimal hash of the JSON encoding of `parts`."""
    return blake2b(orjson.dumps(parts, default=list), digest_size=12).hexdigest()


def compute_shuffle_key(*parts: object) -> int:
    """Return a 48-bit hash of `parts`. Sorting by it shuffles independently of input order."""
    return int(compute_digest(*parts)[:12], 16)
