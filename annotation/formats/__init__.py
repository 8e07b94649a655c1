"""The registry of file formats, one module each, and format detection. Imports no Django."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats import (
    all_words,
    cedict,
    cilin,
    conllu,
    delimited,
    doccano,
    jsonl,
    label_studio,
    lexical_sample,
    lmf,
    mecab,
    omw,
    plain,
    semcor,
    sense_map,
    senseval_dictionary,
    sogou,
    tables,
    tagged,
    vertical,
    wordlist,
    wordnet,
    xlsx,
)
from annotation.formats.dictionary import dmlex_reader, tei_lex0_reader
from annotation.formats.dictionary.reading import make_readers as make_dictionary_readers
from annotation.formats.documents import aozora, epub, markdown, pdf, web_page, word
from annotation.formats.records import InventoryEntry, Record
from annotation.formats.rows import RowReader
from annotation.formats.source import Source
from annotation.formats.target_checks import read_and_check_targets
from annotation.formats.unpacking import list_files
from annotation.formats.webanno import reader as webanno

__all__ = ["FORMATS", "KINDS", "KIND_NAMES", "Format", "choose_format", "list_files", "read_source"]

KINDS = ("articles", "background", "inventory", "instances", "collocations", "wordlist")

MAX_LISTED_WORDS = 20_000_000
_BACKGROUND_CHUNK_LENGTH = 2_000_000
"""In characters."""

_MEDIA_SUFFIXES = frozenset((
    ".avi", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".m4a", ".mov", ".mp3", ".mp4",
    ".png", ".tif", ".tiff", ".wav", ".webp",
))  # fmt: skip

Reader = Callable[[Source], Iterator[Record]]


@dataclass(frozen=True)
class Format:
    """An importable file format with its detector and readers."""

    name: str
    title: str
    can_read: Callable[[Source], bool]
    readers: Mapping[str, Reader]
    """Keyed by the kind of data that the file is imported as."""


def _make_text_readers(reader: Reader, *extra_kinds: str) -> dict[str, Reader]:
    return dict.fromkeys(("articles", "background", *extra_kinds), reader)


def _make_running_text_readers(
    reader: Callable[[Source, float], Iterator[Record]],
) -> dict[str, Reader]:
    """Return readers for a one-document-per-file format. Background text is read in chunks."""
    return {
        "articles": lambda source: reader(source, inf),
        "background": lambda source: reader(source, _BACKGROUND_CHUNK_LENGTH),
    }


def _make_thesaurus_readers(
    reader: Reader,
) -> dict[str, Reader]:
    """Wrap the inventory `reader` to enforce `MAX_LISTED_WORDS`.

    Each word of a group lists all the others, so a small file could exhaust memory.
    """

    def read_with_limit(source: Source) -> Iterator[Record]:
        listed_word_count = 0
        for entry in reader(source):
            if isinstance(entry, InventoryEntry):
                listed_word_count += len(entry.sense.synonyms) + len(entry.sense.related)
            if listed_word_count > MAX_LISTED_WORDS:
                cause = _(
                    "its senses list over {n:,} synonyms and related words in all.",
                    n=MAX_LISTED_WORDS,
                )
                raise source.make_error(None, cause)
            yield entry

    return {"inventory": read_with_limit}


def _make_table_readers(row_reader: RowReader) -> dict[str, Reader]:
    return {kind: partial(tables.read_table, kind, row_reader) for kind in KINDS}


WORDLIST = Format("wordlist", _("a word list"), lambda _: False, {"wordlist": wordlist.read_words})

# Detection takes the first match, so the most specific formats come first.
FORMATS = (
    Format(
        "wordnet",
        _("a WordNet folder"),
        wordnet.can_read,
        _make_thesaurus_readers(wordnet.read_entries),
    ),
    Format("docx", _("a Word document"), word.can_read, _make_text_readers(word.read_passages)),
    Format("epub", _("an EPUB book"), epub.can_read, _make_text_readers(epub.read_passages)),
    Format("pdf", "PDF", pdf.can_read, _make_text_readers(pdf.read_passages)),
    Format("html", _("a web page"), web_page.can_read, _make_text_readers(web_page.read_passages)),
    Format("markdown", "Markdown", markdown.can_read, _make_text_readers(markdown.read_passages)),
    Format("xlsx", _("an Excel workbook"), xlsx.can_read, _make_table_readers(xlsx.read_rows)),
    Format(
        "webanno",
        "WebAnno TSV 3",
        webanno.can_read,
        _make_text_readers(webanno.read_documents) | {"instances": webanno.read_instances},
    ),
    Format(
        "tei-lex0",
        "TEI Lex-0",
        tei_lex0_reader.can_read,
        make_dictionary_readers(tei_lex0_reader.read_entries),
    ),
    Format(
        "dmlex", "DMLex", dmlex_reader.can_read, make_dictionary_readers(dmlex_reader.read_entries)
    ),
    Format(
        "label-studio",
        _("a Label Studio export"),
        label_studio.can_read,
        _make_text_readers(label_studio.read_documents)
        | {"instances": label_studio.read_instances},
    ),
    Format(
        "doccano",
        _("a doccano export"),
        doccano.can_read,
        _make_text_readers(doccano.read_documents) | {"instances": doccano.read_instances},
    ),
    Format("jsonl", _("a JSONL table"), jsonl.can_read, _make_table_readers(jsonl.read_rows)),
    Format("wn-lmf", "WN-LMF", lmf.can_read, _make_thesaurus_readers(lmf.read_entries)),
    Format(
        "senseval-dictionary",
        _("a Senseval dictionary"),
        senseval_dictionary.can_read,
        {"inventory": senseval_dictionary.read_entries},
    ),
    Format(
        "senseval",
        _("Senseval lexical-sample XML"),
        lexical_sample.can_read,
        {"instances": lexical_sample.read_passages},
    ),
    Format(
        "semcor",
        _("a SemCor tag file"),
        semcor.can_read,
        _make_text_readers(semcor.read_documents) | {"instances": semcor.read_instances},
    ),
    Format(
        "conllu",
        "CoNLL-U",
        conllu.can_read,
        _make_running_text_readers(conllu.read_passages) | {"instances": conllu.read_passages},
    ),
    Format(
        "mecab", _("MeCab output"), mecab.can_read, _make_running_text_readers(mecab.read_passages)
    ),
    Format(
        "vertical",
        _("a vertical file"),
        vertical.can_read,
        _make_running_text_readers(vertical.read_passages),
    ),
    Format(
        "all-words",
        _("all-words XML"),
        all_words.can_read,
        _make_text_readers(all_words.read_passages, "instances"),
    ),
    Format("omw", _("an OMW tab file"), omw.can_read, _make_thesaurus_readers(omw.read_entries)),
    Format(
        "sensemap",
        _("a Senseval sense map"),
        sense_map.can_read,
        {"inventory": sense_map.read_coarse_senses},
    ),
    Format("cedict", "CC-CEDICT", cedict.can_read, {"inventory": cedict.read_entries}),
    Format("cilin", "CiLin", cilin.can_read, _make_thesaurus_readers(cilin.read_entries)),
    Format(
        "csv", _("a CSV or TSV table"), delimited.can_read, _make_table_readers(delimited.read_rows)
    ),
    Format("sogou", _("Sogou counts"), sogou.can_read, {"background": sogou.read_pair_counts}),
    Format(
        "tagged",
        _("word/tag text"),
        tagged.can_read,
        _make_running_text_readers(tagged.read_passages),
    ),
    Format(
        "aozora", _("Aozora Bunko text"), aozora.can_read, _make_text_readers(aozora.read_passages)
    ),
    Format(
        "text", _("plain text"), plain.can_read, _make_running_text_readers(plain.read_passages)
    ),
    WORDLIST,
)
KIND_NAMES = {
    "articles": _("articles"),
    "background": _("background"),
    "inventory": _("inventory"),
    "instances": _("instances"),
    "collocations": _("collocations"),
    "wordlist": _("wordlist"),
}
_FORMAT_ALIASES = {
    "tsv": "csv",
    "json": "jsonl",
    "lmf": "wn-lmf",
    "conll-u": "conllu",
    "vrt": "vertical",
    "vert": "vertical",
    "webanno-tsv": "webanno",
    "md": "markdown",
}


def read_source(source: Source, kind: str, format_name: str = "") -> tuple[Format, list[Record]]:
    """Read all of `source` as `kind`. Return its format and its records."""
    file_format = choose_format(source, kind, format_name)
    return file_format, list(file_format.readers[kind](source))


def choose_format(source: Source, kind: str, format_name: str = "") -> Format:
    """Return the format named `format_name`, or else the one detected in `source`.

    Raises `Refusal` if it has no reader for `kind`.
    """
    file_format = _get_format(format_name) if format_name else _detect_format(source, kind)
    if file_format is None or kind not in file_format.readers:
        if (file_format is None or file_format.name == "text") and not source.head.strip():
            raise source.make_error(None, _("the file is empty."))
        description = (
            _("this is {format}.", format=file_format.title)
            if file_format
            else _("its format is not recognised.")
        )
        supported_titles = [candidate.title for candidate in FORMATS if kind in candidate.readers]
        advice = _(
            "To import {kind}, use one of: {formats}.",
            kind=KIND_NAMES.get(kind, kind),
            formats=supported_titles,
        )
        raise source.make_error(None, join_sentences(description, advice))
    if kind == "instances":
        reader = partial(read_and_check_targets, file_format.readers[kind])
        return replace(file_format, readers={**file_format.readers, kind: reader})
    return file_format


def _detect_format(source: Source, kind: str) -> Format | None:
    if source.suffix in _MEDIA_SUFFIXES:
        raise source.make_error(None, _("this is an image, sound or video file, not text."))
    file_format = next((candidate for candidate in FORMATS if candidate.can_read(source)), None)
    if kind == "wordlist" and (
        file_format is None or file_format.name in ("text", "sogou", "aozora")
    ):
        return WORDLIST
    return file_format


def _get_format(name: str) -> Format:
    for candidate in FORMATS:
        if candidate.name == _FORMAT_ALIASES.get(name.lower(), name.lower()):
            return candidate
    names = [candidate.name for candidate in FORMATS]
    raise Refusal(
        _('There is no format named "{name}". Choose from: {names}.', name=name, names=names)
    )
