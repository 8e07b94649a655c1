"""The closed word classes of Chinese, which jieba's fixed tags do not distinguish."""

import re
from enum import Flag, auto
from functools import lru_cache

from annotation.stats.grammar.scanner import build_lexicon, split_words


class Class(Flag):
    NOUN = auto()
    NAME = auto()
    VERBAL_NOUN = auto()
    """A verb that its context makes a noun: 经济的发展."""
    TIME = auto()
    VERB = auto()
    COPULA = auto()
    MODAL = auto()
    COMPLEMENT = auto()
    ADJ = auto()
    ADV = auto()
    FUNCTION_ADV = auto()
    DEGREE = auto()
    NUM = auto()
    MEASURE = auto()
    """A measure word, or one token of a numeral and a measure word: 一只."""
    DET = auto()
    PRON = auto()
    DE = auto()
    """的"""
    DI = auto()
    """地"""
    DEI = auto()
    """得"""
    ASPECT = auto()
    CONJ = auto()
    PREP = auto()
    BA = auto()
    BEI = auto()
    LOCALISER = auto()
    SUFFIX = auto()
    QUOTE = auto()
    PUNCT = auto()
    OTHER = auto()


C = Class

MEASURE_WORDS = split_words(
    "个 位 名 只 条 张 把 本 件 项 种 类 台 辆 架 艘 座 所 家 间 栋 幢 层 块 片 颗 粒 棵 株 朵 根 "
    "支 枝 双 对 副 套 批 群 份 封 篇 首 部 场 次 届 轮 顿 杯 瓶 碗 盘 匹 头 口 面 幅 门 道 段 节 "
    "句 笔 股 枚 盏 顶 扇 束 堆 串 滴 阵 番 起 则 款 组 处 户 袋 箱 盒 包 桶 通 趟 列 排 丝 线 点"
)
_QUANTITY = re.compile(r"[这那哪每各某第]?[一二两三四五六七八九十百千万几半数多]*(.)")
_IDIOM_LENGTH = 4
COMPLEMENTS = split_words(
    "住 好 完 掉 成 到 开 倒 死 破 碎 断 坏 透 满 准 清 赢 输 错 够 光 走 动 响 通 醒 伤 翻 遍 "
    "出 入 进 回 起 上 下 来 去 出来 出去 起来 下来 下去 上来 上去 进来 进去 过来 过去 回来 回去 "
    "懂 见 清楚 干净 不了 不住 不到"
)
LIGHT_VERBS = split_words(
    "进行 加以 予以 给予 开展 展开 受到 得到 遭到 遭受 获得 取得 作出 做出 加强 促进 推动 推进 "
    "加快 实行 实施 实现 提供 发生 产生 经过 接受 参加 参与 举行 深化 作 做 受 搞 提出 引起 造成"
)
"""Verbs whose object is often a verbal noun."""
WITHOUT_OBJECT = split_words(
    "认为 以为 觉得 说 指出 强调 希望 相信 决定 开始 继续 试图 企图 打算 宣布 使得 报道 看来 出生 "
    "死 工作 生活 努力 合作 据说 持续 向前"
)
"""Verbs that take a clause, a verb phrase or nothing."""
PIVOT_VERBS = split_words(
    "使 让 令 请 叫 要求 帮助 鼓励 引导 允许 邀请 组织 支持 号召 动员 促使 迫使 "
    "表示 发现 表明 有 没有"
)
"""Verbs whose object is often the subject of another verb: 请他吃饭."""
NEVER_NOMINAL = split_words(
    "进行 加以 予以 给予 达成 成为 具有 得到 受到 取得 作出 做出 表明 认为 属于 包括 没有 采取 举行"
)
POSTVERBAL_PREPOSITIONS = split_words("在 于 给 向 往 自 到")
AMBIGUOUS_VERBS = split_words("想 要 会 来 去 上 下 过 等")
"""Function words that are also main verbs."""
CLAUSE_HEADS = split_words(
    "人 时候 同时 过程 能力 方法 办法 方式 基础 关键 前提 情况 原因 目的 需要 机会 地方 时间 途径 "
    "手段 决心 愿望 重要性 必要性 角度 高度 行为 现象 消息 人员 人们 原则 方针 道路"
)
"""Nouns before which a verb, a noun and 的 are usually a clause: 打电话的人."""

