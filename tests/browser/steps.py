"""Browser steps shared by several tests."""

from playwright.sync_api import expect

from tests.support.server import PASSWORD


def log_in(page, server, username):
    page.goto(f"{server.url}/login/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(f"{server.url}/")


def open_section(page, section):
    page.locator(".top nav").get_by_role("link", name=section, exact=True).click()
    page.wait_for_load_state()


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def run_methods(page, *names):
    open_section(page, "Scores")
    page.get_by_role("link", name="New run").click()
    for name in names:
        page.locator(f'[name="methods"][value="{name}"]').check()
    page.get_by_role("button", name="Run r").click()
    expect(page.locator("#leaderboard")).to_be_visible()


def get_macro_score(page, method):
    row = page.locator("#leaderboard tr", has=page.get_by_role("link", name=method, exact=True))
    return float(row.locator("td b").inner_text())


def compose_text(page, keys, text):
    """Type `keys` into an input method, and confirm its candidate `text` with Enter."""
    session = page.context.new_cdp_session(page)
    keydown = {"type": "rawKeyDown", "key": "Process", "windowsVirtualKeyCode": 229}
    for length, key in enumerate(keys, 1):
        code = f"Digit{key}" if key.isdigit() else f"Key{key.upper()}"
        session.send("Input.dispatchKeyEvent", keydown | {"code": code})
        selection = {"selectionStart": length, "selectionEnd": length}
        session.send("Input.imeSetComposition", {"text": keys[:length], **selection})
    # Chromium reports the confirming key during the composition, and Safari after it.
    enter = keydown | {"key": "Enter", "code": "Enter"}
    session.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    session.send("Input.insertText", {"text": text})
    session.send("Input.dispatchKeyEvent", enter)
