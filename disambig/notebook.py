"""Search a corpus, build a dataset and score methods on it, without a database or Django."""

import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from annotation import formats
from annotation.core.hashing import compute_digest
from annotation.errors import Refusal
from annotation.formats import keys
from annotation.formats.records import InventoryEntry, Record
from annotation.formats.source import Source
from annotation.formats.unpacking import is_auxiliary_file
from annotation.stats import similar_words, sketch
from annotation.stats.corpus import Corpus
from annotation.stats.frequencies import FrequencyList
from annotation.stats.frequency_request import FrequencyRequest
from annotation.stats.search.breakdown import Group, compute_breakdown
from annotation.stats.search.engine import CorpusSearch
from annotation.stats.search.lines import SearchLine
from annotation.stats.search.request import SearchRequest
from annotation.stats.search.scope import SearchScope
from annotation.stats.shard import write_columns, write_text_shard
from annotation.stats.shard_builder import analyse_stream
from annotation.stats.sketch_options import SketchOptions
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.analysis import analyse_passage, compute_sentence_starts, find_sentence_index
from annotation.text.languages import LANGUAGES, get_analyser
from annotation.text.model import Document, Instance, Sense, Word, fold_lemma
from annotation.text.passage import Passage
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.evaluate import evaluate_method
from disambig.evaluation.metrics import Scores
from disambig.evaluation.sense_sampling import estimate_distribution
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.methods.contract import Example, Method, Prediction

__all__ = [
    "break_down_search",
    "estimate_senses",
    "find_similar_words",
    "list_frequencies",
    "list_keywords",
    "make_dataset",
    "method_named",
    "read_corpus",
    "read_examples",
    "score",
    "search_corpus",
    "sketch_word",
]  # fmt: skip

FilePath = str | Path


def read_examples(path: FilePath, language: str, key: FilePath | None = None) -> list[Example]:
    """Return the gold-labelled instances in `path`, with the senses in the file `key` if set.

    `path` is any file, directory or archive that `import_data` accepts.
    """
    passages = [
        record
        for record in _read_records(path, language, "instances")
        if isinstance(record, Passage)
    ]
    if key:
        keys.bind_key(Source(Path(key), language), passages)
    examples = [example for passage in passages for example in _extract_examples(passage, language)]
    if not examples:
        raise Refusal(f"{Path(path).name} gives no instance a sense. Name its key file.")
    # Shuffle by key, because benchmark files are sorted by sense.
    return sorted(examples, key=lambda example: example.instance.key)


def make_dataset(
    language: str,
    train: Sequence[Example],
    test: Sequence[Example] = (),
    inventory: FilePath | None = None,
    background: FilePath | None = None,
) -> Dataset:
    """Build a dataset from `train` and `test`, and the optional `inventory` file.

    Corpus counts come from the path `background` or, if it is None, from the examples' documents.
    """
    examples = [*train, *test]
    entries_by_lemma: dict[str, list[InventoryEntry]] = defaultdict(list)
    for entry in _read_records(inventory, language, "inventory") if inventory else ():
        if isinstance(entry, InventoryEntry):
            entries_by_lemma[fold_lemma(entry.word.lemma)].append(entry)
    senses: dict[Word, dict[str, Sense]] = {}
    for instance, gold_senses in examples:
        if (word := instance.word) not in senses:
            entries = entries_by_lemma[fold_lemma(word.lemma)]
            matching_entries = (
                e for e in entries if word.pos in ("", e.word.pos) or not e.word.pos
            )
            senses[word] = {entry.sense.id: entry.sense for entry in matching_entries}
        for name in gold_senses:
            senses[word].setdefault(name, Sense(name, listed=False))
    splits = {
        name: split_examples
        for name, split_examples in (("train", train), ("test", test))
        if split_examples
    }
    corpus = _build_corpus(language, examples, background)
    return Dataset(
        splits, {word: list(senses_by_id.values()) for word, senses_by_id in senses.items()}, corpus
    )


def score(method: Method, dataset: Dataset, folds: int | None = None, seed: int = 0) -> Scores:
    """Fit `method` on the "train" split of `dataset`, and score it on the "test" split.

    Cross-validates instead if `folds` is set or there is no test split.
    """
    return evaluate_method(method, dataset, Protocol(folds, seed)).scores


def read_corpus(path: FilePath, language: str) -> Corpus:
    """Analyse the text in `path`, with its metadata, into a corpus in a temporary directory."""
    passages = (
        (compute_digest(record.id, record.text), record)
        for record in _read_records(path, language, "articles")
        if isinstance(record, Passage)
    )
    directory, shard_directories = Path(tempfile.mkdtemp(prefix="senseloom-")), list[Path]()
    try:
        for columns, documents in analyse_stream(passages, AnalyserConfig(language)):
            shard_directories.append(directory / str(len(shard_directories)))
            write_columns(shard_directories[-1], columns, documents)
    except BaseException:
        shutil.rmtree(directory)
        raise
    corpus = Corpus(language, shard_directories)
    weakref.finalize(corpus, shutil.rmtree, directory, ignore_errors=True)
    return corpus


