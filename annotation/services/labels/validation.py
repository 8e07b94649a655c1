"""Validate answers against the senses of a word."""

from collections.abc import Collection, Iterable

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.db import statements
from annotation.errors import Refusal
from annotation.models.labels import Special
from annotation.services.labels.gold import Answer


class AnswerValidator:
    """Validates answers for `word_ids`, whose senses it loads in one query."""

    def __init__(self, word_ids: Iterable[int]) -> None:
        senses = statements.select_senses(list(word_ids))
        self._merge_targets = {pk: merged_into for pk, _, merged_into, _ in senses if merged_into}
        self._word_id_by_sense = {pk: word for pk, word, _, retired in senses if not retired}

    def validate_answer(self, word_id: int, senses: Collection[int], special: str) -> Answer:
        """Return the normalised answer, with merged senses resolved, or raise `Refusal`."""
        if special and special not in Special.values:
            raise Refusal(
                _("A special tag is one of: {special}.", special=format_list(Special.values))
            )
        if special and senses:
            raise Refusal(_("An answer has senses or a special tag, not both."))
        # A sense may have been merged into another while the answer was queued in a browser.
        senses = self.resolve_merges(senses)
        if any(self._word_id_by_sense.get(pk) != word_id for pk in senses):
            raise Refusal(_("That sense is retired, or belongs to another word."))
        return Answer(tuple(sorted(set(senses))), special)

    def resolve_merges(self, senses: Collection[int]) -> Collection[int]:
        """Return `senses` with each merged sense replaced by the one it was merged into."""
        while not self._merge_targets.keys().isdisjoint(senses):
            senses = [self._merge_targets.get(pk, pk) for pk in senses]
        return senses


def validate_answer(word_id: int, senses: Collection[int], special: str) -> Answer:
    """Return the normalised answer for a single word, or raise `Refusal`."""
    return AnswerValidator([word_id]).validate_answer(word_id, senses, special)
