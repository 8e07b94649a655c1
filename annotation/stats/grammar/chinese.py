"""Tag patterns for Chinese. jieba's tags ignore context, so the rules first correct them."""

import numpy as np

from annotation.stats.grammar import chinese_lexicon as lexicon
from annotation.stats.grammar.chinese_lexicon import Class as C
from annotation.stats.grammar.scanner import Links, PatternLinks, Scanner, TagGrammar
from annotation.text.encoded_columns import Integers

_NOUNS = C.NOUN | C.NAME | C.VERBAL_NOUN
_ADVERBS = C.ADV | C.FUNCTION_ADV | C.DEGREE
_QUANTIFIERS = C.NUM | C.MEASURE | C.DET
_PHRASE = _NOUNS | _QUANTIFIERS | C.TIME | C.ADJ | C.DEGREE | C.PRON | C.SUFFIX | C.QUOTE | C.CONJ
_PREDICATE_GAP = _ADVERBS | C.MODAL
_CLAUSE = ~(C.PUNCT | C.OTHER)


def iter_links(scanner: Scanner) -> PatternLinks:
    _identify_verbs(scanner)
    _identify_function_words(scanner)
    _identify_verbal_nouns(scanner)
    verbs = scanner.find_all(C.VERB)
    yield from split_predicatives(scanner, _link_following_objects(scanner, verbs))
    yield from _iter_preposed_object_links(scanner)
    yield "subject", _link_subjects(scanner)
    yield from _iter_modifier_links(scanner)
    adverbs = scanner.find_all(C.ADV | C.DEGREE)
    yield "adverb", scanner.link_forward(adverbs, C.DI, C.VERB | C.ADJ)
    adjectives = scanner.find_all(C.ADJ)
    yield "adverb", scanner.link_forward(adjectives, C.DI, C.VERB)
    complements = scanner.find_all(C.COMPLEMENT)
    yield "complement", scanner.link_backward(complements, C.DEI | C.ASPECT | _ADVERBS, C.VERB)
    measure_words = scanner.find_all(C.MEASURE)
    measured = _link_phrase_heads(scanner, measure_words, _NOUNS | C.ADJ | C.DEGREE | C.QUOTE)
    # In 一位老人手捧鲜花 the short noun starts the predicate.
    is_apposed = scanner.match_class(measured.second - 1, _NOUNS)
    is_apposed &= scanner.sequence.lengths[measured.second] == 1
    yield "measure", measured.select_where(~is_apposed)
    yield from _iter_preposition_links(scanner)
    conjunctions = scanner.find_all(C.CONJ)
    for word_class in (C.NOUN | C.NAME, C.VERB | C.VERBAL_NOUN, C.ADJ):
        # In 经济发展和社会进步 the conjuncts are the heads of the two compounds.
        heads = scanner.skip_forward(conjunctions + 1, _NOUNS) - 1
        is_compound = scanner.match_class(conjunctions - 2, _NOUNS) & (heads > conjunctions)
        links = Links(conjunctions - 1, np.where(is_compound, heads, conjunctions + 1))
        is_pair = scanner.match_class(links.first, word_class)
        yield (
            "coordination",
            links.select_where(is_pair & scanner.match_class(links.second, word_class)),
        )


def split_predicatives(scanner: Scanner, objects: Links) -> PatternLinks:
    """Yield `objects` by pattern: the noun after a verb such as 成为 or 位于 is a complement."""
    is_complement = scanner.map_lemmas(objects.first, lambda verb: verb.endswith(("为", "于"))) > 0
    yield "complement", objects.select_where(is_complement)
    yield "object", objects.select_where(~is_complement)


def _identify_function_words(scanner: Scanner) -> None:
    """Identify the measure words, complements and markers that are also other words."""
    units = scanner.find_all(C.NUM | C.DET) + 1
    scanner.set_class(units[scanner.match_lemmas(units, lexicon.MEASURE_WORDS)], C.MEASURE)
    verbs = scanner.find_all(C.VERB)
    # 打好, 打不开, 打得很好
    is_potential = scanner.match_lemmas(verbs + 1, {"不", "得"})
    following = scanner.skip_forward(verbs + 1 + is_potential, C.DEGREE)
    is_complement = scanner.match_lemmas(following, lexicon.COMPLEMENTS)
    is_complement |= scanner.match_class(verbs + 1, C.DEI) & scanner.match_class(following, C.ADJ)
    # 来 and 去 before a verb mark a purpose, and 好的 is a modifier.
    is_complement &= ~(
        scanner.match_class(following, C.FUNCTION_ADV) & scanner.match_class(following + 1, C.VERB)
    )
    is_complement &= is_potential | (following == verbs + 1)
    scanner.set_class(following[is_complement], C.COMPLEMENT)
    markers = scanner.find_all(C.FUNCTION_ADV)
    markers = markers[scanner.match_class(markers + 1, _NOUNS | _QUANTIFIERS)]
    scanner.set_class(markers[scanner.match_lemmas(markers, {"将"})], C.BA)
    scanner.set_class(markers[scanner.match_lemmas(markers, {"就"})], C.PREP)


