"""Tag patterns for Japanese, over UniDic's short units."""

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
from annotation.stats.relations import RELATIONS
from annotation.text.encoded_columns import Integers


class Class(Flag):
    NOUN = auto()
    FORMAL_NOUN = auto()
    PRON = auto()
    NUM = auto()
    COUNTER = auto()
    AFFIX = auto()
    VERB = auto()
    AUX = auto()
    PASSIVE = auto()
    COPULA = auto()
    ADJ = auto()
    ADV = auto()
    DET = auto()
    CASE = auto()
    NO = auto()
    TE = auto()
    FOCUS = auto()
    CONJ = auto()
    COMMA = auto()
    QUOTE = auto()
    OTHER = auto()


C = Class
_NOUNS = C.NOUN | C.FORMAL_NOUN
_COMPOUND = _NOUNS | C.NUM | C.COUNTER | C.AFFIX
_PHRASES = _COMPOUND | C.PRON | C.DET | C.ADV | C.ADJ | C.COPULA | C.QUOTE
_PHRASES |= C.CASE | C.NO | C.FOCUS | C.CONJ

PATTERN_BY_PARTICLE = {
    relation.particle: pattern for pattern, relation in RELATIONS["ja"].items() if relation.particle
}
PASSIVE_AUXILIARIES = split_words("れる られる")
_LIGHT_VERBS = split_words("する 為る できる 出来る いたす 致す いただく 頂く くださる 下さる")
_FUNCTION_WORDS = build_lexicon(
    {
        C.CASE: " ".join(PATTERN_BY_PARTICLE),
        C.NO: "の",
        C.TE: "て",
        C.FOCUS: "も など のみ だけ ばかり しか さえ こそ ほど くらい ぐらい ずつ",
        C.CONJ: "や および 及び または 又は ならびに 並びに",
        C.PASSIVE: " ".join(PASSIVE_AUXILIARIES),
        C.COPULA: "だ です",
        C.COMMA: "、 , ，",
        C.QUOTE: "「 」 『 』 “ ” ( ) （ ） ・",
        C.AFFIX: "たち 達 ら 等 さん 氏 的 目",
    }
)
_FORMAL_NOUNS = split_words(
    "こと 事 もの ため 為 よう ところ わけ はず ほか とき ころ うち とも 場合 際 あと"
)
_COUNTERS = split_words(
    "本 枚 個 人 名 台 冊 匹 頭 羽 件 軒 杯 隻 機 基 棟 戸 通 点 足 着 組 つ 社 校 曲 粒 発 両 種類"
)
_COMPOUND_PARTICLE_VERBS = split_words(
    "つく 就く よる 因る 依る 拠る おく 於く 対する 関する とる 際する わたる"
)
_CIRCUMSTANCES = split_words("中心 きっかけ 契機 機 はじめ 初め もと 基 背景 理由 前 対象 目的")
_INTRANSITIVE = split_words("ある 有る いる 居る なる 成る")
_CLASS_BY_TAG = build_lexicon(
    {
        C.NOUN: "NOUN PROPN",
        C.PRON: "PRON",
        C.NUM: "NUM",
        C.AFFIX: "PART",
        C.VERB: "VERB",
        C.AUX: "AUX",
        C.ADJ: "ADJ",
        C.ADV: "ADV",
        C.DET: "DET",
    }
)


@lru_cache(maxsize=1 << 17)
def classify_token(lemma: str, tag: str) -> Class:
    if tag == "NOUN" and lemma in _FORMAL_NOUNS:
        return C.FORMAL_NOUN
    if tag not in ("NOUN", "PROPN", "VERB") and lemma in _FUNCTION_WORDS:
        return _FUNCTION_WORDS[lemma]
    return _CLASS_BY_TAG.get(tag, C.OTHER)


def iter_links(scanner: Scanner) -> PatternLinks:
    _correct_classes(scanner)
    yield from _iter_case_links(scanner)
    modifiers = scanner.find_all(C.NOUN | C.ADJ | C.DET | C.VERB)
    links = scanner.link_forward(modifiers, C.AUX | C.PASSIVE | C.COPULA, C.NOUN)
    # A stem directly before a noun, as in 出選手, is shorter than the attributive form.
    is_stem = scanner.sequence.lengths[links.first] < scanner.map_lemmas(links.first, len)
    is_stem &= scanner.match_class(links.first, C.VERB | C.ADJ) & (links.second == links.first + 1)
    yield "modifier", links.select_where(~is_stem)
    genitives = scanner.find_all(C.NO)
    heads = scanner.skip_forward(genitives + 1, C.NOUN) - 1
    has_head = heads > genitives
    yield (
        "modifier",
        Links(genitives - 1, heads).select_where(
            has_head & scanner.match_class(genitives - 1, C.NOUN)
        ),
    )
    yield (
        "measure",
        Links(genitives - 1, heads).select_where(
            has_head & scanner.match_class(genitives - 1, C.COUNTER)
        ),
    )
    yield "adverb", scanner.link_forward(scanner.find_all(C.ADV), C.CASE | C.FOCUS, C.VERB | C.ADJ)
    yield "adverb", scanner.link_forward(scanner.find_all(C.ADJ), C.COPULA, C.VERB)
    conjunctions = scanner.find_all(C.CONJ | C.CASE)
    heads = scanner.skip_forward(conjunctions + 1, C.NOUN) - 1
    is_pair = scanner.match_class(conjunctions, C.CONJ) | scanner.match_lemmas(conjunctions, {"と"})
    is_pair &= scanner.match_class(conjunctions - 1, C.NOUN) & (heads > conjunctions)
    is_pair &= ~scanner.match_class(heads + 1, C.VERB)
    yield "coordination", Links(conjunctions - 1, heads).select_where(is_pair)


