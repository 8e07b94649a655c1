"""Named arrays in one memory-mapped, checksummed file. Nothing is pickled."""

import zlib
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.core.atomic_file import write_atomically

Arrays = dict[str, NDArray[Any]]

_CHECKSUM_FIELD = "checksum"


class CorruptFileError(Exception):
    """The file is missing, malformed or fails its checksum."""


def save_arrays(path: Path, arrays: Arrays) -> None:
    """Write `arrays` to `path` as the fields of one .npy record, atomically and with fsync."""
    # Descending item size keeps every array aligned.
    names = sorted(arrays, key=lambda name: -arrays[name].itemsize)
    fields = [(name, arrays[name].dtype, arrays[name].shape) for name in names]
    record = np.zeros(1, [*fields, (_CHECKSUM_FIELD, "<u4", ())])
    for name in names:
        record[name][0] = arrays[name]
    record[_CHECKSUM_FIELD] = _compute_checksum(record)
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(record))
        # Unlike numpy's writer, `file.write` reports ENOSPC when the disk is full.
        file.write(record.view(np.uint8).data)
    _mark_checksum_verified(path)


def load_arrays(path: Path) -> Arrays:
    """Memory-map the arrays in `path`, or raise `CorruptFileError`.

    The checksum requires reading the whole file, so it is verified only if the file has changed
    since the last verification.
    """
    try:
        record = np.asarray(np.lib.format.open_memmap(path, mode="r"))
        if not _is_checksum_verified(path):
            if record[_CHECKSUM_FIELD][0] != _compute_checksum(record):
                raise CorruptFileError(path)
            _mark_checksum_verified(path)
    except (FileNotFoundError, ValueError, LookupError, SyntaxError, TokenError) as error:
        raise CorruptFileError(path) from error
    return {name: record[name][0] for name in record.dtype.names or () if name != _CHECKSUM_FIELD}


def _compute_checksum(record: NDArray[Any]) -> int:
    return zlib.crc32(record.view(np.uint8)[:-4].data, zlib.crc32(str(record.dtype).encode()))


def get_file_signature(path: Path) -> bytes:
    """Return a value that changes when `path` is written, replaced or deleted."""
    try:
        stat_result = path.stat()
    except FileNotFoundError:
        return b""
    return b"%d %d %d" % (stat_result.st_size, stat_result.st_ctime_ns, stat_result.st_mtime_ns)


def _is_checksum_verified(path: Path) -> bool:
    marker_path = path.with_suffix(".sound")
    return marker_path.is_file() and marker_path.read_bytes() == get_file_signature(path)


def _mark_checksum_verified(path: Path) -> None:
    with suppress(OSError):
        path.with_suffix(".sound").write_bytes(get_file_signature(path))
