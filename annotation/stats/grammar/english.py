"""Tag patterns for English."""

import re
from enum import Flag, auto
from functools import lru_cache

import numpy as np

from annotation.stats.grammar.scanner import (
    Links,
    PatternLinks,
    Scanner,
    TagGrammar,
    build_lexicon,
    split_words,
)
from annotation.stats.grammar.sequence import Mask
from annotation.text.encoded_columns import Integers


class Class(Flag):
    NOUN = auto()
    VERB = auto()
    BE = auto()
    AUX = auto()
    ADJ = auto()
    ADV = auto()
    FUNCTION_ADV = auto()
    DET = auto()
    NUM = auto()
    PRON = auto()
    GENITIVE = auto()
    PREP = auto()
    PARTICLE = auto()
    TO = auto()
    CONJ = auto()
    RELATIVE = auto()
    COMMA = auto()
    QUOTE = auto()
    HYPHEN = auto()
    OTHER = auto()


C = Class
_ADVERBS = C.ADV | C.FUNCTION_ADV
_PREMODIFIERS = C.DET | C.NUM | C.ADJ | C.QUOTE
_VERB_GROUP = C.AUX | C.BE | _ADVERBS

FUNCTION_ADVERBS = split_words(
    "not n't also then now just only even still already so too as however here there ever never "
    "yet thus therefore again when where why how else perhaps maybe rather both either first "
    "instead indeed though anyway please more most less least much all about no once"
)
PARTICLES = split_words("up out off down away back apart aside forward together around along")
_PARTICLES_WITHOUT_OBJECT = split_words("over on in through by about across round")
_LEXICON = build_lexicon(
    {
        C.COMMA: ",",
        C.QUOTE: "\" “ ” `` '' $ #",
        C.HYPHEN: "- /",
        C.CONJ: "and or &",
        C.RELATIVE: "which who",
        C.BE: "be 'm 're",
        C.DET: "my your his its our their a an the other another such same own many few several "
        "more most much less",
        C.AUX: "cannot ought",
        C.OTHER: "than",
    }
)
_CLASS_BY_TAG = build_lexicon(
    {
        C.NOUN: "NOUN PROPN",
        C.VERB: "VERB",
        C.AUX: "AUX",
        C.ADJ: "ADJ",
        C.ADV: "ADV",
        C.DET: "DET",
        C.NUM: "NUM",
        C.PRON: "PRON",
        C.PREP: "ADP",
    }
)
WITHOUT_OBJECT = split_words(
    "go come become seem appear remain look arrive happen occur exist live die stay sit stand "
    "lie rise fall wait talk listen agree belong depend sound think hope guess suppose wish"
)
_CLAUSE_TAKING = split_words(
    "say think know believe hope guess suppose mean suggest claim feel find realize hear show "
    "ensure assume note report argue insist indicate reveal notice discover wonder admit "
    "agree understand wish"
)
SEMI_AUXILIARIES = split_words("have go use")
"""As in have to, be going to and used to."""
STATIVE_PARTICIPLES = split_words(
    "base locate situate call name know suppose mean involve concern relate associate "
    "interest surprise please satisfy disappoint impress excite worry marry bear"
)
"""Verbs whose passive mostly describes a state: the firm is based in Leeds."""
_ALWAYS_TRANSITIVE = split_words("take put bring hand send throw")
_DITRANSITIVE = split_words("give send tell offer show bring hand lend teach owe grant cost pay")
_ADJECTIVE_TAKING = split_words(
    "become seem appear remain look feel sound get make keep stay turn grow prove go come fall"
)
_ARTICLES_AND_POSSESSIVES = split_words("a an the my your his its our their")
_TIME_NOUNS = split_words(
    "today tomorrow yesterday tonight monday tuesday wednesday thursday friday saturday sunday"
)
_PERIOD_NOUNS = split_words("year month week day night morning evening weekend summer time")
_PERIOD_DETERMINERS = split_words("last next this every each")
_DOUBLES_CONSONANT = re.compile(r"^(?:[^aeiou]|qu)*[aeiou][^aeiouwxy]$|(?:mit|fer|cur|pel|trol)$")


