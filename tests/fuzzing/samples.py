"""A valid sample file for each supported format, and a seeded mutator."""

import gzip
import io
import json
import re
import tarfile
import zipfile

from openpyxl import Workbook

from tests.support.documents import (
    build_docx,
    build_epub,
    build_pdf,
    build_zip,
    format_paragraph,
    lay_out_lines,
)
from tests.support.wordnets import LMF

SENSEVAL = """<?xml version="1.0" encoding="utf-8"?><corpus><lexelt item="bank.n">
<instance id="a.1" docsrc="d"><answer instance="a.1" senseid="money"/>
<context>The <head sats="s">bank</head> <sat id="s">shut</sat> &amp; left.</context></instance>
<instance id="a.02"><context>A <head>bank</head>.</context><postagging>
<word pos="n"><token>A</token></word><word pos="n"><token>bank</token></word><word pos="w">
<token>.</token><subword pos="w"><token>.</token></subword></word></postagging></instance>
</lexelt></corpus>"""
TEI_LEX0 = """<TEI xmlns="http://www.tei-c.org/ns/1.0" type="lex-0"><text><body>
<entry xml:id="e1"><form type="lemma"><orth>bank</orth><pron>b</pron></form>
<gramGrp><gram type="pos" norm="NOUN">n.</gram></gramGrp><note type="status">draft</note>
<sense xml:id="s1"><note type="id">a</note><def>money</def><note type="share">0.5</note>
<entry xml:id="c1"><form><orth>bank loan</orth></form>
<gramGrp><gram type="collocate" subtype="right">loan</gram></gramGrp>
<cit type="example"><quote>A <hi>bank loan</hi>.</quote><bibl>News</bibl>
<cit type="translation" xml:lang="zh"><quote>贷款</quote></cit></cit></entry>
<sense xml:id="s2"><def>a building</def></sense></sense></entry></body></text></TEI>"""
DMLEX = """{"langCode": "en", "translationLanguages": ["zh"], "entries": [
{"id": "e1", "headword": "bank", "partsOfSpeech": ["NOUN"], "labels": ["status:draft"], "senses": [
{"id": "s1", "labels": ["id:a", "share:0.5"], "definitions": [{"text": "money"}], "examples": [
{"text": "A bank.", "headwordMarkers": [{"startIndex": 2, "endIndex": 6}]}]}, {"id": "s2"}]},
{"id": "c1", "headword": "bank loan",
"labels": ["collocate:loan", "side:right", "pattern:adjacent"],
"senses": [{"headwordTranslations": [{"text": "贷款"}]}]}], "relations": [
{"type": "subsense", "members": [{"ref": "s1"}, {"ref": "s2"}]},
{"type": "collocation", "members": [{"ref": "s1"}, {"ref": "c1"}]}]}"""
KEY = "bank.n a.1 money\nbank a.2 river money !! both\n"
_SPAN = {"start": 4, "end": 8, "text": "bank", "labels": ["money"]}
_ANSWER = {"completed_by": {"id": 8, "email": "b"}, "result": [{"from_name": "s", "value": _SPAN}]}
_TASK = {"id": 1, "data": {"text": "The bank."}, "annotations": [_ANSWER], "predictions": []}
_TABLE = 'id,lemma,left,target,right,sense,annotator\n1,bank,"The ""x"" ",bank,.,a|b,lin\n'


def extract_zip(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _build_workbook():
    workbook = Workbook()
    for row in (("lemma", "sense", "gloss"), ("bank", 1.5, "a firm"), (None, 2, True)):
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save(file := io.BytesIO())
    parts = extract_zip(file.getvalue())
    # docProps contains timestamps, which would make runs non-deterministic.
    return build_zip(
        {name: part for name, part in parts.items() if not name.startswith("docProps")}
    )


def _build_tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("目录/a.txt")).size = 5
        archive.addfile(member, io.BytesIO(b"Bank."))
    return file.getvalue().rstrip(b"\0") + bytes(512)


