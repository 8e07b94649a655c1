"""The readers of vertical files, MeCab output, SemCor and Senseval's own all-words XML."""

import re

import fugashi
import pytest

from annotation import formats
from annotation.errors import Refusal
from annotation.formats import markup, vertical
from annotation.formats.source import Source
from annotation.text.analysis import analyse_passage
from annotation.text.languages import get_analyser
from annotation.text.model import Word
from annotation.text.optional_columns import XPOS
from tests.support.files import write_file


def list_tokens(passage, language):
    """Return `surface/lemma/tag` for the tokens of each sentence, as they are stored."""
    lines = []
    for sentence in analyse_passage(passage, get_analyser(language)):
        tokens = sentence.tokens
        surfaces = [
            sentence.text[slice(*span)] for span in zip(tokens.starts, tokens.ends, strict=True)
        ]
        lines.append(
            " ".join(map("{}/{}/{}".format, surfaces, tokens.lemmas, tokens.tags, strict=True))
        )
    return lines


def build_vertical(rows):
    return "\n".join(['<text id="t">', "<s>", *(row.replace(" ", "\t") for row in rows), "</s>"])


@pytest.mark.parametrize(
    "rows",
    [
        ["Ships NNS ship", "sank VVD sink", ". SENT ."],
        ["Ships ship NNS", "sank sink VBD", ". . ."],
        ["Ships NNS ship-n", "sank VVD sink-v", ". SENT .-x"],
        ["Ships ships NN2 ship", "sank sank VVD-VVN sink", ". . PUN ."],
        ["Ships NN2 ship", "sank VVD sink", ". . ."],
        ["Ships nns-tl ship", "sank vbd sink", ". . ."],
        ["1 Ships ship NOUN NNS", "2 sank sink VERB VBD", "3 . . PUNCT ."],
        ["Ships ship-n", "sank sink-v", ". .-x"],
        ["Ships NNS <unknown>", "sank VVD sink", ". SENT ."],
        ["Ships", "sank", "."],
    ],
)
def test_vertical_columns_are_inferred(record_reader, rows):
    (passage,) = record_reader(build_vertical(rows), "articles", "en")
    assert list_tokens(passage, "en") == ["Ships/ship/NOUN sank/sink/VERB ././PUNCT"]


@pytest.mark.parametrize(
    ("language", "rows", "expected_tags"),
    [
        ("zh", ["北京 ns", "很 d", "需要 v", "材料 n"], "PROPN ADV VERB NOUN"),
        (
            "zh",
            ["北京 NR 北京-n", "很 AD 很-a", "需要 VV 需要-v", "人 NN 人-n"],
            "PROPN ADV VERB NOUN",
        ),
        ("zh", ["李四 Nb", "很 Dfa", "需要 VK", "材料 Na"], "PROPN ADV VERB NOUN"),
        (
            "ja",
            ["彼 名詞-代名詞-一般 彼", "が 助詞-格助詞 が", "見 動詞-自立 見る"],
            "PRON ADP VERB",
        ),
        ("ja", ["彼 Pron 彼-d", "が P.case が-p", "見 V.bnd 見る-v"], "PRON ADP VERB"),
        ("en", ["He PPHS1 he", "can VM can", "fly VVI fly", "to II to"], "PRON AUX VERB ADP"),
    ],
)
def test_vertical_tag_sets_are_mapped_and_kept(record_reader, language, rows, expected_tags):
    (passage,) = record_reader(build_vertical(rows), "articles", language)
    assert passage.tokens.tags == expected_tags.split()
    assert passage.tokens.get_column(XPOS) == [row.split()[1] for row in rows]


VERTICAL = """<?xml version="1.0"?>
<doc id="a" title="R&amp;D > 2" Pub.Date='1999/2/3' genre=news>
<p>
<s>
<name type="firm">
R&amp;D\tNN\tR&amp;D
</name>
<g/>
,\t,\t,
<\tSYM\t<
</s>
<s>
Yes\tUH\tyes
</s>
</p>
</doc>
<doc>
<text_year 2001>
<doc_year 2002>
Go\tVV\tgo
</doc>
"""


