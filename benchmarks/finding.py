"""Measure how many occurrences are found in raw Chinese: benchmarks/finding.py DATA_DIRECTORY

The People's Daily is imported without its tags and spaces, and its tokens are the gold standard.
Rules are chosen on its first fifth, the development part.
"""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from installation import create_temporary_installation
from news_text import iter_paragraphs

_WORD_COUNT = 300
_POS_BY_TAG = {"n": "n", "vn": "n", "an": "n", "v": "v", "a": "a", "ad": "a"}

type Paragraph = list[tuple[str, str]]
type Span = tuple[int, int, int]
"""A paragraph's index, and the start and end offsets in it."""


def select_words(paragraphs: list[Paragraph]) -> dict[str, str]:
    """Map the most frequent two-character content words to their most frequent part of speech."""
    counts = defaultdict[str, Counter[str]](Counter)
    for paragraph in paragraphs:
        for word, tag in paragraph:
            if len(word) == 2 and tag in _POS_BY_TAG:
                counts[word][_POS_BY_TAG[tag]] += 1
    words = sorted(counts, key=lambda word: (-counts[word].total(), word))[:_WORD_COUNT]
    return {word: counts[word].most_common(1)[0][0] for word in words}


def collect_gold_spans(paragraphs: list[Paragraph], words: dict[str, str]) -> set[Span]:
    """Return the spans of the tokens that are one of `words`, under any tag."""
    spans = set()
    for index, paragraph in enumerate(paragraphs):
        start = 0
        for word, _ in paragraph:
            if word in words:
                spans.add((index, start, start + len(word)))
            start += len(word)
    return spans


def _write_rows(path: Path, rows: Iterable[dict[str, str]]) -> Path:
    path.write_bytes(b"\n".join(map(orjson.dumps, rows)))
    return path


def find_spans(texts: list[str], words: dict[str, str], directory: Path) -> set[Span]:
    """Return the spans of the instances that `find_instances` adds for `words` in `texts`."""
    files = {
        "articles": ({"id": str(index), "text": text} for index, text in enumerate(texts)),
        "inventory": (
            {"lemma": word, "pos": pos, "sense": sense}
            for word, pos in words.items()
            for sense in "12"
        ),
    }
    output_path = directory / "instances.jsonl"
    with create_temporary_installation() as installation:
        for kind, rows in files.items():
            path = _write_rows(directory / f"{kind}.jsonl", rows)
            installation.run_command("import_data", "news", path, "--as", kind, "--lang", "zh")
        installation.run_command("find_instances", "news")
        installation.run_command(
            "export_data", "news", "--what=instances", "--format=jsonl", "--out", output_path
        )
    spans = set()
    for row in map(orjson.loads, output_path.read_bytes().splitlines()):
        index = int(row["document"])
        shift = texts[index].index(row["text"])
        spans.add((index, shift + row["start"], shift + row["end"]))
    return spans


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    paragraphs = list(iter_paragraphs(parser.parse_args().data))
    words = select_words(paragraphs)
    texts = ["".join(word for word, _ in paragraph) for paragraph in paragraphs]
    with TemporaryDirectory() as directory:
        found = find_spans(texts, words, Path(directory))
    gold, boundary = collect_gold_spans(paragraphs, words), len(paragraphs) // 5
    print("| Part | Occurrences | Recall | Precision |\n|---|--:|--:|--:|")
    for name, indices in (("Development", range(boundary)), ("Test", range(boundary, len(texts)))):
        expected, actual = (
            {span for span in spans if span[0] in indices} for spans in (gold, found)
        )
        correct_count = len(expected & actual)
        recall, precision = correct_count / len(expected), correct_count / len(actual)
        print(f"| {name} | {len(expected):,} | {recall:.3f} | {precision:.3f} |")


if __name__ == "__main__":
    main()
