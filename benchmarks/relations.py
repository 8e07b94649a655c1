"""Print the F1 of verb-object pairs, found in raw text, against Universal Dependencies treebanks.

A gold pair is an `obj` between a VERB and a NOUN or PROPN, by form in Chinese and by lemma
otherwise. Pairs are compared within each sentence. A sketch also lists the objects of passives and
of 把, which a treebank does not label `obj`, so the scores are given without and with them.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from annotation.stats.corpus import Corpus
from annotation.stats.grammar import find_links
from annotation.stats.grammar.sequence import TokenSequence, get_sentence_starts
from annotation.stats.sentence_parses import add_parses, load_parses
from annotation.text.analyser_config import SPACY, AnalyserConfig
from annotation.text.columns import TokenColumns
from annotation.text.languages import get_analyser
from annotation.text.model import Sentence
from annotation.text.origin import Origin
from annotation.text.pipeline_registry import PipelineRegistry
from annotation.text.tags import NOUNS, TAG_CODES

Pairs = Counter[tuple[int, str, str]]
"""The counts of (sentence index, verb, noun)."""


class TreebankSentence(NamedTuple):
    text: str
    rows: dict[str, list[str]]
    """The CoNLL-U fields of each word, by id."""


def read_treebank(path: Path) -> Iterator[TreebankSentence]:
    for block in path.read_text("utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        text = next(line for line in lines if line.startswith("# text =")).partition("=")[2]
        rows = (line.split("\t") for line in lines if not line.startswith("#"))
        yield TreebankSentence(text.strip(), {row[0]: row for row in rows if row[0].isdecimal()})


def _get_gold_word(row: list[str], language: str) -> str:
    """Return the form in Chinese, and else the lemma.

    UniDic's lemma respells a word (為る for する), so its base form as written is used if given.
    """
    if unidic_fields := row[9].partition("UnidicInfo=")[2]:
        return unidic_fields.split(",")[3].lower()
    return row[1 if language == "zh" else 2].lower()


def count_gold_pairs(sentences: Sequence[TreebankSentence], language: str) -> Pairs:
    return Counter(
        (index, _get_gold_word(rows[row[6]], language), _get_gold_word(row, language))
        for index, (_, rows) in enumerate(sentences)
        for row in rows.values()
        if row[7] == "obj" and row[3] in NOUNS and rows[row[6]][3] == "VERB"
    )


def count_found_pairs(sentences: Sequence[Sentence], language: str) -> tuple[Pairs, Pairs]:
    """Return the objects of active verbs, and those of passives and 把."""
    columns = TokenColumns.from_sentences(sentences)
    sequence = TokenSequence.from_columns(columns)
    links = find_links(sequence, language)["object"]
    links = links.reverse() if language == "ja" else links
    verbs, nouns = links.select_where(sequence.tags[links.second] != TAG_CODES["PRON"])
    indices = np.searchsorted(get_sentence_starts(columns.token_counts), verbs, side="right") - 1
    lemmas = [sequence.vocabulary[lemma].lower() for lemma in sequence.lemmas]
    active, passive = Pairs(), Pairs()
    for index, verb, noun in zip(indices.tolist(), verbs.tolist(), nouns.tolist(), strict=True):
        is_active = "を" in lemmas[noun:verb] if language == "ja" else verb < noun
        (active if is_active else passive)[index, lemmas[verb], lemmas[noun]] += 1
    return active, passive


def iter_analyses(
    texts: list[str], language: str, pipeline_name: str | None
) -> Iterator[tuple[str, list[Sentence]]]:
    """Yield the name and the result of each way in which a project analyses `texts`."""
    sentences = [Sentence(text, get_analyser(language).segment_sentence(text)) for text in texts]
    for sentence in sentences:
        sentence.tokens.origin = Origin.ANALYSER
    yield "tag patterns", sentences
    if not pipeline_name:
        return
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        pipeline = PipelineRegistry(directory / "pipelines.json").add_pipeline(pipeline_name)
        config = AnalyserConfig(language, SPACY, (), pipeline)
        parses = load_parses(sentences, config, directory)
        yield "parsed on import", list(map(Sentence, texts, parses, strict=True))
        parses = add_parses(Corpus(language, (), (), directory, config), sentences)
        yield "parsed on demand", list(map(Sentence, texts, parses, strict=True))


def format_scores(found: Pairs, gold: Pairs) -> str:
    correct_count = (found & gold).total()
    precision, recall = correct_count / found.total(), correct_count / gold.total()
    f1 = 2 * correct_count / (found.total() + gold.total())
    return f"{f1:.3f} ({precision:.2f}, {recall:.2f})"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+", type=Path, help="named zh_*, ja_* or en_*")
    parser.add_argument("--pipeline", action="append", default=[], metavar="LANGUAGE=NAME")
    parser.add_argument("--half", choices=("odd", "even"), help="score only these sentences")
    arguments = parser.parse_args()
    pipelines = dict(value.split("=", 1) for value in arguments.pipeline)
    print("| Treebank | Pairs | Relations from | Active objects | With passives and 把 as errors |")
    print("|---|--:|---|--:|--:|")
    for path in arguments.treebanks:
        language, treebank = path.name[:2], list(read_treebank(path))
        if arguments.half:
            treebank = treebank[arguments.half == "even" :: 2]
        gold = count_gold_pairs(treebank, language)
        texts = [sentence.text for sentence in treebank]
        for name, sentences in iter_analyses(texts, language, pipelines.get(language)):
            active, passive = count_found_pairs(sentences, language)
            scores = f"{format_scores(active, gold)} | {format_scores(active + passive, gold)}"
            print(f"| {path.stem} | {gold.total():,} | {name} | {scores} |")


if __name__ == "__main__":
    main()
