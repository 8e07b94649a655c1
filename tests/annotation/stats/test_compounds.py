"""Words inside longer tokens, and collocations in any segmentation."""

import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.stats.collocation_parser import parse_collocation
from annotation.stats.collocations import measure_collocations
from annotation.stats.compound_tokens import count_compounds
from annotation.stats.compounds import select_candidates
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation, ExtractionOptions
from annotation.stats.examples import find_examples
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.patterns import match_collocations
from annotation.stats.written_forms import find_written_forms
from annotation.text.model import Word
from tests.support.texts import build_analysed_corpus, build_corpus, make_sentence

DA = Word("打")
PHONE = Collocation("电话", "right")
TEXTS = (
    "她常常打电话。",
    "别打电话了。",
    "我打了一个电话。",
    "你打过电话吧。",
    "他打了我。",
    "你打算去吗？",
    "奶奶在打毛衣。",
    "敌人殴打他。",
)


@pytest.fixture
def corpus(tmp_path):
    return build_analysed_corpus(tmp_path, "zh", *TEXTS)


def list_candidates(corpus, word, kind, **options):
    extraction = ExtractionOptions(kind, min_pmi=-100, **options)
    candidates = select_candidates(corpus, word, extraction).rank_candidates("count")
    return {candidate.collocation: candidate for candidate in candidates}


def list_targets(corpus, word, collocation):
    lines, count = find_examples(corpus, word, collocation, 20)
    assert count == len(lines)
    return sorted(line.target for line in lines)


def test_compounds_are_counted_by_the_longer_word(corpus):
    counts = {compound.lemma: count for compound, count in count_compounds(corpus, "打").items()}
    assert counts == {"打电话": 2, "打过": 1, "打算": 1, "打毛衣": 1, "殴打": 1}


def test_compounds_are_candidates_with_a_side(corpus):
    candidates = list_candidates(corpus, DA, "compound")
    assert candidates[Collocation("殴", "left")].frequency == 1
    # 打 is a token twice and 电话 twice. Splitting adds 2 to both, and to the token count.
    assert candidates[PHONE].frequency == 2
    assert candidates[PHONE].pmi == pytest.approx(math.log2((corpus.token_count + 2) * 2 / (4 * 4)))
    assert list(list_candidates(corpus, DA, "compound", min_count=2)) == [PHONE]


def test_only_a_hyphen_marks_an_english_compound(tmp_path):
    corpus = build_corpus(tmp_path, ["river-bank bankrupt bank-to-bank", "river bank"])
    bank, river = Word("bank"), Collocation("river", "left")
    assert set(list_candidates(corpus, bank, "compound")) == {
        river,
        Collocation("~ to bank", "right", "phrase"),
    }
    assert list_targets(corpus, bank, river) == ["river bank", "river-bank"]


def test_typed_collocation_matches_joined_and_split_text(corpus):
    assert parse_collocation(corpus, DA, "打电话") == PHONE
    expected = ["打了一个电话", "打电话", "打电话", "打过电话"]
    assert list_targets(corpus, DA, PHONE) == expected
    assert list_targets(corpus, Word("电话"), Collocation("打", "left")) == expected
    assert measure_collocations(corpus, DA, [PHONE])[PHONE].frequency == 4
    assert measure_collocations(corpus, DA, [PHONE], by_token=True) == {}


def test_a_separable_word_is_written_unsplit(corpus):
    assert "".join(find_written_forms(corpus, DA, [PHONE])[PHONE]) == "打电话"


def test_a_match_does_not_end_inside_a_compound(corpus):
    you, plan = Collocation("你", "left"), Collocation("算", "right")
    assert list(measure_collocations(corpus, DA, [you, plan])) == [plan]
    assert list_targets(corpus, DA, Collocation("你 ~ 算 去", "left", "phrase")) == ["你打算去"]


