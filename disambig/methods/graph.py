"""Huang, Yang and Jian's methods: PageRank over senses and context words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from annotation.core.i18n import make_message as _
from annotation.text.model import Document, Instance, Word
from annotation.text.tags import NOUNS_AND_VERBS
from disambig.methods.contract import (
    TIE_COUNTED_EVIDENCE,
    TIES_PARAMETER,
    Example,
    Method,
    Prediction,
    Resources,
)
from disambig.methods.parameters import Parameter
from disambig.methods.sense_words import build_sense_signature, extract_content_lemmas
from disambig.methods.sharing import is_sweep_active, shelf

if TYPE_CHECKING:
    from disambig.methods.affinity import SenseEdges
    from disambig.methods.neighbours import Neighbour

_MAX_NEIGHBOURS = _MAX_WINDOW = 20

ContextWords = dict[str, int]
"""Maps each context word to the position of its source sentence."""
ContextWindows = list[tuple[int, int, int, int]]
"""The sources of context words: (sentence position, target start, target end, window size)."""


class OrigDisam(Method):
    """Ranks senses in a graph of the context words from the instance's own sentence."""

    name = "orig-disam"
    title = "OrigDisam"
    summary = _("Huang et al.'s baseline: ranks senses in a graph of the sentence's nearest words.")
    score_description = _("Scores are PageRank values, not probabilities. The highest wins.")
    parameters: ClassVar[tuple[Parameter, ...]] = (
        Parameter(
            "window", 1, _("Nouns and verbs taken on each side of the target."), maximum=_MAX_WINDOW
        ),
        Parameter(
            "pmi_window",
            5,
            _("How far apart two words may stand to co-occur."),
            minimum=1,
            maximum=20,
        ),
        TIES_PARAMETER,
    )
    counted_evidence = TIE_COUNTED_EVIDENCE

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        from annotation.stats.association import get_association_matrix

        self.association = get_association_matrix(resources.corpus, self.settings["pmi_window"])
        if not self.association.pmi.nnz:
            self.notes.append(
                _("No words are associated, so all senses tie. Import background text.")
            )
        senses = (sense for senses in resources.inventory.values() for sense in senses)
        if not any(sense.gloss or sense.synonyms or sense.related for sense in senses):
            self.notes.append(
                _("No sense has a gloss or synonyms, so all tie. Import an inventory.")
            )
        self._edges: dict[tuple[object, ...], SenseEdges] = shelf("edges", self.association)
        return super().fit(examples, resources)

    def get_neighbours(self, instances: Sequence[Instance]) -> dict[Instance, list[Neighbour]]:
        """Return the neighbour sentences of `instances`: none here. `CollaDisam` overrides this."""
        return {}

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        from disambig.methods.affinity import build_graph_evidence, rank_graphs

        neighbours = self.get_neighbours(instances)
        self._side_lemmas: dict[object, tuple[list[str], list[str]]] = shelf("sides", None)
        # In a sweep, a prediction is reused while the instance's context windows are unchanged.
        cached_predictions: dict[Instance, tuple[ContextWindows, Prediction]] = shelf(
            "graph answers", (self.association, self.settings["ties"])
        )
        pending: list[tuple[Instance, ContextWindows, ContextWords]] = []
        for instance in instances:
            windows = self._list_context_windows(instance, neighbours.get(instance, []))
            if not self.resources.senses(instance.word):
                cached_predictions[instance] = windows, Prediction()
            elif instance not in cached_predictions or cached_predictions[instance][0] != windows:
                pending.append(
                    (instance, windows, self._collect_context_words(instance.document, windows))
                )
        edges = self._get_sense_edges({instance.word for instance, _, _ in pending})
        graphs = [(edges[instance.word], list(context)) for instance, _, context in pending]
        for index, weights, ranks in rank_graphs(graphs, self.association):
            instance, windows, context = pending[index]
            senses = self.resources.senses(instance.word)
            prediction = self.choose_top_sense(
                {sense.id: rank for sense, rank in zip(senses, ranks.tolist(), strict=False)},
                instance.key,
                context=context,
                neighbours=[neighbour._asdict() for neighbour in neighbours.get(instance, [])],
            )
            if not is_sweep_active():
                # Store the vertex order in lists, because a database may reorder the keys of a JSON
                # object.
                vertices = {"senses": [sense.id for sense in senses], "words": list(context)}
                prediction.evidence["graph"] = vertices | build_graph_evidence(
                    weights, ranks, len(senses)
                )
            cached_predictions[instance] = windows, prediction
        return [cached_predictions[instance][1] for instance in instances]

    def _get_sense_edges(self, words: set[Word]) -> dict[Word, SenseEdges]:
        from disambig.methods.affinity import SenseEdges

        senses, corpus = self.resources.senses, self.resources.corpus
        keys = {word: (word, *(sense.id for sense in senses(word))) for word in words}
        uncached_words = [word for word, key in keys.items() if key not in self._edges]
        lemmas = extract_content_lemmas(
            (sense.gloss for word in uncached_words for sense in senses(word)), corpus
        )
        for word in uncached_words:
            signatures = [
                build_sense_signature(sense, word, lemmas, corpus) for sense in senses(word)
            ]
            self._edges[keys[word]] = SenseEdges(signatures, self.association)
        return {word: self._edges[key] for word, key in keys.items()}

    def _list_context_windows(
        self, instance: Instance, neighbours: list[Neighbour]
    ) -> ContextWindows:
        return [
            (instance.position, instance.start, instance.end, self.settings["window"]),
            *((n.position, n.start, n.end, self.settings["cross_window"]) for n in neighbours),
        ]

    def _collect_context_words(self, document: Document, windows: ContextWindows) -> ContextWords:
        context: ContextWords = {}
        for position, start, end, window in windows:
            if (key := (document, position, start, end)) not in self._side_lemmas:
                before, after = document.sentences[position].split_context(
                    start, end, NOUNS_AND_VERBS
                )
                self._side_lemmas[key] = before[::-1][:_MAX_WINDOW], after[:_MAX_WINDOW]
            before, after = self._side_lemmas[key]
            for lemma in before[:window] + after[:window]:
                context.setdefault(lemma, position)
        return context


