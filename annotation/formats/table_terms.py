"""The names that tables in English, Chinese and Japanese give to columns and to their values."""

import re
import unicodedata
from functools import lru_cache

from annotation.text.languages import LANGUAGES
from annotation.text.tags import parse_pos, to_coarse_tag

# The Traditional and Japanese forms of the characters in the names below.
_TO_SIMPLIFIED = str.maketrans(
    "詞語條標義項編號釋類題註脈見單単動連數歎嘆專區別態狀處時間擬聲訓練測試習評內開結終級備側後"
    "關劃資據體屬員來頭彙籤鍵碼願氣",
    "词语条标义项编号释类题注脉见单单动连数叹叹专区别态状处时间拟声训练测试习评内开结终级备侧后"
    "关划资据体属员来头汇签键码愿气",
)


@lru_cache(maxsize=1 << 10)
def normalise_term(term: str) -> str:
    """Return `term` without case, width, punctuation or the choice of script."""
    folded = unicodedata.normalize("NFKC", term).lower().translate(_TO_SIMPLIFIED)
    return re.sub(r"[\W_]+", "", folded)


def _invert(names_by_value: dict[str, str]) -> dict[str, str]:
    return {
        normalise_term(name): value
        for value, names in names_by_value.items()
        for name in (value, *names.split())
    }


COLUMN_ALIASES = {
    "lemma": "word headword 词 词语 词目 词条 目标词 多义词 歧义词 词汇 单词 词头 字词 中心词 "
    "見出し語 見出し 対象語 語彙素",
    "sense": "senses senseid senseno sensenumber sensekey label 义项号 义项编号 义项序号 义项id "
    "词义编号 词义代码 語義番号 語義id 义项 词义 語義 标签 ラベル",
    "pos": "partofspeech upos 词性 词类 品詞",
    # If there is a column of sense numbers, a column headed 义项 or 語義 contains the definitions.
    "gloss": "definition meaning 释义 解释 語釈 定義 意味 意思 含义 义项 词义 語義",
    "text": "sentence content 文本 句子 正文 本文 内容 语句 语境 上下文 テキスト "
    "文 文脈 例句 用例 例文",
    "title": "标题 题目 タイトル",
    "source": "来源 出处 出典",
    "date": "日期 日付",
    "id": "编号 番号",
    "left": "leftcontext 左文 上文 左语境 左文脈 前文脈",
    "target": "kwic node keyword 关键词 キー",
    "right": "rightcontext 右文 下文 右语境 右文脈 後文脈",
    "start": "startoffset 开始 起始 开始位置 起始位置",
    "end": "endoffset 结束 结束位置 終了 終了位置",
    "split": "partition subset 划分 数据集 資料集 分割",
    "synonyms": "synonym 同义词 近义词 同義語 類義語 類語",
    "examples": "example 例句 用例 例文 例子 示例",
    "related": "相关词 関連語",
    "parent": "parentid parentsense subsenseof 上级义项 上位語義 親語義",
    "classes": "语义类 意味分類",
    "annotator": "标注者 标注员 标注人 作業者 アノテーター",
    "collocate": "搭配词 共起語",
    "side": "位置 方向",
    "note": "备注 備考",
}
"""For each column, its other headings in order of priority. A heading matches in either script."""

_POS_NAMES = _invert(
    {
        "NOUN": "名 名词 时间词 处所词 名动词 普通名詞 サ変名詞",
        "PROPN": "propernoun 专名 专有名词 人名 地名 固有名詞",
        "VERB": "vt vi 动 动词 及物动词 不及物动词 自動詞 他動詞",
        "ADJ": "形 形容词 区别词 状态词 属性词 形容動詞 形動 形状詞 イ形容詞 ナ形容詞",
        "ADV": "副 副词",
        "ADP": "preposition prep postposition 介 介词 前置詞",
        "AUX": "auxiliary modal 助动 助动词",
        "CCONJ": "conjunction 连 连词 连接词 接続詞",
        "DET": "determiner article 限定词 冠词 連体詞",
        "INTJ": "interjection interj 叹 叹词 感叹词 感動詞",
        "NUM": "numeral number 数 数词 数量词",
        "PRON": "pronoun 代 代词 代名词",
    }
)
# Each analyser maps these classes in its own way, so they are given as its corpora's tags.
_FILE_TAGS = {
    "zh": _invert({"q": "量 量词 classifier measureword", "u": "助 助词 particle", "y": "语气词"})
    | _invert({"o": "拟声 拟声词 象声词", "i": "成语", "f": "方位词", "v": "助动 助动词 能愿动词"}),
    "ja": _invert({"助詞": "助 particle"}),
    "en": _invert({"rp": "particle"}),
}
_FILE_TAG_PATTERNS = {
    "zh": "[a-z]{1,2}",
    "ja": r"\w+詞(?:[-,、・/].*)?|接[頭尾]辞",
    "en": "[A-Z]{2,3}",
}

_SPLIT_NAMES = _invert(
    {
        "train": "training trn 训练 学習 トレーニング",
        "test": "testing tst 测试 评测 テスト 評価",
    }
)
_SPLIT_SUFFIX = re.compile(r"(?:用)?(?:set|data|split|集|数据|资料|语料|データ|セット)?$")
_VALUE_NAMES = _invert(
    {
        "left": "左 左侧 前",
        "right": "右 右侧 后",
        "yes": "y true 1 是 はい",
    }
)


@lru_cache(maxsize=1 << 10)
def parse_table_pos(name: str, language: str) -> str | None:
    """Return the part of speech that `name` denotes in a table of `language`, or None."""
    if (pos := parse_pos(name.removesuffix("."))) is not None:
        return pos
    term = normalise_term(name)
    prefixes = LANGUAGES[language].file_tag_prefixes
    if file_tag := _FILE_TAGS[language].get(term):
        # A class that the analyser has no tag for matches any token.
        return "" if (pos := to_coarse_tag(file_tag, prefixes)) == "X" else pos
    if term in _POS_NAMES:
        return _POS_NAMES[term]
    is_file_tag = re.fullmatch(_FILE_TAG_PATTERNS[language], name)
    return pos if is_file_tag and (pos := to_coarse_tag(name, prefixes)) != "X" else None


@lru_cache(maxsize=1 << 10)
def parse_split(name: str) -> str:
    """Return "train" or "test" for any name of those splits, or else `name` in lower case."""
    return _SPLIT_NAMES.get(_SPLIT_SUFFIX.sub("", normalise_term(name)), name.strip().lower())


def parse_choice(value: str) -> str:
    """Return the English name of a side or of "yes", or else `value` in lower case."""
    return _VALUE_NAMES.get(normalise_term(value), value.lower())
