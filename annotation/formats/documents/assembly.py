"""The steps that all document readers share: size limits and building the passage."""

import re
import zipfile
from collections.abc import Iterable, Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.layout.characters import replace_typeset_characters
from annotation.formats.layout.unwrapping import unwrap_text
from annotation.formats.source import Source
from annotation.text.languages import LANGUAGES
from annotation.text.passage import Passage

MAX_MARKUP_BYTES = 64 << 20
"""Per document. A parsed tree takes about ten times the size of its markup."""
MAX_PACKAGE_BYTES = 512 << 20
MAX_PACKAGE_MEMBERS = 20_000

_MEDIA_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|tiff?|bmp|webp|[ew]mf|wdp|[ot]tf|odttf|woff2?|mp[34]|m4a|bin|xlsx?)$", re.I
)
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffc\ufffe\uffff]")
_MIN_WRAPPED_PARAGRAPHS = 5


def check_markup_size(source: Source, byte_count: int) -> None:
    """Raise `Refusal` if `byte_count` exceeds `MAX_MARKUP_BYTES`."""
    if byte_count > MAX_MARKUP_BYTES:
        cause = _(
            "it has over {n:,} MiB of text and markup. Split it into smaller documents.",
            n=MAX_MARKUP_BYTES >> 20,
        )
        raise source.make_error(None, cause)


def check_package(source: Source, archive: zipfile.ZipFile) -> None:
    """Raise `Refusal` if the declared content of a DOCX or EPUB `archive` exceeds a limit."""
    members = archive.infolist()
    if (
        len(members) > MAX_PACKAGE_MEMBERS
        or sum(member.file_size for member in members) > MAX_PACKAGE_BYTES
    ):
        cause = _(
            "it unpacks to over {size:,} MiB or {count:,} parts. Split it, or remove its images.",
            size=MAX_PACKAGE_BYTES >> 20,
            count=MAX_PACKAGE_MEMBERS,
        )
        raise source.make_error(None, cause)
    markup_members = (member for member in members if not _MEDIA_SUFFIX.search(member.filename))
    check_markup_size(source, sum(member.file_size for member in markup_members))


def unwrap_paragraphs(source: Source, paragraphs: Iterable[str]) -> list[str]:
    """Join wrapped lines inside `paragraphs`, and paragraphs that are only wrapped lines.

    Text that was pasted from a PDF or an e-mail has a line break or a paragraph for each line.
    """
    paragraphs = list(filter(None, map(str.strip, paragraphs)))
    if source.keep_line_breaks:
        return paragraphs
    paragraphs = [unwrap_text(paragraph, source.changes) for paragraph in paragraphs]
    if len(paragraphs) <= _MIN_WRAPPED_PARAGRAPHS:
        return paragraphs
    # U+2028 stands for a line break inside a paragraph while line feeds separate paragraphs.
    text = "\n".join(paragraph.replace("\n", "\u2028") for paragraph in paragraphs)
    text = unwrap_text(text, source.changes, _MIN_WRAPPED_PARAGRAPHS)
    return [paragraph.replace("\u2028", "\n") for paragraph in text.split("\n")]


def build_passages(
    source: Source, paragraphs: Iterable[str], properties: Iterable[tuple[str, str]]
) -> Iterator[Passage]:
    """Yield `paragraphs` as one passage with `properties` as its metadata, unless it is empty."""
    # In English, only a blank line always ends a sentence.
    separator = "\n\n" if LANGUAGES[source.language].separator else "\n"
    text = _CONTROL_CHARACTER.sub("", separator.join(paragraphs))
    if text := replace_typeset_characters(text, source.changes).lstrip("\n").rstrip():
        source.text_size = len(text.encode())
        yield Passage(f"{text}\n", id=source.stem).add_metadata(
            (name, _CONTROL_CHARACTER.sub("", value)) for name, value in properties if value
        )
