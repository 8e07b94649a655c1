"""Time counting: against a baseline script, at national-corpus scale, and by language.

    python benchmarks/counting.py DATA_DIRECTORY [--rival-python PYTHON] [--parts PART...]

rival      People's Daily without its tags, against jieba.posseg and NLTK, which PYTHON must have.
           Senseloom runs `import_data` on an empty data directory and then `collocations`, each
           in a new process. The baseline is one process, which counts all pairs in memory.
10M, 100M  That many tokens of recombined news in one file: the time, the peak memory of all
           processes, and the curation page, which is requested through Django's test client.
           "First" is a word's first request of each type, and "again" is the median of three
           more. The corpus is loaded beforehand, as it is in a running server.
languages  The Japanese and English background files.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil
from collocation_pages import TABLE_HEADER, measure_curation_page
from in_process import configure_django
from installation import BenchmarkInstallation, create_temporary_installation
from news_text import write_raw_text, write_recombined_text

SIZES = {"10M": 10_000_000, "100M": 100_000_000}
PARTS = ("rival", "languages", *SIZES)
WORDS = ("的", "中国", "材料", "打")
BASELINE_SCRIPT = """
import sys
import jieba.posseg
from nltk.collocations import BigramCollocationFinder

with open(sys.argv[1], encoding="utf-8") as file:
    words = [word for line in file for word, tag in jieba.posseg.cut(line.strip())]
for window in (2, 5):
    BigramCollocationFinder.from_words(words, window_size=window)
"""


def get_data_directory(installation: BenchmarkInstallation) -> Path:
    return Path(installation.environment["SENSELOOM_HOME"])


def compare_with_baseline(data_directory: Path, python: str) -> Iterator[str]:
    with create_temporary_installation() as scratch_installation:
        write_raw_text(
            data_directory, raw_path := get_data_directory(scratch_installation) / "news.txt"
        )
        # The first run builds jieba's dictionary cache, and its time is discarded.
        for file in (os.devnull, raw_path):
            start_time = time.perf_counter()
            subprocess.run([python, "-c", BASELINE_SCRIPT, file], check=True, capture_output=True)
            baseline_seconds = time.perf_counter() - start_time
        timings = []
        for _ in range(5):
            with create_temporary_installation() as installation:
                arguments = ("import_data", "news", raw_path, "--as=background", "--lang=zh")
                import_seconds = installation.run_command(*arguments)[1]
                result, query_seconds = installation.run_command(
                    "collocations", "news", "--lemma=材料"
                )
            if not result["collocations"]:
                sys.exit("`collocations --lemma 材料` returned no rows.")
            timings.append((import_seconds, query_seconds))
    import_seconds, query_seconds = sorted(timings, key=sum)[len(timings) // 2]
    total = import_seconds + query_seconds
    speedup = baseline_seconds / total
    yield "| Raw text to a word's collocations | Seconds | Ratio |\n|---|--:|--:|"
    yield f"| jieba.posseg and NLTK | {baseline_seconds:.1f} | 1 |"
    yield f"| Senseloom, both commands, median of 5 | {total:.2f} | {speedup:.1f} |"
    yield f"| Of that, `import_data --as background` | {import_seconds:.2f} | |"
    yield f"| Of that, `collocations --lemma 材料` | {query_seconds:.2f} | |"


def measure_import(
    installation: BenchmarkInstallation, name: str, language: str, file: Path
) -> str:
    peak_bytes = 0
    with ThreadPoolExecutor() as pool:
        arguments = ("import_data", name, file, "--as=background", f"--lang={language}")
        future = pool.submit(installation.run_command, *arguments)
        while wait([future], timeout=0.1).not_done:
            with suppress(psutil.Error):
                processes = psutil.Process().children(recursive=True)
                peak_bytes = max(
                    peak_bytes, sum(process.memory_info().rss for process in processes)
                )
    report, seconds = future.result()
    token_count = report["added"]["tokens"]
    throughput, peak_mib = token_count / seconds, peak_bytes >> 20
    return f"| {name} | {token_count:,} | {seconds:.1f} | {throughput:,.0f} | {peak_mib:,} |"


def add_words(installation: BenchmarkInstallation, name: str, data_directory: Path) -> None:
    """Import an inventory of `WORDS` into the project `name`, with articles that contain them."""
    articles, inventory = (
        get_data_directory(installation) / file for file in ("articles.jsonl", "words.csv")
    )
    write_recombined_text(data_directory, articles, 1_100_000, seed=1)
    rows = "".join(f"{word},{sense}\n" for word in WORDS for sense in "ab")
    inventory.write_text(f"lemma,sense\n{rows}", "utf-8")
    installation.run_command("import_data", name, articles, "--as=articles")
    installation.run_command("import_data", name, inventory, "--as=inventory")


def measure_large_corpora(data_directory: Path, parts: list[str]) -> Iterator[str]:
    yield "| Background | Tokens | Seconds | Tokens a second | Peak memory (RSS), MiB |"
    yield "|---|--:|--:|--:|--:|"
    token_counts = {f"zh, {part}": SIZES[part] for part in parts if part in SIZES}
    with create_temporary_installation() as installation:
        for language in ("ja", "en") if "languages" in parts else ():
            yield measure_import(
                installation, language, language, data_directory / language / "background.jsonl"
            )
        for name, token_count in token_counts.items():
            write_recombined_text(
                data_directory,
                file := get_data_directory(installation) / "large.jsonl",
                token_count,
            )
            yield measure_import(installation, name, "zh", file)
            add_words(installation, name, data_directory)
        if token_counts:
            configure_django(installation)
            yield f"\n{TABLE_HEADER}"
        for name in token_counts:
            yield from measure_curation_page(name, WORDS)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    parser.add_argument("--rival-python", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART")
    options = parser.parse_args()
    data_directory = options.data.resolve()
    if "rival" in options.parts:
        print(
            *compare_with_baseline(data_directory, options.rival_python), "", sep="\n", flush=True
        )
    if other_parts := [part for part in options.parts if part != "rival"]:
        for row in measure_large_corpora(data_directory, other_parts):
            print(row, flush=True)


if __name__ == "__main__":
    main()
