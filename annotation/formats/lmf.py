"""Reader and writer of WN-LMF, the Global WordNet Association's XML format."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import IO, TYPE_CHECKING

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.formats import cells, markup
from annotation.formats.lmf_ids import decode_entry_id, decode_sense_key
from annotation.formats.markup import escape_text, format_attributes
from annotation.formats.records import InventoryEntry
from annotation.formats.source import Source
from annotation.text.model import Sense, Word
from annotation.text.synsets import SynsetDescription
from annotation.text.tags import parse_pos

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

POS_BY_LETTER = {
    "n": "NOUN",
    "v": "VERB",
    "a": "ADJ",
    "s": "ADJ",
    "r": "ADV",
    "p": "ADP",
    "c": "CCONJ",
}
_LETTER_BY_POS = {tag: letter for letter, tag in reversed(POS_BY_LETTER.items())}
LANGUAGE_CODES = {"zh": ("zh", "cmn", "zho", "qcn"), "ja": ("ja", "jpn"), "en": ("en", "eng")}
_XML_HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
"""
_EXPORT_MARKER, _EXPORT_PREFIX = "Written by Senseloom", "senseloom-"


def can_read(source: Source) -> bool:
    return markup.has_element(source, "LexicalResource")


def read_entries(source: Source) -> Iterator[InventoryEntry | SynsetDescription]:
    """Yield the senses of the lexicons in the language of `source`, and the others' synsets."""
    root = markup.parse_xml(source)
    own_lexicons: list[Element] = []
    other_lexicons: list[Element] = []
    for lexicon in root.iter("Lexicon", "LexiconExtension"):
        code = lexicon.get("language", "").lower().split("-")[0]
        (own_lexicons if code in LANGUAGE_CODES[source.language] else other_lexicons).append(
            lexicon
        )
    if other_lexicons:
        ids = format_list(lexicon.get("id", "") for lexicon in other_lexicons)
        source.notes.append(
            _("lexicons in other languages supply only glosses and relations: {ids}.", ids=ids)
        )
    synsets = {synset.get("id", ""): synset for synset in root.iter("Synset")}
    entries = {entry.get("id", ""): entry for entry in root.iter("LexicalEntry")}
    senses = [sense for lexicon in own_lexicons for sense in _iter_senses(source, lexicon, entries)]
    members: dict[str, dict[str, None]] = defaultdict(dict)
    for word, __, sense in senses:
        members[sense.get("synset", "")][word.lemma] = None
    for word, __, sense in sorted(senses, key=lambda item: item[1]):
        synset = synsets.get(sense.get("synset", ""), sense)
        yield InventoryEntry(word, _build_sense(word, sense, synset, members))
    descriptions = [
        SynsetDescription(
            synset.get("id", ""), _get_ili(synset), _get_gloss(synset), _list_related_ids(synset)
        )
        for lexicon in other_lexicons
        for synset in lexicon.iter("Synset")
    ]
    yield from descriptions
    if other_lexicons and not senses and not descriptions:
        languages = sorted({lexicon.get("language", "") for lexicon in other_lexicons})
        cause = _(
            "its words are in {found}, the project's in {language}.",
            found=", ".join(languages),
            language=source.language,
        )
        raise source.make_error(None, cause)


def _build_sense(
    word: Word, sense: Element, synset: Element, members: dict[str, dict[str, None]]
) -> Sense:
    synset_id, element_id = sense.get("synset", ""), sense.get("id", "")
    # dc:identifier is the sense key in older English wordnets, and the id in Senseloom's exports.
    key = decode_sense_key(element_id, word.lemma)
    sense_id = _get_dublin_core_attribute(sense, "identifier") or key or synset_id
    examples = _get_child_texts(sense, "Example") + _get_child_texts(synset, "Example")
    related = (lemma for other in _list_related_ids(synset) for lemma in members.get(other, ()))
    aliases: Iterable[str] = (key, element_id, synset_id, _get_ili(synset))
    if element_id.startswith(_EXPORT_PREFIX):
        aliases = _get_exported_list(sense, "coverage")
    return Sense(
        sense_id,
        _get_gloss(synset),
        _exclude_own_lemma(word, members[synset_id]) or _get_exported_list(sense, "relation"),
        tuple(dict.fromkeys(examples)),
        _exclude_own_lemma(word, related) or _get_exported_list(sense, "subject"),
        parent="".join(_get_exported_list(sense, "source")),
        aliases=tuple(alias for alias in aliases if alias not in ("", sense_id)),
        classes=_get_exported_list(sense, "description"),
    )


def _get_gloss(synset: Element) -> str:
    return "; ".join(_get_child_texts(synset, "Definition"))


def _get_ili(synset: Element) -> str:
    # "in" proposes a new concept.
    return ili if re.fullmatch(r"i\d+", ili := synset.get("ili", "")) else ""


def _list_related_ids(synset: Element) -> tuple[str, ...]:
    relations = synset.findall("SynsetRelation")
    return tuple(item.get("target", "") for item in relations if item.get("relType") != "antonym")


