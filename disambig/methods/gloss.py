"""The `gloss` method: compare encoder vectors of the target and of each sense's texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Self

from annotation.core.i18n import make_message as _
from annotation.text.finder import WordFinder
from annotation.text.model import ConcordanceLine, Document, Instance, Word
from disambig.encoders.encoder import EncoderSpan
from disambig.methods.contract import (
    MODEL_PARAMETER,
    PROBABILITY_DESCRIPTION,
    Example,
    Fallback,
    Method,
    Prediction,
    Resources,
)
from disambig.methods.parameters import Parameter
from disambig.methods.probabilities import (
    compute_rank_log_odds,
    convert_log_odds,
    is_ordered_by_frequency,
)

if TYPE_CHECKING:
    from disambig.learning.glosses import SenseText

_MAX_NEIGHBOUR_CANDIDATES = 12
"""The number of other instances, per source, that are encoded to find the most similar."""
_NEIGHBOUR_WEIGHT = 0.3


class Gloss(Method):
    """Scores senses by their glosses, synonyms and examples. Needs an encoder but no labels."""

    name = "gloss"
    title = _("Gloss")
    summary = _(
        "Needs no labels: an encoder compares the word in its context with each sense's gloss, "
        "synonyms and examples."
    )
    score_description = PROBABILITY_DESCRIPTION
    parameters = (
        MODEL_PARAMETER,
        Parameter(
            "order",
            None,
            _("Whether senses listed earlier are likelier. Default: only in WordNet."),
            choices=("use", "ignore"),
        ),
        Parameter("neighbours", 0, _("How many similar lines of the word are pooled."), maximum=10),
        Parameter(
            "pool",
            "article",
            _("Where those lines are sought: in the same article, or in related ones too."),
            choices=("article", "related"),
        ),
    )
    needs_encoder = True
    counted_evidence = {
        "pooled": _("were pooled with other lines"),
        "undescribed": _("had no gloss, synonym or example and got no answer"),
    }

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        self._encoder = self.context.require_encoder()
        return super().fit(examples, resources)

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        from disambig.learning.glosses import build_sense_texts

        instances_by_word: dict[Word, list[Instance]] = defaultdict(list)
        for instance in instances:
            instances_by_word[instance.word].append(instance)
        analyser = self.resources.corpus.analyser
        sense_texts = {
            word: build_sense_texts(word, self.resources.senses(word), analyser)
            for word in instances_by_word
        }
        spans_by_word = {
            word: self._collect_spans(word, group)
            for word, group in instances_by_word.items()
            if sense_texts[word]
        }
        spans = [sense_text.span for word in spans_by_word for sense_text in sense_texts[word]]
        spans += [
            span
            for spans_by_instance in spans_by_word.values()
            for group in spans_by_instance.values()
            for span in group
        ]
        self._encoder.cache_vectors(spans, self.context.progress)
        predictions: dict[Instance, Prediction] = {}
        for word, spans_by_instance in spans_by_word.items():
            predictions.update(
                zip(
                    spans_by_instance,
                    self._predict_word(word, spans_by_instance, sense_texts[word]),
                    strict=True,
                )
            )
        return [
            predictions.get(instance) or Prediction(evidence={"undescribed": True})
            for instance in instances
        ]

    def _predict_word(
        self,
        word: Word,
        spans_by_instance: dict[Instance, list[EncoderSpan]],
        sense_texts: list[SenseText],
    ) -> Iterator[Prediction]:
        from disambig.learning.glosses import score_senses

        senses, order = self.resources.senses(word), self.settings["order"]
        prior = compute_rank_log_odds(
            senses, order == "use" if order else is_ordered_by_frequency(senses)
        )
        spans = list(
            dict.fromkeys(
                span for instance_span in spans_by_instance.values() for span in instance_span
            )
        )
        row_by_span = {span: index for index, span in enumerate(spans)}
        by_kind, totals, targets = score_senses(self._encoder, spans, sense_texts, len(senses))
        for instance, (instance_span, *candidates) in spans_by_instance.items():
            scores = totals[row_by_span[instance_span]]
            candidates.sort(
                key=lambda span: (
                    -float(targets[row_by_span[span]] @ targets[row_by_span[instance_span]])
                )
            )
            if pooled := candidates[: self.settings["neighbours"]]:
                neighbour_scores = totals[[row_by_span[span] for span in pooled]].mean(axis=0)
                scores = (1 - _NEIGHBOUR_WEIGHT) * scores + _NEIGHBOUR_WEIGHT * neighbour_scores
            log_odds = {s.id: prior[s.id] + v for s, v in zip(senses, scores.tolist(), strict=True)}
            prediction = self.choose_most_probable(convert_log_odds(log_odds), instance.key)
            if not prediction.fallback and not scores.any():
                self.mark_fallback(prediction, word, Fallback.FIRST_SENSE)
            index = list(log_odds).index(str(prediction.sense))
            contributions = [
                (kind, round(float(v[row_by_span[instance_span], index]), 3))
                for kind, v in by_kind.items()
            ]
            prediction.evidence["features"] = sorted(
                contributions, key=lambda contribution: -contribution[1]
            )
            if pooled:
                prediction.evidence["pooled"] = [
                    "".join(ConcordanceLine.from_span(*span)) for span in pooled
                ]
            yield prediction

    def _collect_spans(
        self, word: Word, instances: list[Instance]
    ) -> dict[Instance, list[EncoderSpan]]:
        """Map each of `instances` to its span, followed by the candidate spans for pooling."""
        if not self.settings["neighbours"]:
            return {instance: [EncoderSpan.from_instance(instance)] for instance in instances}
        finder = WordFinder([word], self.resources.corpus.analyser)
        related = list(islice(self._iter_corpus_spans(word), _MAX_NEIGHBOUR_CANDIDATES))
        instances_by_document: dict[Document, list[Instance]] = {}
        spans_by_instance = {}
        for instance in instances:
            document, position = instance.document, instance.position
            if document not in instances_by_document:
                instances_by_document[document] = [
                    Instance("", word, document, index, start, end)
                    for index, sentence in enumerate(document.sentences)
                    for _, start, end in finder.find_words(sentence.tokens)
                ]
            others = [
                other for other in instances_by_document[document] if other.position != position
            ]
            others.sort(key=lambda other: abs(other.position - position))
            spans = map(EncoderSpan.from_instance, (instance, *others[:_MAX_NEIGHBOUR_CANDIDATES]))
            spans_by_instance[instance] = list(dict.fromkeys((*spans, *related)))
        return spans_by_instance

    def _iter_corpus_spans(self, word: Word) -> Iterator[EncoderSpan]:
        """Yield occurrences of `word` sampled evenly from the corpus, if `pool` is "related"."""
        if self.settings["pool"] != "related":
            return
        for shard, token_starts, length in self.resources.corpus.iter_occurrences(word):
            for token_start in token_starts[
                :: max(1, len(token_starts) // _MAX_NEIGHBOUR_CANDIDATES)
            ].tolist():
                left, target, right = shard.get_concordance_line(
                    token_start, token_start + length - 1
                )
                yield EncoderSpan(left + target + right, len(left), len(left) + len(target))
