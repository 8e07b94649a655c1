"""Rules of Chinese grammar that need no tags in context: separable words and function words."""

import re
from collections.abc import Iterable

from annotation.text.model import Tokens

FUNCTION_WORDS = frozenset(
    """的 地 得 之 了 着 过 所 等 们 吗 呢 吧 啊 呀 嘛 哦 啦 么 和 与 及 以及 或 或者 而 而且 并
    并且 但 但是 可是 不过 然而 因为 因 所以 因此 如果 虽然 即使 只要 只有 于是 则 且 在 于 以 为
    为了 从 把 被 对 对于 关于 向 由 由于 自 这 那 这个 那个 这些 那些 这样 那样 这里 那里
    哪 哪里 此 其 该 各 每 某 我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己 谁 什么 怎么
    怎样 个 一个 一些 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿 几 第一""".split()  # noqa: SIM905
)
"""Words that are nearly always grammatical. jieba's tags also give 道 and 点 to such classes."""

MAX_SEPARATED_TOKENS = 9
"""The maximum token count of a split word, from its verb to its object."""

_NUMBER = r"(?:好?几|多少|[一二两三四五六七八九十百千半\d]{1,4}[多几]?)"
_MEASURE = (
    r"(?:个多?(?:小时|钟头|月)?|[次回场通下顿趟遍番把张口声首支封份笔段节堂盘局杯碗件]|阵子?"
    r"|会儿?|点儿?|些|(?<![了过着])[天年夜晚]|小时|分钟|辈子)"
)
_GAP = re.compile(
    rf"""
    (?P<complement>[不得][了着上起成完通到好]|[完起错够通])?(?(complement)|[好上成到]?)
    (?P<aspect>过了|[了过着])?
    (?P<owner>[我你您他她咱]们?|人家|别人|自己|大家|谁)?
    (?:
        (?P<quantity>[这那哪]?{_NUMBER}?{_MEASURE}|什么|啥|多少|许多|很多|不少)
        (?:(?P<attribute>\w{{1,5}}的)|[大小好长]|(?P<modifier>\w{{1,2}}))??
      | (?P<one>一)
    )?
    (?P<possessive>的)?
    """,
    re.VERBOSE,
)
_MAX_GAP_LENGTH = 14
GAP_INITIALS = frozenset(
    "不得完起错够通好上成到过了着我你您他她咱人别自大谁这那哪几多一二两三四五六七八九十百千半"
    "个次回场下顿趟遍番把张口声首支封份笔段节堂盘局杯碗件阵会点些什啥许很0123456789０１２３４５６７８９"
)
# Results, directions and adverbs, which follow a verb without being its object.
_NON_OBJECTS = FUNCTION_WORDS | frozenset("出来去到上下进回起开成好完大小多少高有是不人年天次")

# Verbs that take a clause or another verb.
_NON_SEPARABLE_VERBS = FUNCTION_WORDS | frozenset("使让令能是要可应")
# Inside the verb's token, other characters form an unrelated word: 观点 is not 观 with 点.
_FUSED_GAP_INITIALS = frozenset("了过着个完起上好成到错够通不得一")

_NOUN_CUES = frozenset("的 之 个 项 种 些 朵 份 件 次 场 条 张 本 这 那 该 此 各 每 其".split())  # noqa: SIM905
_VERB_CUES = frozenset(
    "不 没 没有 未 别 要 能 会 可以 应 应该 必须 想 将 已 已经 正在 都 也 就 还 又 再 地 所 去 来".split()  # noqa: SIM905, E501
)
_DEGREE_ADVERBS = frozenset("很 太 最 更 挺 非常 十分 比较 相当 特别".split())  # noqa: SIM905
_ASPECT_MARKERS = frozenset("了着过")


def can_start_gap(text: str) -> bool:
    """Return whether the `text` that follows a verb may lead up to its object."""
    return not text or text[0] in GAP_INITIALS


def can_hold_verb(lemma: str) -> bool:
    """Return whether a token with `lemma` may be a verb and the start of a gap: 打, 打个."""
    return len(lemma) == 1 or lemma[1:2] in _FUSED_GAP_INITIALS


def can_be_separable(verb: str, object_: str) -> bool:
    """Return whether the lemmas `verb` and `object_` can form a separable word."""
    is_verb = len(verb) == 1 and verb not in _NON_SEPARABLE_VERBS
    return is_verb and object_ not in _NON_OBJECTS and object_.isalpha()


def is_separating_gap(gap: str, object_: str, is_known_verb: bool) -> bool:
    """Return whether the text `gap` can separate a verb from its `object_`: 了一个, 过, 他的.

    Unless `is_known_verb`, the gap must have an aspect marker, which only a verb takes.
    """
    if not gap or len(gap) > _MAX_GAP_LENGTH or not (match := _GAP.fullmatch(gap)):
        return False
    # Any two characters before a single one would match the end of an unrelated word.
    if match["modifier"] and len(object_) < 2:
        return False
    if match["possessive"] and not (match["owner"] or match["quantity"]):
        return False
    if match["aspect"]:
        return True
    return is_known_verb and bool(match["complement"] or match["quantity"] or match["possessive"])


def count_separated_tokens(
    verb: str, object_: str, lemmas: Iterable[str], is_known_verb: bool
) -> int:
    """Return how many of `lemmas` spell `verb`, a gap and `object_`, or 0 if none do.

    The first lemma starts with `verb`. Tokens may be joined in any way: 打个|电话, 见过面.
    """
    text = ""
    for token_count, lemma in enumerate(lemmas, 1):
        text += lemma
        gap = text[len(verb) : -len(object_)]
        if text.endswith(object_) and is_separating_gap(gap, object_, is_known_verb):
            return token_count
        if not can_start_gap(text[len(verb) :]):
            break
    return 0


def guess_tag_in_context(tokens: Tokens, first: int, stop: int) -> str:
    """Guess the part of speech of the `tokens` from `first` up to `stop` from their neighbours."""
    previous = tokens.lemmas[first - 1] if first else ""
    following = tokens.lemmas[stop] if stop < len(tokens) else ""
    is_quantified = bool(first) and tokens.tags[first - 1] in ("NUM", "PRON", "PART")
    if previous in _NOUN_CUES or (is_quantified and previous[-1] in _NOUN_CUES):
        return "NOUN"
    if previous in _DEGREE_ADVERBS:
        return "ADJ"
    if previous in _VERB_CUES or following in _ASPECT_MARKERS:
        return "VERB"
    return tokens.tags[stop - 1]
