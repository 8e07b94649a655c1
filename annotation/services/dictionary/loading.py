"""Load headword entries as plain data, in a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import orjson
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.db.transactions import open_read_snapshot
from annotation.models import Entry, Gold, Member, Project, Sense, Word
from annotation.models.collocations import combine_examples
from annotation.services.collocations.entries import get_dictionary_version
from annotation.services.collocations.written_forms import get_default_forms
from annotation.services.permissions import can_view_all_gold
from annotation.stats.entries import Collocation
from annotation.stats.entry_groups import arrange_collocations
from annotation.text.dictionary import (
    DRAFT,
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    PublishedDictionary,
    parse_translations,
)
from annotation.text.readings import draft_entry_readings, get_sort_key
from annotation.text.sense_tree import list_ancestors

_SHARE_DIGITS = 3


def get_headwords(project: Project, status: str = "") -> QuerySet[Word]:
    """Return the words that have an entry, or only those whose entry has `status`."""
    collocations = Entry.objects.filter(
        word=OuterRef("pk"), status=Entry.Status.SENSE, sense__retired=False
    )
    if status and status != DRAFT:
        return project.words.filter(headword__status=status)
    edited = Q(headword__status=DRAFT) if status else Q(headword__isnull=False)
    return project.words.filter(edited | (Q(headword=None) & Exists(collocations)))


def load_published_dictionary(
    project: Project, member: Member | None = None, status: str = ""
) -> PublishedDictionary:
    """Return the entries of `project`, or those with `status`, as `member` may see them.

    `member` is None for the operator, who sees everything. Call it outside a read snapshot.
    """
    entries = list(load_entries_by_word(project, get_headwords(project, status), member).values())
    entries.sort(key=lambda entry: (get_sort_key(entry.lemma, entry.reading), entry.pos))
    version = get_dictionary_version(project)
    return PublishedDictionary(project.name, project.language, version, entries)


def load_headword_entries(
    project: Project, word_ids: Collection[int], member: Member | None = None
) -> list[HeadwordEntry]:
    """Return the entries of `word_ids`, in that order, as `member` may see them.

    A word that is not in the dictionary yet has an entry with its senses.
    """
    entries = load_entries_by_word(project, Word.objects.filter(pk__in=word_ids), member)
    return [entries[pk] for pk in word_ids if pk in entries]


def load_headword_entry(word: Word, member: Member | None = None) -> HeadwordEntry:
    return load_headword_entries(word.project, [word.pk], member)[0]


class _SenseIndex(NamedTuple):
    senses: dict[int, EntrySense]
    parents: dict[int, int | None]
    ids_by_word: dict[int, list[int]]


def load_entries_by_word(
    project: Project, words: QuerySet[Word], member: Member | None
) -> dict[int, HeadwordEntry]:
    """Return the entries of `words` by word id, as `member` may see them."""
    shows_gold = member is None or can_view_all_gold(member)
    with open_read_snapshot():
        entries = _read_headwords(words)
        index = _read_senses(words, entries)
        _read_collocations(words, index.senses)
        if shows_gold:
            _compute_shares(words, index)
    _set_written_forms(project, entries)
    for entry in entries.values():
        if not shows_gold:
            _hide_gold(entry)
        if not entry.reading:
            draft_entry_readings(entry, project.language)
    return entries


def _read_headwords(words: QuerySet[Word]) -> dict[int, HeadwordEntry]:
    names = ("pos_label", "reading", "variants", "status", "examples", "assignee")
    rows = words.values_list("pk", "lemma", "pos", *(f"headword__{name}" for name in names))
    return {
        pk: HeadwordEntry(
            lemma,
            pos,
            pos_label or "",
            reading or "",
            variants=variants or [],
            status=status or DRAFT,
            examples=_parse_examples(examples),
            word_id=pk,
            assignee_id=assignee_id,
        )
        for pk, lemma, pos, pos_label, reading, variants, status, examples, assignee_id in rows
    }


def _read_senses(words: QuerySet[Word], entries: dict[int, HeadwordEntry]) -> _SenseIndex:
    index = _SenseIndex({}, {}, defaultdict(list))
    senses = Sense.objects.filter(word__in=words, retired=False).order_by("number", "pk")
    names = "pk word parent source_id number gloss detail__reading detail__imported_share"
    list_names = "synonyms related examples detail__labels detail__translations detail__examples"
    for row in _iter_rows(senses, names, list_names):
        index.senses[row["pk"]] = EntrySense(
            row["source_id"],
            row["gloss"],
            row["detail__reading"] or "",
            row["detail__labels"],
            parse_translations(row["detail__translations"]),
            row["synonyms"],
            row["related"],
            row["examples"],
            _parse_examples(row["detail__examples"]),
            share=row["detail__imported_share"],
            number=row["number"],
        )
        index.parents[row["pk"]] = row["parent"]
        index.ids_by_word[row["word"]].append(row["pk"])
    for word_id, sense_ids in index.ids_by_word.items():
        for pk in sense_ids:
            parent = index.senses.get(index.parents[pk] or 0)
            (parent.subsenses if parent else entries[word_id].senses).append(index.senses[pk])
    return index


def _read_collocations(words: QuerySet[Word], senses: dict[int, EntrySense]) -> None:
    entries = Entry.objects.filter(word__in=words, status=Entry.Status.SENSE)
    names = "sense collocate side pattern written_form note model_labelled"
    for row in _iter_rows(entries, names, "translations examples example_details seen"):
        if sense := senses.get(row.pop("sense")):
            row["examples"] = combine_examples(row["examples"], row.pop("example_details"))
            row["translations"] = parse_translations(row["translations"])
            sense.collocations.append(EntryCollocation(**row))


def _iter_rows(rows: QuerySet[Any], names: str, list_names: str) -> Iterator[dict[str, Any]]:
    """Yield the space-separated fields `names`, and the JSON lists `list_names`, of `rows`.

    The lists are read as text, because Django's JSON decoding would triple the time.
    """
    plain_fields, list_fields = names.split(), list_names.split()
    all_fields = plain_fields + list_fields
    for values in rows.values_list(
        *plain_fields, *(Cast(name, TextField()) for name in list_fields)
    ):
        row = dict(zip(all_fields, values, strict=True))
        for name in list_fields:
            row[name] = orjson.loads(row[name] or "[]")
        yield row


def _parse_examples(stored: Iterable[dict[str, Any]] | None) -> list[Example]:
    return [Example.from_json(example) for example in stored or ()]


def _compute_shares(words: QuerySet[Word], index: _SenseIndex) -> None:
    """Set each sense's share. An instance with several gold senses is divided among them."""
    answers = Gold.objects.filter(instance__word__in=words, special="").values_list("senses")
    direct_counts: dict[int, float] = defaultdict(float)
    for sense_ids, count in answers.annotate(Count("pk")):
        for pk in sense_ids:
            direct_counts[pk] += count / len(sense_ids)
    for sense_ids in index.ids_by_word.values() if direct_counts else ():
        if not (total := sum(direct_counts.get(pk, 0) for pk in sense_ids)):
            continue
        counts: Counter[int] = Counter()
        for pk in sense_ids:
            ancestors = list_ancestors(index.parents, pk)
            counts.update(dict.fromkeys((pk, *ancestors), direct_counts.get(pk, 0)))
        for pk in sense_ids:
            index.senses[pk].share = round(counts[pk] / total, _SHARE_DIGITS)


def _set_written_forms(project: Project, entries: dict[int, HeadwordEntry]) -> None:
    """Fill in the written forms and missing highlights, and group the collocations."""
    items_by_word = {
        pk: {Collocation(*item.key): item for __, item in entry.iter_collocations()}
        for pk, entry in entries.items()
    }
    # Only the editor, which loads one entry, needs the default of a form that is stored.
    requested_items = {
        pk: items
        for pk, items in items_by_word.items()
        if any(len(entries) == 1 or not item.written_form for item in items.values())
    }
    lemmas = {pk: entry.lemma for pk, entry in entries.items()}
    for pk, forms in get_default_forms(project, requested_items, lemmas).items():
        for collocation, form in forms.items():
            items_by_word[pk][collocation].default_form = form
    for entry in entries.values():
        arrange_collocations(entry, project.language)


def _hide_gold(entry: HeadwordEntry) -> None:
    for sense in entry.list_senses():
        sense.share = None
        # As `build_visibility_condition`. The cache of written forms needs every collocation.
        sense.collocations = [c for c in sense.collocations if not (c.model_labelled and c.seen)]
    for examples in entry.iter_example_lists():
        examples[:] = [example for example in examples if not example.reveals_gold]