def _iter_senses(
    source: Source, lexicon: Element, entries: dict[str, Element]
) -> Iterator[tuple[Word, tuple[bool, int], Element]]:
    """Yield each sense with its word and sort key. An extension's senses follow the base's."""
    for entry in lexicon.iter("LexicalEntry", "ExternalLexicalEntry"):
        is_external = entry.tag == "ExternalLexicalEntry"
        if is_external and entry.find("Sense") is None:
            continue
        if is_external and entry.get("id") not in entries:
            word = _infer_external_word(source, lexicon, entry)
        else:
            word = _parse_word(source, entries[entry.get("id", "")] if is_external else entry)
        for position, sense in enumerate(entry.iter("Sense"), 1):
            markup.get_required_attribute(source, sense, "synset")
            rank = int(n) if re.fullmatch(r"\d{1,9}", n := sense.get("n", "")) else position
            yield word, (is_external, rank), sense


def _parse_word(source: Source, entry: Element) -> Word:
    if (lemma := entry.find("Lemma")) is None:
        raise source.make_error(markup.get_line_number(entry), _("<LexicalEntry> has no <Lemma>."))
    pos = parse_pos(_get_dublin_core_attribute(entry, "type")) or POS_BY_LETTER.get(
        lemma.get("partOfSpeech", ""), ""
    )
    return Word(markup.get_required_attribute(source, lemma, "writtenForm"), pos)


def _infer_external_word(source: Source, extension: Element, entry: Element) -> Word:
    """Return the word in the id of `entry`, whose lemma is in a lexicon that the file lacks."""
    base_id = "".join(base.get("ref") or base.get("id", "") for base in extension.iter("Extends"))
    if (decoded := decode_entry_id(entry.get("id", ""), base_id)) is None:
        cause = _(
            'the id "{id}" of an <ExternalLexicalEntry> does not name its word. Put the lexicon '
            '"{base}" into the same file.',
            id=entry.get("id", ""),
            base=base_id,
        )
        raise source.make_error(markup.get_line_number(entry), cause)
    return Word(decoded[0], POS_BY_LETTER.get(decoded[1], ""))


def _get_dublin_core_attribute(element: Element, name: str) -> str:
    """Return the Dublin Core attribute `name`, whose namespace varies between LMF versions."""
    return next((str(v) for key, v in element.items() if str(key).endswith("}" + name)), "")


def _get_exported_list(sense: Element, name: str) -> tuple[str, ...]:
    if sense.get("note") != _EXPORT_MARKER:
        return ()
    return tuple(filter(None, cells.split_values(_get_dublin_core_attribute(sense, name))))


def _get_child_texts(element: Element, tag: str) -> list[str]:
    return [text for child in element.findall(tag) if (text := markup.get_text(child).strip())]


def _exclude_own_lemma(word: Word, lemmas: Iterable[str]) -> tuple[str, ...]:
    return tuple(lemma for lemma in dict.fromkeys(lemmas) if lemma != word.lemma)


def write_entries(
    name: str, language: str, entries: Iterable[InventoryEntry], file: IO[bytes]
) -> None:
    """Write `entries` with one synset per sense, because synonyms need not be entries."""
    prefix = _EXPORT_PREFIX + re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    metadata = {"email": "", "license": "", "version": "1"}
    lines = [f"<Lexicon{format_attributes(id=prefix, label=name, language=language, **metadata)}>"]
    synsets: list[str] = []
    for number, (word, senses) in enumerate(groupby(entries, lambda entry: entry.word), 1):
        letter = _LETTER_BY_POS.get(word.pos, "x" if word.pos else "u")
        entry_attributes = format_attributes(id=f"{prefix}-w{number}", dc__type=word.pos or None)
        lines.append(f"<LexicalEntry{entry_attributes}>")
        lines.append(f"  <Lemma{format_attributes(writtenForm=word.lemma, partOfSpeech=letter)}/>")
        for sense in (entry.sense for entry in senses):
            synset = f"{prefix}-{len(synsets) + 1}-{letter}"
            lists = {
                "dc__relation": sense.synonyms,
                "dc__subject": sense.related,
                "dc__source": (sense.parent,),
                "dc__coverage": sense.aliases,
                "dc__description": sense.classes,
            }
            joined = {name: cells.join_values(values) or None for name, values in lists.items()}
            sense_attributes = format_attributes(
                id=f"{synset}-1",
                synset=synset,
                dc__identifier=sense.id,
                **joined,
                note=_EXPORT_MARKER if any(joined.values()) else None,
            )
            lines.append(f"  <Sense{sense_attributes}/>")
            children = (
                [f"<Definition>{escape_text(sense.gloss)}</Definition>"] if sense.gloss else []
            )
            children += [f"<Example>{escape_text(example)}</Example>" for example in sense.examples]
            synset_attributes = format_attributes(id=synset, ili="", partOfSpeech=letter)
            synsets.append(f"<Synset{synset_attributes}>{''.join(children)}</Synset>")
        lines.append("</LexicalEntry>")
    file.write(
        (_XML_HEADER + "\n".join([*lines, *synsets, "</Lexicon>\n</LexicalResource>\n"])).encode()
    )
