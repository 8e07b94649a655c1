"""Time the tagging pages in Chromium, on a project of at least 100,000 instances.

python benchmarks/tagging.py DATA_DIRECTORY
"""

import argparse
import gzip
import os
import shutil
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from installation import BenchmarkInstallation, create_temporary_installation
from playwright.sync_api import Page, expect, sync_playwright

MIN_INSTANCE_COUNT = 100_000
LABEL_COUNT = 400
PAGE_COUNT = 20
READING_SECONDS = 0.3
PASSWORD = "loom-and-shuttle"

# Measures from the key event's timestamp to layout, and to the painted frame. The second includes
# the wait for the display, which is up to 16.7 ms at 60 Hz.
NEXT_CHANGE_TIMER_SCRIPT = """(selector) => {
  window.timing = new Promise((resolve) => addEventListener("keydown", (key) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      document.body.getBoundingClientRect();
      const ready = performance.now() - key.timeStamp;
      const channel = new MessageChannel();
      channel.port1.onmessage = () => resolve([ready, performance.now() - key.timeStamp]);
      requestAnimationFrame(() => channel.port2.postMessage(0));
    });
    observer.observe(document.querySelector(selector), { childList: true });
  }, { capture: true, once: true }));
}"""
PAGE_LOAD_TIMER_SCRIPT = """
window.timing = new Promise((resolve) => addEventListener("DOMContentLoaded", () => {
  document.body.getBoundingClientRect();
  const ready = performance.now();
  requestAnimationFrame(() => setTimeout(() => resolve([ready, performance.now()])));
}));"""

Timing = tuple[float, float]


def build_project(installation: BenchmarkInstallation, data_directory: Path) -> None:
    """Extract a sample of each ambiguous word's instances, and all of four frequent words'."""
    for path, kind in (("peoples-daily", "articles"), ("cilin/cilin-extended.txt", "inventory")):
        installation.run_command(
            "import_data", "p", data_directory / "zh" / path, "--as", kind, "--lang", "zh"
        )
    installation.run_command("find_instances", "p", "--sample", 60)
    installation.run_command(
        "find_instances", "p", *(f"--lemma={word}" for word in ("发展", "工作", "问题", "是"))
    )


def time_key_press(page: Page, key: str, observed_selector: str, pause_seconds: float) -> Timing:
    page.evaluate(NEXT_CHANGE_TIMER_SCRIPT, observed_selector)
    page.keyboard.press(key)
    layout_ms, paint_ms = page.evaluate("window.timing")
    time.sleep(pause_seconds)
    return layout_ms, paint_ms


def measure_script_kilobytes(page: Page) -> float:
    urls = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    scripts = {url for url in urls if url.endswith(".js")}
    return sum(len(gzip.compress(page.request.get(url).body())) for url in scripts) / 1000


def format_row(name: str, timings: list[Timing]) -> str:
    cells = []
    for values in zip(*timings, strict=True):
        quantiles = statistics.quantiles(values, n=20, method="inclusive")
        cells += [f"{quantiles[9]:.1f}", f"{quantiles[18]:.1f}"]
    return f"| {name} | {len(timings)} | {' | '.join(cells)} |"


def time_concordance(
    page: Page, project_url: str, word_id: int, instance_count: int, title_suffix: str
) -> None:
    load_timings = []
    for _ in range(PAGE_COUNT):
        page.goto(f"{project_url}concordance/{word_id}/")
        load_timings.append(page.evaluate("window.timing"))
        time.sleep(READING_SECONDS)
    name = f"Concordance of {instance_count:,} lines{title_suffix}:"
    print(format_row(f"{name} open the page", load_timings))
    for step, keys in (("next page", "]]"), ("sort", "<>")):
        timings = [
            time_key_press(page, keys[n % 2], "#lines", READING_SECONDS) for n in range(PAGE_COUNT)
        ]
        print(format_row(f"{name} {step}", timings))


def wait_for_worker(path: Path) -> None:
    """Wait until no task is pending.

    The worker generates suggestions after an import and after tagging, which occupies a core.
    """
    pending_task_query = (
        "SELECT 1 FROM django_tasks_database_dbtaskresult WHERE finished_at IS NULL"
    )
    with closing(sqlite3.connect(path)) as database:
        while database.execute(pending_task_query).fetchall():
            time.sleep(1)


def measure_pages(
    page: Page, project_url: str, words: list[tuple[int, int, int]], database_path: Path
) -> None:
    """Print the timings.

    `words` holds (word id, instance count, article id) for the largest words.
    """
    script_sizes = {}
    print("| Step, in ms | Times | Laid out: median | p95 | Painted: median | p95 |")
    print("|---|--:|--:|--:|--:|--:|")
    page.goto(f"{project_url}tag/")
    print(
        format_row(
            "Key to next item",
            [time_key_press(page, "12"[n % 2], "#sentence", 0.05) for n in range(LABEL_COUNT)],
        )
    )
    expect(page.locator("#saving")).to_have_text("All saved", timeout=60_000)
    script_sizes["one at a time"] = measure_script_kilobytes(page)

    page.add_init_script(PAGE_LOAD_TIMER_SCRIPT)
    time_concordance(page, project_url, *words[0][:2], ", right after tagging")
    wait_for_worker(database_path)
    for word, instance_count, _ in words:
        time_concordance(page, project_url, word, instance_count, "")
    script_sizes["concordance"] = measure_script_kilobytes(page)
    page.goto(f"{project_url}articles/{words[0][2]}/")
    script_sizes["article"] = measure_script_kilobytes(page)
    print(
        "\nGzipped script: " + ", ".join(f"{view} {kb:.1f} kB" for view, kb in script_sizes.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    data_directory = parser.parse_args().data.resolve()
    with create_temporary_installation() as installation:
        build_project(installation, data_directory)
        path = Path(installation.environment["SENSELOOM_HOME"]) / "senseloom.sqlite3"
        with closing(sqlite3.connect(path)) as database:
            words = database.execute(
                "SELECT word_id, count(*), max(document_id) FROM annotation_instance"
                " JOIN annotation_sentence s ON s.id = sentence_id GROUP BY 1 ORDER BY 2 DESC"
            ).fetchall()
        if (total := sum(instance_count for _, instance_count, _ in words)) < MIN_INSTANCE_COUNT:
            sys.exit(f"The data gave only {total:,} instances.")
        print(f"{total:,} instances of {len(words):,} words.\n")
        with installation.run_server() as server, sync_playwright() as playwright:
            chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
            browser_arguments = ["--disable-background-networking", "--disable-component-update"]
            page = playwright.chromium.launch(
                executable_path=chromium, args=browser_arguments
            ).new_page()
            page.goto(server.setup_link)
            page.get_by_label("Username").fill("owner")
            for field in page.locator("[type=password]").all():
                field.fill(PASSWORD)
            page.get_by_role("button", name="Create account").click()
            page.get_by_role("link", name="p", exact=True).click()
            page.wait_for_url("**/p/*/")
            measure_pages(page, page.url, words[:2], path)


if __name__ == "__main__":
    main()
