"""Lazy translation and serialisation of messages."""

import csv
import io
import json
import pickle

import pytest
from django.utils import translation

from annotation.core import count_messages
from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import (
    Message,
    deserialise_messages,
    format_truncated_list,
    join_sentences,
    serialise_messages,
)
from annotation.core.i18n import make_message as _
from annotation.core.parallel import map_parallel
from annotation.errors import Refusal, make_file_error
from annotation.formats.rows import parse_column_mapping
from annotation.models.fields import TranslatableTextField, pack_message


def render_in_all_languages(text):
    rendered = []
    for language in ("en", "zh-hans", "ja"):
        with translation.override(language):
            rendered.append(f"{text}")
    return rendered


def test_nested_messages_are_translated_when_rendered():
    message = make_file_error("a.csv", 3, _('"{column}" is empty.', column="lemma")).message
    expected = [
        'a.csv, line 3: "lemma" is empty.',
        "a.csv 第 3 行：“lemma”为空。",
        "a.csv の3行目：「lemma」が空です。",
    ]
    assert render_in_all_languages(message) == expected
    assert render_in_all_languages(pickle.loads(pickle.dumps(message))) == expected
    assert (
        render_in_all_languages(
            deserialise_messages(json.loads(json.dumps(serialise_messages(message))))
        )
        == expected
    )


def test_counts_lists_and_sentences_are_localised():
    assert render_in_all_languages(count_messages.format_word_count(1)) == [
        "1 word",
        "1 个词",
        "1語",
    ]
    assert render_in_all_languages(count_messages.format_word_count(1200)) == [
        "1,200 words",
        "1,200 个词",
        "1,200語",
    ]
    assert render_in_all_languages(format_truncated_list("abc", 2)) == [
        "a, b and 1 more",
        "a、b 及另外 1 项",
        "a、bほか1件",
    ]
    assert render_in_all_languages(_("Run {methods}", methods=("a", "b")))[:2] == [
        "Run a, b",
        "运行 a、b",
    ]
    joined = join_sentences(_("Cancelled."), "", _("Finished."))
    assert render_in_all_languages(joined) == [
        "Cancelled. Finished.",
        "已取消。已完成。",
        "中止しました。完了しました。",
    ]


def test_message_serialises_as_english_under_any_active_language():
    with translation.override("ja"):
        message = count_messages.format_instance_and_word_counts(2, 1)
        csv.writer(row := io.StringIO()).writerow([message])
        assert message == row.getvalue().strip() == "2 instances of 1 word"
        assert json.dumps(message) == '"2 instances of 1 word"'
        assert compute_shuffle_key(message) == compute_shuffle_key("2 instances of 1 word")


def test_user_input_is_neither_translated_nor_interpolated():
    assert render_in_all_languages(_("Add {wanted}", wanted="Gold"))[1] == "添加 Gold"
    assert render_in_all_languages(_("Add {wanted}", wanted="{n}"))[1] == "添加 {n}"
    forged = pack_message(_("Gold")) + "}"
    assert TranslatableTextField().from_db_value(pack_message(forged)) == forged[1:]


@pytest.mark.parametrize("source", ["No longer said: {word.__class__}", "Add {wanted}"])
def test_stored_message_without_matching_translation_falls_back_to_english(source):
    assert set(render_in_all_languages(Message("As stored", source, {"word": "x"}))) == {
        "As stored"
    }


def test_a_refusal_from_another_process_can_be_translated():
    with pytest.raises(Refusal) as raised:
        list(map_parallel(parse_column_mapping, [(["sense"],)] * 2))
    assert render_in_all_languages(raised.value)[1].startswith("请按“本系统列名=文件列名”")


def test_data_resembling_a_message_is_deserialised_unchanged():
    assert deserialise_messages({"$say": "a system's name"}) == {"$say": "a system's name"}
    for stored in ("\x1e{broken", "\x1e[1]"):
        assert TranslatableTextField().from_db_value(stored) == stored
