"""Tag and parse sentences with a spaCy pipeline, keeping the offsets of the stored text."""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.analyser_config import Pipeline
from annotation.text.languages.chinese import to_simplified
from annotation.text.model import Sentence, Tokens
from annotation.text.optional_columns import HEAD, RELATION
from annotation.text.origin import FIXED_ORIGINS, Origin
from annotation.text.pipeline_registry import describe_missing_pipeline

_UNUSED_COMPONENTS = ("ner", "senter")
_BATCH_SIZE = 64
_WORD_WITH_SPACE = re.compile(r"\S+\s?")
_loading_lock = threading.Lock()


def has_fixed_tokens(sentence: Sentence) -> bool:
    """Return whether a pipeline must keep the tokens of `sentence`, which a file may have given."""
    return sentence.tokens.origin in FIXED_ORIGINS


class Parser:
    """A loaded spaCy pipeline. Threads may share it."""

    def __init__(self, nlp: Any) -> None:
        self._nlp = nlp
        self._lock = threading.Lock()

    def parse_sentences(self, sentences: Sequence[Sentence]) -> list[Tokens]:
        """Return the pipeline's tokens of each of `sentences`, with "" for a missing lemma or tag.

        The pipeline segments a sentence itself, unless it `has_fixed_tokens`.
        """
        with self._lock:
            inputs = list(map(self._tokenise_sentence, sentences))
            documents = self._nlp.pipe((document for document, _ in inputs), batch_size=_BATCH_SIZE)
            return [
                _convert_document(document, offsets)
                for document, (_, offsets) in zip(documents, inputs, strict=True)
            ]

    def _tokenise_sentence(self, sentence: Sentence) -> tuple[Any, list[int]]:
        """Return an unparsed spaCy document, and each of its characters' offset in `sentence`."""
        from spacy.tokens import Doc

        text = to_simplified(sentence.text) if self._nlp.lang == "zh" else sentence.text
        if not has_fixed_tokens(sentence):
            # spaCy makes a token of any whitespace but a single space, which harms the parse.
            normalised_text = " ".join(text.split())
            # A segmenter that changes characters raises, or returns other text.
            with suppress(ValueError):
                if (document := self._nlp.make_doc(normalised_text)).text == normalised_text:
                    spans = (match.span() for match in _WORD_WITH_SPACE.finditer(text))
                    return document, [offset for span in spans for offset in range(*span)]
        words, spaces, offsets = [], [], list[int]()
        for start, end in zip(sentence.tokens.starts, sentence.tokens.ends, strict=True):
            if start < end:
                words.append(text[start:end])
                spaces.append(text[end : end + 1].isspace())
                offsets += range(start, end + spaces[-1])
        return Doc(self._nlp.vocab, words, spaces), offsets


def _convert_document(document: Any, offsets: list[int]) -> Tokens:
    tokens = Tokens(
        [offsets[token.idx] for token in document],
        [offsets[token.idx + len(token) - 1] + 1 for token in document],
        [token.lemma_ for token in document],
        [token.pos_ or token.tag_ for token in document],
        origin=Origin.PIPELINE,
    )
    if len(document) and document.has_annotation("DEP"):
        heads = [token.head.i - token.i for token in document]
        relations = [token.dep_ for token in document]
        # The parser may find several sentences in one of ours, which must remain one tree.
        roots = [index for index, head in enumerate(heads) if not head]
        for index in roots:
            heads[index] = roots[0] - index
            relations[index] = "parataxis" if heads[index] else "root"
        tokens.optional_columns = {HEAD: heads, RELATION: relations}
    return tokens


def load_parser(pipeline: Pipeline) -> Parser:
    """Return the cached parser of `pipeline`. Raises `Refusal` if it is missing or cannot load."""
    if problem := describe_missing_pipeline(pipeline):
        raise Refusal(problem)
    with _loading_lock:
        return _load_cached_parser(pipeline.location, pipeline.revision)


@lru_cache(maxsize=3)
def _load_cached_parser(location: str, revision: str) -> Parser:
    import spacy

    try:
        return Parser(spacy.load(location, exclude=_UNUSED_COMPONENTS))
    except Exception as error:  # A pipeline runs code of its own, which may raise anything.
        raise Refusal(
            _("spaCy cannot load the pipeline {name}: {cause}", name=location, cause=str(error))
        ) from error
