"""Query a project's sense-tagged collocations, and load them as plain data."""

from collections import defaultdict
from functools import lru_cache

from django.db.models import F, Q, QuerySet

from annotation.models import Entry, Member, Project
from annotation.services.counters import get_dictionary_version_key
from annotation.services.permissions import can_view_all_gold
from annotation.stats.entries import Collocation, DictionaryEntry, compute_dictionary_version
from annotation.text.model import Word, fold_lemma


def get_active_entries(project: Project) -> QuerySet[Entry]:
    """Return the entries of `project` that are tagged with a sense that is not retired."""
    return Entry.objects.filter(
        word__project=project, status=Entry.Status.SENSE, sense__retired=False
    )


def build_visibility_condition(member: Member | None) -> Q:
    """Return the condition for the entries whose decision `member`, or the operator, may see.

    An unaccepted draft that was made from gold restates that gold, so annotators do not see it.
    """
    if member is None or can_view_all_gold(member):
        return Q()
    return Q(model_labelled=False) | Q(seen=[])


def find_hidden_collocations(member: Member, word_id: int) -> set[Collocation]:
    """Return the collocations of the word that fail `build_visibility_condition`."""
    if not (condition := build_visibility_condition(member)):
        return set()
    entries = Entry.objects.filter(word=word_id).exclude(condition)
    return {Collocation(*row) for row in entries.values_list(*Collocation._fields)}


def get_entries(member: Member, lemma: str = "") -> QuerySet[Entry]:
    """Return the entries that `member` may see, or only those for `lemma`, oldest first."""
    entries = Entry.objects.filter(build_visibility_condition(member), word__project=member.project)
    entries = entries.select_related("word", "sense").order_by("pk")
    return entries.filter(word__key=fold_lemma(lemma)) if lemma else entries


def load_dictionary(project: Project) -> dict[Word, list[DictionaryEntry]]:
    """Return the active entries of `project` by word, in the form that the pure packages take."""
    dictionary: dict[Word, list[DictionaryEntry]] = defaultdict(list)
    columns = ("word__lemma", "word__pos", "collocate", "side", "sense__source_id", "pattern")
    rows = get_active_entries(project).order_by("pk").values_list(*columns, "seen")
    for lemma, pos, collocate, side, sense, pattern, seen in rows:
        entry = DictionaryEntry(collocate, side, sense, pattern, tuple(seen))
        dictionary[Word(lemma, pos)].append(entry)
    return dict(dictionary)


def order_entries(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    """Order `entries` by word, sense number, pattern, side and collocate."""
    sense = F("sense__number").asc(nulls_first=True)
    order = ("word__key", "word__pos", sense, "pattern", "side", "collocate")
    return entries.select_related("word", "sense").order_by(*order)


def get_dictionary_version(project: Project) -> str:
    """Return the hash of the active entries of `project`, as a run's signature has it."""
    return _compute_version(project, get_dictionary_version_key(project))


@lru_cache(maxsize=4)
def _compute_version(project: Project, cache_key: object) -> str:
    return compute_dictionary_version(load_dictionary(project))