def test_vertical_structures_give_text_sentences_and_metadata(record_reader):
    first, second = record_reader(VERTICAL, "articles", "en", "news.vert")
    assert (first.text, first.sentence_ends) == ("R&D, < Yes\n", [7, 11])
    assert first.metadata == {
        "id": "a",
        "title": "R&D > 2",
        "pub_date": "1999/2/3",
        "date": "1999-02-03",
        "genre": "news",
    }
    assert second.metadata == {"id": "news-2", "year": "2002", "date": "2002"}


def test_vertical_background_is_read_in_pieces(tmp_path):
    path = write_file(tmp_path / "a.vrt", '<text id="t">\n' + "<s>\nGo\tVV\tgo\n</s>\n" * 10)
    passages = list(vertical.read_passages(Source(path, "en"), 8))
    assert [(item.id, len(item.tokens)) for item in passages] == [("t", 3)] * 3 + [("t", 1)]


@pytest.mark.parametrize(
    ("content", "kind", "expected"),
    [
        ("研究\tv\n材料\tn\n", "wordlist", "wordlist"),
        ("他\tr\n来\tv\n。\tw\n", "articles", "vertical"),
        ("<s>\n他 r\n来 v\n</s>\n", "articles", "vertical"),
        ("id\ttext\n1\t他来了。\n", "articles", "csv"),
    ],
)
def test_vertical_detection_without_a_suffix(tmp_path, content, kind, expected):
    source = Source(write_file(tmp_path / "file.txt", content), "zh")
    assert formats.choose_format(source, kind).name == expected


def test_all_words_sentence_on_one_line_is_not_a_structure_tag(tmp_path):
    """A backtracking pattern would take time exponential in the number of quotes."""
    attributes = " ".join(f'a{index}="b"' for index in range(60))
    content = f'<text id="d">\n<sentence {attributes}><wf pos="n">人</wf></sentence>\n</text>'
    source = Source(write_file(tmp_path / "a.xml", content), "zh")
    assert formats.choose_format(source, "articles").name == "all-words"


def test_vertical_line_with_token_and_tag_is_refused(record_reader):
    with pytest.raises(Refusal, match="line 2: a line of a vertical file"):
        record_reader("<s>\n<w pos=a>word</w>\n</s>", "articles", "en", "a.vrt")


IPADIC = """* 0 1D 0/1 0.0
彼\t名詞,代名詞,一般,*,*,*,彼,カレ,カレ
　\t記号,空白,*,*,*,*,　,　,*
New\t名詞,固有名詞,組織,*,*,*,*
York\t名詞,固有名詞,組織,*,*,*,*
帰っ\t動詞,自立,*,*,五段・ラ行,連用タ接続,帰る,カエッ,カエッ
,\t名詞,サ変接続,*,*,*,*,*
EOS
EOS
見\tミ\t見る\t動詞-自立\t一段\t連用形
EOS
"""


@pytest.mark.parametrize("line_end", ["\n", " \r\n"])
def test_mecab_ipadic_and_chasen_output(record_reader, line_end):
    (passage,) = record_reader(IPADIC.replace("\n", line_end), "articles", "ja")
    assert passage.text == "彼　New York帰っ,\n見\n"
    assert list_tokens(passage, "ja") == [
        "彼/彼/PRON New/New/PROPN York/York/PROPN 帰っ/帰る/VERB ,/,/PUNCT",
        "見/見る/VERB",
    ]
    assert passage.tokens.get_column(XPOS)[0] == "名詞-代名詞-一般"
    with pytest.raises(Refusal, match="line 12: a line of MeCab"):
        record_reader(IPADIC + "本文", "articles", "ja")


@pytest.mark.parametrize("has_raw_features", [True, False])
def test_mecab_unidic_output_equals_the_analysis_of_its_text(record_reader, has_raw_features):
    text, tagger = (
        "私は東京へ帰って、勉強をした。高かったコンピューターがわからない。",
        fugashi.Tagger(),
    )
    raw_lines = [f"{word.surface}\t{word.feature_raw}" for word in tagger(text)]
    output = "\n".join([*raw_lines, "EOS"]) if has_raw_features else tagger.parse(text)
    (passage,) = record_reader(output, "articles", "ja")
    (raw_passage,) = record_reader(text, "articles", "ja")
    assert passage.tokens is not None
    assert list_tokens(passage, "ja") == list_tokens(raw_passage, "ja")


