"""Convert a stored prediction's evidence to the tables and charts of its page."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from annotation.core.i18n import make_message as _
from annotation.models import Sense
from annotation.stats.entries import ADJACENT, Collocation
from annotation.text import model as text
from disambig.evaluation.charts import Vertex, is_cross_sentence, render_graph
from disambig.evaluation.report import Cell, Table
from disambig.methods import METHODS
from disambig.models import Prediction
from disambig.services.feature_names import translate_features
from disambig.services.runs.evidence_shapes import select_structured_evidence

_KEY_TITLES = {
    "by": _("Decided by"),
    "tie": _("Tie"),
    "backed_off": _("Backed off"),
    "unseen": _("Unseen"),
    "undescribed": _("Undescribed"),
    "pooled": _("Pooled"),
    "withheld": _("Withheld"),
}


class SimilarSentence(NamedTuple):
    """A neighbour sentence or a training example, with its similarity to the instance."""

    line: text.ConcordanceLine
    similarity: float | None
    senses: tuple[Sense, ...] = ()


class EvidencePresenter:
    """Prepares the evidence of `prediction` for display.

    A plug-in method can store any JSON, so unknown keys and shapes are displayed as plain text.
    """

    def __init__(self, prediction: Prediction) -> None:
        self.prediction, self.instance = prediction, prediction.instance
        self.senses = {sense.source_id: sense for sense in self.instance.word.senses.all()}
        self._raw_evidence: dict[str, Any] = prediction.evidence
        self._structured_evidence = select_structured_evidence(
            self._raw_evidence, prediction.scores
        )

    def list_sense_scores(self) -> list[dict[str, Any]]:
        """Return each sense's score and overlapping words, highest score first."""
        overlap = self._structured_evidence.get("overlap", {})
        return [
            {"id": id_, "sense": self.senses.get(id_), "score": score, "words": overlap.get(id_)}
            for id_, score in sorted(self.prediction.scores.items(), key=lambda pair: -pair[1])
        ]

    @cached_property
    def neighbours(self) -> list[SimilarSentence]:
        records = self._structured_evidence.get("neighbours", [])
        sentences = self.instance.sentence.document.sentences
        neighbour_sentences = sentences.filter(
            position__in=[record["position"] for record in records]
        )
        texts = dict(neighbour_sentences.values_list("position", "text"))
        return [
            SimilarSentence(
                text.ConcordanceLine.from_span(
                    texts[record["position"]], record["start"], record["end"]
                ),
                record["similarity"],
            )
            for record in records
            if record["position"] in texts
        ]

    def list_examples(self) -> list[SimilarSentence]:
        return [
            SimilarSentence(
                text.ConcordanceLine(example["left"], example["target"], example["right"]),
                example.get("similarity"),
                tuple(
                    sense
                    for id_, sense in self.senses.items()
                    if id_ in _get_example_senses(example)
                ),
            )
            for example in self._structured_evidence.get("examples", [])
        ]

    def build_score_table(self) -> Table:
        rows = [[row["id"], row["score"]] for row in self.list_sense_scores()]
        return Table("scores", _("Scores"), [_("Sense"), _("Score")], rows)

    def build_feature_table(self) -> Table | None:
        method = str(self._raw_evidence.get("by", self.prediction.run.method))
        translated_features = translate_features(
            self._structured_evidence.get("features", []), method
        )
        rows: list[list[Cell]] = [[*pair] for pair in translated_features]
        note = _("A positive weight speaks for the answer, a negative one against it.")
        title = _("The features that weighed most")
        return Table("features", title, [_("Feature"), _("Weight")], rows, note) if rows else None

    @cached_property
    def entry(self) -> dict[str, Any] | None:
        if not (entry := self._structured_evidence.get("entry")):
            return None
        collocation = Collocation(entry["collocate"], entry["side"], entry.get("pattern", ADJACENT))
        language = self.instance.project.language
        collocation_text = collocation.format_with_lemma(self.instance.word.lemma, language)
        return dict(entry, written=collocation_text, kind=collocation.get_pattern_title(language))

    @cached_property
    def _vertices(self) -> list[Vertex]:
        graph = self._structured_evidence["graph"]
        sentence_position = self.instance.sentence.position
        numbers = [self.senses[id_].number if id_ in self.senses else 0 for id_ in graph["senses"]]
        return [
            *(
                Vertex(
                    _("sense {number}", number=number),
                    self.prediction.scores[id_],
                    sentence_position,
                    number,
                )
                for id_, number in zip(graph["senses"], numbers, strict=True)
            ),
            *(
                Vertex(word, rank, self._raw_evidence["context"][word])
                for word, rank in zip(graph["words"], graph["ranks"], strict=True)
            ),
        ]

    @cached_property
    def graph_svg(self) -> str:
        graph = self._structured_evidence.get("graph")
        return render_graph(self._vertices, graph["links"]) if graph else ""

    def build_link_table(self) -> Table | None:
        if not (graph := self._structured_evidence.get("graph")):
            return None
        rows: list[list[Cell]] = []
        for first, second, weight in graph["links"]:
            endpoints = self._vertices[first], self._vertices[second]
            kind = (
                _("across sentences") if is_cross_sentence(*endpoints) else _("within a sentence")
            )
            rows.append([endpoints[0].name, endpoints[1].name, kind, weight])
        is_truncated = graph["all_links"] > len(rows)
        note = (
            _(
                "The {count} heaviest of {all_links:,} links.",
                count=len(rows),
                all_links=graph["all_links"],
            )
            if is_truncated
            else ""
        )
        return Table("graph", _("Links"), [_("From"), _("To"), _("Kind"), "PMI"], rows, note)

    def iter_other_evidence(self) -> Iterator[tuple[str, str]]:
        """Yield (title, text) for each non-empty evidence item that has no dedicated display."""
        method = METHODS.get(self.prediction.run.method)
        phrases = method.counted_evidence if method else {}
        for key, value in self._raw_evidence.items():
            if key in self._structured_evidence or value is False or value in (None, "", [], {}):
                continue
            title = _KEY_TITLES.get(key) or key.replace("_", " ").capitalize()
            is_counted = value is True and key in phrases
            yield (
                title,
                _("One of those that {did}.", did=phrases[key])
                if is_counted
                else _format_value(value),
            )

    def list_collocates(self) -> list[tuple[str, str]]:
        """Return the adjacent (lemma, side) pairs from which a dictionary entry can be created."""
        row, sentence = self.instance, self.instance.sentence
        analysed = text.Sentence(sentence.text, text.Tokens.from_bytes(sentence.tokens))
        document = text.Document("", [analysed])
        return text.Instance(
            "", row.word.to_text_model(), document, 0, row.start, row.end
        ).get_adjacent_lemmas()


def _get_example_senses(example: dict[str, Any]) -> list[object]:
    senses = example.get("senses")
    return senses if isinstance(senses, list) else []


def build_similarity_table(name: str, sentences: list[SimilarSentence]) -> Table:
    rows: list[list[Cell]] = [
        [*line, "|".join(sense.source_id for sense in senses) or None, similarity]
        for line, similarity, senses in sentences
    ]
    return Table(name, name.capitalize(), ["left", "target", "right", "sense", "similarity"], rows)


def _format_value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_format_value(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        nested = any(isinstance(inner, list | dict) for inner in value)
        return ("; " if nested else ", ").join(map(_format_value, value))
    if isinstance(value, bool):
        return str(_("yes") if value else _("no"))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
