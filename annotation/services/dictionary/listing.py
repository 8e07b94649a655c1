"""List and search the headword entries of a project."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Max

from annotation.core.garbage_collection import disable_gc
from annotation.models import EventAction, Member
from annotation.services.dictionary.loading import (
    get_headwords,
    load_entries_by_word,
    load_headword_entries,
)
from annotation.text.dictionary import EntryCollocation, EntrySense, Example, HeadwordEntry
from annotation.text.model import Word
from annotation.text.readings import draft_reading, get_sort_key

SEARCH_FIELDS = ("headword", "sense", "collocation", "example")
CONTENT_ACTIONS = (
    EventAction.EDIT_HEADWORD,
    EventAction.EDIT_INVENTORY,
    EventAction.JUDGE_COLLOCATION,
    EventAction.EDIT_COLLOCATION_NOTE,
)
"""Every change to an entry is an import or has an event with one of these actions."""
_MAX_INCREMENTAL_UPDATE = 500
_IGNORED_CHARACTERS = dict.fromkeys([*map(ord, " \t\n_.'"), *range(0x300, 0x370)])
_SEARCH_FOLDING = _IGNORED_CHARACTERS | {code: code - 0x60 for code in range(0x30A1, 0x30F7)}

type _TextsByField = dict[str, str]


class EntryFilter(NamedTuple):
    search: str = ""
    field: str = ""
    """One of `SEARCH_FIELDS`, or "" for all of them and the notes."""
    status: str = ""
    assignee: Member | None = None


def list_headword_ids(member: Member, entry_filter: EntryFilter) -> list[int]:
    """Return the ids of the words whose entries match `entry_filter`, by reading.

    A headword that equals the search text comes first.
    """
    project, query = member.project, _fold_text(entry_filter.search)
    words = get_headwords(project, entry_filter.status)
    if entry_filter.assignee:
        words = words.filter(headword__assignee=entry_filter.assignee)
    rows = list(words.values_list("pk", "lemma", "pos", "headword__reading"))
    if query:
        texts, field = _get_search_texts(member), entry_filter.field
        rows = [row for row in rows if query in texts.get(row[0], {}).get(field, "")]
    keys = {
        pk: get_sort_key(lemma, reading or draft_reading(Word(lemma, pos), project.language))
        for pk, lemma, pos, reading in rows
    }
    return sorted(keys, key=lambda pk: (query not in keys[pk][::2], keys[pk], pk))


def load_matching_entries(
    member: Member, word_ids: list[int], entry_filter: EntryFilter
) -> list[HeadwordEntry]:
    """Return the entries of `word_ids`, reduced to the senses and collocations that match."""
    entries = load_headword_entries(member.project, word_ids, member)
    query, field = _fold_text(entry_filter.search), entry_filter.field

    def is_match(part: HeadwordEntry | EntrySense | EntryCollocation) -> bool:
        return query in _join_texts(_iter_own_texts(part)).get(field, "")

    for entry in entries if query else ():
        # Senses are kept, because their printed numbers depend on their positions.
        for sense in () if is_match(entry) else entry.list_senses():
            if not is_match(sense):
                sense.collocations = list(filter(is_match, sense.collocations))
                sense.inventory_examples, sense.examples = [], []
    return entries


class _SearchCache:
    """The searchable texts by word id, and the state of each word's events when they were read."""

    content: tuple[dict[int, _TextsByField], dict[int, tuple[int, int]]] | None = None


@lru_cache(maxsize=4)
def _get_search_cache(cache_key: object) -> _SearchCache:
    return _SearchCache()


def _get_search_texts(member: Member) -> dict[int, _TextsByField]:
    """Return the texts that `member` may search. Only the changed entries are read again."""
    project = member.project
    imports = tuple(project.imports.order_by("pk").values_list("pk", "finished"))
    cache = _get_search_cache((project.pk, project.created_at, member.is_blind, imports))
    events = project.events.filter(action__in=CONTENT_ACTIONS).values_list("word")
    states = {pk: (count, last) for pk, count, last in events.annotate(Count("pk"), Max("pk"))}
    texts, cached_states = cache.content or ({}, {})
    stale_ids = [pk for pk, state in states.items() if cached_states.get(pk) != state]
    words = get_headwords(project)
    if cache.content and len(stale_ids) <= _MAX_INCREMENTAL_UPDATE:
        if not stale_ids:
            return texts
        words = words.filter(pk__in=stale_ids)
    with disable_gc():
        entries = load_entries_by_word(project, words, member)
        texts = texts | {pk: _join_texts(_iter_all_texts(entry)) for pk, entry in entries.items()}
    cache.content = texts, states
    return texts


def _iter_all_texts(entry: HeadwordEntry) -> Iterator[tuple[str, str]]:
    yield from _iter_own_texts(entry)
    for sense in entry.list_senses():
        yield from _iter_own_texts(sense)
        for collocation in sense.collocations:
            yield from _iter_own_texts(collocation)


def _iter_own_texts(
    part: HeadwordEntry | EntrySense | EntryCollocation,
) -> Iterator[tuple[str, str]]:
    """Yield (search field, text) for `part`, without its senses or collocations."""
    match part:
        case HeadwordEntry():
            field, texts = "headword", [part.lemma, part.reading, *part.variants]
        case EntrySense():
            field, texts = "sense", [part.id, part.summary, *part.synonyms, *part.labels]
            yield from (("example", text) for text in part.inventory_examples)
        case EntryCollocation():
            field, texts = "collocation", [part.written_form, part.collocate]
            yield "note", part.note
    yield from ((field, text) for text in texts)
    if not isinstance(part, HeadwordEntry):
        yield from ((field, translation.text) for translation in part.translations)
    yield from (("example", text) for example in part.examples for text in _list_texts(example))


def _list_texts(example: Example) -> list[str]:
    return [example.text, *(translation.text for translation in example.translations)]


def _join_texts(texts: Iterable[tuple[str, str]]) -> _TextsByField:
    """Return the folded `texts` of each field as one string, and those of all fields under ""."""
    lists: dict[str, list[str]] = {}
    for field, text in texts:
        lists.setdefault(field, []).append(text)
    joined = {field: _fold_text("\0".join(values)) for field, values in lists.items()}
    return joined | {"": "\0".join(joined.values())}


def _fold_text(text: str) -> str:
    """Ignore case, width, tone marks, spaces, ellipses and the choice of kana."""
    return unicodedata.normalize("NFKD", text).lower().translate(_SEARCH_FOLDING)
