"""Score a word in context against each sense's gloss, synonyms and examples."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotation.text.finder import WordFinder
from annotation.text.languages.base import Analyser
from annotation.text.model import Sense, Word
from disambig.encoders.encoder import Encoder, EncoderSpan
from disambig.learning.feature_space import Floats, normalise_rows

# Tuned on a fifth of MiCLS's words and on the English all-words task of SemEval-2007.
_EVIDENCE_WEIGHTS = {"definition": 3.2, "word as defined": 3.2, "example": 2.5, "topic": 0.4}
_MAX_SYNONYMS, _MAX_EXAMPLES, _MAX_TEXT_LENGTH = 8, 3, 400
_DEFINITION_TEMPLATES = {
    "Chinese": ("、", "，即", "。"),
    "Japanese": ("、", "、すなわち", "。"),
    "English": (", ", ", that is, ", "."),
}
"""By language: the synonym separator, the connective from definition to word, and the full stop."""


class SenseText(NamedTuple):
    """A text that represents a sense, with the span of it to encode."""

    sense_index: int
    kind: str
    span: EncoderSpan


def build_sense_texts(word: Word, senses: Sequence[Sense], analyser: Analyser) -> list[SenseText]:
    """Return the definition and example texts that represent the `senses` of `word`."""
    comma, connective, full_stop = _DEFINITION_TEMPLATES[analyser.title]
    lemma = word.lemma.replace("_", " ")
    finder = WordFinder([Word(word.lemma)], analyser)
    sense_texts = []
    for sense_index, sense in enumerate(senses):
        synonyms = sense.synonyms or (() if sense.gloss else sense.related)
        parts = [
            synonym.replace("_", " ")
            for synonym in synonyms[:_MAX_SYNONYMS]
            if synonym != word.lemma
        ]
        if definition := comma.join(filter(None, (*parts, sense.gloss)))[:_MAX_TEXT_LENGTH]:
            prefix = definition.rstrip(full_stop) + connective
            lemma_span = EncoderSpan(
                prefix + lemma + full_stop, len(prefix), len(prefix) + len(lemma)
            )
            sense_texts.append(
                SenseText(sense_index, "definition", EncoderSpan(definition, 0, len(definition)))
            )
            sense_texts.append(SenseText(sense_index, "word as defined", lemma_span))
        for example in sense.examples[:_MAX_EXAMPLES]:
            # Printed dictionaries write the headword as a tilde.
            text = example.replace("～", lemma).replace("~", lemma)[:_MAX_TEXT_LENGTH]
            if match := next(finder.find_words(analyser.tokenise_sentence(text)), None):
                sense_texts.append(SenseText(sense_index, "example", EncoderSpan(text, *match[1:])))
    return sense_texts


class GlossScores(NamedTuple):
    """The log odds of each sense for each span, and the spans' unit target vectors."""

    log_odds: Mapping[str, Floats]
    """By kind of evidence, a span-by-sense matrix, centred on each span's mean."""
    totals: Floats
    targets: Floats


def score_senses(
    encoder: Encoder,
    spans: Sequence[EncoderSpan],
    sense_texts: Sequence[SenseText],
    sense_count: int,
) -> GlossScores:
    """Score `spans` against the most similar of each sense's `sense_texts` of each kind."""
    vectors = encoder.get_vectors([*spans, *(sense_text.span for sense_text in sense_texts)])
    targets, sense_vectors = np.split(normalise_rows(vectors.targets), [len(spans)])
    contexts = normalise_rows(vectors.contexts[: len(spans)])
    log_odds = {}
    for kind, weight in _EVIDENCE_WEIGHTS.items():
        span_vectors, text_kind = (contexts, "definition") if kind == "topic" else (targets, kind)
        rows = [
            index for index, sense_text in enumerate(sense_texts) if sense_text.kind == text_kind
        ]
        if not rows:
            continue
        # Use the log of the cosine distance, because the range of cosines varies widely between
        # encoders.
        similarities = -np.log((1 - span_vectors @ sense_vectors[rows].T).clip(min=0) + 1e-3)
        max_similarities = np.full((len(spans), sense_count), np.nan)
        for column, index in enumerate(rows):
            max_similarities[:, sense_texts[index].sense_index] = np.fmax(
                max_similarities[:, sense_texts[index].sense_index], similarities[:, column]
            )
        # A sense without a text of this kind gets log odds of 0.
        log_odds[kind] = weight * np.nan_to_num(
            max_similarities - np.nanmean(max_similarities, axis=1, keepdims=True)
        )
    return GlossScores(log_odds, np.sum(list(log_odds.values()), axis=0), targets)
