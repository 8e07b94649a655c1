"""Grammatical relations from tag patterns and from dependencies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.stats.cooccurrence import get_contexts
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation
from annotation.stats.grammar import find_links
from annotation.stats.grammar.sequence import TokenSequence
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.patterns import match_collocations
from annotation.stats.relations import RELATIONS
from annotation.stats.shard import write_text_shard
from annotation.text.columns import TokenColumns
from annotation.text.languages import get_analyser
from annotation.text.model import Sentence, Word
from annotation.text.tags import TAGS
from tests.support.texts import make_parsed_sentence, make_sentence


def list_pairs(language, *sentences):
    """Return the links of `sentences` by pattern, each as its two lemmas joined by a space."""
    sequence = TokenSequence.from_columns(TokenColumns.from_sentences(sentences))
    return {
        pattern: [
            " ".join(sequence.vocabulary[sequence.lemmas[position]] for position in pair)
            for pair in zip(*links, strict=True)
        ]
        for pattern, links in find_links(sequence, language).items()
    }


@pytest.mark.parametrize(
    ("language", "text", "pattern", "expected"),
    [
        ("zh", "我们要把握时代的脉搏。", "object", ["把握 脉搏"]),
        ("zh", "他打了一个很长的电话。", "object", ["打 电话"]),
        ("zh", "买苹果的人走了。", "object", ["买 苹果"]),
        ("zh", "他们把问题解决了。", "object", ["解决 问题"]),
        ("zh", "问题被他们解决了。", "object", ["解决 问题"]),
        ("zh", "问题被他们解决了。", "subject", []),
        ("zh", "我们进行了研究。", "object", ["进行 研究"]),
        ("zh", "经济迅速发展。", "subject", ["经济 发展"]),
        ("zh", "我们牢牢把握机遇。", "adverb", ["牢牢 把握"]),
        ("zh", "我们要把握好机遇。", "complement", ["把握 好"]),
        ("zh", "我们要把握好机遇。", "object", ["把握 机遇"]),
        ("zh", "他成为教师。", "complement", ["成为 教师"]),
        ("zh", "他买了3辆汽车。", "measure", ["辆 汽车"]),
        ("zh", "机遇和风险都有。", "coordination", ["机遇 风险", "风险 机遇"]),
        ("zh", "他在学校学习。", "prep-object", ["学校 学习"]),
        ("zh", "他在学校学习。", "preposition", ["在 学校"]),
        ("ja", "手紙を友達に昨日送った。", "object", ["手紙 送る"]),
        ("ja", "予算が承認された。", "object", ["予算 承認"]),
        ("ja", "予算が承認された。", "subject", []),
        ("ja", "東京を中心に雨を観測した。", "object", ["雨 観測"]),
        ("ja", "地震をきっかけに混乱が続いた。", "object", []),
        ("ja", "米を食料として送った。", "object", ["米 送る"]),
        ("ja", "問題について話した。", "particle-ni", []),
        ("ja", "家から出ていった。", "particle-kara", ["家 出る"]),
        ("ja", "3本の鉛筆がある。", "measure", ["本 鉛筆"]),
        ("ja", "ゆっくり歩く。", "adverb", ["ゆっくり 歩く"]),
        ("en", "She took the bank's money.", "object", ["take money"]),
        ("en", "She gave the boy a book.", "object", ["give book"]),
        ("en", "Several steps were taken.", "object", ["take step"]),
        ("en", "The firm is based in the city.", "object", []),
        ("en", "The banks were taking risks.", "subject", ["bank take"]),
        ("en", "He said the bank was closed.", "object", ["close bank"]),
        ("en", "The owner of the bank has left.", "subject", ["owner leave"]),
        ("en", "He took off his coat.", "phrasal", ["take off"]),
        ("en", "He took off his coat.", "object", ["take coat"]),
        ("en", "We took it into account.", "prep-object", ["take account"]),
        ("en", "They take it seriously.", "adverb", ["seriously take"]),
        ("en", "They seem happy.", "complement", ["seem happy"]),
    ],
)
def test_tag_patterns_find_relations_in_raw_text(language, text, pattern, expected):
    sentence = Sentence(text, get_analyser(language).tokenise_sentence(text))
    assert list_pairs(language, sentence)[pattern] == expected


@pytest.mark.parametrize(
    ("language", "parse", "expected"),
    [
        ("en", "step/NOUN/3/nsubj:pass be/AUX/3/aux:pass take/VERB/0/root "
         "in/ADP/5/case haste/NOUN/3/obl",
         {"object": ["take step"], "prep-object": ["take haste"],
          "preposition": ["take in", "in haste"]}),
        ("en", "step/NOUN/3/nsubjpass be/AUX/3/auxpass take/VERB/0/root "
         "in/ADP/3/prep haste/NOUN/4/pobj",
         {"object": ["take step"], "prep-object": ["take haste"],
          "preposition": ["take in", "in haste"]}),
        ("en", "boy/NOUN/2/nsubj take/VERB/0/root wet/ADJ/4/amod coat/NOUN/2/dobj off/ADP/2/prt",
         {"subject": ["boy take"], "object": ["take coat"], "modifier": ["wet coat"],
          "phrasal": ["take off"]}),
        ("en", "take/VERB/0/root away/ADV/1/advmod", {"phrasal": ["take away"]}),
        ("en", "let/VERB/0/root bank/NOUN/3/nsubj know/VERB/1/ccomp",
         {"object": ["let bank"], "subject": ["bank know"]}),
        ("zh", "把/ADP/2/case 门/NOUN/3/obl:patient 打/VERB/0/root 开/VERB/3/compound:vv",
         {"object": ["打 门"], "complement": ["打 开"]}),
        ("zh", "工人/NOUN/4/nsubj 把/X/4/aux:ba 门/NOUN/4/dep 修理/VERB/0/root",
         {"subject": ["工人 修理"], "object": ["修理 门"]}),
        ("ja", "犬/NOUN/5/nsubj が/ADP/1/case 庭/NOUN/5/obl に/ADP/3/case 出る/VERB/0/root",
         {"subject": ["犬 出る"], "particle-ni": ["庭 出る"]}),
        ("ja", "門/NOUN/3/nsubj が/ADP/1/case 開く/VERB/0/root れる/AUX/3/aux",
         {"object": ["門 開く"]}),
    ],
)  # fmt: skip
def test_dependencies_give_relations_in_each_label_set(language, parse, expected):
    pairs = list_pairs(language, make_parsed_sentence(parse))
    assert {pattern: links for pattern, links in pairs.items() if links} == expected


def test_parsed_and_unparsed_sentences_match_alike_in_corpus_and_instances(tmp_path):
    sentences = [
        # Tag patterns would give "week".
        make_parsed_sentence("take/VERB/0/root week/NOUN/1/obl:tmod leave/NOUN/1/obj ./PUNCT/1/p"),
        make_sentence("take/VERB a/DET leave"),
        make_parsed_sentence("take/VERB/0/root week/NOUN/1/obl:tmod"),
    ]
    write_text_shard(tmp_path / "text", sentences)
    corpus, word = Corpus("en", [tmp_path / "text"]), Word("take", "VERB")
    spans = [(sentence.tokens, 0, 4) for sentence in sentences]
    collocations = [Collocation(lemma, "right", "object") for lemma in ("leave", "week")]
    for contexts in (get_contexts(corpus, word), InstanceContexts.from_spans(corpus, word, spans)):
        matches = match_collocations(contexts, collocations)
        assert (matches.rows.tolist(), matches.collocations.tolist()) == ([0, 1], [0, 0])


def test_an_object_entry_matches_the_disposal_and_passive_constructions():
    texts = ["他们解决了问题。", "他们把问题解决了。", "问题被解决了。", "问题解决了矛盾。"]
    spans = [
        (get_analyser("zh").tokenise_sentence(text), text.index("解决"), text.index("解决") + 2)
        for text in texts
    ]
    contexts = InstanceContexts.from_spans(Corpus("zh"), Word("解决"), spans)
    matches = match_collocations(contexts, [Collocation("问题", "right", "object")])
    assert matches.rows.tolist() == [0, 1, 2]


def test_an_object_entry_matches_a_predicative_noun():
    tokens = make_sentence("成为/VERB 教师").tokens
    contexts = InstanceContexts.from_spans(Corpus("zh"), Word("成为"), [(tokens, 0, 2)])
    assert match_collocations(contexts, [Collocation("教师", "right", "object")]).rows.tolist() == [
        0
    ]


LEMMAS = [
    "的",
    "把",
    "被",
    "了",
    "和",
    "在",
    "得",
    "好",
    "を",
    "が",
    "に",
    "の",
    "する",
    "て",
    "れる",
    "be",
    "to",
    "'s",
    "and",
    "up",
    "in",
    "研究",
    "x",
]


@given(
    st.sampled_from(list(RELATIONS)),
    st.lists(
        st.lists(st.tuples(st.sampled_from(LEMMAS), st.sampled_from(TAGS)), max_size=12),
        min_size=1,
        max_size=4,
    ),
)
def test_links_do_not_depend_on_neighbouring_sentences(language, token_lists):
    sentences = [make_sentence(" ".join(map("/".join, tokens))) for tokens in token_lists]
    separate_pairs = [list_pairs(language, sentence) for sentence in sentences]
    joint_pairs = list_pairs(language, *sentences)
    assert set(joint_pairs) == set(RELATIONS[language])
    for pattern, pairs in joint_pairs.items():
        assert pairs == [pair for by_pattern in separate_pairs for pair in by_pattern[pattern]]
