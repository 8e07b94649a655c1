"""Relations from dependency trees.

The labels are those of Universal Dependencies, and of spaCy's English (ClearNLP) and Chinese
(Stanford) pipelines. A subtype that is not listed, such as `obl:arg`, counts as its base label.
"""

from collections.abc import Iterator
from enum import IntEnum, auto

import numpy as np

from annotation.stats.grammar import chinese, chinese_lexicon, english, japanese
from annotation.stats.grammar.scanner import Links, PatternLinks, Scanner, join_links, split_words
from annotation.stats.grammar.sequence import Mask, Parses
from annotation.stats.shard import Integers, has_tag
from annotation.text.tags import CONTENT_TAGS, NOUNS, TAGS


class Role(IntEnum):
    OTHER = auto()
    OBJECT = auto()
    SUBJECT = auto()
    PATIENT = auto()
    """The subject of a passive, or the object of 把."""
    MODIFIER = auto()
    CLAUSE = auto()
    COMPLEMENT_CLAUSE = auto()
    MARKER = auto()
    OBLIQUE = auto()
    ADVERB = auto()
    RESULT = auto()
    PREDICATIVE = auto()
    CONJUNCT = auto()
    PARTICLE = auto()
    CASE = auto()
    """An adposition that depends on its noun."""
    PREPOSITION = auto()
    """An adposition that heads its noun."""
    PREPOSITIONAL_OBJECT = auto()
    AUXILIARY = auto()
    UNSPECIFIED = auto()


_LABELS = {
    Role.OBJECT: "obj dobj",
    Role.SUBJECT: "nsubj",
    Role.PATIENT: "nsubj:pass nsubjpass obl:patient",
    Role.MODIFIER: "amod compound nmod:assmod",
    Role.CLAUSE: "acl",
    Role.COMPLEMENT_CLAUSE: "ccomp",
    Role.MARKER: "mark",
    Role.OBLIQUE: "obl nmod iobj",
    Role.ADVERB: "advmod",
    Role.RESULT: "compound:vv compound:dir compound:ext advmod:rcomp",
    Role.PREDICATIVE: "xcomp acomp oprd",
    Role.CONJUNCT: "conj",
    Role.PARTICLE: "compound:prt prt",
    Role.CASE: "case",
    Role.PREPOSITION: "prep dative",
    Role.PREPOSITIONAL_OBJECT: "pobj",
    Role.AUXILIARY: "aux auxpass",
    Role.UNSPECIFIED: "dep",
    Role.OTHER: "nmod:poss nmod:tmod obl:tmod obl:agent nmod:range",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split()}
_VERB, _ADJ, _ADV = (frozenset({tag}) for tag in ("VERB", "ADJ", "ADV"))
_ANY_TAG = frozenset(TAGS)
_VERBS_OF_TELLING = split_words("tell ask convince inform remind assure warn notify promise teach")
_CAUSATIVE_VERBS = split_words("let make help have get keep leave want watch")
_FUNCTION_ADVERBS = {
    "en": english.FUNCTION_ADVERBS | english.PARTICLES | {"ago", "later"},
    "zh": chinese_lexicon.FUNCTION_ADVERBS
    | split_words("但 但是 各 因此 所以 于是 然而 并且 而且"),
    "ja": frozenset[str](),
}


def _get_role(label: str | None) -> Role:
    label = label or ""
    return _ROLES.get(label) or _ROLES.get(label.partition(":")[0], Role.OTHER)


class _Trees:
    """The dependency arcs of the sequence of `scanner`, as links from head to dependent."""

    def __init__(self, scanner: Scanner, parses: Parses) -> None:
        self.match_lemmas, self._tags = scanner.match_lemmas, scanner.sequence.tags
        self.scanner, self.heads = scanner, parses.heads
        self._roles = np.array(list(map(_get_role, parses.labels.values)), np.uint8).take(
            parses.labels.ids
        )
        self._roles[self.heads == np.arange(len(self.heads))] = Role.OTHER

    def match_tags(self, positions: Integers, tags: frozenset[str]) -> Mask:
        return has_tag(self._tags[positions], tags)

    def match_role(self, positions: Integers, role: Role) -> Mask:
        return np.asarray(self._roles[positions] == role)

    def find_arcs(
        self,
        role: Role,
        head_tags: frozenset[str] = _ANY_TAG,
        dependent_tags: frozenset[str] = _ANY_TAG,
    ) -> Links:
        dependents = np.flatnonzero(self._roles == role)
        heads = self.heads[dependents]
        is_match = self.match_tags(heads, head_tags) & self.match_tags(dependents, dependent_tags)
        return Links(heads, dependents).select_where(is_match)

    def index_dependents(self, role: Role, lemmas: frozenset[str] | None = None) -> Integers:
        """Return each token's first dependent with `role` and one of `lemmas`, or 0 for none."""
        arcs = self.find_arcs(role)
        if lemmas is not None:
            arcs = arcs.select_where(self.match_lemmas(arcs.second, lemmas))
        dependents = np.zeros(len(self.heads), np.int64)
        heads, first_indices = np.unique(arcs.first, return_index=True)
        dependents[heads] = arcs.second[first_indices]
        return dependents


