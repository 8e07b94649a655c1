"""End to end: both papers' tables, and an external system's answers on the leaderboard."""

from playwright.sync_api import expect

from tests.browser import onboarding
from tests.browser.steps import get_macro_score, open_section, run_methods
from tests.support.files import write_file

SENSES = """word,pos,sense,definition,synonyms
bank,noun,money,a firm that lends money,loan|lender
bank,noun,shore,the land beside a river,river|water
bass,noun,fish,a fish of lakes,lake|perch
bass,noun,voice,the lowest voice in a choir,choir|singer
"""
# One item per article. Every word is a noun, and the target is the second word.
TRAINING = [
    ("money", ["loan bank manager", "loan bank clerk", "city bank manager"]),
    ("shore", ["river bank mud", "river bank grass"]),
    ("fish", ["lake bass net", "lake bass hook", "sea bass net"]),
    ("voice", ["choir bass solo", "choir bass singer"]),
]
TEST = [
    ("money", ["loan bank office", "loan bank manager office"]),
    ("shore", ["river bank path", "river bank mud path"]),
    ("voice", ["choir bass part", "choir bass solo part"]),
]


def write_all_words_corpus(directory, name, articles):
    """Write `articles` as all-words XML with a key file, and return both paths."""
    xml, key = '<corpus lang="en">', ""
    for article, (sense, sentences) in enumerate(articles):
        xml += f'<text id="{name}{article}">'
        for number, sentence in enumerate(sentences):
            instance = f"{name}{article}.s{number}.t1"
            words = [f'<wf lemma="{word}" pos="NOUN">{word}</wf>' for word in sentence.split()]
            words[1] = words[1].replace("wf", "instance").replace(" ", f' id="{instance}" ', 1)
            xml += f'<sentence id="{name}{article}.s{number}">{"".join(words)}</sentence>'
            key += f"{instance} {sense}\n"
        xml += "</text>"
    return [
        write_file(directory / f"{name}.data.xml", f"{xml}</corpus>"),
        write_file(directory / f"{name}.gold.key.txt", key),
    ]


def preview_import(page, kind, files, split=None):
    open_section(page, "Import")
    page.get_by_role("radio", name=kind).check()
    if split:
        page.get_by_label("Split").select_option(label=split)
    onboarding.preview_upload(page, files)


def run_study_in_browser(page, study, table):
    """Run `study`, and return the first row of its CSV `table`."""
    open_section(page, "Scores")
    onboarding.click_link(page, "Studies")
    page.get_by_role("button", name=f"Study {study}").click()
    return onboarding.download_csv_rows(page, page.locator(f"[href$='={table}.csv']"))[0]


def test_researcher_reproduces_tables_and_uploads_answers_to_the_leaderboard(
    empty_server, page_factory, tmp_path
):
    training = write_all_words_corpus(tmp_path, "train", TRAINING)
    test = write_all_words_corpus(tmp_path, "test", TEST)
    page = page_factory()
    onboarding.sign_up(page, empty_server.setup_link, "ada")
    onboarding.create_project(page, "senses")
    preview_import(page, "Inventory", write_file(tmp_path / "senses.csv", SENSES))
    onboarding.confirm_import(page, "Added 2 words, 4 senses")
    preview_import(page, "Instances", training + test)
    expect(page.locator("h1")).to_contain_text("16 gold labels")
    expect(page.get_by_text("test.data.xml: in the split")).to_be_visible()
    page.get_by_role("button", name="Discard").click()
    preview_import(page, "Instances", training)
    onboarding.confirm_import(page, "10 instances, 10 gold labels")
    preview_import(page, "Instances", test, split="Test")
    onboarding.confirm_import(page, "6 instances, 6 gold labels")

    neighbours_row = run_study_in_browser(page, "neighbours", "table-1")
    report = onboarding.download_bytes(page, page.get_by_role("link", name="Download the report"))
    assert all(f"<h2>Figure {number}" in report.decode() for number in (1, 2, 3))
    collocations_row = run_study_in_browser(page, "collocations", "table-2")
    # In the training articles, the noun before each test target always gives its sense.
    assert float(collocations_row["PMI=1"]) == 1

    run_methods(page, "orig-disam", "colla-disam", "svm")
    answers = "".join(
        f"test{article}.s{number}.t1 {sense}\n"
        for article, senses in enumerate(["money money", "money shore", "voice fish"])
        for number, sense in enumerate(senses.split())
    )
    onboarding.click_link(page, "Upload answers")
    page.get_by_label("Answer file").set_input_files(write_file(tmp_path / "mine.txt", answers))
    page.get_by_role("button", name="Score r").click()
    assert get_macro_score(page, "mine") == (3 / 4 + 1 / 2) / 2

    leaderboard = onboarding.download_csv_rows(page, page.locator("[href*='=leaderboard.csv']"))
    macro = {row["Method"].split()[0]: float(row["Macro"]) for row in leaderboard}
    assert macro["mine"] == (3 / 4 + 1 / 2) / 2
    assert macro["first-sense"] == macro["mfs"] == (2 / 4 + 0 / 2) / 2
    assert macro["svm"] == float(collocations_row["SVM"])
    assert macro["orig-disam"] == float(neighbours_row["OrigDisam"])
    assert macro["colla-disam"] == float(neighbours_row["CollaDisam"])
