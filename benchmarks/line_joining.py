"""Hard-wrap real articles, and measure which line breaks the plain text reader restores.

python benchmarks/line_joining.py DATA_DIRECTORY [--first N] [--count N]
"""

import argparse
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, batched, groupby, islice
from pathlib import Path
from random import Random

import orjson

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from annotation.formats.changes import ChangeCounts
from annotation.formats.layout.characters import measure_columns
from annotation.formats.layout.unwrapping import unwrap_text

SENTENCE = re.compile(r".+?(?:[。！？][”」』）]*|$)")
UNSTABLE_CHARACTER = re.compile(r"[\s-]")
SENTENCES_PER_PARAGRAPH = 4


def iter_articles(data_directory: Path, language: str) -> Iterator[list[str]]:
    """Yield the paragraphs of each article. Only the Chinese corpus marks its paragraphs."""
    if language == "zh":
        lines = (data_directory / "zh/peoples-daily/199801.txt").read_text("gb18030").split("\n")
        for _, group in groupby(filter(str.strip, lines), lambda line: line[:15]):
            yield [re.sub(r"^\S+|\[|/\S+|\s", "", line) for line in group]
        return
    separator = " " * (language == "en")
    for line in (data_directory / language / "background.jsonl").read_bytes().splitlines():
        sentences = split_sentences(orjson.loads(line)["text"].split("\n"))
        yield list(map(separator.join, batched(sentences, SENTENCES_PER_PARAGRAPH, strict=False)))


def split_sentences(paragraphs: list[str]) -> list[str]:
    sentences = (match.strip() for text in paragraphs for match in SENTENCE.findall(text))
    return list(filter(None, sentences))


def wrap_paragraph(text: str, language: str, get_width: Callable[[], int]) -> list[str]:
    """Wrap `text` at the display width that `get_width` returns for each line."""
    lines = []
    while text:
        width = get_width()
        if language == "en":
            line = textwrap.wrap(text[: 2 * width], width)[0]
        else:
            widths = accumulate(map(measure_columns, text[:width]))
            line = text[: sum(total <= width for total in widths)]
        lines.append(line)
        text = text[len(line) :].lstrip()
    return lines


def find_breaks(text: str) -> set[int]:
    """Return the offsets of the line breaks of `text`, in characters that joining preserves."""
    return set(
        accumulate(len(UNSTABLE_CHARACTER.sub("", line)) for line in text.strip().split("\n"))
    )


def measure_layout(articles: list[list[str]], language: str, layout: str) -> Counter[str]:
    counts, random = Counter[str](), Random(0)
    for paragraphs in articles:
        width, jitter = random.randrange(40, 81), 3 * (layout == "ragged")
        indent = {"indents": "    " if language == "en" else "　　"}.get(layout, "")
        separator = "\n\n" if layout in ("blank lines", "ragged") else "\n"
        units = paragraphs
        if layout == "sentence lines":
            units = split_sentences(re.split(r"\n|(?<=[.!?]) (?=[A-Z])", "\n".join(paragraphs)))
        lines = (
            [unit]
            if layout in ("sentence lines", "paragraph lines")
            else wrap_paragraph(
                indent + unit, language, partial(random.randint, width - jitter, width + jitter)
            )
            for unit in units
        )
        text = separator.join(map("\n".join, lines))
        real_breaks, remaining = find_breaks("\n".join(units)), unwrap_text(text, ChangeCounts())
        wrap_breaks = find_breaks(text) - real_breaks
        # A break after a sentence mark is harmless whether it is joined or not.
        visible_text = UNSTABLE_CHARACTER.sub("", text)
        inner_breaks = {
            offset for offset in wrap_breaks if visible_text[offset - 1] not in "。！？.!?”」"
        }
        counts["wrapped"] += len(inner_breaks)
        counts["joined"] += len(inner_breaks - find_breaks(remaining))
        counts["real"] += len(real_breaks)
        counts["kept"] += len(real_breaks & find_breaks(remaining))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--first", type=int, default=100, help="the rules were tried on 0 to 99")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    print("| Language | Layout | Breaks inside sentences joined | Paragraph breaks kept |")
    for language in ("zh", "ja", "en"):
        articles = iter_articles(options.data_directory, language)
        sample = list(islice(articles, options.first, options.first + options.count))
        for layout in (
            "indents",
            "blank lines",
            "unmarked",
            "ragged",
            "paragraph lines",
            "sentence lines",
        ):
            counts = measure_layout(sample, language, layout)
            joined, kept = (
                f"{counts[part] / counts[total]:.1%} of {counts[total]:,}" if counts[total] else ""
                for part, total in (("joined", "wrapped"), ("kept", "real"))
            )
            print(f"| {language} | {layout} | {joined} | {kept} |")


if __name__ == "__main__":
    main()
