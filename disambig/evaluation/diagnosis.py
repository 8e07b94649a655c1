"""Explain the scores of an evaluation whose method could not answer, or could not be correct."""

from collections import Counter
from collections.abc import Sequence

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from disambig.evaluation.metrics import Scores
from disambig.evaluation.splits import EvaluationRound
from disambig.methods.contract import Resources


class Diagnosis:
    """Collects the method's notes and the unanswerable instances over an evaluation's rounds."""

    def __init__(self, learns: bool) -> None:
        self._lacks_training_labels = learns
        """Whether the method uses training labels, and no scored word has any."""
        self._round_count = 0
        self._round_counts_by_note: Counter[str] = Counter()
        self._no_candidate_count = 0
        """The number of instances whose word has no sense that the method could predict."""
        self._has_gold_candidate = False
        """Whether the method could have predicted a gold sense of at least one instance."""

    def add_round(
        self, round_: EvaluationRound, resources: Resources, method_notes: Sequence[str]
    ) -> None:
        """Record `round_`, in which the method had `resources` and reported `method_notes`."""
        training, scored = round_
        if {e.instance.word for e in training} & {e.instance.word for e in scored}:
            self._lacks_training_labels = False
        self._round_count += 1
        self._round_counts_by_note.update(list(dict.fromkeys(method_notes)))
        self._no_candidate_count += sum(not resources.senses(e.instance.word) for e in scored)
        self._has_gold_candidate = self._has_gold_candidate or any(
            sense.id in gold
            for instance, gold in scored
            for sense in resources.senses(instance.word)
        )

    def list_notes(self, scores: Scores) -> list[str]:
        """Return the notes of the evaluation that resulted in `scores`.

        If no method could have been correct, the cause replaces the method's own notes, which would
        suggest other causes.
        """
        advice = _("Import an inventory, or training instances with their senses.")
        if self._no_candidate_count == scores.instance_count:
            cause = _(
                "Nothing could be answered: the scored words have no inventory and no training "
                "labels, and a sense that only the scored gold names is hidden from the method."
            )
            return [join_sentences(cause, advice)]
        if not self._has_gold_candidate:
            return [
                _(
                    "No answer could be right: none of the scored gold senses is in the inventory "
                    "or in the training labels. Check that the key and the inventory use the same "
                    "sense ids."
                )
            ]
        if self._lacks_training_labels and not scores.coverage:
            return [
                _(
                    "Nothing was answered: this method learns from labels, and no scored word has "
                    "training labels. Import or tag training instances."
                )
            ]
        notes = []
        if self._no_candidate_count:
            cause = ngettext(
                "{n:,} instance could not be answered: its word has no inventory and no training "
                "labels.",
                "{n:,} instances could not be answered: their words have no inventory and no "
                "training labels.",
                self._no_candidate_count,
            )
            notes.append(join_sentences(cause, advice))
        elif not scores.coverage:
            notes.append(_("The method abstained on every instance."))
        return notes + [self._qualify_note(note) for note in self._round_counts_by_note]

    def _qualify_note(self, note: str) -> str:
        """Return `note`, with the number of its rounds unless it applies to all of them."""
        if (count := self._round_counts_by_note[note]) == self._round_count:
            return note
        return _(
            "In {count} of {total} folds: {note}", count=count, total=self._round_count, note=note
        )
