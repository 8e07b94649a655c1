"""Corpus lines as dictionary examples, with their sources and highlights."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from annotation.models import Instance, Sense, Word
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.metadata import describe_document
from annotation.stats.entries import Collocation
from annotation.text.dictionary import Example
from annotation.text.metadata import Metadata

if TYPE_CHECKING:
    from annotation.stats.examples import CollocationSpan

_MAX_GOLD_CANDIDATES = 300
_IDEAL_LENGTHS = {"en": 90}
_DEFAULT_IDEAL_LENGTH = 26
"""In characters."""


def iter_collocation_examples(
    word: Word, collocation: Collocation, limit: int, cites_ids: bool = True
) -> Iterator[Example]:
    """Yield the best `limit` lines of `collocation`. `reveals_gold` is not set.

    Unless `cites_ids`, a document's id is not cited, since it may show the order of a gold file.
    """
    from annotation.stats.examples import find_example_spans

    corpus = load_corpus(word.project)
    for span in find_example_spans(corpus, word.to_text_model(), collocation, limit)[0]:
        metadata = _get_metadata(span) | ({} if cites_ids else {"id": ""})
        line = span.shard.get_concordance_line(span.first, span.last)
        yield Example.from_line(line, describe_document(None, metadata))


def mark_gold_examples(word: Word, examples: Iterable[Example]) -> list[Example]:
    """Return `examples`, with `reveals_gold` set."""
    examples = list(examples)
    for example in examples:
        example.reveals_gold = is_gold_sentence(word, example.text)
    return examples


def list_sense_examples(sense: Sense, limit: int) -> list[Example]:
    """Return up to `limit` training instances whose gold is `sense`, nearest the ideal length."""
    instances = Instance.objects.filter(word=sense.word_id, split="train", gold__senses=[sense.pk])
    candidates = instances.select_related("sentence__document").order_by("shuffle_key")
    ideal_length = _IDEAL_LENGTHS.get(sense.word.project.language, _DEFAULT_IDEAL_LENGTH)
    examples: dict[str, Example] = {}
    for instance in candidates[:_MAX_GOLD_CANDIDATES]:
        source = describe_document(None, instance.sentence.document.metadata)
        example = Example.from_line(instance.line, source)
        example.reveals_gold = True
        examples.setdefault(example.text, example)
    return sorted(examples.values(), key=lambda item: abs(len(item.text) - ideal_length))[:limit]


def is_gold_sentence(word: Word, text: str) -> bool:
    """Return whether `text` is, or is part of, a sentence with a gold instance of `word`."""
    # The longest part without whitespace is found however the stored sentence is spaced.
    instances = word.instances.filter(
        gold__isnull=False, sentence__text__contains=max(text.split(), key=len)
    )
    sentences = instances.values_list("sentence__text", flat=True)
    return any(text in " ".join(sentence.split()) for sentence in sentences)


def _get_metadata(span: CollocationSpan) -> Metadata:
    if (documents := span.shard.documents) is None:
        return {}
    return documents.get_metadata(int(documents.find_documents(span.shard.sentence_of[span.first])))