@lru_cache(maxsize=1 << 17)
def classify_token(lemma: str, tag: str) -> Class:
    if lemma in ("'s", "'") and tag != "VERB":
        return C.GENITIVE
    if lemma == "to" and tag != "ADP":
        return C.TO
    if lemma in PARTICLES and tag in ("ADP", "ADV", "PART"):
        return C.PARTICLE
    if lemma in FUNCTION_ADVERBS and tag in ("ADV", "PART"):
        return C.FUNCTION_ADV
    if lemma == "that" and tag in ("SCONJ", "PRON"):
        return C.RELATIVE
    return _LEXICON.get(lemma) or _CLASS_BY_TAG.get(tag, C.OTHER)


def iter_links(scanner: Scanner) -> PatternLinks:
    _correct_classes(scanner)
    verbs = scanner.find_all(C.VERB)
    yield "object", _link_objects(scanner, verbs)
    yield from _iter_subject_links(scanner, verbs)
    nouns = scanner.find_all(C.NOUN)
    modifiers = scanner.find_all(C.ADJ)
    modifiers = modifiers[scanner.match_class(scanner.skip_forward(modifiers, C.ADJ), C.NOUN)]
    yield "modifier", Links(modifiers, scanner.skip_forward(modifiers, C.ADJ | C.NOUN) - 1)
    yield "modifier", scanner.link_forward(modifiers, C.ADJ, C.NOUN)
    yield "modifier", scanner.link_forward(nouns, C(0), C.NOUN)
    adverbs = scanner.find_all(C.ADV)
    yield "adverb", scanner.link_forward(adverbs, C(0), C.VERB | C.ADJ)
    adverbs = adverbs[~scanner.match_class(adverbs + 1, C.VERB | C.ADJ | C.ADV | C.NUM | C.DET)]
    yield "adverb", scanner.link_backward(adverbs, C.PRON | _ADVERBS, C.VERB).reverse()
    main_verbs = verbs[~scanner.match_lemmas(verbs, SEMI_AUXILIARIES)]
    yield "complement", scanner.link_forward(main_verbs, C.TO, C.VERB)
    predicative = scanner.link_forward(
        verbs[scanner.match_lemmas(verbs, _ADJECTIVE_TAKING)], C.PRON | _ADVERBS, C.ADJ
    )
    following = scanner.skip_forward(predicative.second, C.ADJ)
    yield "complement", predicative.select_where(~scanner.match_class(following, C.NOUN))
    particles = scanner.find_all(C.PARTICLE)
    particles = particles[~scanner.match_lemmas(particles + 1, {"of"})]
    yield "phrasal", scanner.link_backward(particles, C.PRON, C.VERB)
    yield from _iter_preposition_links(scanner)
    yield from _iter_coordination_links(scanner)


def _correct_classes(scanner: Scanner) -> None:
    """Identify auxiliaries, participles before a noun, and prepositions that are particles."""
    verbs = scanner.find_all(C.VERB)
    auxiliaries = verbs[scanner.match_lemmas(verbs, {"have", "do", "'ve"})]
    next_words = scanner.skip_forward(auxiliaries + 1, _ADVERBS | C.PRON)
    scanner.set_class(auxiliaries[scanner.match_class(next_words, C.VERB | C.BE)], C.AUX)
    # The tagger takes many imperatives and infinitives for nouns: "please forward a copy".
    words = scanner.find_all(C.NOUN | C.ADJ | C.ADV)
    is_verb = scanner.match_class(words - 1, C.AUX | C.TO) | scanner.match_lemmas(
        words - 1, {"please", "to", "i", "we", "they"}
    )
    is_verb &= scanner.match_lemmas(words + 1, _ARTICLES_AND_POSSESSIVES)
    scanner.set_class(words[is_verb], C.VERB)
    is_attributive = scanner.match_class(verbs - 1, C.ADJ | C.GENITIVE | C.HYPHEN)
    is_attributive |= scanner.match_lemmas(verbs - 1, {"a", "an", "the"})
    is_attributive |= scanner.match_class(verbs - 1, C.ADV) & scanner.match_class(
        verbs - 2, C.DET | C.GENITIVE
    )
    scanner.set_class(verbs[is_attributive & scanner.match_class(verbs + 1, C.NOUN | C.ADJ)], C.ADJ)
    prepositions = scanner.find_all(C.PREP)
    prepositions = prepositions[scanner.match_lemmas(prepositions, _PARTICLES_WITHOUT_OBJECT)]
    has_object = scanner.match_class(
        prepositions + 1, _PREMODIFIERS | C.NOUN | C.PRON | C.VERB | C.RELATIVE | _ADVERBS
    )
    # In "took over the bank" the noun phrase is the object that the verb needs.
    has_object &= ~(
        scanner.match_lemmas(prepositions - 1, _ALWAYS_TRANSITIVE)
        & scanner.match_lemmas(prepositions, {"over", "on"})
        & ~scanner.match_class(prepositions - 2, C.BE)
    )
    scanner.set_class(prepositions[~has_object], C.PARTICLE)


