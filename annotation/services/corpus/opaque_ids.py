"""Instance, document and sentence ids for annotators, which do not reveal the order of import.

Primary keys and source ids follow the file, which is often sorted by sense. An opaque id is a keyed
permutation of the primary key, in a range that no primary key reaches.
"""

import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal

from django.utils.crypto import salted_hmac

from annotation.models import Member

type IdNamespace = Literal["instance", "document", "sentence"]

_HALF_BITS = 26
_HALF_MASK = (1 << _HALF_BITS) - 1
# Opaque ids stay below 2**53, so JavaScript represents them exactly.
_MIN_OPAQUE_ID = 1 << 2 * _HALF_BITS
_ROUNDS = (0, 1, 2, 3)
_EXTERNAL_ID_PATTERN = re.compile(r"item~([0-9]{16})")


class OpaqueIdCodec:
    """Converts between primary keys and opaque ids with a Feistel network."""

    def __init__(self, namespace: IdNamespace = "instance") -> None:
        key = salted_hmac("senseloom.opaque-id", namespace, algorithm="sha256").digest()
        self._keyed_hash = blake2b(key=key, digest_size=4)

    def encode_id(self, pk: int) -> int:
        """Return the opaque id of the primary key `pk`."""
        return _MIN_OPAQUE_ID + self._permute_value(pk, _ROUNDS)

    def decode_id(self, public_id: int) -> int:
        """Return the primary key for `public_id`, which is an opaque id or a primary key."""
        if not is_opaque_id(public_id):
            return public_id
        return self._permute_value(public_id - _MIN_OPAQUE_ID, _ROUNDS[::-1])

    def encode_external_id(self, pk: int) -> str:
        """Return the id that an annotator's export gives the instance `pk`."""
        return f"item~{self.encode_id(pk)}"

    def decode_external_id(self, external_id: str) -> int | None:
        """Invert `encode_external_id`. Return None if `external_id` has another form."""
        match = _EXTERNAL_ID_PATTERN.fullmatch(external_id)
        return self.decode_id(int(match[1])) if match else None

    def _permute_value(self, value: int, rounds: tuple[int, ...]) -> int:
        left, right = value >> _HALF_BITS, value & _HALF_MASK
        for round_index in rounds:
            round_hash = self._keyed_hash.copy()
            round_hash.update(b"%d %d" % (round_index, right))
            left, right = right, left ^ (int.from_bytes(round_hash.digest()) & _HALF_MASK)
        return right << _HALF_BITS | left


class MemberIdCodec:
    """Converts between primary keys and the public ids of `member`: opaque if they are blind."""

    def __init__(self, member: Member, namespace: IdNamespace = "instance") -> None:
        self._is_blind, self._codec = member.is_blind, OpaqueIdCodec(namespace)

    def encode_id(self, pk: int) -> int:
        return self._codec.encode_id(pk) if self._is_blind else pk

    def decode_id(self, public_id: int) -> int:
        """Return the primary key for `public_id`.

        A primary key from a blind member gives 0, which no row has. Otherwise they could read the
        rows in order of import by counting.
        """
        if self._is_blind and not is_opaque_id(public_id):
            return 0
        return self._codec.decode_id(public_id)

    def decode_ids(self, public_ids: Iterable[int]) -> list[int]:
        return list(map(self.decode_id, public_ids))


def is_opaque_id(public_id: int) -> bool:
    return _MIN_OPAQUE_ID <= public_id < 2 * _MIN_OPAQUE_ID
