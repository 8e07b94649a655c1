"""Locating a row's target, and refusing or reporting one that is not its word."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation import formats
from annotation.errors import Refusal
from annotation.formats.offsets import make_offset_converters
from annotation.formats.source import Source
from tests.support.files import write_file


@pytest.fixture
def target_reader(tmp_path):
    """A function from one row to its text with the target in brackets, and the file's notes."""

    def read_target(language, lemma, text, **cells):
        row = {"lemma": lemma, "text": text} | cells
        source = Source(write_file(tmp_path / "rows.jsonl", [row]), language)
        (passage,) = formats.read_source(source, "instances")[1]
        text, start, end = passage.text, passage.targets[0].start, passage.targets[0].end
        return f"{text[:start]}[{text[start:end]}]{text[end:]}", source.notes

    return read_target


@pytest.mark.parametrize(
    ("language", "lemma", "text", "expected"),
    [
        ("en", "seal", "Seal pups cry.", "[Seal] pups cry."),
        ("en", "seal", "The seals left the sealant.", "The [seals] left the sealant."),
        ("en", "give", "She gave it.", "She [gave] it."),
        ("en", "take_place", "It took place here.", "It [took place] here."),
        ("en", "mouse", "Two mice ran.", "Two [mice] ran."),
        ("en", "leaf", "The leaves fell.", "The [leaves] fell."),
        ("en", "medium", "The media came.", "The [media] came."),
        ("en", "axis", "Both axes cross.", "Both [axes] cross."),
        ("ja", "書く", "手紙を書いた。", "手紙を[書い]た。"),
        ("zh", "发展", "經濟發展很快。", "經濟[發展]很快。"),
        ("en", "seal", "<b>News:</b> a seal swam by.", "News: a [seal] swam by."),
        ("en", "seal", "<b>News:</b> seal it, <em>seals</em>!", "News: seal it, [seals]!"),
        ("en", "seal", "**Note** the **seal** &amp; wax", "Note the [seal] &amp; wax"),
        ("en", "seal", "<p><b>Sealing wax</b> &amp; a [[seal]]</p>", "Sealing wax & a [seal]"),
        ("zh", "材料", "【快讯】缺少【材料】。", "【快讯】缺少[材料]。"),
        ("zh", "材料", "<b>通知：</b>材料到了。", "通知：[材料]到了。"),
        ("ja", "書く", "書く前に<b>書いた</b>。", "書く前に[書いた]。"),
    ],
)
def test_target_is_the_only_marked_or_inflected_form(
    target_reader, language, lemma, text, expected
):
    assert target_reader(language, lemma, text) == (expected, [])


@pytest.mark.parametrize(("lemma", "plural"), [("leaf", "leaves"), ("focus", "foci")])
def test_offsets_of_an_irregular_plural_are_accepted(target_reader, lemma, plural):
    result = target_reader("en", lemma, f"Two {plural}.", start=4, end=4 + len(plural))
    assert result == (f"Two [{plural}].", [])


@pytest.mark.parametrize(
    ("language", "lemma", "text"),
    [("en", "seal", "The seals follow one seal."), ("ja", "書く", "書く前に書いた。")],
)
def test_two_forms_without_a_mark_are_refused(target_reader, language, lemma, text):
    with pytest.raises(Refusal, match="in the text 2 times"):
        target_reader(language, lemma, text)


@pytest.mark.parametrize(
    ("language", "lemma", "text", "start", "end", "cause"),
    [
        ("en", "seal", "We swam with the seal today.", 4, 5, "token indexes"),
        ("en", "seal", "A seal swam.", 1, 2, "token indexes"),
        ("zh", "材料", "工地缺少材料。", 2, 3, "token indexes"),
        ("en", "seal", "A seal swam.", 3, 7, 'marks "eal ", not "seal"'),
        ("en", "seal", "An otter swam.", 3, 8, '"target" column'),
        ("zh", "材料", "工地缺少材料和人。", 5, 7, 'marks "料和"'),
        ("ja", "書く", "私は手紙を書いた。", 2, 4, 'marks "手紙"'),
    ],
)
def test_offsets_that_miss_the_lemma_are_refused(
    target_reader, language, lemma, text, start, end, cause
):
    with pytest.raises(Refusal, match=cause):
        target_reader(language, lemma, text, start=start, end=end)


@pytest.mark.parametrize(
    ("language", "lemma", "text", "start", "end", "expected"),
    [
        ("en", "go", "We went.", 3, 7, "We [went]."),
        ("en", "seal", "Hi,\r\na seal.", 6, 10, "Hi,\r\na [seal]."),
        ("zh", "材料", "😀缺少材料和人", 4, 6, "😀缺少[材料]和人"),
        ("zh", "帮忙", "他帮了个忙。", 1, 5, "他[帮了个忙]。"),
        ("ja", "する", "何をした。", 2, 3, "何を[し]た。"),
    ],
)
def test_offsets_of_any_form_and_convention_are_accepted(
    target_reader, language, lemma, text, start, end, expected
):
    assert target_reader(language, lemma, text, start=start, end=end) == (expected, [])


def test_explicit_target_that_is_unlike_its_lemma_or_cuts_a_word_is_reported(target_reader):
    __, notes = target_reader("en", "percent", "Up 5 %.", start=5, end=6, target="%")
    assert notes == [
        '1 target does not look like its lemma. Check it: line 1, "Up 5 [%]." as percent.'
    ]
    __, notes = target_reader("en", "seal", "Some [[seal]]ant.")
    assert "1 target starts or ends inside a word" in notes[0]


@given(st.lists(st.sampled_from(["a", "😀", "\r\n", "\n"]), max_size=12))
def test_converters_invert_each_way_of_counting(pieces):
    converters = make_offset_converters("".join(pieces))
    for count in range(len(pieces) + 1):
        prefix = "".join(pieces[:count])
        for name, convert in converters.items():
            counted = prefix.replace("\r\n", "\n") if "lf" in name else prefix
            offset = len(counted.encode("utf-16-le")) // 2 if "utf-16" in name else len(counted)
            assert convert(offset) == len(prefix)
