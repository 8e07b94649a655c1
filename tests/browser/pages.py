"""Visit every page, with its dialogs and panels.

The URLs come from tests/access/permission_matrix.py, which is tested to cover every route.
"""

import json

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.access.permission_matrix import PAGE_RULES, SITE_RULES
from tests.support.server import PASSWORD

# Chinese, so that project data is not mistaken for untranslated English.
MARKER = "甲"
SETUP_SCRIPT = f"""
import json
from pathlib import Path
from django.conf import settings
from django.contrib.auth.models import User
from annotation.models import Member
from annotation.models.projects import Invitation
from annotation.services.projects.soft_deletion import delete_project
from annotation.services.projects.creation import create_project
from tests.access.sample_project import build_sample_project
from wsdsite.services.setup_token import get_setup_path
setup = get_setup_path().split("/")[2]
owner = User.objects.create_superuser("owner", password="{PASSWORD}")
ids = build_sample_project(owner, Path(settings.SENSELOOM_HOME) / "files", "{MARKER}")
ids["link"] = Invitation.objects.get(pk=ids["invitation"]).token
ids["empty"] = create_project("空", "ja", owner).pk
delete_project(create_project("旧", "zh", owner), None)
print(json.dumps(ids | {{"setup": setup}}, default=str))
"""
AXE_VIOLATIONS_SCRIPT = """async (options) => {
  if (!window.axe) loadAxe();
  const quick = { resultTypes: ["violations"], preload: false, selectors: false };
  const { violations } = await axe.run({ ...quick, ...options });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ nodes }) => nodes.map((node) => `${node.html} ${node.failureSummary}`));
}"""
API_REFERENCE_URL = "/api/v1/docs"
FRAGMENT_URLS = ["/p/{project}/runs/ceiling/", "/p/{project}/words/{word}/overview/"]
EXTRA_URLS = [
    "/p/{project}/concordance/{word}/?order=suggestion",
    "/p/{project}/collocations/{word}/?show=entries",
    "/p/{project}/doubts/?kind=misfit",
    "/p/{project}/instances/{decided}/",
    "/p/{project}/jobs/{tagged}/",
    "/p/{project}/runs/studies/new/curve/",
    "/p/{project}/runs/studies/new/neighbours/",
    "/p/{project}/nothing/",
    *(
        f"/p/{{empty}}/{page}"
        for page in ("", "tag/", "articles/", "words/", "agreement/", "runs/", "disambiguate/")
    ),
    *(f"/p/{{empty}}/collocations/{page}" for page in ("", "dictionary/", "precision/")),
]


def install_axe(page):
    """Register axe-core once for `page`, which is faster than injecting it on every load."""
    page.add_init_script(f"window.loadAxe = () => {{{AXE_SCRIPT}\n}};")


def find_accessibility_violations(page, **options):
    """Return the serious and critical axe-core violations on `page`."""
    return set(page.evaluate(AXE_VIOLATIONS_SCRIPT, options))


def populate_installation(installation):
    """Create the sample projects in `installation`, and return their objects' ids."""
    result = installation.run_command("shell", "-v0", "-c", SETUP_SCRIPT)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def visit_all_pages(page, server, ids):
    """Navigate the logged-out `page` through every UI state, yielding a name for each."""
    url = server.url

    def visit_url(url_template):
        page.goto(url + url_template.format(**ids))
        # These panels are rendered from further requests.
        if page.locator("#groups").count():
            expect(page.locator("#total")).not_to_be_empty()
            expect(page.locator("#worth")).not_to_be_empty()
            if page.locator("#groups tr").count():
                expect(page.locator("#evidence")).not_to_be_empty()
        return url_template

    def click_and_wait(selector):
        with page.expect_navigation():
            page.locator(selector).first.click()

    server.execute_sql("UPDATE auth_user SET is_superuser = false")
    yield visit_url("/setup/{setup}/")
    server.execute_sql("UPDATE auth_user SET is_superuser = true WHERE username = 'owner'")
    yield visit_url("/join/{link}/")
    yield visit_url("/login/")
    page.locator("#languages summary").click()
    yield "the languages"
    for password in ("wrong", PASSWORD):
        page.fill("[name=username]", "owner")
        page.fill("[name=password]", password)
        page.press("[name=password]", "Enter")
        if password != PASSWORD:
            expect(page.locator(".errorlist")).to_be_visible()
            yield "a refused login"
    page.wait_for_url(f"{url}/")

    for url_template in [
        *(row.url for row in (*SITE_RULES, *PAGE_RULES) if row.method == "GET"),
        *EXTRA_URLS,
    ]:
        # Other URLs render the same pages.
        if "{marked_word}" in url_template or "guessed" in url_template:
            continue
        headers = page.request.head(url + url_template.format(**ids)).headers
        is_html_page = "html" in headers["content-type"] and "content-disposition" not in headers
        if is_html_page and url_template not in FRAGMENT_URLS:
            yield visit_url(url_template)

    visit_url("/p/{project}/tag/")
    page.click(".account details:not(#languages) summary")
    yield "the account's menu"
    page.click("#show-keys")
    yield "the keys"
    page.click("#keys button")
    page.keyboard.press("#")
    yield "a comment"
    visit_url("/p/{project}/articles/{document}/")
    page.keyboard.press("$")
    yield "a span"
    visit_url("/p/{project}/senses/{sense}/")
    click_and_wait("[value=retire]")
    yield "a change to confirm"
    visit_url("/p/{project}/disambiguate/")
    page.fill("textarea", "他打了人。")
    page.select_option("[name=method]", "mfs")
    click_and_wait("button.primary")
    expect(page.locator(".tagged-text")).to_be_visible()
    yield "a tagged text"
    visit_url("/tokens/")
    page.fill("[name=name]", MARKER)
    click_and_wait("button.primary")
    yield "a new token"
    visit_url("/accounts/")
    click_and_wait("[value=reset]")
    yield "a link to reset a password"
    reset_link = page.inner_text(".secret")
    report = page.request.get(
        url + "/p/{project}/runs/studies/{study}/?download=report.html".format(**ids),
        headers={"Accept-Language": page.evaluate("navigator.language")},
    )
    page.goto("about:blank")
    page.set_content(report.text())
    yield "a study's report"
    visit_url(API_REFERENCE_URL)
    expect(page.locator(".opblock").first).to_be_visible()
    yield API_REFERENCE_URL
    page.goto(reset_link)
    yield "a new password"
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    click_and_wait("button.primary")
    visit_url("/accounts/")
    yield "a page that is not allowed"