def _identify_verbs(scanner: Scanner) -> None:
    """Identify the verbs that have another fixed tag: 可以节省燃料, 想办法, 过了一年."""
    nouns = scanner.find_all(C.NOUN | C.ADV)
    nouns = nouns[scanner.sequence.lengths[nouns] <= 3]
    # 了 also ends a sentence: 买毛衣了.
    is_verb = scanner.match_class(nouns + 1, C.ASPECT) & scanner.match_class(nouns + 2, _PHRASE)
    is_verb |= (
        scanner.match_class(nouns - 1, C.MODAL | C.FUNCTION_ADV | C.DI)
        & ~scanner.match_lemmas(nouns - 1, lexicon.AMBIGUOUS_VERBS)
        & scanner.match_class(nouns + 1, _PHRASE)
    )
    # 秘书连夜整理材料
    is_verb |= (
        scanner.match_class(nouns - 1, C.ADV)
        & scanner.match_class(nouns + 1, C.NOUN)
        & ~scanner.match_class(nouns - 2, C.VERB | C.ASPECT | C.DE | C.MEASURE | C.PREP | C.COPULA)
        & scanner.match_class(nouns, C.NOUN)
    )
    scanner.set_class(nouns[is_verb], C.VERB)
    words = scanner.find_all(C.MODAL | C.FUNCTION_ADV | C.LOCALISER | C.ASPECT | C.SUFFIX)
    words = words[scanner.match_lemmas(words, lexicon.AMBIGUOUS_VERBS)]
    is_verb = scanner.match_class(words + 1, _NOUNS | C.ASPECT | C.PRON | C.MEASURE)
    # After a noun it is a localiser or a suffix, and after a verb an aspect marker.
    is_verb &= scanner.match_class(words, C.MODAL) | scanner.match_class(
        words - 1, _PREDICATE_GAP | C.PRON
    )
    scanner.set_class(words[is_verb], C.VERB)


def _identify_verbal_nouns(scanner: Scanner) -> None:
    """Identify the verbs of two or more characters that stand inside a noun phrase."""
    verbs = scanner.find_all(C.VERB | C.ADV)
    verbs = verbs[scanner.sequence.lengths[verbs] > 1]
    verbs = verbs[~scanner.match_class(verbs + 1, C.ASPECT | C.COMPLEMENT | C.DEI)]
    verbs = verbs[~scanner.match_lemmas(verbs, lexicon.NEVER_NOMINAL)]
    # Each pass reaches one more verb of a phrase such as 体制改革试点工作.
    for _ in range(3):
        # 经济的发展, 一项决定, 新的重大突破
        previous = scanner.skip_backward(verbs - 1, C.ADJ | C.QUOTE)
        is_nominal = scanner.match_class(previous, C.DE | C.MEASURE | C.DET)
        governors = scanner.skip_backward(verbs - 1, _PHRASE & ~C.PRON)
        ends_phrase = ~scanner.match_class(verbs + 1, (_PHRASE | C.VERB) & ~C.CONJ)
        # 深化体制改革, 进行研究
        is_object = scanner.match_class(governors, C.VERB | C.ASPECT | C.COMPLEMENT)
        is_object &= ~scanner.match_lemmas(governors, lexicon.WITHOUT_OBJECT | lexicon.PIVOT_VERBS)
        is_object &= scanner.match_lemmas(governors, lexicon.LIGHT_VERBS) | (
            (scanner.sequence.lengths[governors] > 1) | scanner.match_class(governors, C.ASPECT)
        ) & (ends_phrase | (governors < verbs - 1))
        # In 花了半年收集材料 the quantity is the whole object.
        is_object &= ~scanner.match_class(verbs - 1, C.NUM | C.TIME)
        is_object &= ~scanner.match_lemmas(verbs - 1, {"时间", "半年"})
        # 促进中国的经济发展, but 工地的材料涨价 has no other predicate.
        is_modified = scanner.match_class(governors, C.DE | C.COPULA) & (governors < verbs - 1)
        is_modified &= ~scanner.match_class(verbs + 1, _QUANTIFIERS)
        outer_governors = scanner.skip_backward(governors, _PHRASE | C.DE | C.LOCALISER)
        is_modified &= scanner.match_class(outer_governors, _CLAUSE) | scanner.match_class(
            verbs + 1, _PREDICATE_GAP | C.VERB | C.COPULA | C.DE | C.LOCALISER
        )
        # 在经济发展中
        is_modified |= (
            scanner.match_class(governors, C.PREP)
            & scanner.match_class(verbs - 1, C.NOUN | C.VERBAL_NOUN)
            & scanner.match_class(verbs + 1, C.LOCALISER | C.CONJ | C.VERB | C.MODAL)
        )
        is_nominal |= (is_object | is_modified) & ~scanner.match_class(verbs, C.ADV)
        is_nominal &= ~scanner.match_class(verbs, C.ADV) | ~scanner.match_class(verbs + 1, C.VERB)
        scanner.set_class(verbs[is_nominal], C.VERBAL_NOUN)
        verbs = verbs[~is_nominal]


