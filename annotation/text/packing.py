"""The versioned layout of packed tokens, which docs/storage.md specifies."""

import orjson

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.optional_columns import OptionalColumns, drop_empty_columns
from annotation.text.origin import Origin

FORMAT_VERSION = 2

# Format 1 has no header and starts with its token count. That count never has this bit: such a
# value would take 20 GiB, and neither database stores more than 2 GiB in a field.
_VERSION_FLAG = 1 << 31
HEADERS = tuple(
    (_VERSION_FLAG | origin << 16 | FORMAT_VERSION).to_bytes(4, "little") for origin in Origin
)
"""The header of packed tokens, by their origin."""
_ORIGINS = dict(zip(HEADERS, Origin, strict=True))


def get_packed_origin(packed: bytes) -> Origin:
    """Return the origin of the `packed` tokens, without unpacking them."""
    return _ORIGINS.get(packed[:4], Origin.UNKNOWN)


def pack_optional_columns(columns: OptionalColumns) -> bytes:
    """Return the last section of packed tokens, which is empty if no value is known."""
    known_columns = drop_empty_columns(columns)
    return orjson.dumps(known_columns) if known_columns else b""


def unpack_optional_columns(section: bytes) -> OptionalColumns:
    columns: OptionalColumns = orjson.loads(section) if section else {}
    return columns


def split_sections(packed: bytes) -> tuple[bytes, bytes, bytes, bytes]:
    """Split `packed` into its starts, ends, lemmas and tags, and optional columns.

    Raises `Refusal` if its format is newer than `FORMAT_VERSION`.
    """
    if packed[:4] in _ORIGINS:
        starts, token_count = 8, int.from_bytes(packed[4:8], "little")
    else:
        starts, token_count = 4, int.from_bytes(packed[:4], "little")
        if token_count & _VERSION_FLAG:
            raise Refusal(
                _(
                    "This project's tokens are stored in format {version}, which needs a newer "
                    "Senseloom.",
                    version=token_count & 0xFFFF,
                )
            )
    ends = starts + 4 * token_count
    strings = ends + 4 * token_count
    # JSON contains no NUL, so it starts after the terminator of the last tag.
    optional = packed.rfind(0, strings) + 1 or strings
    return packed[starts:ends], packed[ends:strings], packed[strings:optional], packed[optional:]