def search_corpus(
    corpus: Corpus, text: str = "", *, limit: int = 50, offset: int = 0, **options: Any
) -> dict[str, Any]:
    """Return the `count` and the `lines` of a search, as `search --json` prints them.

    `options` are the other fields of `SearchRequest`, such as `cql`, `where` and `sort`.
    """
    search = CorpusSearch(scope := SearchScope(corpus), SearchRequest(text, **options))
    count, matches = search.find_matches(offset, limit)
    return {"count": count, "lines": [SearchLine(scope, match).to_json() for match in matches]}


def break_down_search(
    corpus: Corpus, text: str = "", *, by: str, limit: int = 50, **options: Any
) -> list[Group]:
    """Count the matches of a search by the grouping `by`, such as "right" or "doc.source"."""
    search = CorpusSearch(SearchScope(corpus), SearchRequest(text, **options))
    return compute_breakdown(search, by, limit).groups


def sketch_word(corpus: Corpus, lemma: str, pos: str = "", **options: Any) -> sketch.WordSketch:
    """Return the word sketch of `lemma`. `options` are `min_count`, `limit` and `search`."""
    return sketch.build_sketch(corpus, Word(lemma, pos), SketchOptions(**options))


def find_similar_words(
    corpus: Corpus, lemma: str, pos: str = "", limit: int = 20
) -> list[similar_words.SimilarWord]:
    """Return the `limit` lemmas that share most collocations with `lemma`."""
    return similar_words.find_similar_words(corpus, Word(lemma, pos), limit)


def list_frequencies(corpus: Corpus, *, limit: int = 100, **options: Any) -> list[dict[str, Any]]:
    """Return the most frequent words. `options` are the fields of `FrequencyRequest`."""
    words = FrequencyList(SearchScope(corpus), FrequencyRequest(**options))
    return [row.to_json() for row in words.list_rows(0, limit)]


def list_keywords(
    corpus: Corpus, where: Sequence[str], measure: str = "log-likelihood", **options: Any
) -> list[dict[str, Any]]:
    """Rank the words of the documents `where` against the rest, with `list_frequencies` options."""
    return list_frequencies(corpus, where=tuple(where), keyness=measure, **options)


def estimate_senses(
    corpus: Corpus, word: Word, method: Method, by: str = "", where: Sequence[str] = ()
) -> dict[str, Any]:
    """Return the shares of the senses that fitted `method` predicts for `word`, by group."""

    def predict(instances: list[Instance]) -> dict[Instance, Prediction]:
        return dict(zip(instances, method.predict(instances), strict=True))

    result = estimate_distribution(SearchScope(corpus), word, predict, by, where)
    return result.to_json(sorted({sense for group in result.groups for sense in group.weights}))


def _read_records(path: FilePath, language: str, kind: str) -> Iterator[Record]:
    if language not in LANGUAGES:
        raise Refusal(f"The language is one of: {', '.join(LANGUAGES)}.")
    for source in formats.list_files(Source(Path(path), language)):
        if source.path == Path(path) or not is_auxiliary_file(source):
            yield from formats.read_source(source, kind)[1]


def _extract_examples(passage: Passage, language: str) -> Iterator[Example]:
    document_key = (
        compute_digest(passage.id or passage.text)
        if passage.is_excerpt
        else compute_digest(passage.id, passage.text)
    )
    document = Document(document_key, analyse_passage(passage, get_analyser(language)))
    starts = compute_sentence_starts(sentence.text for sentence in document.sentences)
    for target in passage.targets:
        if target.senses and not target.annotator:
            position = find_sentence_index(starts, target.start)
            span = (target.start - starts[position], target.end - starts[position])
            key = compute_digest(
                passage.text[: target.end][-200:], document_key, target.id, target.start
            )
            yield Example(Instance(key, target.word, document, position, *span), target.senses)


def _build_corpus(
    language: str, examples: Sequence[Example], background: FilePath | None
) -> Corpus:
    if background:
        passages = (
            record
            for record in _read_records(background, language, "articles")
            if isinstance(record, Passage)
        )
        texts = [analyse_passage(passage, get_analyser(language)) for passage in passages]
    else:
        texts = [d.sentences for d in dict.fromkeys(e.instance.document for e in examples)]
    directory = Path(tempfile.mkdtemp(prefix="senseloom-"))
    write_text_shard(directory / "text", [sentence for text in texts for sentence in text])
    corpus = Corpus(language, [directory / "text"])
    weakref.finalize(corpus, shutil.rmtree, directory, ignore_errors=True)
    return corpus
