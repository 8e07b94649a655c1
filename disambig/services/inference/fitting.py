"""Fit a method on a project's gold, and cache the fitted methods that requests use."""

import threading
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from annotation.core.garbage_collection import disable_gc
from annotation.db.bulk import iter_chunks
from annotation.models import Project
from annotation.services.collocations.entries import load_dictionary
from annotation.services.corpus.loading import load_corpus
from annotation.services.counters import (
    get_dictionary_version_key,
    get_gold_summary,
    get_gold_versions,
    get_instances_version,
    get_inventory_version,
)
from annotation.text.model import Instance, Word
from disambig.methods.contract import Example, Method, Prediction
from disambig.services.training_data import load_training_data

_MAX_PREFIT_EXAMPLES = 5_000
"""A project with at most this much training gold is fitted whole by its first request."""
_MAX_CACHED_EXAMPLES = 50_000


class FittedMethod(NamedTuple):
    """A method that was fitted for some of a project's words."""

    method: Method
    words: Collection[Word]
    """The words that have senses."""
    examples: Sequence[Example]

    def predict(self, instances: Sequence[Instance]) -> dict[Instance, Prediction]:
        """Predict those of `instances` whose word has senses."""
        answerable = [instance for instance in instances if instance.word in self.words]
        with disable_gc():
            return dict(zip(answerable, self.method.predict(answerable), strict=True))


def fit_method(project: Project, method: Method, word_ids: Collection[int]) -> FittedMethod:
    """Fit `method` in place on the training gold of the words in `word_ids`."""
    with disable_gc():
        training_data = load_training_data(project, word_ids, whole_documents=True)
    resources = replace(training_data.resources, dictionary=load_dictionary(project))
    examples = list(training_data.examples.values()) if method.learns else []
    method.fit(examples, resources)
    return FittedMethod(method, resources.inventory.keys(), examples)


def predict_with_cache(
    project: Project, method: Method, word_ids: Mapping[Word, int], instances: Sequence[Instance]
) -> dict[Instance, Prediction]:
    """Predict `instances` with cached fits of `method`, and put their notes in `method.notes`.

    The cache key holds the state of every input of a fit, so a change by any process is noticed.
    A change of gold refits only its word. `word_ids` maps the project's words to their ids.
    """
    state = (
        type(method),
        tuple(method.settings.items()),
        method.context.no_encoder_reason,
        load_corpus(project),
        project.analysis_version,
        get_inventory_version(project),
        get_dictionary_version_key(project),
        get_instances_version(project),
    )
    instances_by_word_id = defaultdict(list)
    for instance in instances:
        if instance.word in word_ids:
            instances_by_word_id[word_ids[instance.word]].append(instance)
    return _get_fit_cache(project, state).predict(method, instances_by_word_id)


class _FitCache:
    """The fits of one method on one state of a project, by word."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._fits: list[FittedMethod] = []
        self._entries: dict[int, tuple[int, int]] = {}
        """By word id: the revision of the word's gold, and the index of its fit."""
        # A fitted method changes as it predicts, since it trains a word on first use.
        self._lock = threading.Lock()

    def predict(
        self, method: Method, instances_by_word_id: Mapping[int, list[Instance]]
    ) -> dict[Instance, Prediction]:
        with self._lock:
            self._update_fits(method, set(instances_by_word_id))
            instances_by_fit: dict[int, list[Instance]] = defaultdict(list)
            for word_id, instances in instances_by_word_id.items():
                instances_by_fit[self._entries[word_id][1]] += instances
            predictions: dict[Instance, Prediction] = {}
            for fit_index, instances in instances_by_fit.items():
                fit = self._fits[fit_index]
                predictions |= fit.predict(instances)
                method.notes = list(dict.fromkeys([*method.notes, *fit.method.notes]))
            return predictions

    def _update_fits(self, method: Method, word_ids: set[int]) -> None:
        """Fit one copy of `method` for those of `word_ids` that have no current fit."""
        if sum(len(fit.examples) + 1 for fit in self._fits) > _MAX_CACHED_EXAMPLES:
            self._fits, self._entries = [], {}
        if not self._fits:
            word_ids = word_ids | self._get_prefit_word_ids()
        # Read before the gold, so that a label saved in between causes a refit.
        revisions = dict.fromkeys(word_ids, 0)
        for chunk in iter_chunks(word_ids):
            revisions |= get_gold_versions(self._project, chunk)
        stale_revisions = {
            word_id: revision
            for word_id, revision in revisions.items()
            if word_id not in self._entries or self._entries[word_id][0] != revision
        }
        if not stale_revisions:
            return
        fit = fit_method(self._project, method.clone_unfitted(), stale_revisions.keys())
        # One prediction for each word makes a lazy learner train now, and not in a later request.
        fit.predict(list({instance.word: instance for instance, _ in fit.examples}.values()))
        for word_id, revision in stale_revisions.items():
            self._entries[word_id] = revision, len(self._fits)
        self._fits.append(fit)

    def _get_prefit_word_ids(self) -> set[int]:
        gold_count, _, test_gold_count = get_gold_summary(self._project)
        if gold_count - test_gold_count > _MAX_PREFIT_EXAMPLES:
            return set()
        labelled = self._project.instances.filter(state__in=("gold", "conflict"))
        return set(labelled.values_list("word", flat=True).distinct())


@lru_cache(maxsize=4)
def _get_fit_cache(project: Project, state: object) -> _FitCache:
    return _FitCache(project)
