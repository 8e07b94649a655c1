"""Finding every occurrence of a word, in sentences and in shards alike."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.stats.corpus import Corpus
from annotation.stats.shard import write_text_shard
from annotation.text.analysis import analyse_passage
from annotation.text.finder import WordFinder
from annotation.text.languages import get_analyser
from annotation.text.model import Sentence, Tokens, Word
from annotation.text.origin import Origin
from annotation.text.passage import Passage
from tests.support.texts import make_sentence


def analyse_text(text, language):
    return analyse_passage(Passage(text), get_analyser(language))


def find_in_sentences(sentences, language, words, **options):
    finder = WordFinder(words, get_analyser(language), **options)
    return [
        (word, sentence.text[start:end])
        for sentence in sentences
        for word, start, end in finder.find_words(sentence.tokens, sentence.text)
    ]


def find_in_shard(directory, sentences, language, word):
    write_text_shard(directory, sentences)
    matches = sorted(
        (first, shard.get_concordance_line(first, first + length - 1).target)
        for shard, positions, length in Corpus(language, [directory]).iter_occurrences(word)
        for first in positions.tolist()
    )
    return [target for _, target in matches]


@pytest.fixture
def find_forms(tmp_path):
    def find_in_both(sentences, language, word):
        forms = [form for _, form in find_in_sentences(sentences, language, [word])]
        assert find_in_shard(tmp_path / "shard", sentences, language, word) == forms
        return forms

    return find_in_both


@pytest.mark.parametrize(
    ("language", "word", "text", "expected"),
    [
        # jieba tags 研究 and 作用 as verbs, and 平息 as a noun.
        ("zh", "研究/NOUN", "他的研究很有名。", "研究"),
        ("zh", "作用/NOUN", "水的作用不小。", "作用"),
        ("zh", "平息/VERB", "风波平息了。", "平息"),
        ("zh", "花/VERB", "他花了三天。", "花"),
        ("zh", "措施/NOUN", "政府采取措施。", "措施"),
        ("zh", "改革开放", "改革开放以来，他们坚持改革。", "改革开放"),
        ("zh", "乾燥", "空氣很乾燥。北方比较干燥。", "乾燥 干燥"),
        ("zh", "瞭解", "我們瞭解情況。他不了解。", "瞭解 了解"),
        ("zh", "藉口", "這是藉口。那是借口。", "藉口 借口"),
        ("zh", "睡着", "他睡著了。媽媽睡著了。她也睡着了。", "睡著 睡著 睡着"),
        ("zh", "卫生", "這裡的衞生很好。這裡不衛生。", "衞生 衛生"),
        ("zh", "个人", "屋里有三个人。这是个人意见。", "个人"),
        (
            "zh",
            "帮忙/VERB",
            "他帮了一个忙。你帮个忙。我来帮忙。这帮人很忙。",
            "帮了一个忙 帮个忙 帮忙",
        ),
        ("zh", "见面", "我们见过面。他们见了一面。", "见过面 见了一面"),
        ("zh", "打电话", "我打了一个长途电话。他打了我，电话响了。", "打了一个长途电话"),
        ("zh", "出口/NOUN", "他出了一口气。", ""),
        ("ja", "出来る/VERB", "料理ができた。仕事が出来る。", "でき 出来る"),
        ("ja", "わかる", "話が分かった。道がわからない。", "分かっ わから"),
        ("ja", "帰る/VERB", "家に帰る。我に返る。色をかえる。家にかえる。", "帰る かえる"),
        ("ja", "返る/VERB", "家に帰る。我に返る。", "返る"),
        ("ja", "変える/VERB", "色をかえる。国へかえった。物を代える。", "かえる"),
        ("ja", "読む/VERB", "本を読む。字が読める。", "読む"),
        ("ja", "子供", "子どもが遊ぶ。こどもが笑う。", "子ども こども"),
        ("ja", "コンピューター", "コンピュータを使う。", "コンピュータ"),
        ("ja", "手を打つ", "早めに手をうった。", "手をうっ"),
        ("ja", "勉強/VERB", "毎日勉強する。勉強が好きだ。", "勉強"),
        ("ja", "バス", "ﾊﾞｽが来た。ハ\u3099スで行く。ﾊﾟｽを出す。", "ﾊﾞｽ ハ\u3099ス"),
        ("ja", "泳ぐ", unicodedata.normalize("NFD", "海で泳ぐ。"), "泳く\u3099"),
        ("en", "field/NOUN", "The \ufb01eld is green.", "\ufb01eld"),
        ("en", "interest/NOUN", "The in\u00adter\u00adests differ.", "in\u00adter\u00adests"),
        ("en", "book/NOUN", "They book two books.", "books"),
    ],
)
def test_occurrences_in_raw_text(find_forms, language, word, text, expected):
    sentences = analyse_text(text, language)
    assert "".join(sentence.text for sentence in sentences) == text
    assert find_forms(sentences, language, Word(*word.split("/"))) == expected.split()


@pytest.mark.parametrize(
    ("language", "word", "text", "expected"),
    [
        ("zh", "研究/NOUN", "研究/VERB 这/PRON 项/PART 研究/NOUN", ["研究"]),
        ("zh", "研究/NOUN", "研究/X", ["研究"]),
        ("zh", "中医药", "中医 药 中 医 药 中医", ["中医 药", "中 医 药"]),
        ("en", "well-known", "well/ADV -/PUNCT known/ADJ", ["well - known"]),
        ("en", "be/VERB", "be/AUX", ["be"]),
        ("en", "can/VERB", "can/AUX", []),
    ],
)
def test_occurrences_in_supplied_tokens(find_forms, language, word, text, expected):
    assert find_forms([make_sentence(text)], language, Word(*word.split("/"))) == expected


@pytest.mark.parametrize(("tags", "expected"), [("PRON VERB NOUN", 1), ("NOUN VERB ADJ", 0)])
def test_origin_of_old_tokens_is_inferred_from_their_tags(find_forms, tags, expected):
    tokens = Tokens([0, 2, 4], [2, 4, 6], ["我们", "研究", "问题"], tags.split())
    assert tokens.origin == Origin.UNKNOWN
    sentences = [Sentence("我们研究问题", tokens)]
    assert len(find_forms(sentences, "zh", Word("研究", "NOUN"))) == expected


def test_a_span_gets_the_one_part_of_speech_that_its_neighbours_suggest():
    noun, verb = Word("花", "NOUN"), Word("花", "VERB")
    sentences = analyse_text("桌上的花很美。她花了三天。", "zh")
    assert find_in_sentences(sentences, "zh", [noun, verb]) == [(noun, "花"), (verb, "花")]


def test_a_fixed_tag_does_not_make_a_function_word():
    sentences = analyse_text("这条道的尽头", "zh")
    assert sentences[0].tokens.tags[1] == "PART"
    matches = find_in_sentences(sentences, "zh", [Word("道"), Word("的")], content_only=True)
    assert matches == [(Word("道"), "道")]


def test_another_traditional_character_is_another_word():
    sentences = analyse_text("他們 發 了獎金。她的 髮 很長。在屋 裏 說話。", "zh")
    matches = find_in_sentences(sentences, "zh", [Word("髮"), Word("裡")])
    assert [form for _, form in matches] == ["髮", "裏"]


@given(st.text("ｱｶﾊｳﾞﾟかハう\u3099\u309a゛あ本 a。", max_size=12))
def test_japanese_tokens_cover_the_original_text(text):
    tokens = get_analyser("ja").tokenise_sentence(text)
    surfaces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert all(surfaces)
    assert "".join(surfaces).replace(" ", "") == text.replace(" ", "")


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["打", "电话", "电", "话", "打电话", "了", "个", "打个", "他", "的"]),
            min_size=1,
        ),
        min_size=1,
    )
)
def test_sentences_and_shards_have_the_same_occurrences(tmp_path_factory, token_lists):
    sentences = [
        make_sentence(" ".join(f"{token}/X" for token in tokens)) for tokens in token_lists
    ]
    word = Word("打电话")
    expected = [form for _, form in find_in_sentences(sentences, "zh", [word])]
    forms = find_in_shard(tmp_path_factory.mktemp("corpus") / "shard", sentences, "zh", word)
    # Unlike the finder, a shard also counts a match that starts inside an earlier one.
    assert set(expected) <= set(forms)
    assert all(any(form in outer for outer in expected) for form in forms)
