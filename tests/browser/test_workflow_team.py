"""End to end, in Japanese: three annotators produce gold labels and agreement statistics."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import onboarding
from tests.browser.steps import open_section
from tests.support.files import write_file

SENSES = [
    ("見出し語", "品詞", "語義番号", "語釈"),
    ("出る", "動詞", 1, "中から外へ移る"),
    ("出る", "動詞", 2, "現れる、生じる"),
]
ANNOTATORS = ("田中", "鈴木", "高橋")
# The three annotators' sense numbers for each sentence.
LABELS_BY_SENTENCE = {
    "朝早く家を出た。": "111",
    "大雪で交通に影響が出ている。": "222",
    "雲の間から月が出ました。": "112",
    "傷口から血が出る。": "212",
}
HOUSE, SNOW, MOON, BLOOD = LABELS_BY_SENTENCE


def label_all_instances(page, annotator_index):
    onboarding.click_link(page, "用例にタグを付ける")
    sentence, remaining = page.locator("#sentence"), dict(LABELS_BY_SENTENCE)
    while remaining:
        expect(sentence).to_have_text(re.compile("|".join(remaining)))
        page.keyboard.press(remaining.pop(sentence.inner_text().strip())[annotator_index])
    expect(page.get_by_text("タグ付けするものはもうありません")).to_be_visible()
    expect(page.locator("#saving")).to_have_text("すべて保存済み")


def press_keys_and_wait(page, keys):
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def test_team_produces_gold_labels_and_agreement_statistics(empty_server, page_factory, tmp_path):
    owner = page_factory(locale="ja")
    onboarding.sign_up(owner, empty_server.setup_link, "佐藤")
    project = onboarding.create_project(owner, "語義")
    expect(owner.locator("h1")).to_contain_text("日本語")
    onboarding.click_link(owner, "テキストをインポート")
    onboarding.preview_upload(
        owner, write_file(tmp_path / "記事.txt", "\r\n".join(LABELS_BY_SENTENCE), "cp932")
    )
    onboarding.confirm_import(owner, "追加しました")
    onboarding.click_link(owner, "続ける")
    onboarding.click_link(owner, "語義一覧をインポート")
    onboarding.preview_upload(owner, onboarding.write_spreadsheet(tmp_path / "語義.xlsx", SENSES))
    onboarding.confirm_import(owner, "1語、2件の語義を追加しました")

    open_section(owner, "チーム")
    owner.get_by_role("button", name="割り当てる").click()
    expect(owner.get_by_text("先に用例を検索してください")).to_be_visible()
    owner.goto(project)
    owner.get_by_role("link", name="用例を検索").click()
    owner.get_by_role("button", name="用例を検索").click()
    expect(owner.locator("#step")).to_contain_text("新しい用例が4件")
    open_section(owner, "チーム")
    for index in range(len(ANNOTATORS)):
        owner.get_by_role("button", name="リンクを作成").click()
        expect(owner.locator(".invitation")).to_have_count(index + 1)
    owner.get_by_role("button", name="割り当てる").click()
    expect(owner.get_by_text("全部で12件のラベル")).to_be_visible()
    owner.locator("[name=confirmed]").click()
    expect(owner.get_by_text("4件の用例を、それぞれ3人の作業者に")).to_be_visible()
    expect(owner.get_by_text("このコンピューターでしか開けません")).to_be_visible()

    for annotator_index, link in enumerate(owner.locator(".invitation").all()):
        page = page_factory(locale="ja")
        onboarding.sign_up(page, link.input_value(), ANNOTATORS[annotator_index])
        label_all_instances(page, annotator_index)
    open_section(page, "レビュー")
    press_keys_and_wait(page, ["Enter"])
    expect(page.locator("#votes b:first-child:not(.chip b)")).to_have_text(list(ANNOTATORS))
    page.keyboard.press("#")
    page.keyboard.type("両方だと思います。\n")
    expect(page.locator(".said")).to_have_text("両方だと思います。")

    owner.goto(project)
    expect(owner.get_by_text("裁定する不一致が2件あります")).to_be_visible()
    press_keys_and_wait(owner, ["Enter"])
    press_keys_and_wait(owner, ["Enter"])
    expect(owner.locator(".said")).to_have_text("両方だと思います。")
    first, second = (MOON, BLOOD) if MOON in owner.inner_text("main") else (BLOOD, MOON)
    for key in ("1", "Backspace", "2", *"=12="):
        owner.keyboard.press(key)
    expect(owner.locator("#end")).to_be_visible()
    expect(owner.locator("#saving")).to_have_text("すべて保存済み")

    onboarding.click_link(owner, "一致度")
    # Agreement is 1, 1, 1/3 and 1/3, and each sense has half of the labels.
    kappa = (2 / 3 - 1 / 2) / (1 - 1 / 2)
    expect(owner.locator("#overall")).to_contain_text(f"{kappa:.3f}")
    statistics = onboarding.download_csv_rows(
        owner, owner.get_by_role("link", name="数値をダウンロード")
    )
    assert {(f["scope"], f["annotators"] + f["lemma"]): f["observed"][:4] for f in statistics} == {
        ("overall", ""): "0.66",
        ("pair", "田中|鈴木"): "0.75",
        ("pair", "田中|高橋"): "0.75",
        ("pair", "鈴木|高橋"): "0.5",
        ("word", "出る"): "0.66",
        ("mean of words", ""): "",
    }
    assert [float(statistics[n]["fleiss_kappa"]) for n in (0, -1)] == pytest.approx([kappa, kappa])

    open_section(owner, "エクスポート")
    gold = onboarding.download_csv_rows(owner, owner.locator("[value='instances.csv']"))
    assert {row["text"]: (row["sense"], row["provenance"]) for row in gold} == {
        HOUSE: ("1", "labels"),
        SNOW: ("2", "labels"),
        first: ("2", "adjudicated"),
        second: ("1|2", "adjudicated"),
    }
    labels = onboarding.download_csv_rows(owner, owner.locator("[value='labels.csv']"))
    assert {(row["text"], row["annotator"]): row["sense"] for row in labels} == {
        (text, name): sense
        for text, senses in LABELS_BY_SENTENCE.items()
        for name, sense in zip(ANNOTATORS, senses, strict=True)
    }
