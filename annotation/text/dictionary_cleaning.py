"""Validate and normalise a headword entry that comes from the editor, the API or a file."""

import re
from collections.abc import Iterable

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.dictionary import (
    STATUSES,
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    Translation,
    merge_spans,
)
from annotation.text.sense_tree import MAX_DEPTH

MAX_FIELD_LENGTH = 20_000
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,8}(?:-[A-Za-z0-9]{1,8})*")


def clean_entry(entry: HeadwordEntry) -> HeadwordEntry:
    """Normalise `entry` in place and return it. Raises `Refusal` if a value is invalid.

    Whitespace is trimmed, and empty or repeated list items are removed.
    """
    entry.lemma, entry.reading = _clean_text(entry.lemma), _clean_line(entry.reading)
    entry.pos_label = _clean_line(entry.pos_label)
    entry.variants = _clean_list(entry.variants)
    entry.status = parse_status(entry.status)
    entry.examples = _clean_examples(entry.examples)
    _clean_senses(entry.senses, 0)
    _require_distinct(sense.id for sense in entry.list_senses())
    _require_distinct(" ".join(item.key) for __, item in entry.iter_collocations())
    return entry


def parse_status(name: str) -> str:
    """Return the key of `STATUSES` that `name` spells, or "" if it is empty."""
    status = "-".join(name.lower().replace("_", " ").split())
    if status and status not in STATUSES:
        raise Refusal(
            _('The status is "{status}". Use one of: {names}.', status=name, names=list(STATUSES))
        )
    return status


def _clean_senses(senses: list[EntrySense], depth: int) -> None:
    if senses and depth > MAX_DEPTH:
        raise Refusal(_("Subsenses can be nested up to {n} levels deep.", n=MAX_DEPTH))
    for sense in senses:
        sense.id, sense.definition = _clean_text(sense.id), _clean_text(sense.definition)
        sense.reading = _clean_line(sense.reading)
        sense.labels, sense.synonyms = _clean_list(sense.labels), _clean_list(sense.synonyms)
        sense.related = _clean_list(sense.related)
        sense.inventory_examples = _clean_list(sense.inventory_examples)
        sense.translations = _clean_translations(sense.translations)
        sense.examples = _clean_examples(sense.examples)
        if sense.share is not None and not 0 <= sense.share <= 1:
            raise Refusal(_("A share is from 0 to 1, not {share}.", share=str(sense.share)))
        for collocation in sense.collocations:
            _clean_collocation(collocation)
        _clean_senses(sense.subsenses, depth + 1)


def _clean_collocation(collocation: EntryCollocation) -> None:
    collocation.collocate = _clean_text(collocation.collocate)
    collocation.written_form = _clean_line(collocation.written_form)
    collocation.note = _clean_text(collocation.note)
    collocation.translations = _clean_translations(collocation.translations)
    collocation.examples = _clean_examples(collocation.examples)
    collocation.seen = _clean_list(collocation.seen)


def _clean_examples(examples: list[Example]) -> list[Example]:
    distinct: dict[str, Example] = {}
    for example in examples:
        original, text = example.text, _clean_line(example.text)
        spans = merge_spans(example.highlights, len(original))
        if text != original:
            spans = [
                (_shift_offset(original, start), len(" ".join(original[:end].split())))
                for start, end in spans
            ]
        example.text, example.highlights = text, merge_spans(spans, len(text))
        example.source = _clean_line(example.source)
        example.translations = _clean_translations(example.translations)
        if text:
            distinct.setdefault(text, example)
    return list(distinct.values())


def _shift_offset(text: str, offset: int) -> int:
    """Return the position of `offset` in `text` after its whitespace is normalised."""
    return len(" ".join(f"{text[:offset]}|".split())) - 1


def _clean_translations(translations: list[Translation]) -> list[Translation]:
    pairs = dict.fromkeys((item.language.strip(), _clean_line(item.text)) for item in translations)
    for language, text in pairs:
        if text and not _LANGUAGE_TAG.fullmatch(language):
            raise Refusal(
                _(
                    'The language of the translation "{text}" is "{language}". '
                    "Use a code such as en, ja or zh-Hant.",
                    text=text[:40],
                    language=_clean_line(language)[:40],
                )
            )
    return [Translation(language, text) for language, text in pairs if text]


def _clean_list(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_clean_text, texts))))


def _clean_line(text: str) -> str:
    return " ".join(_clean_text(text).split())


def _clean_text(text: str) -> str:
    if _INVALID_CHARACTER.search(text):
        raise Refusal(_("A field contains a NUL or half of a surrogate pair, which is not text."))
    if len(text) > MAX_FIELD_LENGTH:
        raise Refusal(
            _(
                '"{opening}…" is longer than {n:,} characters.',
                opening=text[:20],
                n=MAX_FIELD_LENGTH,
            )
        )
    return text.strip()


def _require_distinct(names: Iterable[str]) -> None:
    seen_names = set()
    for name in filter(None, names):
        if name in seen_names:
            raise Refusal(_('The entry lists "{name}" twice.', name=name))
        seen_names.add(name)