_WORDNET = {
    "data.noun": '00000010 14 n 02 bank 0 Lender 0 001 @ 00000010 n 0000 | a firm; "it shut"\n',
    "index.sense": "bank%1:14:00:: 00000010 2 5\n",
}
_TEXTS = {
    "lex0.xml": ("collocations", TEI_LEX0),
    "dmlex.json": ("collocations", DMLEX),
    "senseval.xml": ("instances", SENSEVAL),
    "senseval-dictionary.xml": (
        "inventory",
        '<lexelt item="bank.n">\n<sense id="1" synset="bank lender" gloss="a & b; &quot;c&quot;"/>'
        "\n</lexelt>",
    ),
    "all-words.xml": (
        "instances",
        '<corpus lang="en"><text id="d"><sentence id="s"><wf lemma="it" pos="PRON">It</wf>'
        '<instance id="d.t" lemma="take_place" pos="VERB">took place</instance></sentence></text>'
        "</corpus>",
    ),
    "wn-lmf.xml": ("inventory", LMF.replace('language="en"', 'language="zh"')),
    "conllu.conllu": (
        "instances",
        "# newdoc id = d\n# text = didn't run.\n1-2\tdidn't\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tdid\tdo\tAUX\t_\t_\t0\t_\t_\t_\n2\tn't\tnot\tPART\t_\t_\t1\t_\t_\t_\n"
        "3\trun\trun\tVERB\t_\t_\t1\t_\t_\tSense=a,b|SpaceAfter=No\n"
        "4\t.\t.\tPUNCT\t_\t_\t1\t_\t_\t_\n",
    ),
    "vertical.vrt": (
        "articles",
        '<doc id="d" date="1999">\n<s>\n银行\tn\t银行-n\n<g/>\n。\tw\t。-x\n</s>\n',
    ),
    "mecab.txt": ("articles", "銀行\t名詞,一般,*,*,*,*,銀行,ギンコウ,ギンコー\nEOS\n"),
    "semcor.txt": (
        "instances",
        "<contextfile><context filename=d><s snum=1>\n"
        "<wf pos=NN lemma=bank wnsn=1 lexsn=1:14:00::>bank</wf>\n<punc>.</punc></s></context>",
    ),
    "heads.xml": (
        "instances",
        '<text id="d"><s>他 <head id="a" sats="b">打</head> <sat id="b">开</sat> 。</s></text>',
    ),
    "webanno.tsv": (
        "instances",
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Sense|value\n\n\n#Text=去银行\n"
        "1-1\t0-3\t去银行\t_\n1-1.1\t1-3\t银行\ta[1]|b[2]\n",
    ),
    "label-studio.json": ("instances", json.dumps([_TASK])),
    "doccano.jsonl": (
        "instances",
        '{"id": 1, "text": "The bank.", "label": [[4, 8, "a"]]}\n{"id": 2, "text": "A bank.", '
        '"entities": [{"label": "a", "start_offset": 2, "end_offset": 6}]}\n',
    ),
    "jsonl.jsonl": (
        "instances",
        '{"lemma": "bank", "text": "The bank.", "start": 4, "end": 8, "sense": ["a"], "pos": "n", '
        '"document": "d", "split": "test", "annotator": "lin", "unsure": "yes"}\n',
    ),
    "articles.jsonl": ("articles", '{"id": 1, "title": "Banks", "text": "It shut. We left."}\n'),
    "csv.csv": ("instances", _TABLE),
    "inventory.tsv": ("inventory", "lemma\tpos\tsense\tsynonyms\nbank\tn\t1\tlender|firm\n"),
    "collocations.csv": (
        "collocations",
        "lemma,collocate,side,sense,status,note\nbank,river,left,1,sense,x\n",
    ),
    "omw.tab": (
        "inventory",
        "# A\tcmn\n00000001-a\tcmn:lemma\t大+的\n00000001-a\tcmn:def\t0\t大\n",
    ),
    "cedict.txt": ("inventory", "# A\n長 长 [chang2] /long/length/CL:個|个[ge4]/\n"),
    "cilin.txt": ("inventory", "A 人\nAa01A01= 人 人物\nAa01A02# 男人 女人\nAa01A03@ 人手\n"),
    "sogou.txt": ("background", "工艺-供应\t392\n2-住着\t3\n"),
    "tagged.txt": ("articles", "20300101-01-001-002/m  [中央/n  电台/n]nt  播/v  1/2/m  。/w\n"),
    "text.txt": ("background", "\ufeff这批材料已经运到。\n\nThe bank shut.\n"),
    "html.html": (
        "articles",
        '<title>题</title><meta name="date" content="2020"><nav>首页</nav><h1>题</h1>'
        '<p>这批<ruby>材<rt>cái</rt></ruby>料<br><a href="a">到了</a>。</p>',
    ),
    "markdown.md": ("articles", "---\ntags: [a, b]\n---\n# 题\n\n材料[^1]\n到了。\n\n[^1]: 注\n"),
    "aozora.txt": (
        "articles",
        "題\n\n｜荷《に》を※［＃「手」、1-84-77］つ。［＃注］\n\n底本：本\n",
    ),
    "wordlist.txt": ("wordlist", "云计算\n创新办 3 n\n"),
}
SAMPLES = {name: (kind, text.encode()) for name, (kind, text) in _TEXTS.items()} | {
    "xlsx.xlsx": ("inventory", _build_workbook()),
    "docx.docx": (
        "articles",
        build_docx(format_paragraph("材料到了。"), "", "<dc:title>题</dc:title>"),
    ),
    "epub.epub": ("articles", build_epub({"a.xhtml": "<p>材料到了。</p>"})),
    "pdf.pdf": ("articles", build_pdf([lay_out_lines(["The bank", "shut."])], pageCompression=0)),
    "sensemap": ("inventory", b"a\na1 2 a\na2x 1 a2 2 a\n"),
    "wordnet.zip": ("inventory", build_zip(_WORDNET)),
    "packed.tar": ("articles", _build_tar()),
    "packed.csv.gz": ("instances", gzip.compress(_TABLE.encode(), mtime=0)),
}
"""Maps a file name to its import kind and its content."""