def _find_last_nouns(scanner: Scanner, starts: Integers, ends: Integers) -> Integers:
    """Return the head noun of each phrase from `starts` up to `ends`, or 0 if it has none."""
    heads = scanner.skip_backward(ends - 1, _PHRASE & ~(_NOUNS | C.PRON))
    return np.where((heads >= starts) & scanner.match_class(heads, _NOUNS), heads, 0)


def _skip_noun_phrases(scanner: Scanner, starts: Integers) -> Integers:
    return scanner.skip_forward(starts, _PHRASE | C.DE)


def _link_phrase_heads(scanner: Scanner, markers: Integers, phrase: C) -> Links:
    """Link each of `markers` to the head of the phrase that follows it."""
    heads = _find_last_nouns(scanner, markers + 1, scanner.skip_forward(markers + 1, phrase | C.DE))
    return Links(markers, heads).select_where(heads > 0)


def _link_following_objects(scanner: Scanner, verbs: Integers) -> Links:
    verbs = verbs[~scanner.match_lemmas(verbs, lexicon.WITHOUT_OBJECT)]
    starts = scanner.skip_forward(verbs + 1, C.ASPECT | C.COMPLEMENT)
    # A verb before 的 modifies the noun that follows.
    is_open = ~scanner.match_class(starts, C.DE | C.CONJ | C.LOCALISER)
    verbs, starts = verbs[is_open], starts[is_open]
    first_ends = scanner.skip_forward(starts, _PHRASE)
    near_heads = _find_last_nouns(scanner, starts, first_ends)
    # A clause may modify the object: 打了一个很久没有打的电话.
    markers = scanner.skip_forward(first_ends, _CLAUSE & ~(C.DE | C.COPULA))
    has_aspect = scanner.match_class(starts - 1, C.ASPECT)
    is_modified = scanner.match_class(markers, C.DE) & (
        (markers == first_ends)
        | scanner.match_class(first_ends, C.LOCALISER) & (markers == first_ends + 1)
        | has_aspect
        | (near_heads == 0) & (first_ends > starts)
        | scanner.match_class(starts, C.PREP) & (scanner.sequence.lengths[verbs] > 1)
    )
    ends = _skip_noun_phrases(scanner, markers + 1)
    far_heads = np.where(is_modified, _find_last_nouns(scanner, markers + 1, ends), 0)
    # 把握时代的脉搏 has the object 脉搏, but in 打电话的人 the verb is in a relative clause.
    previous = scanner.skip_backward(verbs - 1, _ADVERBS)
    is_relative = scanner.match_class(previous, C.VERB | C.COPULA | C.ASPECT | C.PREP | C.MEASURE)
    is_relative |= scanner.match_lemmas(far_heads, lexicon.CLAUSE_HEADS)
    is_relative |= scanner.match_class(ends, C.COPULA | C.MODAL | C.FUNCTION_ADV)
    is_relative &= ~has_aspect & (near_heads > 0)
    is_far = (far_heads > 0) & ~is_relative
    # Of coordinated objects, the first is the verb's most reliable one.
    phrase_starts = np.where(is_far, markers + 1, starts)
    conjunctions = scanner.skip_forward(phrase_starts, (_PHRASE | C.DE) & ~C.CONJ)
    heads = np.where(is_far, far_heads, near_heads)
    is_coordinated = (conjunctions < heads) & scanner.match_class(conjunctions - 1, _NOUNS)
    heads = np.where(is_coordinated, conjunctions - 1, heads)
    return Links(verbs, heads).select_where(heads > 0)