def iter_dependency_links(scanner: Scanner, parses: Parses, language: str) -> PatternLinks:
    """Yield the links of the parsed sentences of `scanner`, by pattern."""
    trees = _Trees(scanner, parses)
    yield "modifier", trees.find_arcs(Role.MODIFIER, NOUNS, NOUNS | _ADJ | _VERB).reverse()
    adverbs = trees.find_arcs(Role.ADVERB, _VERB | _ADJ, _ADV | _ADJ).reverse()
    is_function_word = trees.match_lemmas(adverbs.first, _FUNCTION_ADVERBS[language])
    yield "adverb", adverbs.select_where(~is_function_word)
    for tags in (NOUNS, _VERB, _ADJ, _ADV):
        conjuncts = trees.find_arcs(Role.CONJUNCT, tags, tags)
        # Distant verbs are coordinated clauses, which are no collocation.
        is_near = conjuncts.second - conjuncts.first <= (2 if tags == _VERB else 6)
        yield "coordination", conjuncts.select_where(is_near)
    yield from {"en": _iter_english, "zh": _iter_chinese, "ja": _iter_japanese}[language](trees)


def _iter_english_objects(trees: _Trees) -> Iterator[Links]:
    verbs, nouns = arcs = trees.find_arcs(Role.OBJECT, _VERB | {"AUX"}, NOUNS)
    clauses = trees.index_dependents(Role.COMPLEMENT_CLAUSE)
    # "regarding" and "including" are prepositions, and in "told the bank that" it is indirect.
    is_object = ~trees.match_role(verbs, Role.PREPOSITION) & (verbs < nouns)
    is_object &= ~trees.match_lemmas(verbs, {"be", "come", "seem"})
    is_object &= ~(trees.match_lemmas(verbs, _VERBS_OF_TELLING) & (clauses[verbs] > nouns))
    verbs, nouns = arcs = arcs.select_where(is_object)
    yield arcs
    # "read and sign the letter"
    first_verbs = trees.heads[verbs]
    is_shared = trees.match_role(verbs, Role.CONJUNCT) & (verbs - first_verbs == 2)
    is_shared &= trees.match_tags(first_verbs, _VERB)
    is_shared &= ~trees.match_lemmas(first_verbs, english.WITHOUT_OBJECT | {"try"})
    yield Links(first_verbs, nouns).select_where(is_shared)
    # ClearNLP makes "bank" in "let the bank know" the subject of a clause.
    verbs, predicates = trees.find_arcs(Role.COMPLEMENT_CLAUSE, _VERB)
    nouns = trees.index_dependents(Role.SUBJECT)[predicates]
    is_object = trees.match_lemmas(verbs, _CAUSATIVE_VERBS)
    is_object |= trees.index_dependents(Role.AUXILIARY, frozenset({"to"}))[predicates] > 0
    is_object &= (trees.index_dependents(Role.MARKER)[predicates] == 0) & (nouns > verbs)
    is_object &= ~trees.match_lemmas(verbs + 1, {"sure"})
    yield Links(verbs, nouns).select_where(is_object & trees.match_tags(nouns, NOUNS))


def _iter_english(trees: _Trees) -> PatternLinks:
    yield "object", join_links(_iter_english_objects(trees))
    arcs = trees.find_arcs(Role.PATIENT, _VERB, frozenset({"NOUN"}))
    yield "object", arcs.select_where(~trees.match_lemmas(arcs.first, english.STATIVE_PARTICIPLES))
    yield "subject", trees.find_arcs(Role.SUBJECT, _VERB, NOUNS).reverse()
    arcs = trees.find_arcs(Role.PREDICATIVE, _VERB, _VERB | _ADJ)
    is_auxiliary = trees.match_lemmas(arcs.first, english.SEMI_AUXILIARIES)
    yield "complement", arcs.select_where(~is_auxiliary | trees.match_tags(arcs.second, _ADJ))
    yield "phrasal", trees.find_arcs(Role.PARTICLE, _VERB)
    # Parsers label "away" and "back" as adverbs.
    arcs = trees.find_arcs(Role.ADVERB, _VERB)
    is_particle = trees.match_lemmas(arcs.second, english.PARTICLES) & (arcs.first < arcs.second)
    yield "phrasal", arcs.select_where(is_particle)
    governors, nouns = trees.find_arcs(Role.OBLIQUE, CONTENT_TAGS)
    ud_prepositions = trees.index_dependents(Role.CASE)[nouns]
    clear_governors, clear_prepositions = trees.find_arcs(Role.PREPOSITION, CONTENT_TAGS)
    clear_nouns = trees.index_dependents(Role.PREPOSITIONAL_OBJECT)[clear_prepositions]
    prepositions = np.r_[ud_prepositions, clear_prepositions]
    governors, nouns = np.r_[governors, clear_governors], np.r_[nouns, clear_nouns]
    is_phrase = trees.match_tags(prepositions, frozenset({"ADP"})) & (prepositions > governors)
    yield "preposition", Links(governors, prepositions).select_where(is_phrase)
    has_noun = trees.match_tags(nouns, NOUNS)
    yield "prep-object", Links(governors, nouns).select_where(is_phrase & has_noun)
    yield "preposition", trees.find_arcs(Role.CASE, NOUNS, frozenset({"ADP"})).reverse()
    yield "preposition", trees.find_arcs(Role.PREPOSITIONAL_OBJECT, frozenset({"ADP"}), NOUNS)