SEMCOR = """<contextfile concordance=brown>
<context filename=br-x01 paras=yes>
<p pnum=1>
<s snum=1>
<wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Ann_Lee</wf>
<wf cmd=done pos=VB lemma=set_off wnsn=1;2 lexsn=2:38:00::;2:36:00::>set_off</wf>
<wf cmd=ignore pos=CC>&</wf>
<wf cmd=done pos=VB lemma=sing wnsn=0 lexsn=2:32:09::>sang</wf>
<punc>.</punc>
</s>
<s snum=2>
<wf cmd=done pos=JJ lemma=late wnsn=2 lexsn=5:00:00:past(a):00>Late</wf>
</s>
</p>
</context>
</contextfile>
"""


@pytest.mark.parametrize("is_xml", [False, True])
def test_semcor_tag_files_keep_tokens_and_senses(record_reader, is_xml):
    content = SEMCOR
    if is_xml:
        content = re.sub(r"=([^\s>]+)", r'="\1"', SEMCOR).replace("&", "&amp;")
    (passage,) = record_reader(content, "instances", "en", "br-x01" + ".xml" * is_xml)
    assert (passage.id, passage.text) == ("br-x01", "Ann Lee set off & sang .\nLate\n")
    assert passage.tokens.tags == ["PROPN", "VERB", "CCONJ", "VERB", "X", "ADJ"]
    assert [(t.id, t.word, t.start, t.senses, t.line) for t in passage.targets] == [
        ("br-x01.s000.t000", ("set_off", "VERB"), 8, ("set_off%2:38:00::", "set_off%2:36:00::"), 6),
        ("br-x01.s001.t000", ("late", "ADJ"), 25, ("late%5:00:00:past:00",), 12),
    ]


def test_truncated_semcor_file_is_refused(record_reader):
    with pytest.raises(Refusal, match="line 12: <wf> never ends"):
        record_reader(SEMCOR.partition("Late")[0], "instances", "en")


SENSEVAL = """<!DOCTYPE corpus SYSTEM "all-words.dtd">
<corpus lang="en"><text id="d0" genre="fiction">
The
<head id="d0.1">lights</head>
were
*-1
<head id="d0.2" sats="d0.3">switched</head>
<sat id="d0.3">off</sat>
.
Nobody
<head id="d0.4">left</head>
.
</text></corpus>"""


def test_senseval_heads_get_lemmas_and_satellites(record_reader):
    (passage,) = record_reader(SENSEVAL, "instances", "en", "a.xml")
    assert (passage.text, passage.fields) == (
        "The lights were switched off . Nobody left .\n",
        {"genre": "fiction"},
    )
    assert [(passage.text[t.start : t.end], t.word.lemma) for t in passage.targets] == [
        ("lights", "light"),
        ("switched off", "switch_off"),
        ("left", "leave"),
    ]
    assert list_tokens(passage, "en")[1] == "Nobody/nobody/PRON left/leave/VERB ././PUNCT"


def test_sense_key_names_the_word_of_a_head(project, importer):
    project.language = "en"
    project.save()
    importer("instances", SENSEVAL, "a.xml", key="d0 d0.4 left%4:02:00::\n")
    instance = project.instances.get(gold__isnull=False)
    assert instance.word.to_text_model() == Word("left", "ADV")


@pytest.mark.parametrize("separator", ["\n", ""])
def test_chinese_heads_in_segmented_and_raw_text(project, importer, separator):
    words = ["<s>", "工地", "缺少", '<head id="d.1">水泥</head>', "。", "</s>"]
    content = f'<corpus><text id="d">{separator.join(words)}</text></corpus>'
    added = importer("instances", content, "a.xml", key="d d.1 cement\n").added
    assert (added["article"], added["gold label"], added["token"]) == (1, 1, 4)
    assert project.instances.get().line == ("工地缺少", "水泥", "。")


def test_streamed_xml_keeps_cdata_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("annotation.formats.source._BLOCK_SIZE", 4)
    path = write_file(tmp_path / "a.xml", "<a>x & y</a>\n<a><![CDATA[one\n& two\n]]></a>\n<a>")
    elements = markup.iter_elements(Source(path, "en"), "a")
    assert [next(elements).text, next(elements).text] == ["x & y", "one\n& two\n"]
    with pytest.raises(Refusal, match="<a> of line 5 never ends"):
        next(elements)
