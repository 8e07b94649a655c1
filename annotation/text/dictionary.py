"""A dictionary as plain data, which the editor, the pages and every reader and writer share."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from string import ascii_lowercase
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.text.model import ConcordanceLine, Word
from annotation.text.pos_names import get_pos_name

DRAFT, IN_REVIEW, PUBLISHED = "draft", "in-review", "published"
STATUSES = {DRAFT: _("Draft"), IN_REVIEW: _("In review"), PUBLISHED: _("Published")}

Span = tuple[int, int]
"""Start and end offsets in code points."""


@dataclass(slots=True)
class Translation:
    language: str
    """A BCP 47 tag."""
    text: str


@dataclass(slots=True)
class Example:
    """A sentence from the corpus, or a typed one."""

    text: str
    highlights: list[Span] = field(default_factory=list)
    """Ascending and disjoint."""
    source: str = ""
    translations: list[Translation] = field(default_factory=list)
    model_labelled: bool = False
    reveals_gold: bool = False
    """Whether it quotes an instance with gold. Such an example is hidden from annotators."""

    @classmethod
    def from_line(cls, line: ConcordanceLine, source: str = "") -> Example:
        """Return `line` with normalised whitespace and its target highlighted."""
        text = " ".join("".join(line).split())
        target = " ".join(line.target.split())
        end = len(" ".join((line.left + line.target).split()))
        return cls(text, [(end - len(target), end)] if target else [], source)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Example:
        """Parse the output of `to_json`."""
        example = cls(**stored)
        example.highlights = [(start, end) for start, end in example.highlights]
        example.translations = parse_translations(stored.get("translations", ()))
        return example

    def to_json(self) -> dict[str, Any]:
        """Return the non-empty fields as JSON values."""
        values = asdict(self) | {"highlights": [list(span) for span in self.highlights]}
        return {name: value for name, value in values.items() if value}

    def iter_segments(self) -> Iterator[tuple[str, bool]]:
        """Yield the non-empty parts of the text, each with whether it is highlighted."""
        position = 0
        for start, end in self.highlights:
            if start > position:
                yield self.text[position:start], False
            yield self.text[start:end], True
            position = end
        if position < len(self.text):
            yield self.text[position:], False


@dataclass(slots=True)
class EntryCollocation:
    """A collocation under the sense that it determines."""

    collocate: str
    side: str
    pattern: str = "adjacent"
    written_form: str = ""
    note: str = ""
    translations: list[Translation] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    model_labelled: bool = False
    seen: list[str] = field(default_factory=list)
    """The fingerprints of the instances that it is not scored on."""
    default_form: str = field(default="", compare=False)
    """The commonest form in the corpus. `written_form` equals it until a curator edits that."""
    relation: str = field(default="", compare=False)
    """The translated heading of its group. The collocations of one group are consecutive."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.collocate, self.side, self.pattern


@dataclass(slots=True)
class EntrySense:
    """A sense with its collocations and subsenses."""

    id: str
    """The sense's id in the inventory."""
    definition: str = ""
    reading: str = ""
    labels: list[str] = field(default_factory=list)
    translations: list[Translation] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    inventory_examples: list[str] = field(default_factory=list)
    """The examples that annotators and methods also see."""
    examples: list[Example] = field(default_factory=list)
    collocations: list[EntryCollocation] = field(default_factory=list)
    subsenses: list[EntrySense] = field(default_factory=list)
    share: float | None = None
    """Its fraction of the word's gold, with its subsenses'. None if unknown or hidden."""
    number: int = field(default=0, compare=False)
    """Its shortcut key and colour in the project. `iter_senses` yields the printed number."""

    @property
    def summary(self) -> str:
        """The text to print: the definition, else synonyms or related words, else the id."""
        return self.definition or " · ".join((self.synonyms or self.related)[:8]) or self.id

    def iter_printed_groups(self) -> Iterator[tuple[str, Iterator[EntryCollocation]]]:
        """Yield each relation's heading with its collocations.

        A written form that was judged under several patterns is printed once, under the first.
        """
        items_by_form: dict[object, EntryCollocation] = {}
        for item in self.collocations:
            form = item.written_form or item.key
            if (first := items_by_form.setdefault(form, item)) is not item:
                texts = {example.text for example in first.examples}
                items_by_form[form] = replace(
                    first,
                    note=" ".join(dict.fromkeys(filter(None, (first.note, item.note)))),
                    translations=first.translations
                    + [other for other in item.translations if other not in first.translations],
                    examples=first.examples
                    + [example for example in item.examples if example.text not in texts],
                    model_labelled=first.model_labelled or item.model_labelled,
                )
        return groupby(items_by_form.values(), attrgetter("relation"))


