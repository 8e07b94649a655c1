"""Detect stored scores whose gold, inventory, dictionary, analyser or corpus has changed."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, Literal

from annotation.models import Project
from annotation.services.collocations.entries import load_dictionary
from annotation.services.corpus.loading import compute_corpus_key
from annotation.services.counters import get_dictionary_version_key, get_inventory_version
from annotation.stats.entries import compute_dictionary_version
from annotation.text.analyser_config import ANALYSER_NAMES
from disambig.evaluation.signature import (
    compute_counts_hash,
    compute_inventory_hash,
    get_signature_hash,
)
from disambig.methods import METHODS
from disambig.models import Run
from disambig.models.runs import Study
from disambig.services.runs.snapshot import get_gold_version, load_gold_inventory

ChangedInput = Literal["gold", "inventory", "dictionary", "analyser", "corpus", ""]
"""The first input of a score that has changed, or "" if the score is current."""


def uses_curated_dictionary(method_name: str, parameters: Mapping[str, Any]) -> bool:
    """Return whether curated entries can decide the predictions of a method with `parameters`."""
    method = METHODS.get(method_name)
    uses_entries = method is not None and "entry" in method.counted_evidence
    return uses_entries and parameters.get("dictionary") != "training"


class ChangeDetector:
    """Compares stored scores with the current inputs of `project`, each loaded on first use."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.gold_version = get_gold_version(project)

    def find_run_change(self, run: Run) -> ChangedInput:
        """Return which input of `run` has changed since it was scored."""
        if run.gold_version != self.gold_version:
            return "gold"
        method_name = "" if run.uploaded else run.method
        return self._compare_signature(run.signature, method_name, run.parameters)

    def find_study_change(self, study: Study) -> ChangedInput:
        """Return which input of any trial of `study` has changed since it was scored."""
        if study.gold_version != self.gold_version:
            return "gold"
        for trial in study.report["trials"]:
            if change := self._compare_signature(
                trial["signature"], trial["method"], trial["parameters"]
            ):
                return change
        return ""

    def _compare_signature(
        self, signature: str, method_name: str, parameters: Mapping[str, Any]
    ) -> ChangedInput:
        if get_signature_hash(signature, "inventory") != self._inventory_hash:
            return "inventory"
        uses_dictionary = uses_curated_dictionary(method_name, parameters)
        if uses_dictionary and get_signature_hash(signature, "dictionary") != self._dictionary_hash:
            return "dictionary"
        analyser = signature.partition("|analyser:")[2]
        if analyser and not analyser.lower().startswith(self._analyser_prefix):
            return "analyser"
        uses_corpus = method_name in METHODS and METHODS[method_name].uses_corpus
        if uses_corpus and get_signature_hash(signature, "counts") != self._counts_hash:
            return "corpus"
        return ""

    @cached_property
    def _counts_hash(self) -> str:
        return compute_counts_hash(compute_corpus_key(self._project))

    @cached_property
    def _analyser_prefix(self) -> str:
        """The analyser's signature up to its version, so that an upgrade outdates no score."""
        project = self._project
        name = project.analyser or ANALYSER_NAMES[project.language][0]
        return (f"{name}/{project.pipeline}-" if project.pipeline else f"{name}-").lower()

    @cached_property
    def _inventory_hash(self) -> str:
        cache_key = self.gold_version, get_inventory_version(self._project)
        return _load_inventory_hash(self._project, cache_key)

    @cached_property
    def _dictionary_hash(self) -> str:
        return _load_dictionary_hash(self._project, get_dictionary_version_key(self._project))


@lru_cache(maxsize=32)
def _load_inventory_hash(project: Project, cache_key: object) -> str:
    return compute_inventory_hash(load_gold_inventory(project))


@lru_cache(maxsize=32)
def _load_dictionary_hash(project: Project, cache_key: object) -> str:
    return compute_dictionary_version(load_dictionary(project))
