"""Joining hard-wrapped lines, and leaving every other line break alone."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.layout.unwrapping import clean_text
from tests.support.prose import PARAGRAPHS


def clean(text, **options):
    return clean_text(text, ChangeCounts(), **options)


@pytest.mark.parametrize("width", [14, 20, 27, 35])
@pytest.mark.parametrize(("indent", "separator"), [("　　", "\n"), ("", "\n\n")])
@pytest.mark.parametrize("language", ["zh", "ja"])
def test_wrapped_cjk_paragraphs_are_restored(language, indent, separator, width):
    paragraphs = ["第一章", *(indent + paragraph for paragraph in PARAGRAPHS[language])]
    wrapped = separator.join("\n".join(textwrap.wrap(text, width)) for text in paragraphs)
    assert clean(wrapped) == separator.join(paragraphs)


@pytest.mark.parametrize("width", [32, 50, 72])
def test_wrapped_english_paragraphs_are_restored(width):
    paragraphs = ["Chapter One", *PARAGRAPHS["en"]]
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert clean(wrapped) == "\n\n".join(paragraphs)


def test_paragraphs_without_indents_end_at_their_short_last_lines():
    paragraphs = ["工地见闻", *PARAGRAPHS["zh"]]
    wrapped = "\n".join(line for text in paragraphs for line in textwrap.wrap(text, 30))
    assert clean(wrapped) == "\n".join(paragraphs)


def test_double_spaced_lines_are_joined():
    assert clean("\n\n".join(textwrap.wrap(PARAGRAPHS["zh"][0], 20))) == PARAGRAPHS["zh"][0]


def test_each_paragraph_may_have_its_own_width():
    first, second, third = PARAGRAPHS["zh"]
    wrapped = [textwrap.fill(first, 15), second, textwrap.fill(third, 21)]
    assert clean("\n\n".join(wrapped)) == "\n\n".join(PARAGRAPHS["zh"])


def test_english_cut_at_a_fixed_length_is_joined_inside_words():
    text = PARAGRAPHS["en"][0]
    assert clean("\n".join(text[start : start + 41] for start in range(0, len(text), 41))) == text


def test_a_poem_inside_wrapped_prose_keeps_its_lines():
    poem = "山路弯弯入白云\n溪边老树不知春\n行人莫问归何处\n一片斜阳照水滨"
    first, second, __ = PARAGRAPHS["zh"]
    wrapped = f"{textwrap.fill(first, 25)}\n\n{poem}\n\n{textwrap.fill(second, 25)}"
    assert clean(wrapped) == f"{first}\n\n{poem}\n\n{second}"


@pytest.mark.parametrize(
    "text",
    [
        "山路弯弯入白云，溪边老树不知春，\n行人莫问归何处，一片斜阳照水滨。\n",
        "我把一盏灯留在你的窗前\n让它替我守过这个长夜啊\n等到天亮的时候你会看见\n门外的雪已经化了。\n",
        "朝の光が窓からそっと差しこんで\n机の上の古い手紙を照らしている\nわたしは今日も返事を書けない。\n",
        "The river keeps the colour of the sky\nAnd carries it through meadows to the sea,\n"
        "While on the bank the willows, standing by,\nLet fall their leaves as if to follow me.\n",
        "工地上的材料昨天已经全部运到仓库里了。\n会议要用的材料今天上午才整理好。\n",
        "工地上的材料昨天已经全部运到仓库里了，工人们正在清点\n"
        "会议要用的材料今天上午才整理好，下午就要发给各个部门\n他的申请材料还不齐全\n",
        "the bank on the corner was closed for the whole of the afternoon\n"
        "she sat on the bank of the river and watched the boats go past us\nhe left\n",
        "关于进一步加强建筑材料质量管理工作的通知\n各单位要认真检查。\n",
        "办理手续如下。\n1. 填写申请表，并且贴上本人最近的一张照片\n"
        "2. 提交证明材料，由所在单位的负责人签字\n"
        "3. 等候通知。\n",
    ],
)
def test_verse_headings_lists_and_sentence_lines_are_unchanged(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They paid inter-\nest.", "They paid interest."),
        ("They paid inter\xad\nest.", "They paid interest."),
        ("彼は駅前の店で新しい鞄を持\nって帰った。", "彼は駅前の店で新しい鞄を持って帰った。"),
        ("A well-\nknown bank.", "A well-known bank."),
        ("Both pre-\nand post-war.", "Both pre- and post-war."),
        ("Lexico-\ngraphers came.", "Lexicographers came."),
        ("We co-operate. They co-\noperate.", "We co-operate. They co-operate."),
        ("The ﬁeld of in\xadter\xadest.", "The field of interest."),
        ("⽂⻓\u200b度", "文长度"),
    ],
)
def test_hyphenation_and_typesetting_characters_are_undone(text, expected):
    assert clean(text) == expected


def test_changes_are_counted_and_joining_can_be_disabled():
    wrapped, changes = textwrap.fill(PARAGRAPHS["zh"][0], 30), ChangeCounts()
    clean_text(wrapped, changes)
    assert +changes == {Change.JOINED_LINE: wrapped.count("\n")}
    assert clean(wrapped, keep_line_breaks=True) == wrapped


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("材料，。 a.\t\f　」", max_size=30) | st.just("材料，" * 7 + "材")))
def test_only_white_space_changes(lines):
    text = "\n".join(lines)
    assert "".join(clean(text).split()) == "".join(text.split())
