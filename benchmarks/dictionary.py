"""Measure the exports and pages of a dictionary of 10,000 headwords.

python benchmarks/dictionary.py DATA_DIRECTORY [--entries N]

The headwords are the most frequent words of People's Daily, which is also the corpus. Each has
three senses and up to five collocations with an example.
"""

import statistics
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import orjson
from in_process import configure_django
from installation import BenchmarkInstallation, create_temporary_installation
from news_text import iter_paragraphs

_FORMATS = {"html": "html", "docx": "docx", "tei-lex0": "xml", "dmlex": "json"}
_SENSE_COUNT, _COLLOCATION_COUNT, _EXAMPLE_RADIUS, _REPEAT_COUNT = 3, 5, 8, 5


def iter_collocation_rows(data_directory: Path, entry_count: int) -> Iterator[dict[str, str]]:
    """Yield a row for the first adjacent words of each of the `entry_count` most frequent words."""
    frequencies: Counter[str] = Counter()
    examples: dict[str, dict[str, str]] = defaultdict(dict)
    for paragraph in iter_paragraphs(data_directory):
        words = [word for word, _ in paragraph]
        for index, (word, collocate) in enumerate(pairwise(words)):
            if word.isalpha() and collocate.isalpha():
                frequencies[word] += 1
                if len(examples[word]) < _COLLOCATION_COUNT:
                    context = words[max(index - _EXAMPLE_RADIUS, 0) : index + _EXAMPLE_RADIUS]
                    examples[word][collocate] = "".join(context)
    for word, _ in frequencies.most_common(entry_count):
        for index, (collocate, example) in enumerate(examples[word].items()):
            sense = str(index % _SENSE_COUNT + 1)
            yield {"lemma": word, "collocate": collocate, "side": "right", "sense": sense} | {
                "gloss": f"“{word}”的第{sense}个意思",
                "examples": example,
            }


def measure_commands(
    installation: BenchmarkInstallation, data_directory: Path, entry_count: int
) -> Iterator[str]:
    """Build the project, and yield a table row for each import and export."""
    home = Path(installation.environment["SENSELOOM_HOME"])
    rows = list(iter_collocation_rows(data_directory, entry_count))
    (table := home / "table.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    run, corpus = installation.run_command, data_directory / "zh/peoples-daily"
    run("import_data", "news", corpus, "--as", "background", "--lang", "zh")
    seconds = run("import_data", "news", table, "--as", "collocations")[1]
    yield f"| Import {len(rows):,} collocations and find their written forms | {seconds:.1f} s |"
    for name, suffix in _FORMATS.items():
        path = home / f"dictionary.{suffix}"
        seconds = run("export_data", "news", "--what", "dictionary", "--out", path)[1]
        yield f"| Export as `{name}`, {path.stat().st_size / 1e6:.0f} MB | {seconds:.1f} s |"


def measure_pages() -> Iterator[str]:
    """Yield a table row for each page, with its first time and its median time after an edit."""
    from django.contrib.auth.models import User
    from django.test import Client

    from annotation.models import Member, Project
    from annotation.services.dictionary.editing import save_entry
    from annotation.services.dictionary.loading import load_headword_entry

    project, user = Project.objects.get(), User.objects.create_user("curator")
    member = project.members.create(user=user, name="curator", role=Member.Role.CURATOR)
    client, word = Client(SERVER_NAME="localhost"), project.words.get(lemma="发展")
    client.force_login(user)
    client.get("/")
    pages = {
        "The dictionary": "dictionary/",
        "Its last page": "dictionary/?page=1000000",
        "A search": "dictionary/?q=经济",
        "The editor": f"{word.pk}/entry/",
    }
    for title, path in pages.items():
        url = f"/p/{project.pk}/collocations/{path}"
        timings = [_time_request(client, url)]
        for _ in range(_REPEAT_COUNT):
            base, edited = load_headword_entry(word), load_headword_entry(word)
            edited.senses[0].collocations[0].note += "!"
            save_entry(member, word, edited, base)
            timings.append(_time_request(client, url))
        median = statistics.median(timings[1:])
        yield f"| {title} | {median:.0f} ms; {timings[0]:,.0f} ms |"


def _time_request(client: Any, url: str) -> float:
    start_time = time.perf_counter()
    response = client.get(url)
    assert response.status_code == 200, response.content
    return 1000 * (time.perf_counter() - start_time)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--entries", type=int, default=10_000)
    arguments = parser.parse_args()
    print("| Task | Time |\n|---|--:|")
    with create_temporary_installation() as installation:
        for row in measure_commands(installation, arguments.data_directory, arguments.entries):
            print(row, flush=True)
        configure_django(installation)
        print(*measure_pages(), sep="\n")


if __name__ == "__main__":
    main()
