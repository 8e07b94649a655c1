"""Generate raw Chinese text from People's Daily, verbatim or recombined to any size."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

_CLAUSE_ENDS = ("，", "。", "；", "！", "？")
_REPLACEMENT_RATE = 0.2
_CLAUSES_PER_DOCUMENT, _DOCUMENTS_PER_BATCH = 50, 2000


def iter_paragraphs(data_directory: Path) -> Iterator[list[tuple[str, str]]]:
    """Yield each paragraph as a list of (word, tag) pairs."""
    (file,) = (data_directory / "zh/peoples-daily").glob("*.txt")
    for line in file.read_text("gb18030").splitlines():
        items = [item.rpartition("/") for item in line.split()[1:]]
        if items:
            yield [(word.removeprefix("[") or "[", tag.partition("]")[0]) for word, _, tag in items]


def write_raw_text(data_directory: Path, path: Path) -> None:
    """Write the corpus to `path` without tags, one paragraph per line."""
    lines = ("".join(word for word, _ in words) + "\n" for words in iter_paragraphs(data_directory))
    path.write_text("".join(lines), "utf-8")


def write_recombined_text(
    data_directory: Path, path: Path, token_count: int, seed: int = 0
) -> None:
    """Write about `token_count` tokens of random clauses to `path` as JSONL.

    A fifth of the words are replaced by others with the same tag. That yields new phrases, names
    and numbers throughout, as a real corpus does.
    """
    tagged_words = [item for paragraph in iter_paragraphs(data_directory) for item in paragraph]
    words = np.array([word for word, _ in tagged_words], object)
    tag_names, tags, tag_counts = np.unique(
        [tag for _, tag in tagged_words], return_inverse=True, return_counts=True
    )
    indexes_by_tag, tag_starts = np.argsort(tags, kind="stable"), tag_counts.cumsum() - tag_counts
    clause_boundaries = np.r_[0, np.flatnonzero([word in _CLAUSE_ENDS for word in words]) + 1]
    is_word = tags != list(tag_names).index("w")
    rng, document_number = np.random.default_rng(seed), 0
    with path.open("wb") as file:
        while token_count > 0:
            clauses = rng.integers(
                len(clause_boundaries) - 1, size=_DOCUMENTS_PER_BATCH * _CLAUSES_PER_DOCUMENT
            )
            lengths = np.diff(clause_boundaries)[clauses]
            ends = lengths.cumsum()
            token_indexes = np.repeat(
                clause_boundaries[clauses] - ends + lengths, lengths
            ) + np.arange(ends[-1])
            is_replaced = is_word[token_indexes] & (
                rng.random(len(token_indexes)) < _REPLACEMENT_RATE
            )
            replaced_tags = tags[token_indexes[is_replaced]]
            token_indexes[is_replaced] = indexes_by_tag[
                tag_starts[replaced_tags] + rng.integers(tag_counts[replaced_tags])
            ]
            document_boundaries = ends[_CLAUSES_PER_DOCUMENT - 1 : -1 : _CLAUSES_PER_DOCUMENT]
            for document in np.split(words[token_indexes], document_boundaries):
                if token_count > 0:
                    document_number, token_count = document_number + 1, token_count - len(document)
                    row = {"id": f"{seed}-{document_number}", "text": "".join(document.tolist())}
                    file.write(orjson.dumps(row) + b"\n")