def test_included_compounds_count_in_every_kind(corpus):
    directories = [shard.directory for shard in corpus.texts]
    included = Corpus("zh", directories, included_compounds=frozenset({("打", "打毛衣")}))
    sweater = Collocation("毛衣", "right")
    assert sweater not in list_candidates(corpus, DA, "adjacent")
    for copy in (included, pickle.loads(pickle.dumps(included))):
        candidate = list_candidates(copy, DA, "adjacent")[sweater]
        assert candidate.pmi == pytest.approx(math.log2(corpus.token_count / 3))
    assert sweater._replace(pattern="object") in list_candidates(included, DA, "grammar")
    assert list_targets(included, DA, sweater) == ["打毛衣"]
    assert list_targets(included, DA, Collocation("在", "left")) == ["在打"]


def test_entries_match_instances_inside_tokens_and_across_gaps():
    texts = ("打电话", "打 了 一个 电话", "打 电 话", "打个 电话", "打 了 ，/PUNCT 电话", "打 球")
    spans = [(make_sentence(text).tokens, 0, 1) for text in texts]
    contexts = InstanceContexts.from_spans(Corpus("zh"), DA, spans)
    assert match_collocations(contexts, [PHONE]).rows.tolist() == [0, 1, 2, 3]


TOKEN_LISTS = st.lists(st.text("甲乙", min_size=1, max_size=2), max_size=3)


@settings(max_examples=60)
@given(st.lists(st.tuples(TOKEN_LISTS, TOKEN_LISTS)), st.lists(st.tuples(TOKEN_LISTS, TOKEN_LISTS)))
def test_sequences_match_like_joined_strings(sentences, phrases):
    phrases = [(before, after) for before, after in phrases if before or after]
    spans = []
    for before, after in sentences:
        tokens = make_sentence(" ".join([*before, "丙", *after])).tokens
        spans.append((tokens, tokens.starts[len(before)], tokens.ends[len(before)]))
    expected = [
        (row, index)
        for row, (left, right) in enumerate(sentences)
        for index, (before, after) in enumerate(phrases)
        if "".join(before) in {"".join(left[start:]) for start in range(4)}
        and "".join(after) in {"".join(right[:stop]) for stop in range(4)}
    ]
    contexts = InstanceContexts.from_spans(Corpus("zh"), Word("丙"), spans)
    rows, indices = match_collocations(contexts, [Collocation.from_phrase(*p) for p in phrases])
    assert list(zip(rows.tolist(), indices.tolist(), strict=True)) == expected


def test_a_stem_and_its_affixes_are_one_collocate(tmp_path):
    texts = ("多数の負傷者が出た。", "負傷者たちが出る。", "副大統領が出る。", "出る可能性が高い。")
    corpus, word = build_analysed_corpus(tmp_path, "ja", *texts), Word("出る", "VERB")
    grammar = list_candidates(corpus, word, "grammar")
    subjects = {
        key.collocate: c.frequency for key, c in grammar.items() if key.pattern == "subject"
    }
    assert subjects == {"負傷者": 2, "副大統領": 1}
    assert list(list_candidates(corpus, word, "adjacent")) == [Collocation("可能性", "right")]
    window = list_candidates(corpus, word, "window", window=3)
    assert {key.collocate: c.frequency for key, c in window.items()} == {
        "負傷者": 2,
        "副大統領": 1,
        "可能性": 1,
    }
    assert list_targets(corpus, word, Collocation("副大統領", "left", "subject")) == [
        "副大統領が出る"
    ]
    typed = parse_collocation(corpus, word, "負傷者が出る", "subject")
    assert typed == Collocation("負傷者", "left", "subject")
    assert sum(len(part.first_positions) for part in corpus.iter_occurrences(Word("負傷"))) == 2


def test_a_counter_is_no_affix(tmp_path):
    corpus = build_analysed_corpus(tmp_path, "ja", "火災で三人死亡、５年ぶりの惨事に関係者が驚く。")
    assert corpus.lemmas[corpus.stored_lemma_count :] == ["関係者"]


def test_a_collocate_matches_its_other_spellings(tmp_path):
    corpus = build_analysed_corpus(tmp_path, "ja", "話が分かる。", "話がわかった。", "話が変わる。")
    collocation = parse_collocation(corpus, Word("話"), "話が分かる")
    assert list_targets(corpus, Word("話"), collocation) == ["話がわかっ", "話が分かる"]