def _iter_chinese(trees: _Trees) -> PatternLinks:
    verbs, nouns = trees.find_arcs(Role.OBJECT, CONTENT_TAGS - {"PROPN"}, NOUNS)
    # The Stanford labels make the last conjunct the head. The first is the more reliable object.
    conjuncts = trees.index_dependents(Role.CONJUNCT)[nouns]
    is_earlier = (verbs < conjuncts) & (conjuncts < nouns) & trees.match_tags(conjuncts, NOUNS)
    nouns = np.where(is_earlier, conjuncts, nouns)
    # An object in a later clause is a parsing error.
    clause_indices = np.cumsum(trees.match_lemmas(np.arange(len(trees.heads)), {"，", ",", "；"}))
    is_object = clause_indices[verbs] == clause_indices[nouns]
    # The noun in 使经济发展 is the subject of the clause that follows.
    is_object &= trees.index_dependents(Role.COMPLEMENT_CLAUSE)[verbs] < nouns
    yield from chinese.split_predicatives(
        trees.scanner, Links(verbs, nouns).select_where(is_object)
    )
    yield "object", trees.find_arcs(Role.PATIENT, _VERB, NOUNS)
    # The Stanford labels attach 把 to the verb, and give the noun between them various labels.
    disposal_markers = trees.index_dependents(Role.AUXILIARY, frozenset({"把", "将"}))
    passive_markers = trees.index_dependents(Role.AUXILIARY, frozenset({"被"}))
    for role in (Role.SUBJECT, Role.UNSPECIFIED):
        verbs, nouns = arcs = trees.find_arcs(role, _VERB | _ADJ, NOUNS)
        is_object = (disposal_markers[verbs] > 0) & (disposal_markers[verbs] < nouns)
        is_object = is_object & (nouns < verbs) | (nouns < passive_markers[verbs])
        yield "object", arcs.select_where(is_object)
        if role == Role.SUBJECT:
            yield "subject", arcs.select_where(~is_object).reverse()
    yield "complement", trees.find_arcs(Role.RESULT, _VERB)
    markers = trees.index_dependents(Role.CASE)
    arcs = trees.find_arcs(Role.OBLIQUE, NOUNS, NOUNS)
    is_modifier = trees.match_lemmas(markers[arcs.second], {"的", "之"}) | (
        markers[arcs.second] == 0
    )
    yield "modifier", arcs.select_where(is_modifier).reverse()
    verbs, nouns = arcs = trees.find_arcs(Role.OBLIQUE, _VERB, NOUNS)
    is_object = trees.match_lemmas(markers[nouns], {"把", "将"})
    yield "object", arcs.select_where(is_object)
    yield "prep-object", arcs.select_where(~is_object & (markers[nouns] > 0)).reverse()


def _iter_japanese(trees: _Trees) -> PatternLinks:
    yield "object", trees.find_arcs(Role.OBJECT, _VERB, NOUNS).reverse()
    yield "modifier", trees.find_arcs(Role.OBLIQUE, NOUNS, NOUNS).reverse()
    yield "modifier", trees.find_arcs(Role.CLAUSE, NOUNS, _VERB | _ADJ).reverse()
    is_passive = trees.index_dependents(Role.AUXILIARY, japanese.PASSIVE_AUXILIARIES) > 0
    markers = trees.index_dependents(Role.CASE)
    for role in (Role.SUBJECT, Role.PATIENT, Role.OBLIQUE):
        arcs = trees.find_arcs(role, _VERB | _ADJ, NOUNS).reverse()
        for particle, pattern in japanese.PATTERN_BY_PARTICLE.items():
            links = arcs.select_where(trees.match_lemmas(markers[arcs.first], {particle}))
            if pattern == "subject":
                yield "object", links.select_where(is_passive[links.second])
                links = links.select_where(~is_passive[links.second])
            if pattern != "object":
                yield pattern, links
