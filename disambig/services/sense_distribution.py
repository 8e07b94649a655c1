"""A word's senses by date or another field, from gold or from a method's predictions.

Both reveal gold, so neither is for a blind member.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Gold, Instance, Project, Sense, Word
from annotation.services.corpus.word_queries import get_words_by_lemma
from annotation.text.metadata import sort_field_names
from annotation.text.metadata_filter import (
    accepts_metadata,
    check_field_names,
    parse_metadata_filter,
)
from annotation.text.tags import parse_pos
from disambig.evaluation.sense_distribution import SenseDistribution, distribute_answers
from disambig.methods import method_named
from disambig.services.inference.fitting import fit_method, predict_with_cache
from disambig.services.method_context import attach_method_context

TABLE_COLUMNS = ("value", "occurrences", "answers", "sense", "count", "share", "low", "high")


@dataclass(frozen=True)
class WordDistribution:
    word: Word
    senses: list[Sense]
    """The active senses, and any retired one that an answer names."""
    distribution: SenseDistribution
    method_name: str
    """Empty for gold."""
    description: str
    """Where the answers come from, and what the intervals mean."""

    @property
    def label(self) -> str:
        if self.method_name:
            return _("Predicted by {method}", method=self.method_name)
        return _("From gold")

    def to_json(self) -> dict[str, Any]:
        return {
            "lemma": self.word.lemma,
            "pos": self.word.pos,
            "basis": "predictions" if self.method_name else "gold",
            "method": self.method_name or None,
            "description": str(self.description),
            **self.distribution.to_json([sense.source_id for sense in self.senses]),
        }

    def build_table(self) -> tuple[tuple[str, ...], list[list[Any]]]:
        """Return the columns, and a row for each group and sense."""
        basis = self.method_name or "gold"
        return (*TABLE_COLUMNS, "basis"), [
            [*((group | share)[name] for name in TABLE_COLUMNS), basis]
            for group in self.to_json()["groups"]
            for share in group["senses"]
        ]


def get_word(project: Project, lemma: str, pos: str = "") -> Word:
    """Return the one word of the inventory that `lemma` and `pos` name, or raise `Refusal`."""
    words = get_words_by_lemma(project, [lemma])
    matches = [word for word in words if not pos or word.pos == parse_pos(pos)]
    if len(matches) != 1:
        raise Refusal(_("Name the part of speech of one of: {words}.", words=list(map(str, words))))
    return matches[0]


def compute_word_distribution(
    word: Word,
    grouping: str = "",
    method_name: str = "",
    where: Sequence[str] = (),
    in_request: bool = True,
) -> WordDistribution:
    """Group the senses of `word` in the documents `where`: from gold, if `method_name` is "".

    The method gets no encoder if `in_request`.
    """
    senses = list(word.senses.all())
    if method_name:
        method_name = method_named(method_name).name
        if all(sense.retired for sense in senses):
            raise Refusal(_("The inventory has no senses for: {missing}.", missing=word.lemma))
        distribution, description = _predict_senses(word, grouping, method_name, where, in_request)
    else:
        distribution, description = _count_gold(word, senses, grouping, where)
    answered = {sense for group in distribution.groups for sense in group.weights}
    shown = [sense for sense in senses if not sense.retired or sense.source_id in answered]
    return WordDistribution(word, shown, distribution, method_name, description)


def _count_gold(
    word: Word, senses: list[Sense], grouping: str, where: Sequence[str]
) -> tuple[SenseDistribution, str]:
    source_ids = {sense.pk: sense.source_id for sense in senses}
    metadata_filter = parse_metadata_filter(where)
    document_columns = (f"sentence__document__{name}" for name in ("source_id", "title", "fields"))
    rows = word.instances.values_list("state", "gold__senses", "gold__source", *document_columns)
    answers, names, model_count = [], set[str](), 0
    for state, sense_ids, source, source_id, title, fields in rows.iterator():
        metadata = {"id": source_id, "title": title} | fields
        names.update(filter(metadata.get, metadata))
        if accepts_metadata(metadata_filter, metadata):
            gold = [source_ids[pk] for pk in sense_ids] if state == Instance.State.GOLD else []
            model_count += bool(gold) and source == Gold.Source.MODEL
            answers.append((metadata, gold))
    check_field_names((field.name for field in metadata_filter), names)
    description = _(
        "Instances with a gold sense: {gold:,} of {total:,}. The intervals (95%) hold for the "
        "corpus only if those instances are a random sample of it.",
        gold=sum(bool(gold) for __, gold in answers),
        total=len(answers),
    )
    if model_count:
        note = _("Model-labelled: {n:,}.", n=model_count)
        description = join_sentences(description, note)
    return distribute_answers(answers, grouping, sort_field_names(names)), description


def _predict_senses(
    word: Word, grouping: str, method_name: str, where: Sequence[str], in_request: bool
) -> tuple[SenseDistribution, str]:
    from annotation.services.search.scope import load_search_scope
    from disambig.evaluation.sense_sampling import Predictor, estimate_distribution

    project, text_word = word.project, word.to_text_model()
    method = attach_method_context(method_named(method_name)(), project, in_request=in_request)
    predict: Predictor = (
        partial(predict_with_cache, project, method, {text_word: word.pk})
        if in_request
        else fit_method(project, method, [word.pk]).predict
    )
    scope, __ = load_search_scope(project, None)
    distribution = estimate_distribution(scope, text_word, predict, grouping, where)
    description = _(
        "Occurrences that {method} tagged, in a random sample of each group: {answers:,} of "
        "{total:,}. The intervals (95%) show the sampling error, not the method's mistakes.",
        method=method_name,
        answers=sum(group.answer_count for group in distribution.groups),
        total=sum(group.occurrence_count for group in distribution.groups),
    )
    return distribution, join_sentences(description, *method.notes)
