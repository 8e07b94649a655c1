"""User-supplied markup is escaped on every page, and in charts and reports."""

import json
from urllib.parse import urlencode

from lxml import etree

from annotation.core.charts import Series, render_line_chart
from disambig.evaluation.charts import Vertex, render_graph
from tests.access.permission_matrix import PAGE_RULES, SITE_RULES
from tests.browser.steps import log_in
from tests.support.server import PASSWORD, Installation

# Breaks out of text and of both attribute quoting styles, and is valid as a token or a file name.
MARKER = """"injected='injected='><injected>"""
PROSE = " </script></title></textarea></option><injected> "
SETUP_SCRIPT = f"""
import json
from pathlib import Path
from django.contrib.auth.models import User
from tests.access.sample_project import build_sample_project
owner = User.objects.create_superuser("owner", password={PASSWORD!r})
print(json.dumps(build_sample_project(owner, Path("files"), {MARKER!r}, {PROSE!r}), default=str))
"""
COUNT_FETCHES_SCRIPT = """
const send = fetch;
window.fetching = 0;
window.fetch = (...what) => {
  fetching++;
  return send(...what).finally(() => setTimeout(() => fetching--, 50));
};
"""
URLS_WITH_MARKER = {
    "/",
    "/accounts/",
    "/tokens/",
    "articles/{article}/",
    "tag/",
    "concordance/{word}/",
    "instances/{instance}/",
    "agreement/",
    "team/",
    "words/{marked_word}/",
    "collocations/{word}/",
    "collocations/{word}/entry/",
    "collocations/dictionary/",
    "import/",
    "import/{upload}/",
    "jobs/{failed}/",
    "runs/",
    "runs/?download=leaderboard.svg",
    "runs/{run}/lines/{instance}/",
    "runs/studies/{study}/?download=report.html",
    "disambiguate/",
}


def test_markup_is_escaped_on_every_page(tmp_path, page_factory):
    server = Installation(tmp_path / "home")
    result = server.run_command("shell", "-c", SETUP_SCRIPT)
    assert result.returncode == 0, result.stderr
    ids = json.loads(result.stdout.splitlines()[-1])
    urls = [
        row.url
        for row in (*SITE_RULES, *PAGE_RULES)
        if row.method == "GET" and "owner" in row.allowed
    ]
    urls = [url for url in (*urls, "/accounts/") if "{link}" not in url]
    page, urls_with_marker = page_factory(), set()
    page.add_init_script(COUNT_FETCHES_SCRIPT)
    try:
        log_in(page, server.start(), "owner")
        # Search pages and forms echo their query parameters.
        query = urlencode(dict.fromkeys(("q", "lemma", "system"), MARKER + PROSE))
        echoing_paths = (
            "articles/",
            "words/",
            "words/new/",
            "collocations/dictionary/",
            "runs/upload/",
        )
        for url in (*urls, *(f"/p/{{project}}/{path}?{query}" for path in echoing_paths)):
            if "<injected>" in get_visible_text(page, server.url + url.format(**ids)):
                urls_with_marker.add(url.removeprefix("/p/{project}/"))
    finally:
        server.stop()
    assert urls_with_marker >= URLS_WITH_MARKER
    assert "Traceback" not in server.log, server.log


def test_markup_is_escaped_in_chart_labels():
    graph_svg = render_graph([Vertex(MARKER, 1, 0, 1), Vertex(MARKER, 1, 0)], [(0, 1, 1)])
    line_svg = render_line_chart(MARKER, MARKER, MARKER, [MARKER], [Series(MARKER, [1])])
    assert (get_chart_text(graph_svg).count(MARKER), get_chart_text(line_svg).count(MARKER)) == (
        4,
        7,
    )


def get_chart_text(svg):
    chart = etree.fromstring(svg.encode())
    assert not chart.xpath("//*[local-name() = 'injected' or @injected]")
    return "".join(chart.itertext())


def get_visible_text(page, url):
    response = page.request.get(url)
    content_type = response.headers["content-type"]
    if "svg" in content_type:
        return get_chart_text(response.text())
    if "html" not in content_type:
        return ""
    if "content-disposition" in response.headers:
        page.goto("about:blank")
        page.set_content(response.text())
    else:
        page.goto(url)
        page.wait_for_function("() => !window.fetching")
    assert page.locator("injected, [injected]").count() == 0, url
    # Exclude the header, which always shows the project name.
    return page.evaluate("(document.querySelector('main') ?? document.body).innerText")