_TOKEN = re.compile(rb'"[^"]{0,40}"|[\w\x80-\xff.-]+|.', re.DOTALL)
_EDGE_CASE_VALUES = [
    *(b"", b"0", b"-1", b"1.5", b"1e999", b"nan", b"4294967296", b"9" * 19, b"9" * 5000),
    *(b"null", b"true", b"[]", b"{}", b"[[]]", b"[null]", b'{"a": 1}', b'""', b'" "', b'"0"'),
    *(b'"\\u0000"', b'"\\ud800"', b"&#0;", b"&#xd800;", b"&x;", b"<a>", b"</a>", b"<!--"),
    *(b"\0", b"\xff", b"\n", b"\r", b"\t", b" ", b'"', b",", b"|", b"/", b"..", b"_", b"%", b"["),
    *(
        each.encode()
        for each in ("²", "１", "\u3000", "\u2028", "\ufeff", "İ", "ß", "𠮷", "\u0301")
    ),
]


def mutate_content(content, random):
    """Replace, delete, duplicate or move a few tokens of `content`.

    A zip file is usually mutated inside one of its members.
    """
    if content.startswith(b"PK") and random.random() < 0.7:
        files = extract_zip(content)
        name = random.choice(sorted(files))
        return build_zip(files | {name: mutate_content(files[name], random)})
    tokens = _TOKEN.findall(content) or [b""]
    for _ in range(random.choice((1, 1, 2, 4))):
        index, other_index = random.randrange(len(tokens)), random.randrange(len(tokens))
        edge_case, end = random.choice(_EDGE_CASE_VALUES), index + random.choice((1, 1, 1, 3, 12))
        choices = (
            [edge_case],
            [edge_case],
            [b'"', edge_case, b'"'],
            [edge_case, *tokens[index:end]],
            [tokens[other_index]],
        )
        tokens[index:end] = random.choice((*choices, tokens[index:end] * 2))
    return b"".join(tokens)
