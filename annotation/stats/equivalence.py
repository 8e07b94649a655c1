"""Recognise one collocation under different patterns. Cheap to import: no numpy."""

from annotation.stats.entries import PHRASE, Collocation
from annotation.stats.relations import RELATIONS

_OPTIONAL_WORDS = frozenset({"a", "an", "the", "了", "着", "过", "的", "の", "だ", "する"})
"""Words that vary between the uses of one collocation: take a look, take the look."""


def _get_core(collocation: Collocation, language: str) -> tuple[list[str], ...]:
    """Return the lemmas before and after the headword that identify `collocation`."""
    if collocation.pattern == PHRASE:
        return tuple(
            [lemma for lemma in lemmas if lemma not in _OPTIONAL_WORDS]
            for lemmas in collocation.split_phrase()
        )
    relation = RELATIONS[language].get(collocation.pattern)
    particles = [relation.particle] if relation and relation.particle else []
    if collocation.side == "left":
        return [collocation.collocate, *particles], []
    return [], [*particles, collocation.collocate]


def is_same_collocation(first: Collocation, second: Collocation, language: str) -> bool:
    """Return whether a reader takes `first` and `second` for one collocation.

    The phrase "~ を 打つ" is the object 打つ, but two different relations are never the same.
    """
    if first.pattern in RELATIONS[language] and second.pattern in RELATIONS[language]:
        return first == second
    return _get_core(first, language) == _get_core(second, language)


def list_relation_readings(collocation: Collocation, language: str) -> list[Collocation]:
    """Return the collocations in a grammatical relation that `collocation` may stand for."""
    before, after = _get_core(collocation, language)
    side, collocates = ("left", before[:1]) if before else ("right", after[-1:])
    readings = (
        Collocation(collocate, side, pattern)
        for collocate in collocates
        for pattern in RELATIONS[language]
    )
    return [item for item in readings if is_same_collocation(collocation, item, language)]
