"""A file to import, with encoding detection and streaming access to its text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal, make_file_error
from annotation.formats.changes import ChangeCounts
from annotation.formats.encoding import decode_text

MAX_FILE_BYTES = 1 << 30
MAX_LINE_LENGTH = 50_000_000
LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]+")
_BLOCK_SIZE = 1 << 20
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1"
"""Starts an Office file that is in an old format or has a password."""
_CONTAINER_SIGNATURES = (b"PK\x03\x04", OLE_SIGNATURE, b"\x1f\x8b")  # zip, Office, gzip


@dataclass(eq=False)
class Source:
    """A file or directory to import, with its options and the state of reading it."""

    path: Path
    language: str
    encoding: str = ""
    """Overrides detection. Once the text is read, it is the detected encoding."""
    name: str = ""
    """The file's name in messages."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a table: maps Senseloom's column names to the file's headings."""
    annotator: str = ""
    """The annotator of labels that name none."""
    temporary_directory_owner: object = None
    """A reference that prevents deletion of the directory into which the file was unpacked."""
    keep_line_breaks: bool = False
    """Whether the hard-wrapped lines of a text are left unjoined."""
    parents: tuple[str, ...] = ()
    """The names of the imported directories and archives that contain the file, outermost first."""
    changes: ChangeCounts = field(default_factory=ChangeCounts, init=False)
    """Set by reading: how the stored text differs from the file."""
    text_size: int | None = field(default=None, init=False)
    """Set by reading a document: the bytes of its text, which its file size does not predict."""
    on_progress: Callable[[float], None] | None = field(default=None, init=False)
    headings: dict[str, str] = field(default_factory=dict, init=False)
    """Set by reading a table: maps each heading to its Senseloom column, or to ""."""
    notes: list[str] = field(default_factory=list, init=False)
    """Set by reading: notices for the user."""
    file_number: int = field(default=0, init=False)
    """The file's number within its import."""
    fraction_read: float = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.name = self.name or self.path.name

    def make_child(self, path: Path) -> Source:
        """Return a source for `path`, which is inside this directory."""
        relative_path = path.relative_to(self.path)
        parents = self.parents + relative_path.parts[:-1]
        return replace(self, path=path, name=relative_path.as_posix(), parents=parents)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def report_progress(self, fraction: float) -> None:
        """Report the `fraction` read, from a reader that yields nothing until it has finished."""
        if self.on_progress:
            self.on_progress(fraction)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def make_error(self, line: int | None, cause: str) -> Refusal:
        """Build a `Refusal` that prefixes `cause` with the file name and `line`."""
        return make_file_error(self.name, line, cause)

    @contextmanager
    def locate_errors(self, line: int) -> Iterator[None]:
        """Re-raise a `Refusal` from the block with the file name and `line` prefixed."""
        try:
            yield
        except Refusal as refusal:
            raise self.make_error(line, refusal.message) from None

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0

    @property
    def text(self) -> str:
        """The whole text, for formats that cannot be streamed."""
        self._check_size()
        return "".join(self.iter_blocks())

    @cached_property
    def head(self) -> str:
        """The first block of text, used for format detection."""
        return next(self.iter_blocks(), "")

    def release_head(self) -> None:
        """Free the cached `head` after the file has been read."""
        vars(self).pop("head", None)

    def iter_blocks(self) -> Iterator[str]:
        """Yield the text in blocks that end at a line end, unless the line is too long."""
        with self.open_file() as file:
            self.encoding = self.encoding or self._detect_encoding(file)
            size, line_count = max(1, self.size), 0
            file.seek(0)
            try:
                text = io.TextIOWrapper(file, self.encoding, newline="")
            except LookupError, ValueError:
                raise Refusal(
                    _('There is no encoding named "{name}".', name=self.encoding)
                ) from None
            try:
                block = (text.read(_BLOCK_SIZE) + text.readline(MAX_LINE_LENGTH)).removeprefix(
                    "\ufeff"
                )
                while block:
                    self._check_no_nul(block, line_count)
                    self.fraction_read = file.tell() / size
                    line_count = line_count + block.count("\n")
                    next_block = text.read(_BLOCK_SIZE) + text.readline(MAX_LINE_LENGTH)
                    # DOS end-of-file marker
                    yield block if next_block else block.removesuffix("\x1a")
                    block = next_block
            except UnicodeError:
                cause = _("this is not {encoding} text.", encoding=self.encoding)
                raise self.make_error(self._find_undecodable_line(file), cause) from None

    def iter_all_lines(self) -> Iterator[tuple[int, str]]:
        """Yield (line number, line without its terminator) for every line."""
        line_number = 0
        for block in self.iter_blocks():
            lines = LINE_END.split(block) if "\r" in block else block.split("\n")
            if (
                len(block) > MAX_LINE_LENGTH
                and len(longest_line := max(lines, key=len)) > MAX_LINE_LENGTH
            ):
                cause = _("the line is over {n:,} characters long.", n=MAX_LINE_LENGTH)
                raise self.make_error(line_number + lines.index(longest_line) + 1, cause)
            if not lines[-1]:
                lines.pop()
            yield from enumerate(lines, line_number + 1)
            line_number += len(lines)

    def iter_lines(self) -> Iterator[tuple[int, str]]:
        """Yield (line number, stripped line) for every non-blank line."""
        return (
            (line_number, stripped)
            for line_number, line in self.iter_all_lines()
            if (stripped := line.strip())
        )

    def get_first_lines(self, count: int = 20) -> list[str]:
        """Return the first `count` non-blank lines, stripped."""
        lines = (match[0].strip() for match in _LINE.finditer(self.head, 0, 100_000))
        return list(islice(filter(None, lines), count))

    def read_signature(self) -> bytes:
        """Return the first bytes of the file, or none for a directory."""
        if self.path.is_dir():
            return b""
        with self.open_file() as file:
            return file.read(8)

    def read_bytes(self) -> bytes:
        self._check_size()
        with self.open_file() as file:
            return file.read()

    @contextmanager
    def open_file(self) -> Iterator[io.BufferedReader]:
        """Open the file for binary reading. An `OSError` becomes a `Refusal`."""
        try:
            with self.path.open("rb") as file:
                yield file
        except OSError as error:
            raise self.make_error(None, _("cannot be read: {why}.", why=error.strerror)) from None

    def _check_size(self) -> None:
        if self.size > MAX_FILE_BYTES:
            raise self.make_error(None, _("the file is over 1 GiB. Split it into smaller ones."))

    def _detect_encoding(self, file: io.BufferedReader) -> str:
        """Detect the encoding from the first non-ASCII block, since all encodings share ASCII."""
        if file.peek().startswith(_CONTAINER_SIGNATURES):
            cause = _(
                "this is a workbook, a document or an archive of a kind that is not read here. "
                "Save it as DOCX or plain text."
            )
            raise self.make_error(None, cause)
        while (
            sample := file.read(_BLOCK_SIZE) + file.readline(MAX_FILE_BYTES)
        ) and sample.isascii():
            pass
        if sample.startswith(codecs.BOM_UTF16_LE):
            sample += file.read(len(sample) % 2)
        try:
            return decode_text(sample, self.language)[1]
        except Refusal as refusal:
            raise self.make_error(None, refusal.message) from None

    def _check_no_nul(self, block: str, lines_before: int) -> None:
        if "\0" in block:
            cause = _(
                "this is not a text file: it holds a NUL character. "
                "If it is UTF-16 with no byte order mark, name its encoding: utf-16-le."
            )
            raise self.make_error(lines_before + block.count("\n", 0, block.index("\0")) + 1, cause)

    def _find_undecodable_line(self, file: io.BufferedReader) -> int:
        file.seek(0)
        decoder, line_number = codecs.getincrementaldecoder(self.encoding)(), 1
        with suppress(UnicodeError):
            for line in file:
                line_number += decoder.decode(line).count("\n")
        return line_number
