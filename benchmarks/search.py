"""Time corpus search beside DuckDB, and check its counts against DuckDB's.

    python benchmarks/search.py DATA_DIRECTORY [--millions N] [--home DIRECTORY]

It imports N million tokens of recombined news, builds the search indexes, and runs 20 queries on
a warm process. "Search" is the count and the first 50 lines with their sources, and "page" is the
whole results page, through Django's test client. DuckDB uses every core. With --home, the corpus
and the DuckDB database are kept in that directory for another run.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from in_process import configure_django
from installation import BenchmarkInstallation
from news_text import write_recombined_text

_REQUEST_COUNT, _SQL_RUN_COUNT = 20, 3
SLOW_QUERIES = (
    "的*的",
    '[pos="VERB"] []{0,3} [pos="NOUN"]',
    '[pos="VERB"] []* [pos="NOUN"] within <s/>',
)
"""The slowest kinds: both ends of a gap are very frequent. They have no SQL."""


def measure_calls(function: Callable[[], Any], count: int) -> tuple[Any, list[float]]:
    """Return the last result of `count` calls of `function`, and each one's milliseconds."""
    durations = []
    for _ in range(count):
        start_time = time.perf_counter()
        result = function()
        durations.append(1000 * (time.perf_counter() - start_time))
    return result, durations


def measure_peak_memory(function: Callable[[str], object], queries: list[str]) -> int:
    """Call `function` on `queries` in as many threads as a server has, and return the peak MiB."""
    peak_bytes = 0
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(function, query) for query in queries]
        while wait(futures, timeout=0.005).not_done:
            memory = psutil.Process().memory_info()
            peak_bytes = max(peak_bytes, memory.rss - memory.shared)
    for future in futures:
        future.result()
    return peak_bytes >> 20


def measure_indexes(project: Any) -> str:
    from annotation.services.search.indexing import build_search_indexes
    from annotation.stats.search.index import INDEX_FILE
    from annotation.stats.shard import SHARD_FILE

    directories = [shard.path for shard in project.shards.all()]
    for directory in directories:
        (directory / INDEX_FILE).unlink(missing_ok=True)
    (milliseconds,) = measure_calls(partial(build_search_indexes, project.pk), 1)[1]
    index_mib, shard_mib = (
        sum((directory / name).stat().st_size for directory in directories) / 2**20
        for name in (INDEX_FILE, SHARD_FILE)
    )
    return (
        f"Indexes: {milliseconds / 1000:.1f} s, {index_mib:,.1f} MiB; shards: {shard_mib:,.0f} MiB"
    )


def compare_with_duckdb(project: Any, database_path: Path) -> Iterator[str]:
    import duckdb
    from django.contrib.auth.models import User
    from django.test import Client
    from search_queries import create_tables, list_queries

    from annotation.models import Member
    from annotation.services.corpus.loading import load_corpus
    from annotation.services.search.results import ProjectSearch
    from annotation.stats.search.request import SearchRequest, is_cql

    user = User.objects.get_or_create(username="benchmark")[0]
    member = project.members.get_or_create(user=user, role=Member.Role.CURATOR)[0]
    (client := Client(SERVER_NAME="localhost")).force_login(user)

    def request_page(query: str) -> None:
        assert b"match-count" in client.get(f"/p/{project.pk}/search/", {"q": query}).content

    def count_matches(query: str) -> int:
        request = SearchRequest(cql=query) if is_cql(query) else SearchRequest(query)
        return int(ProjectSearch(project, member, request).find_lines(0, 50).to_json()["count"])

    (first_milliseconds,) = measure_calls(partial(request_page, "材料"), 1)[1]
    corpus = load_corpus(project)
    yield f"{corpus.token_count:,} tokens. A process's first search: {first_milliseconds:,.0f} ms"
    queries, measurements = list_queries(corpus), []
    for _, query, _ in queries:
        page_times = measure_calls(partial(request_page, query), _REQUEST_COUNT)[1]
        count, search_times = measure_calls(partial(count_matches, query), 5)
        p95 = statistics.quantiles(page_times, n=20, method="inclusive")[-1]
        measurements.append((count, p95, statistics.median(search_times)))
    for query in SLOW_QUERIES:
        count, search_times = measure_calls(partial(count_matches, query), 3)
        yield f"`{query}`: {count:,} matches in {statistics.median(search_times):,.0f} ms"
    peak_mib = measure_peak_memory(count_matches, [*SLOW_QUERIES, *(q.query for q in queries)])
    yield f"Peak memory besides mapped files, with 8 searches at once: {peak_mib:,} MiB\n"
    if not database_path.exists():
        create_tables(corpus, database_path)
    yield "| Kind | Query | Matches | Page, p95, ms | Search, ms | DuckDB, ms | Ratio |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    ratios = []
    with duckdb.connect(database_path, read_only=True) as database:
        for (kind, query, sql), (count, p95, median) in zip(queries, measurements, strict=True):
            rows, sql_times = measure_calls(partial(fetch_rows, database, sql), _SQL_RUN_COUNT)
            if rows[0][0] != count:
                sys.exit(f"{query}: Senseloom counts {count}, and DuckDB {rows[0][0]}.")
            ratios.append((sql_median := statistics.median(sql_times)) / median)
            cells = f"{count:,} | {p95:.0f} | {median:.1f} | {sql_median:,.0f} | {ratios[-1]:.1f}"
            yield f"| {kind} | `{query}` | {cells} |"
    yield f"\nMedian ratio {statistics.median(ratios):.1f}, lowest {min(ratios):.1f}"


def fetch_rows(database: Any, sql: str) -> Any:
    return database.execute(sql).fetchall()


def run_benchmark(data_directory: Path, home: Path, millions: int) -> Iterator[str]:
    installation, name = BenchmarkInstallation(home), f"news-{millions}"
    if not (text_path := home / f"{name}.jsonl").exists():
        home.mkdir(parents=True, exist_ok=True)
        # The analyser finds about 1% fewer tokens than the source corpus has.
        write_recombined_text(data_directory, text_path, millions * 1_010_000)
        installation.run_command("import_data", name, text_path, "--as=background", "--lang=zh")
    configure_django(installation)
    from annotation.models import Project

    project = Project.objects.get(name=name)
    yield measure_indexes(project)
    yield from compare_with_duckdb(project, home / f"{name}.duckdb")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    parser.add_argument("--millions", type=int, default=100, metavar="N")
    parser.add_argument("--home", type=Path, metavar="DIRECTORY")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="senseloom-benchmark-") as temporary_directory:
        home = (options.home or Path(temporary_directory)).resolve()
        for row in run_benchmark(options.data.resolve(), home, options.millions):
            print(row, flush=True)


if __name__ == "__main__":
    main()