_LEXICON = build_lexicon(
    {
        C.DE: "的 之",
        C.DI: "地",
        C.DEI: "得",
        C.ASPECT: "了 着 过",
        C.CONJ: "和 与 及 以及 或 或者 及其 、",
        C.BA: "把",
        C.BEI: "被",
        C.COPULA: "是 这是 那是 只是 就是 也是 都是 而是 不是 正是 还是 则是 为",
        C.MODAL: "要 会 能 能够 可以 可 可能 应 应该 应当 必须 须 愿意 敢 想 想要 不能 不会 不要 "
        "不得 不可 才能 将会 得以 难以 无法 未能 敢于 善于 就要 还要",
        C.FUNCTION_ADV: "不 没 未 也 都 就 才 还 又 再 已 已经 曾 曾经 将 正 正在 却 便 则 并 仍 "
        "仍然 只 仅 均 亦 即 共 所 而 来 去 还有 是否 一定 如何 怎样 怎么 总 既 且 先 一直 刚",
        C.DEGREE: "很 最 更 较 太 极 非常 十分 比较 更加 相当 极为 更为 最为",
        C.DET: "这 那 该 此 各 每 某 其 本 这些 那些 一些 其他 其它 所有 许多 很多 不少 任何 一切 "
        "整个 全部 这样 什么 有关 大量",
        C.LOCALISER: "上 下 中 里 内 外 前 后 间 时 旁 边 之中 之间 之后 之前 之下 之上 以后 以前 "
        "以来 以上 以下 期间 之一 之际 左右",
        C.TIME: "目前 现在 今天 昨天 明天 今年 去年 明年 当时 如今 最近 近日 日前 今后 后来 当前 "
        "年 月 日 天 今日 当天 上午 下午 晚上 近年来 同年 此时",
        C.SUFFIX: "们 等 等等 者 性 化 式 型",
        C.QUOTE: '“ ” 「 」 《 》 ‘ ’ " · -',
        C.PREP: "在 从 对 向 于 由 给 以 比 跟 往 自 据 按 按照 根据 通过 对于 关于 为了 随着 "
        "直到 直至 透过 例如 作为",
    }
)
FUNCTION_ADVERBS = frozenset(word for word, key in _LEXICON.items() if key == C.FUNCTION_ADV)
_CLASS_BY_TAG = build_lexicon(
    {
        C.NOUN: "NOUN",
        C.NAME: "PROPN X",
        C.VERB: "VERB",
        C.MODAL: "AUX",
        C.ADJ: "ADJ",
        C.ADV: "ADV",
        C.NUM: "NUM",
        C.DET: "DET",
        C.PRON: "PRON",
        C.PUNCT: "PUNCT",
    }
)


def extract_measure_word(lemma: str) -> str:
    """Return the measure word of a quantity such as 一只, or else `lemma`."""
    match = _QUANTITY.fullmatch(lemma)
    return match[1] if match and match[1] in MEASURE_WORDS else lemma


@lru_cache(maxsize=1 << 17)
def classify_token(lemma: str, tag: str) -> Class:
    if lemma in _LEXICON:
        return _LEXICON[lemma]
    if tag in ("NUM", "PRON", "DET") and extract_measure_word(lemma) != lemma:
        return C.MEASURE
    if tag == "ADV" and lemma == "没有":
        return C.FUNCTION_ADV
    if tag == "ADP":
        # The tag also covers words of place: 北部, 两侧.
        return C.PREP if len(lemma) == 1 else C.LOCALISER
    if tag == "X" and len(lemma) == _IDIOM_LENGTH and not lemma.isascii():
        return C.ADJ
    return _CLASS_BY_TAG.get(tag, C.OTHER)
