"""The readers of web pages, EPUB, Markdown and Aozora Bunko text."""

import quopri
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from annotation.errors import Refusal
from tests.support.documents import build_epub
from tests.support.prose import PARAGRAPHS

FIRST, SECOND, THIRD = PARAGRAPHS["zh"]
AOZORA = """峠の宿
山田花子

-------------------------------------------------------
【テキスト中に現れる記号について】

《》：ルビ
（例）荷《に》
-------------------------------------------------------

［＃３字下げ］一［＃「一」は中見出し］
　重い｜旅荷《たびに》を持《も》って歩いた。［＃「歩いた」に傍点］
　枝を※［＃「てへん＋劣」、第3水準1-84-77］《むし》り、※［＃「口＋七」、U+20B9F、12-3］った。

底本：「山の話」山書房
初出：「山」
　　　1921（大正10）年5月
入力：某
"""


def test_a_web_page_keeps_its_article_and_declared_metadata(document_reader):
    page = f"""<!DOCTYPE html><html><head><title>工地一日</title><meta name="author" content="林">
    <meta property="article:published_time" content="2020-05-06T07:00:00+08:00">
    <meta property="og:site_name" content="日报"><style>p {{ color: red }}</style></head><body>
    <header><p>日报网欢迎您</p></header><nav>首页 材料</nav><script>var 材料;</script>
    <div class="x"><a href="/a">新闻</a> | <a href="/b">体育</a></div>
    <div><h1>工地一日</h1><div><p>{FIRST[:9]}
      {FIRST[9:12]}<b>{FIRST[12:14]}</b>{FIRST[14:]}<sup><a href="#n">[1]</a></sup></p>
    <p>好。</p><p hidden>隐藏</p><p>{SECOND}</p><table><tr><td>水泥<td>钢筋</table></div></div>
    <aside>热门材料</aside><div id="footer">版权所有，不得转载。</div></body></html>"""
    passage = document_reader("a.html", page)
    assert passage.text.splitlines() == ["工地一日", FIRST, "好。", SECOND, "水泥", "钢筋"]
    expected = {"title": "工地一日", "author": "林", "date": "2020-05-06", "source": "日报"}
    assert passage.metadata == {"id": "a", **expected}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.htm", f'<meta charset="gb2312"><p>{FIRST}'.encode("gbk")),
        ("a.htm", f'<meta charset="gb2312"><p>{FIRST}'.encode("utf-16")),
        ("a.txt", f"<html><body></body></html><p>{FIRST}"),
        ("a.html", f"<p>{FIRST[:30]}<br>{FIRST[30:60]}<br>{FIRST[60:]}"),
        ("a.html", "<font>" * 500 + FIRST),
        (
            "a.mht",
            b'Content-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
            b"Content-Transfer-Encoding: quoted-printable\n\n%b\n--b--"
            % quopri.encodestring(f"<p>{FIRST}".encode()),
        ),
    ],
    ids=["gbk", "utf-16", "no suffix", "wrapped", "unclosed tags", "archive"],
)
def test_pages_as_people_save_them_give_the_same_text(document_reader, name, content):
    assert document_reader(name, content).text == f"{FIRST}\n"


def test_a_page_nested_too_deeply_is_refused_instead_of_truncated(document_reader):
    with pytest.raises(Refusal, match="nested over 2,048 deep"):
        document_reader("a.html", "<p>前</p>" + "<div>" * 3000 + "后")
    with pytest.raises(Refusal, match="nested 100 or more deep"):
        document_reader("a.md", "前\n\n" + ">" * 100 + "后")


def test_no_linked_resource_is_read(document_reader, tmp_path):
    requested_paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            self.send_error(404)

    (tmp_path / "other.txt").write_text("秘密", "utf-8")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a"
        body = f'<img src="{url}"/><iframe src="other.txt"/><p>{FIRST}</p><p>{SECOND}</p>'
        files = {
            "a.html": f'<!DOCTYPE html SYSTEM "{url}"><link rel="canonical" href="{url}">{body}',
            "a.epub": build_epub({"a.xhtml": body}),
            "a.md": f"![图]({url})\n\n{FIRST}\n\n{SECOND}",
        }
        texts = {document_reader(name, content).text for name, content in files.items()}
        server.shutdown()
    assert (texts, requested_paths) == ({f"{FIRST}\n{SECOND}\n"}, [])