class CollaDisam(OrigDisam):
    """Extends the `OrigDisam` graph with words from similar sentences of the same document."""

    name = "colla-disam"
    title = "CollaDisam"
    summary = _("Huang et al.: the same graph, with words from similar sentences of the article.")
    parameters = (
        Parameter(
            "neighbours",
            2,
            _("Other sentences of the article to draw on."),
            maximum=_MAX_NEIGHBOURS,
        ),
        Parameter(
            "cross_window",
            1,
            _("Nouns and verbs on each side in a neighbour."),
            maximum=_MAX_WINDOW,
        ),
        Parameter(
            "threshold", 0.0, _("The similarity that a neighbour must exceed."), number=float
        ),
        *OrigDisam.parameters,
    )
    counted_evidence = {"neighbours": _("had a neighbour sentence")} | TIE_COUNTED_EVIDENCE

    def get_neighbours(self, instances: Sequence[Instance]) -> dict[Instance, list[Neighbour]]:
        from disambig.methods.neighbours import find_neighbours

        count, threshold = self.settings["neighbours"], self.settings["threshold"]
        if not count:
            return {}
        cached_neighbours: dict[Instance, list[Neighbour]] = shelf(
            "neighbours", (self.association, threshold)
        )
        if uncached_instances := [
            instance for instance in instances if instance not in cached_neighbours
        ]:
            max_count = _MAX_NEIGHBOURS if is_sweep_active() else count
            nearest = find_neighbours(
                uncached_instances, self.resources.corpus, self.association, max_count, threshold
            )
            cached_neighbours.update(
                (instance, nearest.get(instance, [])) for instance in uncached_instances
            )
        return {instance: cached_neighbours[instance][:count] for instance in instances}
