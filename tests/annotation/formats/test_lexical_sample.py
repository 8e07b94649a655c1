"""The Senseval lexical-sample reader."""

import pytest

from annotation.errors import Refusal
from annotation.text.model import Word


def make_sample_xml(context, item="art.n", extra_elements=""):
    return (
        '<?xml version="1.0" encoding="GB2312" ?>\n<!DOCTYPE corpus SYSTEM\n "sample.dtd">\n'
        f'<corpus><lexelt item="{item}">\n<instance id="a.1">{extra_elements}\n'
        f"<context>\n{context}\n</context></instance></lexelt></corpus>"
    )


def get_head_text(passage):
    (target,) = passage.targets
    return passage.text[target.start : target.end]


def test_raw_context_allows_multiple_answers_and_bare_ampersands(record_reader):
    answers = '<answer senseid="a"/><answer senseid="b"/>'
    context = "R&D &amp; caf&eacute; &odd; <sat>Pop</sat> <head> Art</head>is <head>art</head>"
    (passage,) = record_reader(make_sample_xml(context, extra_elements=answers), "instances", "en")
    assert passage.text == "R&D & café &odd; Pop  Artis art"
    assert get_head_text(passage) == "Art"
    assert (passage.targets[0].word, passage.targets[0].senses) == (Word("art", "NOUN"), ("a", "b"))


def test_wf_tokens_are_joined_into_text(record_reader):
    context = '<wf pos="DT">a</wf> <head> <wf pos="JJ">hard</wf></head> <wf pos="NN">time</wf>'
    (passage,) = record_reader(make_sample_xml(context, "hard-a"), "instances", "en")
    assert (passage.text, get_head_text(passage)) == ("a hard time", "hard")
    assert passage.targets[0].word == Word("hard", "ADJ")


def test_compound_yields_subwords_and_declared_encoding_is_ignored(record_reader):
    tagging = (
        '<answer senseid=""/><postagging><word pos="nr"><token>镕</token></word>'
        '<word pos="nt"><token>\n中医学院\n</token><subword pos="n"><token>中医</token></subword>'
        '<subword pos="n"><token>学院</token></subword></word></postagging>'
    )
    content = make_sample_xml("镕<head>中医</head>学院", "中医", tagging)
    (passage,) = record_reader(content, "instances", encoding="gbk")
    assert (passage.tokens.starts, passage.tokens.tags) == ([0, 1, 3], ["nr", "n", "n"])
    assert (get_head_text(passage), passage.targets[0].senses) == ("中医", ())


def test_an_entity_cannot_read_a_file(record_reader, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE c [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    context = "<context>&e; <head>x</head></context>"
    body = f'<lexelt item="x"><instance id="1">{context}</instance></lexelt>'
    (passage,) = record_reader(doctype + body, "instances", "en")
    assert passage.text == "&e; x"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (make_sample_xml("no target"), "line 5: <instance> has no word in a <head>"),
        (make_sample_xml("<head>art</context>"), "line 7: the XML is broken"),
        (
            make_sample_xml("<head>art</head>").removesuffix("</lexelt></corpus>"),
            "line 8: the XML is broken",
        ),
    ],
    ids=["no head", "bad nesting", "cut off"],
)
def test_errors_report_line_numbers(record_reader, content, message):
    with pytest.raises(Refusal, match=message):
        record_reader(content, "instances", "en")
