"""Locate Chromium for the browser tests. Run as a module, install it if it is missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright


def find_chromium(playwright):
    """Return the path of a Chromium on `PATH`, else of Playwright's own, else None."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    bundled_path = playwright.chromium.executable_path
    return next(
        filter(None, map(shutil.which, names)),
        bundled_path if Path(bundled_path).exists() else None,
    )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium_path = find_chromium(playwright)
    install_command = [sys.executable, "-m", "playwright", "install", "chromium"]
    if not chromium_path and subprocess.run(install_command, check=False).returncode:
        print("No Chromium could be installed. Put one on PATH, or name it in CHROMIUM.")
