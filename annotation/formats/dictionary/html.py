"""Render entries as HTML for the pages, the live preview and the downloadable file.

String formatting is used because a template would take too long over thousands of entries. The
styles are in static/css/entry.css.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape

from annotation.core.i18n import make_message as _
from annotation.text.dictionary import (
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    Translation,
)
from annotation.text.model import Word
from annotation.text.readings import draft_reading, get_index_heading, get_sort_key

_COLOUR_COUNT = 8
_MAX_UNBROKEN_LENGTH = 4500
"""In characters of HTML. A longer entry may not fit a printed column, so it may break."""


class EntryRenderer:
    """Renders entries in `language`, with headings in `interface_language`."""

    def __init__(self, language: str, interface_language: str | None) -> None:
        self._language = language
        self._interface_attribute = f'lang="{interface_language or "en"}"'
        self._dagger = f'<sup title="{escape(str(_("Model-labelled")))}">†</sup>'
        self._share_title = escape(str(_("Share of the tagged corpus")))
        self._headings: dict[str, str] = {}

    def render_entry(self, entry: HeadwordEntry, url: str = "", badge: str = "") -> str:
        """Return `entry` as an article. Its headword links to `url`, and `badge` follows it."""
        headword = escape(entry.headword)
        headword = f'<a href="{escape(url)}">{headword}</a>' if url else headword
        heading = (
            f'<span class="headword">{headword}</span>',
            self._render_reading(entry.reading, entry) if entry.reading != entry.lemma else "",
            _render_span("variants", (entry.variants and f"({', '.join(entry.variants)})") or ""),
            _render_span("pos", entry.part_of_speech, self._interface_attribute),
            _render_span("badge", badge, self._interface_attribute),
        )
        depths: dict[str, int] = {}
        sections = []
        for number, sense, parent in entry.iter_senses():
            depths[sense.id] = depth = depths[parent.id] + 1 if parent else 0
            sections.append(self._render_sense(entry, number, sense, depth))
        length_class = " long" * (sum(map(len, sections)) > _MAX_UNBROKEN_LENGTH)
        return (
            f'<article class="entry{length_class}" id="entry-{entry.word_id}" '
            f'lang="{self._language}">'
            f"<h2>{_join_parts(heading)}</h2>{''.join(sections)}"
            f"{self._render_examples(entry.examples)}</article>"
        )

    def render_reading_index(self, entries: Sequence[HeadwordEntry]) -> str:
        """Return links to `entries` under each of their readings."""
        items = [
            (entry.lemma, reading.strip(), _render_link(entry, entry.headword))
            for entry in entries
            for reading in entry.reading.split(",")
        ]
        return self._render_index(
            (
                lemma,
                reading,
                _join_parts((_render_span("reading", reading * (reading != lemma)), link)),
            )
            for lemma, reading, link in items
        )

    def render_collocate_index(self, entries: Sequence[HeadwordEntry]) -> str:
        """Return each collocate with links to the entries that list it."""
        links: dict[str, dict[str, None]] = defaultdict(dict)
        for entry in entries:
            for __, collocation in entry.iter_collocations():
                for collocate in collocation.collocate.replace("~", " ").split():
                    links[collocate][_render_link(entry, collocation.written_form)] = None
        return self._render_index(
            (
                collocate,
                draft_reading(Word(collocate), self._language),
                f"<b>{escape(collocate.replace('_', ' '))}</b> {' · '.join(collocate_links)}",
            )
            for collocate, collocate_links in links.items()
        )

    def _render_index(self, items: Iterable[tuple[str, str, str]]) -> str:
        """Return a section for each initial of `items`, which are (word, reading, HTML)."""
        sections = defaultdict(list)
        for word, reading, content in sorted(items, key=lambda item: get_sort_key(*item[:2])):
            sections[get_index_heading(word, reading)].append(f"<li>{content}</li>")
        return "\n".join(
            f'<section lang="{self._language}"><h3>{heading}</h3><ul>{"".join(rows)}</ul></section>'
            for heading, rows in sections.items()
        )

    def _render_reading(self, reading: str, entry: HeadwordEntry) -> str:
        return (
            reading and _render_span("reading", reading) + self._dagger * entry.reading_is_drafted
        )

    def _render_sense(
        self, entry: HeadwordEntry, number: str, sense: EntrySense, depth: int
    ) -> str:
        heading = (
            f'<b class="sense-label">{number}</b>',
            self._render_reading(sense.reading, entry),
            _render_span("labels", (sense.labels and f"[{', '.join(sense.labels)}]") or ""),
            _render_span("definition", sense.summary),
            _render_translations(sense.translations),
            _render_span("share", format_share(sense.share), f'title="{self._share_title}"'),
        )
        groups = (
            f'<p class="group">{self._get_relation_heading(relation)} '
            f"{' '.join(map(self._render_collocation, collocations))}</p>"
            for relation, collocations in sense.iter_printed_groups()
        )
        examples = self._render_examples([*map(Example, sense.inventory_examples), *sense.examples])
        colour = (sense.number - 1) % _COLOUR_COUNT
        return (
            f'<section class="colour-{colour} depth-{min(depth, 2)}">'
            f"<h3>{_join_parts(heading)}</h3>{examples}{''.join(groups)}</section>"
        )

    def _get_relation_heading(self, relation: str) -> str:
        if relation not in self._headings:
            self._headings[relation] = _render_span(
                "relation", str(relation), self._interface_attribute
            )
        return self._headings[relation]

    def _render_collocation(self, collocation: EntryCollocation) -> str:
        parts = (
            _render_span("written", collocation.written_form)
            + self._dagger * collocation.model_labelled,
            _render_translations(collocation.translations),
            _render_span("note", collocation.note and f"({collocation.note})"),
            self._render_examples(collocation.examples),
        )
        return f'<span class="usage">{_join_parts(parts)}</span>'

    def _render_examples(self, examples: list[Example]) -> str:
        return "".join(map(self._render_example, examples))

    def _render_example(self, example: Example) -> str:
        quote = "".join(
            f"<mark>{escape(text)}</mark>" if is_highlighted else escape(text)
            for text, is_highlighted in example.iter_segments()
        )
        parts = (
            f"<q>{quote}</q>{self._dagger * example.model_labelled}",
            _render_translations(example.translations),
            example.source and f"<cite>{escape(example.source)}</cite>",
        )
        return f'<span class="example">{_join_parts(parts)}</span>'


def format_share(share: float | None) -> str:
    if share is None:
        return ""
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def _render_span(class_name: str, text: str, attribute: str = "") -> str:
    """Return `text` in a span, or "" if it is empty."""
    return (
        text and f'<span class="{class_name}"{attribute and " "}{attribute}>{escape(text)}</span>'
    )


def _render_translations(translations: list[Translation]) -> str:
    return " ".join(
        _render_span("translation", item.text, f'lang="{escape(item.language)}"')
        for item in translations
    )


def _render_link(entry: HeadwordEntry, text: str) -> str:
    return f'<a href="#entry-{entry.word_id}">{escape(text)}</a>'


def _join_parts(parts: Iterable[str]) -> str:
    return " ".join(filter(None, parts))
