"""The grammatical relations of each language, in the order of a word sketch.

`annotation.stats.grammar` finds them in text. This module is cheap to import: no numpy.
"""

from typing import NamedTuple

from annotation.core.i18n import make_message as _


class Relation(NamedTuple):
    """A relation between two words.

    Their order is the canonical one, whatever the order in a sentence: the object of a Chinese verb
    is on its right, also in 把问题解决.
    """

    title: str
    left_title: str
    """The heading of the collocates that precede the headword. Empty for a symmetric relation."""
    right_title: str
    """The heading of the collocates that follow the headword."""
    particle: str = ""
    """The particle that follows the first word."""
    also_matches: tuple[str, ...] = ()
    """Further patterns whose links an entry of this relation matches."""


def _make_case_relation(particle: str) -> Relation:
    return Relation(
        _("noun {particle} verb", particle=particle),
        _("Nouns with {particle}", particle=particle),
        _("Verbs after {particle}", particle=particle),
        particle,
    )


_OBJECT = Relation(_("verb, object"), _("Object of"), _("Objects"))
_MODIFIER = Relation(_("modifier, noun"), _("Modifiers"), _("Modifies"))
_ADVERB = Relation(_("adverb, predicate"), _("Adverbs"), _("Adverb of"))
_COMPLEMENT = Relation(_("verb, complement"), _("Complement of"), _("Complements"))
_MEASURE = Relation(_("measure word, noun"), _("Measure words"), _("Measure word of"))
_COORDINATION = Relation(_("and, or"), "", _("And, or"))
_PREPOSITION = Relation(_("with a preposition"), _("Prepositions before"), _("Prepositions after"))

RELATIONS: dict[str, dict[str, Relation]] = {
    "en": {
        "object": _OBJECT,
        "subject": Relation(_("subject, verb"), _("Subjects"), _("Subject of")),
        "modifier": _MODIFIER,
        "phrasal": Relation(_("phrasal verb"), _("Particle of"), _("Phrasal verbs")),
        "adverb": _ADVERB,
        "complement": _COMPLEMENT,
        "prep-object": Relation(
            _("word, preposition, noun"),
            _("In a prepositional phrase of"),
            _("Prepositional phrases"),
        ),
        "preposition": _PREPOSITION,
        "coordination": _COORDINATION,
    },
    "zh": {
        # A sketch lists the noun after 成为 as a complement, but an entry may call it an object.
        "object": _OBJECT._replace(also_matches=("complement",)),
        "subject": Relation(_("subject, predicate"), _("Subjects"), _("Subject of")),
        "modifier": _MODIFIER,
        "complement": _COMPLEMENT,
        "adverb": _ADVERB,
        "measure": _MEASURE,
        "prep-object": Relation(
            _("preposition, noun, verb"),
            _("Prepositional phrases"),
            _("In a prepositional phrase of"),
        ),
        "preposition": _PREPOSITION._replace(right_title=_("Prepositions and localisers after")),
        "coordination": _COORDINATION,
    },
    "ja": {
        "object": Relation(_("object を verb"), _("Objects"), _("Object of"), "を"),
        "subject": Relation(_("subject が predicate"), _("Subjects"), _("Subject of"), "が"),
        "modifier": _MODIFIER,
        "particle-ni": _make_case_relation("に"),
        "particle-de": _make_case_relation("で"),
        "particle-kara": _make_case_relation("から"),
        "particle-e": _make_case_relation("へ"),
        "particle-to": _make_case_relation("と"),
        "particle-made": _make_case_relation("まで"),
        "particle-wa": _make_case_relation("は"),
        "adverb": _ADVERB,
        "measure": _MEASURE,
        "coordination": _COORDINATION,
    },
}


def list_relation_slots(language: str) -> list[tuple[str, str]]:
    """Return (pattern, side) for each table of a sketch. A symmetric relation has one side."""
    return [
        (pattern, side)
        for pattern, relation in RELATIONS[language].items()
        for side in ("right", "left")
        if side == "right" or relation.left_title
    ]


def get_slot_title(language: str, pattern: str, side: str) -> str:
    """Return the heading of the collocates of a headword that have `pattern` and `side`."""
    if relation := RELATIONS[language].get(pattern):
        return (side == "left" and relation.left_title) or relation.right_title
    if pattern == "adjacent":
        return _("Preceding words") if side == "left" else _("Following words")
    titles = {"phrase": _("Fixed phrases"), "compound": _("Compounds")}
    return titles.get(pattern, _("Nearby words"))