@dataclass(slots=True)
class HeadwordEntry:
    """Everything that a dictionary prints under one headword."""

    lemma: str
    pos: str = ""
    pos_label: str = ""
    """The part of speech to print, if it is not the name of the tag `pos`."""
    reading: str = ""
    reading_is_drafted: bool = False
    """Whether `reading` and those of the senses are automatic, and so model-labelled."""
    variants: list[str] = field(default_factory=list)
    status: str = DRAFT
    senses: list[EntrySense] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    """The examples that belong to no sense."""
    word_id: int = field(default=0, compare=False)
    assignee_id: int | None = field(default=None, compare=False)

    @property
    def word(self) -> Word:
        return Word(self.lemma, self.pos)

    @property
    def headword(self) -> str:
        return self.lemma.replace("_", " ")

    @property
    def part_of_speech(self) -> str:
        """The printed part of speech, in the active language."""
        return self.pos_label or get_pos_name(self.pos)

    def iter_senses(self) -> Iterator[tuple[str, EntrySense, EntrySense | None]]:
        """Yield (printed number, sense, parent) depth first: 1, 2, 2a, 2a.1, 2b."""
        return _iter_numbered_senses(self.senses, None, "", 0)

    def list_senses(self) -> list[EntrySense]:
        """Return the senses and subsenses, depth first."""
        return [numbered[1] for numbered in self.iter_senses()]

    def iter_collocations(self) -> Iterator[tuple[EntrySense, EntryCollocation]]:
        for sense in self.list_senses():
            for collocation in sense.collocations:
                yield sense, collocation

    def iter_example_lists(self) -> Iterator[list[Example]]:
        """Yield the example list of the entry, of each sense and of each collocation."""
        yield self.examples
        for sense in self.list_senses():
            yield sense.examples
            yield from (collocation.examples for collocation in sense.collocations)


@dataclass(slots=True)
class PublishedDictionary:
    title: str
    language: str
    version: str
    """The hash of the collocations in force, as in a run's signature."""
    entries: list[HeadwordEntry]
    """In the order of their readings."""

    def list_translation_languages(self) -> list[str]:
        translated_parts: list[EntrySense | EntryCollocation | Example] = []
        for entry in self.entries:
            for sense in entry.list_senses():
                translated_parts += [sense, *sense.collocations]
            for examples in entry.iter_example_lists():
                translated_parts += examples
        return sorted({item.language for part in translated_parts for item in part.translations})


def parse_translations(stored: Iterable[dict[str, str]]) -> list[Translation]:
    return [Translation(**translation) for translation in stored]


def find_highlights(text: str, written_form: str, words: Iterable[str]) -> list[Span]:
    """Return the span of `written_form` in `text` or, if it is absent, those of `words`."""
    folded = text.lower() if len(text.lower()) == len(text) else text
    for targets in ([written_form], words):
        starts = ((folded.find(target.lower()), len(target)) for target in targets if target)
        if spans := [(start, start + length) for start, length in starts if start >= 0]:
            return merge_spans(spans, len(text))
    return []


def merge_spans(spans: Iterable[Span], text_length: int) -> list[Span]:
    """Return `spans` clipped to `text_length` and sorted, with adjoining ones merged."""
    merged: list[Span] = []
    for start, end in sorted((max(start, 0), min(end, text_length)) for start, end in spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def _iter_numbered_senses(
    senses: list[EntrySense], parent: EntrySense | None, prefix: str, depth: int
) -> Iterator[tuple[str, EntrySense, EntrySense | None]]:
    for index, sense in enumerate(senses):
        if depth == 1 and len(senses) <= len(ascii_lowercase):
            number = prefix + ascii_lowercase[index]
        else:
            number = f"{prefix}.{index + 1}" if depth else str(index + 1)
        yield number, sense, parent
        if sense.subsenses:
            yield from _iter_numbered_senses(sense.subsenses, sense, number, depth + 1)
