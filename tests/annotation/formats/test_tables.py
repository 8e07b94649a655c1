"""Reading and writing CSV, TSV and XLSX tables."""

import datetime
import io

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from annotation import formats
from annotation.errors import Refusal
from annotation.formats import cells
from annotation.formats.source import Source
from annotation.formats.table_terms import parse_table_pos
from annotation.formats.writers import write_table
from tests.support.files import write_file

VALID_CSV = "id,lemma,left,target,right,sense\n007,材料,工地缺少,材料,。,1.10\n"
FORMULAS = ["=1+1", "+86", "-x", "@SUM(A1)", " =A1", "\t=A1", "'=A1", "＝A1"]


def summarise_targets(passages):
    return [(t.id, p.text, p.text[t.start : t.end], t.senses) for p in passages for t in p.targets]


@pytest.mark.parametrize(
    "content",
    [
        VALID_CSV,
        VALID_CSV.replace(",", ";"),
        VALID_CSV.replace(",", ", "),
        VALID_CSV.replace(",", "\t"),
        VALID_CSV.replace("\n", "\r\n"),
        VALID_CSV.replace("\n", "\r"),
        VALID_CSV.replace("\n", ",,\n,,,,,\n\n"),
        "sep=;\n" + VALID_CSV.replace(",", ";"),
        "Our sample, 1998\n\n" + VALID_CSV,
        VALID_CSV.replace("lemma", " Lemma ").replace("sense", "Sense ID"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
def test_dialect_and_encoding_do_not_change_records(record_reader, content, encoding):
    passages = record_reader(content, "instances", name="t.csv", encoding=encoding)
    assert summarise_targets(passages) == [("007", "工地缺少材料。", "材料", ("1.10",))]


@pytest.mark.parametrize(
    ("language", "word", "encoding"),
    [
        ("zh", "中医", "gbk"),
        ("zh", "發展", "gbk"),
        ("zh", "臺灣的經濟發展", "big5"),
        ("ja", "手紙", "shift_jis"),
        ("ja", "手紙", "euc_jp"),
        ("ja", "かける", "euc_jp"),
    ],
)
def test_encoding_of_a_short_file_is_detected(record_reader, language, word, encoding):
    (entry,) = record_reader(f"lemma,sense\n{word},1\n", "inventory", language, "t.csv", encoding)
    assert entry.word.lemma == word


def test_quotation_marks_in_unquoted_tsv_are_data(record_reader):
    content = 'lemma\tleft\ttarget\tright\nbank\t"The\tbank\tis shut."\n'
    assert record_reader(content, "instances", "en", "t.tsv")[0].text == '"The bank is shut."'


def test_all_invalid_rows_are_reported(record_reader):
    content = 'lemma,text,start,end\n打,"他\n打",2,3\n打,他打,5,6\n打,他打,1,2\n打,他打,x,2\n'
    with pytest.raises(Refusal) as refusal:
        record_reader(content, "instances", name="t.csv")
    assert [line[:13] for line in str(refusal.value).split("\n")] == [
        "t.csv, line 4",
        "t.csv, line 6",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,text\n1,a, b\n", "line 2: the row has 3 cells"),
        ('id,text\n1,"open\n2,b\n', "line 2: the row cannot be read"),
        ("text,Text\na,b\n", "two columns are headed"),
        ("a,b\n1,2\n", 'no "text" column, only: a, b'),
    ],
)
def test_an_ambiguous_table_is_refused(record_reader, content, cause):
    with pytest.raises(Refusal, match=cause):
        record_reader(content, "articles", name="t.csv")


def test_target_without_offsets_must_be_unambiguous(record_reader):
    rows = "lemma,text\n打,他打电话\n打,打完再[[打]]\n"
    assert [
        (p.text, p.targets[0].start) for p in record_reader(rows, "instances", name="t.csv")
    ] == [
        ("他打电话", 1),
        ("打完再打", 3),
    ]
    with pytest.raises(Refusal, match="in the text 2 times"):
        record_reader("lemma,text\n打,打完再打\n", "instances", name="t.csv")


def test_columns_can_be_mapped(tmp_path):
    path = write_file(tmp_path / "t.csv", "W,S,sense\n打,hit,old\n")
    source = Source(path, "zh", columns={"lemma": "W", "sense": "S"})
    (entry,) = formats.read_source(source, "inventory")[1]
    assert (entry.word.lemma, entry.sense.id) == ("打", "hit")
    assert source.notes == ["these columns were not used: sense."]


def read_workbook(workbook, directory, kind):
    workbook.save(directory / "t.xlsx")
    return formats.read_source(Source(directory / "t.xlsx", "zh"), kind)[1]


def test_workbook_number_formats_and_merged_cells_are_applied(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Senses")
    for row in (["Our senses"], [], ["Lemma", "Sense"], ["打", 7], [None, 1.1], [None, 2]):
        sheet.append(row)
    sheet["B4"].number_format, sheet["B5"].number_format = "000", "0.00"
    sheet.merge_cells("A4:A6")
    entries = read_workbook(workbook, tmp_path, "inventory")
    assert [(e.word.lemma, e.sense.id) for e in entries] == [
        ("打", "007"),
        ("打", "1.10"),
        ("打", "2"),
    ]


def test_sense_converted_to_a_date_is_refused(tmp_path):
    workbook = Workbook()
    workbook.active.append(["lemma", "sense"])
    workbook.active.append(["打", datetime.date(2024, 1, 2)])
    with pytest.raises(Refusal, match='line 2: "sense" was turned into a date'):
        read_workbook(workbook, tmp_path, "inventory")


def write_to_buffer(format_, rows):
    file = io.BytesIO()
    write_table(format_, ["text"], rows, file)
    file.seek(0)
    return file


def test_no_cell_becomes_a_formula():
    rows = [[text] for text in FORMULAS]
    csv = write_to_buffer("csv", rows)
    assert csv.getvalue().startswith(b"\xef\xbb\xbf")
    assert list(pandas.read_csv(csv)["text"]) == ["'" + text for text in FORMULAS]
    stored = [
        row[0] for row in load_workbook(write_to_buffer("xlsx", rows)).active.iter_rows(min_row=2)
    ]
    assert [(cell.value, cell.data_type) for cell in stored] == [(text, "s") for text in FORMULAS]


def test_cell_over_xlsx_limit_is_refused_not_truncated():
    with pytest.raises(Refusal, match="too long for Excel"):
        write_to_buffer("xlsx", [["x" * 40_000]])


@given(st.lists(st.text("a|\\ ", max_size=5), min_size=1, max_size=4))
def test_joined_values_round_trip(values):
    assert cells.split_values(cells.join_values(values)) == values


@given(st.text("'=-a \t\r_x0D\x01", max_size=9) | st.just("_x000D_") | st.just("_x0041\x01"))
def test_escapes_round_trip(text):
    assert cells.unescape_formula(cells.escape_formula(text)) == text
    assert cells.unescape_xlsx(cells.escape_xlsx(text)) == text


@pytest.mark.parametrize(("start", "end"), [(5, 7), (4, 5), (0, 2)])
def test_offsets_that_miss_the_lemma_are_refused(record_reader, start, end):
    with pytest.raises(Refusal, match=r'line 2: .* not "材料"'):
        record_reader(
            f"lemma,text,start,end\n材料,工地缺少材料了,{start},{end}\n", "instances", name="t.csv"
        )


@pytest.mark.parametrize(
    "header", ["詞目,詞類,義項編號,釋義", "词条,词性,义项号,解释", "見出し語,品詞,語義番号,語釈"]
)
def test_headings_are_understood_in_any_script(record_reader, header):
    (entry,) = record_reader(f"{header}\n从,介詞,2,起点\n", "inventory", name="t.csv")
    assert (*entry.word, entry.sense.id, entry.sense.gloss) == ("从", "ADP", "2", "起点")


@pytest.mark.parametrize(
    ("language", "names", "expected"),
    [
        (
            "zh",
            "連詞 代 量词 助词 能愿动词 【形】 vn ns",
            "CCONJ PRON PART PART VERB ADJ VERB PROPN",
        ),
        ("ja", "助詞 助動詞 形容動詞 名詞-固有名詞", "ADP AUX ADJ PROPN"),
        ("en", "preposition vt NNS JJ", "ADP VERB NOUN ADJ"),
    ],
)
def test_parts_of_speech_map_to_the_tags_of_the_analyser(language, names, expected):
    assert [parse_table_pos(name, language) for name in names.split()] == expected.split()
    assert parse_table_pos("thing", language) is None
