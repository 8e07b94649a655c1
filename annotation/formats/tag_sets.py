"""Recognise the tag set of a tagged corpus, and map its tags to coarse ones."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from annotation.text.tags import TAGS, build_prefix_table, to_coarse_tag

MIN_COVERAGE = 0.6
"""The share of a column's values that must belong to one tag set."""


class TagSet:
    """`pattern` matches its tags, and `prefixes_by_tag` lists lower-case prefixes by coarse tag."""

    def __init__(self, pattern: str, **prefixes_by_tag: str) -> None:
        self.pattern = re.compile(pattern)
        self._prefixes = build_prefix_table(prefixes_by_tag)
        self.map_tag = lru_cache(maxsize=1 << 12)(self._map_tag)

    def _map_tag(self, fine_tag: str) -> str:
        # The suffix lets a prefix that ends in "#" match one whole tag only.
        is_coarse = fine_tag in TAGS
        return fine_tag if is_coarse else to_coarse_tag(fine_tag[:40] + "#", self._prefixes)


UNIVERSAL = TagSet("|".join((*TAGS, "CONJ", "PRT")), CCONJ="conj", PART="prt")
# With the variants of TreeTagger and Sketch Engine: NP, PP, PPZ, VV*, VH* and IN/that.
PENN = TagSet(
    r"N[NP]P?S?Z?|V[BHV][DGNPZ]?|JJ[RS]?|RB[RS]?|PR?P[$Z]?|WP[$Z]?|IN(?:/that)?"
    r"|[PW]?DT|WRB|CC|CDZ?|EX|FW|LS|MD|POS|RP|SYM|TO|UH",
    NOUN="nn", PROPN="np nnp", VERB="vb vh vv", AUX="md", ADJ="jj", ADV="rb wrb", ADP="in rp",
    SCONJ="in/that", DET="dt pdt wdt", PRON="pr pp wp ex", CCONJ="cc", NUM="cd", INTJ="uh",
    PART="to pos",
)  # fmt: skip
_CLAWS5 = TagSet(
    r"(?:AJ[0CS]|AT0|AV[0PQ]|CJ[CST]|CRD|D(?:PS|T[0Q])|EX0|ITJ|NN[012]|NP0|ORD|PN[IPQX]|POS"
    r"|PR[FP]|TO0|UNC|V[BDHV][BDGINZ]|VM0|XX0|ZZ0)(?:-\w{3})?",
    NOUN="nn", PROPN="np", VERB="v", AUX="vm", ADJ="aj ord", ADV="av", ADP="pr avp", DET="at d",
    PRON="pn ex", CCONJ="cjc", SCONJ="cj", NUM="crd", INTJ="itj", PART="to pos xx",
)  # fmt: skip
_CLAWS7 = TagSet(
    r"(?i:(?:APPGE|AT1?|BCL|CCB?|CS[ANTW]?|D[ABD](?:[12RT]|QV?|QGE)?|EX|F[OUW]|GE|I[FIOW]|JJ[RT]?|JK"
    r"|M[CDF][12]?|N(?:D1|N[ABLOTU]?[12]?|P[DM]?[12]?)|PN\w{0,3}|PP[GHIXY]\w{0,2}|R[AEGLPRT]\w{0,2}"
    r"|TO|UH|V[BDHV](?:[0DGIMNRZ]|D[RZ]|[GN]K)|VMK?|XX|ZZ[12])(?:\d\d)?[@%]?)",
    NOUN="n", PROPN="np", VERB="v", AUX="vm", ADJ="j md", ADV="r", ADP="i rp", DET="a d",
    PRON="p ex", CCONJ="cc", SCONJ="cs bcl", NUM="m", INTJ="uh", PART="to ge xx",
)  # fmt: skip
_BROWN = TagSet(
    r"(?i:(?:A(?:B[LNX]|P|T)|BE(?:DZ?|[GMNRZ])?|C[CDS]|DO[DZ]?|DT[ISX]?|EX|HV[DGNZ]?|IN|JJ[RST]?|MD"
    r"|N[NPR]S?|OD|PN|PP(?:LS?|O|SS?)?|QLP?|RB[RT]?|R[NP]|TO|UH|VB[DGNZ]?|WDT|WP[OS]?|WQL|WRB)"
    r"[$*]*(?:[-+]\S+)?)",
    NOUN="nn nr", PROPN="np", VERB="vb be do hv", AUX="md", ADJ="jj od", ADV="rb rn ql wql wrb",
    ADP="in rp", DET="a dt wdt", PRON="p wp ex", CCONJ="cc", SCONJ="cs", NUM="cd", INTJ="uh",
    PART="to",
)  # fmt: skip
# With the extensions of ICTCLAS, jieba and LTP.
_PKU = TagSet(
    r"[a-z]|[A-Z]g|n(?:r[12fjt]?|sf?|[dghiltxz])|v(?:[dfgilnqx]|shi|you)|a[dgln]|r[grvyz][stv]?|mq"
    r"|q[tv]|u(?:de[123]|zhe|le|guo|suo|deng|[djlvz])|p(?:ba|bei)|cc|[bdt][gl]|eng|ws",
    NOUN="n t s j an", PROPN="nr ns nt nz nh ni", VERB="v", ADJ="a b z", ADV="d ad", ADP="p f nd",
    CCONJ="c", INTJ="e o", NUM="m", PART="u y h k q", PRON="r", X="nx eng",
)  # fmt: skip
# With the Penn-like tags of the Chinese treebanks of Universal Dependencies.
_CHINESE_TREEBANK = TagSet(
    r"A[DS]|BA|C[CDS]|DE[CGRV]|DT|ETC|FW|IJ|JJ|L[BC]|M|MSP|N[NRT]|O[DN]|PN?|PU|S[BP]|V[ACEV]"
    r"|NN[BP]|IN|RB|MD|PR[DP]|[PS]F[ANV]",
    NOUN="nn nt", PROPN="nr nnp", VERB="v", ADJ="va jj", ADV="ad rb", ADP="p lc ba lb sb in",
    AUX="md", CCONJ="cc", SCONJ="cs", DET="dt", INTJ="ij on", NUM="cd od", PRON="pn pr",
    PART="as de etc m sp nnb pf sf", PUNCT="pu",
)  # fmt: skip
_SINICA = TagSet(
    r"N[a-hv][a-z]{0,2}|V(?:[A-L]\w{0,3}|_\d+)|D[a-k]{0,3}|DE|SHI|C[ab][ab]?|[AIPT][a-d\d]{0,2}|FW",
    NOUN="n", PROPN="nb", VERB="v shi", ADJ="a vh", ADV="d", ADP="p ng", CCONJ="ca", SCONJ="cb",
    DET="ne", INTJ="i", NUM="neu", PART="de di t nf", PRON="nh",
)  # fmt: skip
# UniDic, IPADIC and JUMAN, with levels joined by hyphens.
JAPANESE = TagSet(
    r"(?:\w{1,3}詞|接[頭尾]辞|(?:補助)?記号|空白|フィラー|特殊|未知語|その他)(?:[-,.].*)?",
    NOUN="名詞", PROPN="名詞-固有名詞 名詞-人名 名詞-地名 名詞-組織名", NUM="名詞-数",
    PRON="代名詞 名詞-代名詞 指示詞", VERB="動詞", ADJ="形容詞 形状詞 名詞-形容動詞語幹",
    ADV="副詞 指示詞-副詞", DET="連体詞 指示詞-連体詞", CCONJ="接続詞", INTJ="感動詞 フィラー",
    ADP="助詞", AUX="助動詞 判定詞", PART="接頭 接尾辞 名詞-接尾", SYM="記号",
)  # fmt: skip
# Sketch Engine's English names for the tags of UniDic and ChaSen.
_JAPANESE_IN_ENGLISH = TagSet(
    r"(?:[NPV]|A(?:d[jnv]|i|na|ux)|Conj|Interj|Pr(?:ef|on)|Suff|(?:Sups|S)ym)(?:\.[\w.]+)?",
    NOUN="n", PROPN="n.prop", NUM="n.num", PRON="pron n.pron", VERB="v", ADJ="ai ana adj n.ana",
    ADV="adv", DET="adn", CCONJ="conj", INTJ="interj", ADP="p. p#", AUX="aux",
    PART="pref suff n.suff", SYM="sym supsym",
)  # fmt: skip

_TAG_SETS = {
    "en": (UNIVERSAL, PENN, _CLAWS5, _BROWN, _CLAWS7),
    "zh": (UNIVERSAL, _PKU, _CHINESE_TREEBANK, _SINICA),
    "ja": (UNIVERSAL, JAPANESE, _JAPANESE_IN_ENGLISH),
}


def detect_tag_set(language: str, word_tags: Iterable[str]) -> TagSet | None:
    """Return the tag set that covers most of `word_tags`, or None if none has `MIN_COVERAGE`.

    `word_tags` are the tags of a sample of tokens other than punctuation.
    """
    counts = Counter(word_tags)
    coverages = {
        tag_set: sum(count for tag, count in counts.items() if tag_set.pattern.fullmatch(tag))
        for tag_set in _TAG_SETS[language]
    }
    best = max(coverages, key=coverages.__getitem__)
    return best if coverages[best] >= max(1, MIN_COVERAGE * counts.total()) else None