def test_a_book_follows_its_spine_without_ruby_or_navigation(document_reader):
    chapters = {
        "toc.xhtml": '<nav><h1>目次</h1></nav><p><a href="z.xhtml">一</a></p>',
        "z.xhtml": "<h1>一</h1><p><ruby>持<rp>(</rp><rt>も</rt><rp>)</rp></ruby>つ。</p>",
        "章 2.xhtml": '<p>歩<span epub:type="pagebreak">12</span>く<a id="p"/>。<br/>休む。</p>',
    }
    passage = document_reader("a.epub", build_epub(dict(reversed(chapters.items()))), "ja")
    assert passage.text == "歩く。\n休む。\n一\n持つ。\n"
    assert passage.metadata == {"id": "a", "title": "Book", "author": "Lin", "date": "2020-05"}


def test_a_book_is_refused_if_a_chapter_is_encrypted_but_not_if_a_font_is(document_reader):
    def build_book(uri):
        manifest = f'<encryption><CipherReference URI="{uri}"/></encryption>'
        return build_epub({"a.xhtml": "<p>好。</p>"}, {"META-INF/encryption.xml": manifest})

    assert document_reader("a.epub", build_book("book/font.otf")).text == "好。\n"
    with pytest.raises(Refusal, match="encrypted"):
        document_reader("a.epub", build_book("book/a.xhtml"))


def test_markdown_is_rendered_without_markup_or_code(document_reader):
    text = (
        "---\ndate: 2020-01-02\ntags: [money, town]\n---\n# The *bank*\n\n"
        "It [shut](http://example.org/bank)[^1]\nAt **noon**.\n\n```\nbank = 1\n```\n\n"
        "| a | b |\n|---|---|\n| one | `two` |\n\n- An item\n\n[^1]: A note.\n"
    )
    passage = document_reader("a.md", text, "en")
    expected = ["The bank", "It shut At noon.", "a", "b", "one", "two", "An item", "A note.\n"]
    assert passage.text.split("\n\n") == expected
    assert (passage.title, passage.fields) == (
        "The bank",
        {"date": "2020-01-02", "tags": "money, town"},
    )


def test_chinese_markdown_joins_wrapped_lines_and_keeps_verse(document_reader):
    text = f"{FIRST[:30]}\n{FIRST[30:60]}\n{FIRST[60:]}\n\n山路弯弯\n溪边老树\n\n**注意：**材料。"
    assert document_reader("a.md", text).text == f"{FIRST}\n山路弯弯\n溪边老树\n注意：材料。\n"


def test_aozora_text_loses_its_notation_header_and_colophon(document_reader):
    passage = document_reader("a.txt", AOZORA.replace("\n", "\r\n").encode("cp932"), "ja")
    assert passage.text == "一\n　重い旅荷を持って歩いた。\n　枝を挘り、𠮟った。\n"
    expected = {
        "title": "峠の宿",
        "author": "山田花子",
        "source": "「山の話」山書房",
        "date": "1921",
    }
    assert passage.metadata == {"id": "a", **expected}


def test_aozora_xhtml_gives_only_its_main_text(document_reader):
    page = (
        '<h1 class="title">峠</h1><div class="main_text"><ruby><rb>荷</rb><rp>（</rp><rt>に</rt>'
        '<rp>）</rp></ruby>を<img class="gaiji" alt="※(「てへん＋劣」、第3水準1-84-77)">る。'
        '<span class="notes">［＃注］</span><br></div>'
        '<div class="bibliographical_information">底本：山</div>'
    )
    assert document_reader("a.html", page, "ja").text == "荷を挘る。\n"


@pytest.mark.parametrize(
    ("language", "text"), [("zh", "他读过《红楼梦》。"), ("ja", "絵画《モナ・リザ》を見た。")]
)
def test_title_brackets_are_not_ruby(document_reader, language, text):
    assert document_reader("a.txt", text, language).text == text