def _iter_preposed_object_links(scanner: Scanner) -> PatternLinks:
    """Yield the objects of 把问题解决 and 问题被他解决."""
    markers = scanner.find_all(C.BA)
    ends = _skip_noun_phrases(scanner, markers + 1)
    heads = _find_last_nouns(scanner, markers + 1, ends)
    verbs = scanner.skip_forward(ends, _ADVERBS | C.DI)
    yield (
        "object",
        Links(verbs, heads).select_where(scanner.match_class(verbs, C.VERB) & (heads > 0)),
    )
    heads, markers = scanner.link_backward(
        scanner.find_all(C.BEI), _PREDICATE_GAP | C.QUOTE | C.SUFFIX, _NOUNS
    )
    verbs = scanner.skip_forward(markers + 1, _PHRASE | _ADVERBS | C.DI)
    yield "object", Links(verbs, heads).select_where(scanner.match_class(verbs, C.VERB))


def _link_subjects(scanner: Scanner) -> Links:
    predicates = scanner.find_all(C.VERB | C.ADJ)
    is_attributive = scanner.match_class(predicates, C.ADJ)
    is_attributive &= scanner.match_class(predicates + 1, _NOUNS | C.DE | C.DI | C.VERB | C.ADJ)
    links = scanner.link_backward(predicates[~is_attributive], _PREDICATE_GAP | C.SUFFIX, _NOUNS)
    # A noun that a verb or a preposition governs is not the subject of the next verb.
    governors = scanner.skip_backward(links.first, _PHRASE | C.DE)
    is_governed = scanner.match_class(
        governors, C.VERB | C.ASPECT | C.COMPLEMENT | C.PREP | C.BA | C.COPULA
    )
    return links.select_where(
        ~is_governed | scanner.match_lemmas(governors, lexicon.WITHOUT_OBJECT)
    )


def _iter_modifier_links(scanner: Scanner) -> PatternLinks:
    modifiers = scanner.find_all(_NOUNS | C.ADJ)
    compounds = scanner.link_forward(modifiers, C(0), _NOUNS)
    is_after_name = scanner.match_class(compounds.first, C.NAME)
    yield (
        "modifier",
        compounds.select_where(~is_after_name | (scanner.sequence.lengths[compounds.second] > 1)),
    )
    markers = scanner.find_all(C.DE)
    markers = markers[scanner.match_class(markers - 1, _NOUNS | C.ADJ)]
    heads = _find_last_nouns(
        scanner, markers + 1, scanner.skip_forward(markers + 1, _NOUNS | C.ADJ)
    )
    yield "modifier", Links(markers - 1, heads).select_where(heads > 0)


def _iter_preposition_links(scanner: Scanner) -> PatternLinks:
    prepositions = scanner.find_all(C.PREP)
    postverbal = prepositions[scanner.match_lemmas(prepositions, lexicon.POSTVERBAL_PREPOSITIONS)]
    yield "preposition", scanner.link_backward(postverbal, C(0), C.VERB)
    localisers = scanner.find_all(C.LOCALISER)
    # 时 follows a clause, whose last noun is incidental.
    localisers = localisers[~scanner.match_lemmas(localisers, {"时"})]
    yield "preposition", scanner.link_backward(localisers, C(0), _NOUNS)
    phrases = _link_phrase_heads(scanner, prepositions, _PHRASE)
    yield "preposition", phrases
    # 用手打, 在心里想
    verbs = scanner.skip_forward(phrases.second + 1, C.LOCALISER | _ADVERBS)
    is_preverbal = scanner.match_class(verbs, C.VERB) & ~scanner.match_class(
        phrases.first - 1, C.VERB
    )
    # Before 的 the verb is part of the phrase: 对经济发展的影响.
    is_preverbal &= ~scanner.match_class(verbs + 1, C.DE) | (verbs > phrases.second + 1)
    yield "prep-object", Links(phrases.second, verbs).select_where(is_preverbal)


GRAMMAR = TagGrammar(
    lexicon.classify_token,
    iter_links,
    C.DE | C.CONJ | C.COPULA,
    frozenset({"measure", "complement", "preposition"}),
)
