"""Cues to the readings of frequent Chinese characters whose reading depends on their sense.

pypinyin knows the readings of fixed words, but reads 很长 and 两行 by each character's default.
The table is model-labelled.
"""

from typing import NamedTuple


class PolyphoneReading(NamedTuple):
    pinyin: str
    tags: tuple[str, ...]
    """The parts of speech that have this reading by default."""
    contexts: str
    """A regular expression for a phrase in which the character has this reading."""
    meanings: str
    """A regular expression for the definition or the synonyms of a sense with this reading."""


def _make_reading(pinyin: str, tags: str, contexts: str, meanings: str) -> PolyphoneReading:
    """Build a reading from space-separated alternatives. English `meanings` match word starts."""
    keywords = (rf"\b{keyword}" if keyword.isascii() else keyword for keyword in meanings.split())
    return PolyphoneReading(
        pinyin, tuple(tags.split()), "|".join(contexts.split()), "|".join(keywords)
    )


_NUMERALS = "0-9一二两三四五六七八九十百千几每"

# A character's first reading is its default.
_READINGS = {
    "行": [
        ("xíng", "VERB ADJ", "[不还就真也都才]行 行[不得了礼路船车]",
         "走 可以 能干 做 办 旅 walk go\\b travel ok all.right capable conduct perform behavio"),
        ("háng", "NOUN", f"[{_NUMERALS}这那哪换转改各本同]行 行[字树诗距]",
         "排 列 业 银行 商 店 机构 row line profession trade business firm bank shop industry"),
    ],
    "长": [
        ("cháng", "ADJ ADV", "[很太较最更多真越不变拉延加]长 长的?(时间|距离|头发|发|裙|路|达|约)",
         "距离 长度 久 短 优点 擅 long length strong.point forte"),
        ("zhǎng", "VERB", "长[得出高胖满了着在大草毛牙肉叶锈个] 长(知识|见识|身体)",
         "生长 发育 成长 增 领导 负责人 辈 年纪 grow increase chief head leader elder senior"),
    ],
    "重": [
        ("zhòng", "ADJ NOUN", "[很太较最更多真加]重 重[达量病伤]",
         "重量 分量 程度 重要 heavy weight serious importan"),
        ("chóng", "ADV", f"重[写做来建读启回返] [{_NUMERALS}]重", "再 重复 层 again repeat layer"),
    ],
    "还": [
        ("hái", "ADV", "还[有是在没要会能可不很]", "仍 更 尚 still yet also even"),
        ("huán", "VERB", "还[钱书债款给清贷]", "归还 返回 偿 回报 return repay pay.back give.back"),
    ],
    "得": [
        ("dé", "VERB", "得[到了分奖病]", "得到 获 obtain get gain"),
        ("de", "PART", "得[很好快慢多]", "补语 助词 particle complement"),
        ("děi", "AUX", "[就还总可]得", "必须 需要 must have.to need"),
    ],
    "地": [
        ("dì", "NOUN", "[种扫块]地 地[上下里]", "土地 地面 地区 ground earth land place"),
        ("de", "PART", "地[说走看]", "助词 状语 particle adverbial"),
    ],
    "好": [
        ("hǎo", "ADJ ADV", "[很真最不太]好", "优点 满意 good well"),
        ("hào", "VERB", "好[学客酒胜]", "喜爱 喜欢 爱好 fond"),
    ],
    "调": [
        ("diào", "NOUN", "调[到往走任来兵]", "调动 分派 曲调 声调 transfer tune tone melody"),
        ("tiáo", "VERB", "调[高低好味色匀价] 调(音量|温度)", "调整 调节 配合 adjust mix blend"),
    ],
    "种": [
        ("zhǒng", "NOUN", f"[{_NUMERALS}这那各多]种", "种子 类 seed kind type species"),
        ("zhòng", "VERB", "种[地田树花菜了上下]", "种植 栽 plant grow cultivat"),
    ],
    "数": [
        ("shù", "NOUN NUM", "数[十百千万年]", "数目 几 number figure several"),
        ("shǔ", "VERB", "数[钱一不了数]", "查点 计算 列举 count enumerat"),
    ],
    "教": [
        ("jiāo", "VERB", "教[书课我你他她学]", "传授 teach"),
        ("jiào", "NOUN", "[信传]教", "宗教 教育 religio"),
    ],
    "只": [
        ("zhǐ", "ADV", "只[有是要能会]", "仅 only merely just"),
        ("zhī", "NOUN", f"[{_NUMERALS}这那]只", "量词 单独 classifier measure.word"),
    ],
    "乐": [
        ("lè", "ADJ VERB", "乐[了得坏]", "快乐 笑 happy laugh joy"),
        ("yuè", "NOUN", "[奏配]乐", "音乐 music"),
    ],
    "干": [
        ("gàn", "VERB", "干[活工事什得]", "做 主体 do\\b work trunk"),
        ("gān", "ADJ", "[很晒擦吹烤风]干", "水分 干燥 dry dried"),
    ],
    "背": [
        ("bèi", "NOUN", "背(课文|单词|诗)", "背部 反面 背诵 back\\b recite memoriz"),
        ("bēi", "VERB", "背[包起上] 背(书包|孩子|债)", "驮 负担 carry burden"),
    ],
    "弹": [
        ("tán", "VERB", "弹(钢琴|吉他|琴|起|出)", "弹奏 弹性 pluck play flick spring"),
        ("dàn", "NOUN", "[中投]弹", "子弹 炸弹 bullet bomb shell"),
    ],
    "空": [
        ("kōng", "ADJ", "空[瓶房箱手]", "天空 没有 empty sky air"),
        ("kòng", "NOUN VERB", "[有没抽]空 空出", "空闲 腾 free.time spare vacat"),
    ],
    "倒": [
        ("dǎo", "VERB", "[摔跌打推病]倒 倒[下在闭]", "横躺 垮 失败 fall collapse topple"),
        ("dào", "ADV", "倒[水茶酒是] 倒垃圾", "颠倒 倾 反而 pour reverse upside contrary"),
    ],
}  # fmt: skip

POLYPHONES = {
    character: [_make_reading(*reading) for reading in readings]
    for character, readings in _READINGS.items()
}