def _correct_classes(scanner: Scanner) -> None:
    """Identify verbal nouns, auxiliary verbs, compound particles, counters and noun suffixes."""
    verbs = scanner.find_all(C.VERB)
    light_verbs = verbs[scanner.match_lemmas(verbs, _LIGHT_VERBS)]
    light_verbs = light_verbs[scanner.match_class(light_verbs - 1, C.NOUN | C.AFFIX)]
    scanner.set_class(light_verbs, C.AUX)
    scanner.set_class(light_verbs - 1, C.VERB)
    # について, によって, として
    is_particle = scanner.match_lemmas(verbs, _COMPOUND_PARTICLE_VERBS)
    is_particle &= scanner.match_lemmas(verbs - 1, {"に"})
    is_particle |= (
        scanner.match_lemmas(verbs, {"する"})
        & scanner.match_lemmas(verbs - 1, {"と"})
        & scanner.match_class(verbs + 1, C.TE)
        & ~scanner.match_lemmas(verbs + 2, {"いる", "おる", "くる", "いく"})
    )
    particles = verbs[is_particle]
    has_te = scanner.match_class(particles + 1, C.TE)
    scanner.set_class(np.r_[particles - 1, particles, particles[has_te] + 1], C.FOCUS)
    verbs = scanner.find_all(C.VERB)
    # 食べている, 走り続ける, である: the first verb takes the arguments.
    is_auxiliary = scanner.match_class(verbs - 1, C.TE | C.VERB | C.AUX)
    is_auxiliary |= scanner.match_class(verbs - 1, C.COPULA) & scanner.match_lemmas(verbs, {"ある"})
    scanner.set_class(verbs[is_auxiliary], C.AUX)
    units = scanner.find_all(C.NUM) + 1
    units = units[scanner.match_class(units, C.NOUN | C.AFFIX)]
    scanner.set_class(units[scanner.match_lemmas(units, _COUNTERS)], C.COUNTER)


def _iter_case_links(scanner: Scanner) -> PatternLinks:
    """Link each noun with a case particle to the next predicate."""
    particles = scanner.find_all(C.CASE)
    nouns = scanner.skip_backward(particles - 1, C.QUOTE | C.FOCUS | C.AFFIX)
    has_noun = scanner.match_class(nouns, _NOUNS | C.PRON | C.COUNTER)
    particles, nouns = particles[has_noun], nouns[has_noun]
    patterns = list(PATTERN_BY_PARTICLE.values())
    indices = scanner.map_lemmas(particles, list(PATTERN_BY_PARTICLE).index)
    for index, pattern in enumerate(patterns):
        links = Links(nouns, particles).select_where(indices == index)
        if pattern == "object":
            yield pattern, Links(*_find_transitive_verbs(scanner, links))
            continue
        # Another phrase may intervene after an argument, but と and は attach too freely.
        gap = C.ADV | C.FOCUS | C.CASE
        if pattern not in ("particle-to", "particle-wa"):
            gap = _PHRASES & ~(C.COPULA | C.ADJ)
        targets = C.VERB | C.ADJ if pattern in ("subject", "particle-wa") else C.VERB
        predicates = scanner.skip_forward(links.second + 1, gap)
        is_attributive = scanner.match_class(predicates, C.ADJ) & (predicates > links.second + 1)
        is_linked = scanner.match_class(predicates, targets) & ~is_attributive
        if pattern != "subject":
            # Before a subject, a phrase sets the scene: 各地で被害が出る, 東京を中心に雨が降る.
            last_cases = scanner.skip_backward(predicates - 1, gap & ~C.CASE)
            is_linked &= (last_cases <= links.second + 1) | scanner.match_lemmas(last_cases, {"を"})
            is_linked &= ~scanner.match_lemmas(links.first, _CIRCUMSTANCES)
        links = Links(links.first, predicates).select_where(is_linked)
        if pattern == "subject":
            is_passive = scanner.match_class(
                scanner.skip_forward(links.second + 1, C.AUX), C.PASSIVE
            )
            is_near = scanner.skip_forward(links.first + 2, C.ADV | C.QUOTE) >= links.second
            yield "object", links.select_where(is_passive & is_near)
            links = links.select_where(~is_passive)
        yield pattern, links


def _find_transitive_verbs(scanner: Scanner, links: Links) -> tuple[Integers, Integers]:
    """Return the nouns of `links`, which end in を, and the verbs that govern them."""
    verbs = scanner.skip_forward(links.second + 1, _PHRASES | C.COMMA)
    # を中心に and をきっかけに have no verb, and the next one may have its own object.
    last_cases = scanner.skip_backward(verbs - 1, (_PHRASES | C.COMMA) & ~C.CASE)
    is_object = scanner.match_class(verbs, C.VERB)
    is_object &= (last_cases == links.second) | ~scanner.match_lemmas(last_cases, {"を"})
    is_object &= ~scanner.match_lemmas(verbs, _INTRANSITIVE)
    is_object &= ~(
        scanner.match_lemmas(links.second + 1, _CIRCUMSTANCES)
        & scanner.match_lemmas(links.second + 2, {"に"})
        & (verbs > links.second + 3)
    )
    return links.first[is_object], verbs[is_object]


GRAMMAR = TagGrammar(
    classify_token,
    iter_links,
    C.CASE | C.NO | C.TE | C.AUX | C.COPULA | C.FOCUS,
    frozenset({"measure"}),
)
