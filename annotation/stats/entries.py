"""Collocations, dictionary entries and extraction options. Cheap to import: no numpy."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotation.core.hashing import compute_digest
from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.relations import RELATIONS
from annotation.text.model import SIDES, Word

ADJACENT, PHRASE, EITHER = "adjacent", "phrase", "either"
COMPOUND = "compound"
"""A kind of extraction only: its candidates are adjacent pairs and phrases."""
HEADWORD = "~"
"""The headword's placeholder in a phrase. It is punctuation, so it is never a collocate."""
MAX_DISTANCE = 10
"""The maximum distance in tokens between the word and a collocate, on each side."""
WINDOWS = {f"window-{width}": width for width in range(2, MAX_DISTANCE + 1)}
IMPORTED_WINDOW = "window-5"
"""The pattern of entries from imported counts, which do not record distances."""

KINDS = {
    ADJACENT: _("Adjacent pairs"),
    "window": _("Within a window"),
    "grammar": _("Grammatical patterns"),
    PHRASE: _("Fixed phrases"),
    COMPOUND: _("Compounds"),
    "imported": _("Imported counts"),
}
_TITLES = {ADJACENT: _("adjacent"), PHRASE: _("phrase")}
MEASURES = {
    "pmi": "PMI",
    "log_dice": "logDice",
    "t_score": _("t-score"),
    "log_likelihood": _("Log-likelihood"),
    "count": _("Count"),
}


class Collocation(NamedTuple):
    """A collocate with its side and pattern, relative to a headword."""

    collocate: str
    """A lemma or, for a phrase, space-separated lemmas: "in ~ of"."""
    side: str
    """The collocate's side. A phrase is on the left if any of its words precedes the headword."""
    pattern: str = ADJACENT

    @classmethod
    def from_phrase(cls, before: Sequence[str], after: Sequence[str]) -> Collocation:
        return cls(" ".join((*before, HEADWORD, *after)), "left" if before else "right", PHRASE)

    def split_phrase(self) -> tuple[list[str], list[str]]:
        """Return the phrase's lemmas before and after the headword."""
        before, _, after = self.collocate.partition(HEADWORD)
        return before.split(), after.split()

    def normalise_collocate(self, normalise: Callable[[str], str]) -> Collocation:
        """Return a copy with `normalise` applied to each lemma."""
        if self.pattern == PHRASE:
            return self.from_phrase(*(list(map(normalise, words)) for words in self.split_phrase()))
        return self._replace(collocate=normalise(self.collocate.strip()))

    def format_context(self, language: str = "") -> tuple[str, str]:
        """Return the display text before and after the headword."""
        if self.pattern == PHRASE:
            before, after = self.split_phrase()
            return "".join(f"{lemma} " for lemma in before), "".join(f" {lemma}" for lemma in after)
        relation = RELATIONS.get(language, {}).get(self.pattern)
        separator = " " if self.pattern == ADJACENT else " … "
        separator = f" {relation.particle} " if relation and relation.particle else separator
        return (
            (self.collocate + separator, "")
            if self.side == "left"
            else ("", separator + self.collocate)
        )

    def format_with_lemma(self, lemma: str, language: str = "") -> str:
        """Return the display text with `lemma` as the headword."""
        return lemma.join(self.format_context(language))

    def get_pattern_title(self, language: str) -> str:
        if self.pattern in WINDOWS:
            if self.side == EITHER:
                return _("within {width} tokens, either side", width=WINDOWS[self.pattern])
            return _("within {width} tokens", width=WINDOWS[self.pattern])
        relation = RELATIONS[language].get(self.pattern)
        return relation.title if relation else _TITLES.get(self.pattern, self.pattern)

    def validate_for_language(self, language: str) -> Collocation:
        """Return the canonical form. Raise `Refusal` if it could never match in `language`."""
        if self.pattern == COMPOUND:
            return self._replace(pattern=ADJACENT).validate_for_language(language)
        if self.pattern not in (ADJACENT, PHRASE, *WINDOWS, *RELATIONS[language]):
            windows = _("window-2 to window-{most}", most=MAX_DISTANCE)
            names = [ADJACENT, windows, *RELATIONS[language], PHRASE]
            raise Refusal(
                _(
                    'The pattern is "{pattern}". Use one of: {names}.',
                    pattern=self.pattern,
                    names=names,
                )
            )
        if self.pattern == PHRASE:
            before, after = self.split_phrase()
            if self.collocate.count(HEADWORD) != 1 or len(before + after) < 2:
                raise Refusal(
                    _('A phrase is two or more words and one ~ for the headword: "in ~ of".')
                )
            if max(len(before), len(after)) > MAX_DISTANCE:
                raise Refusal(
                    _(
                        "A phrase has at most {reach} words on each side of the headword.",
                        reach=MAX_DISTANCE,
                    )
                )
            return self.from_phrase(before, after)
        if self.side not in SIDES and not (self.side == EITHER and self.pattern in WINDOWS):
            raise Refusal(
                _(
                    'The side is "{side}". Use left or right; for a window, either too.',
                    side=self.side,
                )
            )
        if not self.collocate.strip():
            raise Refusal(_("The collocate is empty."))
        return self


class DictionaryEntry(NamedTuple):
    """A collocation that determines a sense."""

    collocate: str
    side: str
    sense: str
    pattern: str = ADJACENT
    seen: tuple[str, ...] = ()
    """The fingerprints of the instances whose gold informed the entry.

    It is never applied to them.
    """

    @property
    def collocation(self) -> Collocation:
        return Collocation(self.collocate, self.side, self.pattern)


Dictionary = Mapping[Word, Sequence[DictionaryEntry]]


def format_fingerprint(shuffle_key: int) -> str:
    """Return an instance's content-based fingerprint, which is the same in every project."""
    return f"{shuffle_key:012x}"


def make_instance_key(shuffle_key: int, word: Word) -> str:
    """Return an instance's key. Decision lists exclude instances by its fingerprint prefix."""
    return f"{format_fingerprint(shuffle_key)}:{word}"


def compute_dictionary_version(dictionary: Mapping[Word, Iterable[DictionaryEntry]]) -> str:
    """Return a short content hash of `dictionary`."""
    return compute_digest(sorted((word, sorted(rows)) for word, rows in dictionary.items()))[:8]


@dataclass(frozen=True)
class ExtractionOptions:
    """Options for extracting candidates. The defaults are the paper's best setting."""

    kind: str = ""
    """Empty selects adjacent pairs, or imported counts in a project that has only those."""
    window: int = 5
    min_pmi: float = 1.0
    min_count: int = 1
    pos: str = ""
    """"noun" or "all". Empty means "noun" for pairs, windows and imported counts, else "all"."""
    measure: str = "pmi"
    """The measure that ranks candidates and that `min_score` applies to."""
    min_score: float | None = None

    def __post_init__(self) -> None:
        for name, choices in (("kind", KINDS), ("pos", ("noun", "all")), ("measure", MEASURES)):
            value = getattr(self, name)
            if value not in choices and (value or name == "measure"):
                raise Refusal(
                    _(
                        '{name} is "{value}". Use one of: {choices}.',
                        name=name,
                        value=value,
                        choices=format_list(choices),
                    )
                )
        if not 2 <= self.window <= MAX_DISTANCE:
            raise Refusal(_("A window is from 2 to {reach} tokens wide.", reach=MAX_DISTANCE))
        if not 1 <= self.min_count < 2**63:
            raise Refusal(_("The least count is a whole number from 1 up."))
        if math.isnan(self.min_pmi) or math.isnan(self.min_score or 0):
            raise Refusal(_("A threshold must be a number."))
