"""End to end, in Chinese: from articles and a sense spreadsheet to an exported dictionary."""

import io

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.browser import onboarding
from tests.browser.steps import open_section
from tests.support.files import write_file

SENSES = [
    ("词目", "词性", "义项号", "义项", "例句"),
    ("材料", "名", 1, "制成成品的东西", "建筑材料"),
    (None, None, 2, "可供参考的<b>事实</b>", "搜集材料"),
]
BUILDING = "工地上缺少建筑材料，工人们只好停工等待。今年建筑材料的价格又上涨了不少。"
HISTORY = "他在图书馆里整理历史材料，一坐就是一整天。这些历史材料对研究很有帮助。"


def test_lexicographer_builds_and_exports_a_standalone_dictionary(
    empty_server, page_factory, tmp_path
):
    directory = tmp_path / "文章"
    write_file(directory / "工地.txt", BUILDING, "gbk")
    write_file(directory / "一月" / "档案.txt", HISTORY, "utf-8-sig")
    write_file(directory / "Thumbs.db", "\0\0")
    write_file(directory / ".git" / "HEAD", "ref: refs/heads/main")
    senses = onboarding.write_spreadsheet(
        tmp_path / "义项表.xlsx", SENSES, merged_ranges=("A2:A3", "B2:B3")
    )

    page = page_factory(locale="zh-CN")
    onboarding.sign_up(page, empty_server.setup_link, "王芳")
    onboarding.create_project(page, "新闻")
    onboarding.click_link(page, "导入文本")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="选择整个文件夹").click()
    chooser.value.set_files(directory)
    expect(page.locator("[name=sources]")).not_to_have_value("")
    onboarding.preview_upload(page)
    expect(page.locator(".document-sample").last).to_contain_text(BUILDING)
    onboarding.confirm_import(page, "已添加 2 篇文章")

    onboarding.click_link(page, "继续")
    onboarding.click_link(page, "导入义项表")
    onboarding.preview_upload(page, senses)
    expect(page.get_by_label("义项号").locator(":checked")).to_have_text("义项 (sense)")
    onboarding.confirm_import(page, "已添加 1 个词、2 个义项")

    open_section(page, "搭配")
    onboarding.click_link(page, "材料")
    expect(page.locator("#current")).to_contain_text("材料")
    expect(page.locator("#groups")).to_contain_text("建筑材料")
    page.locator('[data-kind="adjacent"]').click()
    for collocate, key in (("建筑", "1"), ("历史", "2")):
        page.locator(".sketch").get_by_text(collocate).click()
        expect(page.locator("#current")).to_contain_text(collocate)
        page.keyboard.press(key)
    expect(page.locator("#worth")).to_contain_text("2 个条目")
    expect(page.locator("#worth")).to_contain_text("覆盖 4 处中的 100.0%")
    expect(page.get_by_role("button", name="划出测试集")).to_have_count(0)

    onboarding.click_link(page, "词典")
    workbook = onboarding.download_bytes(page, page.get_by_role("link", name="XLSX"))
    header, *rows = load_workbook(io.BytesIO(workbook)).active.values
    entries = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(e["collocate"], e["side"], e["sense"], e["gloss"]) for e in entries] == [
        ("建筑", "left", "1", SENSES[1][3]),
        ("历史", "left", "2", SENSES[2][3]),
    ]

    exported_path = tmp_path / "词典.html"
    exported_path.write_bytes(
        onboarding.download_bytes(page, page.get_by_role("link", name="下载为网页"))
    )
    offline_page = page_factory(offline=True)
    offline_page.goto(exported_path.as_uri())
    expect(offline_page.locator(".entry :is(h2, h3, .written)")).to_have_text(
        ["材料 cáiliào† 名词", f"1 {SENSES[1][3]}", "建筑材料", f"2 {SENSES[2][3]}", "历史材料"]
    )
    expect(offline_page.locator("[href]:not([href^='#']), [src]")).to_have_count(0)
