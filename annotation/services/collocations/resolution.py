"""Resolve a typed or matched collocation to the entry or relation that it stands for."""

from django.db.models import QuerySet

from annotation.models import Entry, Word
from annotation.services.collocations.judgements import normalise_collocation
from annotation.stats.collocations import measure_collocations
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation
from annotation.stats.equivalence import is_same_collocation, list_relation_readings


def get_listed_entries(word: Word) -> QuerySet[Entry]:
    """Return the entries of `word` that have a decision, a conflict, a note or an example."""
    return word.entries.exclude(status="", conflict=False, note="", examples=[])


def list_entry_collocations(word: Word) -> list[Collocation]:
    """Return the collocations of the listed entries of `word`, most recently updated first."""
    rows = get_listed_entries(word).order_by("-updated_at", "pk").values_list(*Collocation._fields)
    return [Collocation(*row) for row in rows]


def resolve_collocation(
    corpus: Corpus, word: Word, collocation: Collocation, prefer_relation: bool
) -> Collocation:
    """Return the entry of `word` that is `collocation` under any pattern, or else `collocation`.

    With `prefer_relation`, a relation between its words replaces a new `collocation`, unless
    `corpus` has `collocation` more often.
    """
    language = corpus.language
    collocation = normalise_collocation(collocation, language)
    equivalents = [
        entry
        for entry in list_entry_collocations(word)
        if is_same_collocation(collocation, entry, language)
    ]
    if equivalents:
        return collocation if collocation in equivalents else equivalents[0]
    if not prefer_relation:
        return collocation
    readings = [*list_relation_readings(collocation, language), collocation]
    attested = measure_collocations(corpus, word.to_text_model(), readings)
    return max(
        (item for item in readings if item in attested),
        key=lambda item: attested[item].frequency,
        default=collocation,
    )