def _find_phrase_heads(scanner: Scanner, starts: Integers) -> Integers:
    """Return the head of the noun phrase at each of `starts`, or a position that is no noun."""
    ends = scanner.skip_forward(starts, _PREMODIFIERS)
    for _ in range(3):
        ends = scanner.skip_forward(ends, C.NOUN)
        # The phrase goes on in "the bank's loans", "a very long time" and "long, hard work".
        is_after_adjective = scanner.match_class(ends - 1, C.ADJ)
        continues = scanner.match_class(ends, C.GENITIVE | C.HYPHEN) & (ends > starts)
        continues &= scanner.match_class(ends + 1, C.NOUN | C.ADJ | C.NUM)
        continues |= scanner.match_class(ends + 1, C.ADJ) & (
            is_after_adjective & scanner.match_class(ends, C.COMMA | C.CONJ)
            | scanner.match_class(ends, _ADVERBS) & ~scanner.match_class(ends - 1, C.NOUN)
            | scanner.match_class(ends, _ADVERBS) & (ends == starts)
        )
        if not continues.any():
            break
        ends[continues] = scanner.skip_forward(ends[continues] + 1, _PREMODIFIERS)
    heads = scanner.skip_forward(ends, C.NOUN) - 1
    heads -= scanner.match_lemmas(heads, _TIME_NOUNS)
    return np.where(heads >= starts, heads, 0)


def _link_objects(scanner: Scanner, verbs: Integers) -> Links:
    verbs = verbs[~scanner.match_lemmas(verbs, WITHOUT_OBJECT)]
    starts = verbs + 1
    starts += scanner.match_class(starts, C.PARTICLE) | scanner.match_lemmas(starts, {"only"})
    # An indirect object: "gave him a book", "gave the boy a book".
    starts += scanner.match_class(starts, C.PRON) & scanner.match_lemmas(verbs, _DITRANSITIVE)
    heads = _find_phrase_heads(scanner, starts)
    has_second = scanner.match_lemmas(verbs, _DITRANSITIVE) & (heads > 0)
    has_second &= scanner.match_class(heads + 1, C.DET | C.NUM)
    heads[has_second] = _find_phrase_heads(scanner, heads[has_second] + 1)
    # The phrase may be the subject of a clause: "said the bank was closed".
    next_words = scanner.skip_forward(heads + 1, _ADVERBS)
    is_subject = scanner.match_lemmas(verbs, _CLAUSE_TAKING)
    is_subject &= scanner.match_class(next_words, C.VERB | C.AUX | C.BE)
    is_adverbial = scanner.match_lemmas(heads, _PERIOD_NOUNS)
    is_adverbial &= scanner.match_lemmas(heads - 1, _PERIOD_DETERMINERS)
    is_adverbial |= scanner.match_lemmas(heads + 1, {"ago"})
    # Inversion, as in "how do banks work" and '", said the manager'.
    is_subject |= scanner.match_lemmas(verbs, {"do"}) & scanner.match_class(next_words, C.VERB)
    is_subject |= scanner.match_class(verbs - 1, C.QUOTE | C.COMMA) & scanner.match_lemmas(
        verbs, _CLAUSE_TAKING
    )
    # A name after "a city called" is a complement, and "regarding" is a preposition.
    is_complement = scanner.match_lemmas(verbs, {"call", "name"}) & (heads == verbs + 1)
    is_complement &= scanner.match_class(verbs - 1, C.NOUN | C.BE)
    is_complement |= scanner.match_lemmas(verbs, {"regard", "concern"}) & ~scanner.match_class(
        verbs - 1, C.PRON | C.AUX | C.TO
    )
    is_object = scanner.match_class(heads, C.NOUN) & ~(is_subject | is_adverbial | is_complement)
    return Links(verbs, heads).select_where(is_object)


