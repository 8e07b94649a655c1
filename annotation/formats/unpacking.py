"""Expand directories and archives into the files that they contain."""

import bz2
import gzip
import lzma
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats import wordnet
from annotation.formats.encoding import decode_text
from annotation.formats.source import MAX_FILE_BYTES, Source
from annotation.formats.webanno.projects import select_data_files

MAX_UNPACKED_BYTES = 4 << 30
MAX_FILE_COUNT = 100_000
MAX_NESTING_DEPTH = 3

ARCHIVE_ERRORS = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    # From zipfile: an unknown version or method, an empty name, a name that is not UTF-8.
    *(NotImplementedError, IndexError, ValueError),
)
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_AUXILIARY_FILE_NAME = re.compile(
    r"(?:.*\.)?(?:readme|licen[sc]e|copying|copyright)(?:\.\w+)?|.*\.dtd"
)
_UTF8_NAME_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1

ArchiveMembers = Iterator[tuple[str, IO[bytes]]]
ErrorHandler = Callable[[Source, Refusal], None]


def list_files(source: Source, on_error: ErrorHandler | None = None) -> list[Source]:
    """Return `source` itself, or the non-hidden files of a directory or archive.

    A WordNet directory counts as one file. If `on_error` is set, it receives each archive or
    directory inside `source` that cannot be read, and the other files are still returned.
    """
    unpacker = _Unpacker(on_error)
    files = list(unpacker.iter_files(source, 0))
    if not files and not unpacker.has_errors:
        raise source.make_error(None, _("the folder holds no files."))
    return select_data_files(files)


def is_container(source: Source) -> bool:
    """Return whether `source` is a directory, an archive or a compressed file."""
    return source.path.is_dir() or source.suffix in (".zip", ".tar", *_DECOMPRESSORS)


def find_page_resources(sources: list[Source]) -> set[Source]:
    """Return the `sources` in a directory that a browser saved beside a page, such as `a_files`."""
    pages = {source.path.with_suffix("") for source in sources if source.suffix.startswith(".htm")}
    directories = {
        page.with_name(page.name + suffix) for page in pages for suffix in ("_files", ".files")
    }
    return {
        source
        for source in sources
        if directories and not directories.isdisjoint(source.path.parents)
    }


def is_auxiliary_file(source: Source) -> bool:
    """Return whether `source` is a README, a licence, a DTD or an operating system file."""
    name = source.path.name
    return _is_system_file(name) or _AUXILIARY_FILE_NAME.fullmatch(name.lower()) is not None


def check_zip(
    source: Source, archive: zipfile.ZipFile, max_member_bytes: int = MAX_FILE_BYTES
) -> None:
    """Raise `Refusal` if `archive` is encrypted or exceeds the size or file count limits.

    zipfile never extracts more than a member's declared size, so the sizes can be trusted.
    """
    members = archive.infolist()
    sizes = [member.file_size for member in members]
    if (
        len(sizes) > MAX_FILE_COUNT
        or sum(sizes) > MAX_UNPACKED_BYTES
        or max([0, *sizes]) > max_member_bytes
    ):
        raise _make_size_error(source)
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise source.make_error(None, _("it has a password. Unpack it first."))


def _make_size_error(source: Source) -> Refusal:
    return source.make_error(
        None,
        _(
            "it unpacks to more than an import takes (1 GiB a file, 4 GiB in all, {most_files:,} "
            "files).",
            most_files=MAX_FILE_COUNT,
        ),
    )