def _get_present_participle_length(lemma: str) -> int:
    drops_e = lemma.endswith("e") and not lemma.endswith("ee")
    return len(lemma) + len("ing") - drops_e + bool(_DOUBLES_CONSONANT.search(lemma))


def _match_present_participles(scanner: Scanner, verbs: Integers) -> Mask:
    """Tokens keep no inflection, but the -ing form of a verb is longer than its others."""
    lengths = scanner.map_lemmas(verbs, _get_present_participle_length)
    is_irregular = scanner.match_lemmas(verbs, {"write", "hide", "ride", "bite"})
    return np.asarray((scanner.sequence.lengths[verbs] == lengths) & ~is_irregular)


def _iter_subject_links(scanner: Scanner, verbs: Integers) -> PatternLinks:
    """Yield subjects, and the subjects of passives as objects."""
    nouns, verbs = scanner.link_backward(verbs, _VERB_GROUP | C.RELATIVE, C.NOUN)
    has_auxiliary = scanner.skip_backward(verbs - 1, _ADVERBS) > nouns
    # In "the owner of the bank said", the subject precedes the prepositional phrase.
    before_phrase = scanner.skip_backward(nouns, _PREMODIFIERS | C.NOUN | C.GENITIVE)
    is_embedded = scanner.match_class(before_phrase, C.PREP | C.VERB | C.PARTICLE)
    is_embedded &= ~scanner.match_lemmas(before_phrase, _CLAUSE_TAKING)
    is_embedded &= ~scanner.match_class(nouns + 1, C.RELATIVE)
    nouns = np.where(is_embedded, before_phrase - 1, nouns)
    is_valid = ~is_embedded | scanner.match_class(before_phrase, C.PREP) & has_auxiliary
    is_valid &= scanner.match_class(nouns, C.NOUN)
    is_participle = _match_present_participles(scanner, verbs)
    is_passive = scanner.match_class(scanner.skip_backward(verbs - 1, _ADVERBS), C.BE)
    is_passive &= ~is_participle & ~scanner.match_lemmas(verbs, WITHOUT_OBJECT)
    is_event = ~scanner.match_lemmas(verbs, STATIVE_PARTICIPLES)
    yield "object", Links(verbs, nouns).select_where(is_valid & is_passive & is_event)
    # "steps taken by the bank" and "a bank offering loans" have no finite verb.
    is_reduced = ~has_auxiliary & (is_participle | scanner.match_lemmas(verbs + 1, {"by"}))
    yield "subject", Links(nouns, verbs).select_where(is_valid & ~is_passive & ~is_reduced)


def _iter_preposition_links(scanner: Scanner) -> PatternLinks:
    prepositions = scanner.find_all(C.PREP)
    heads = _find_phrase_heads(scanner, prepositions + 1)
    has_noun = scanner.match_class(heads, C.NOUN)
    yield "preposition", Links(prepositions, heads).select_where(has_noun)
    governors = prepositions - 1 - scanner.match_class(prepositions - 1, C.PRON)
    has_governor = scanner.match_class(governors, C.VERB)
    has_governor |= scanner.match_class(prepositions - 1, C.NOUN | C.ADJ)
    # After a verb, "by" marks the agent of any passive.
    has_governor &= ~(
        scanner.match_lemmas(prepositions, {"by"}) & scanner.match_class(governors, C.VERB)
    )
    yield "preposition", Links(governors, prepositions).select_where(has_governor)
    yield "prep-object", Links(governors, heads).select_where(has_governor & has_noun)


def _iter_coordination_links(scanner: Scanner) -> PatternLinks:
    conjunctions = scanner.find_all(C.CONJ)
    previous = conjunctions - 1
    nouns = Links(previous, _find_phrase_heads(scanner, conjunctions + 1))
    is_noun_pair = scanner.match_class(previous, C.NOUN) & scanner.match_class(nouns.second, C.NOUN)
    yield "coordination", nouns.select_where(is_noun_pair)
    for word_class in (C.VERB, C.ADJ, C.ADV):
        is_pair = scanner.match_class(previous, word_class)
        is_pair &= scanner.match_class(conjunctions + 1, word_class)
        yield "coordination", Links(previous, conjunctions + 1).select_where(is_pair)


GRAMMAR = TagGrammar(classify_token, iter_links, C.DET | C.CONJ | C.BE | C.AUX)