class _Unpacker:
    """Owns temporary directories, which are deleted when no source references it any more."""

    def __init__(self, on_error: ErrorHandler | None) -> None:
        self._on_error = on_error
        self._byte_count = self._file_count = 0
        self.has_errors = False

    def iter_files(self, source: Source, depth: int) -> Iterator[Source]:
        if source.path.is_dir():
            root = replace(source, parents=(*source.parents, source.path.resolve().name))
            yield from self._walk_directory(root, source.path, depth)
        elif is_container(source):
            if depth == MAX_NESTING_DEPTH:
                raise source.make_error(
                    None,
                    _(
                        "archives nest more than {deepest_nesting} deep.",
                        deepest_nesting=MAX_NESTING_DEPTH,
                    ),
                )
            directory = Path(tempfile.mkdtemp(prefix="senseloom-"))
            weakref.finalize(self, shutil.rmtree, directory, ignore_errors=True)
            self._unpack_archive(source, directory)
            parents = source.parents + _get_archive_name(source, directory)
            unpacked = replace(
                source, path=directory, parents=parents, temporary_directory_owner=self
            )
            yield from self._walk_directory(unpacked, directory, depth + 1)
        else:
            yield source

    def _walk_directory(self, root: Source, directory: Path, depth: int) -> Iterator[Source]:
        directory_source = root if directory == root.path else root.make_child(directory)
        if wordnet.can_read(directory_source):
            yield directory_source
            return
        try:
            paths = sorted(directory.iterdir())
        except OSError as error:
            cause = _("cannot be read: {why}.", why=error.strerror)
            raise directory_source.make_error(None, cause) from None
        for path in paths:
            if _is_system_file(path.name):
                continue
            try:
                if path.is_file():
                    yield from self.iter_files(root.make_child(path), depth)
                elif path.is_dir() and not path.is_symlink():
                    yield from self._walk_directory(root, path, depth)
            except Refusal as refusal:
                if not self._on_error or self._byte_count > MAX_UNPACKED_BYTES:
                    raise
                self.has_errors = True
                self._on_error(root.make_child(path), refusal)

    def _unpack_archive(self, source: Source, directory: Path) -> None:
        try:
            for name, stream in _iter_members(source):
                parts = PurePosixPath(name.replace("\\", "/")).parts
                if not parts:
                    raise source.make_error(None, _("cannot be unpacked: a member has no name."))
                if len(parts) > 50 or ".." in parts or parts[0].endswith(("/", ":")):
                    raise source.make_error(
                        None, _('the path "{name}" leads out of the archive.', name=name[:100])
                    )
                with stream:
                    self._write_member(source, stream, directory.joinpath(*parts))
        except ARCHIVE_ERRORS as error:
            cause = getattr(error, "strerror", None) or error
            raise source.make_error(None, _("cannot be unpacked: {cause}.", cause=cause)) from None

    def _write_member(self, source: Source, stream: IO[bytes], path: Path) -> None:
        self._file_count += 1
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            while block := stream.read(1 << 20):
                self._byte_count += file.write(block)
                exceeds_limits = (
                    self._byte_count > MAX_UNPACKED_BYTES or self._file_count > MAX_FILE_COUNT
                )
                if exceeds_limits or file.tell() > MAX_FILE_BYTES:
                    raise _make_size_error(source)


def _get_archive_name(source: Source, directory: Path) -> tuple[str, ...]:
    """Return the name that the archive `source` has as a directory, if it needs one.

    A compressed file needs none, and neither does an archive of one directory.
    """
    entries = [path for path in directory.iterdir() if not _is_system_file(path.name)]
    if len(entries) == 1 and (entries[0].is_dir() or entries[0].name == source.path.stem):
        return ()
    return (source.path.stem.removesuffix(".tar"),)


def _iter_members(source: Source) -> ArchiveMembers:
    if source.suffix == ".zip":
        yield from _iter_zip_members(source)
    elif source.suffix in (".tar", ".tgz") or source.path.stem.lower().endswith(".tar"):
        with tarfile.open(source.path) as archive:
            for member in archive:
                # Skip links, which could point to any file on this machine.
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield member.name.encode(errors="replace").decode(), stream
    else:
        yield source.path.stem, _DECOMPRESSORS[source.suffix](source.path)


def _iter_zip_members(source: Source) -> ArchiveMembers:
    with zipfile.ZipFile(source.path) as archive:
        check_zip(source, archive)
        members = [member for member in archive.infolist() if not member.is_dir()]
        # Windows and macOS write file names without declaring their encoding.
        legacy_names = [m.filename for m in members if not m.flag_bits & _UTF8_NAME_FLAG]
        try:
            names = decode_text("\n".join(legacy_names).encode("cp437"), source.language)[0].split(
                "\n"
            )
        except Refusal:
            names = legacy_names
        decoded = dict(zip(legacy_names, names, strict=False))
        for member in members:
            yield decoded.get(member.filename, member.filename), archive.open(member)


def _is_system_file(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")
