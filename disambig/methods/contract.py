"""The interface of a disambiguation method, and its input and output types."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import format_list, join_sentences
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.entries import DictionaryEntry
from annotation.text.model import Instance, Sense, Word
from disambig.encoders.context import MethodContext
from disambig.methods.parameters import Parameter
from disambig.methods.probabilities import is_inventory_open

if TYPE_CHECKING:
    from annotation.stats.corpus import Corpus

# Scores within this tolerance differ only by rounding error, and count as tied.
_TIE_TOLERANCE = 1e-10


class Example(NamedTuple):
    """An instance with its gold senses, any of which counts as correct."""

    instance: Instance
    senses: tuple[str, ...]


@dataclass(frozen=True)
class Resources:
    """The data that a method may use in addition to its training examples."""

    inventory: Mapping[Word, Sequence[Sense]]
    corpus: Corpus
    dictionary: Mapping[Word, Sequence[DictionaryEntry]] = field(default_factory=dict)
    seed: int = 0

    def senses(self, word: Word) -> Sequence[Sense]:
        """Return the senses of `word` in inventory order, or none if it is unknown."""
        return self.inventory.get(word, ())


class Fallback(StrEnum):
    """What selected a sense when nothing in the instance's context did. The values are public."""

    TIE = "tie"
    """Several senses have the top score."""
    FIRST_SENSE = "first-sense"
    RANDOM = "random"
    LABELS_ONLY = "labels-only"
    """The distribution of the word's training labels."""


@dataclass(slots=True)
class Prediction:
    """A method's result for one instance."""

    sense: str | None = None
    """The predicted sense id, or None to abstain."""
    scores: dict[str, float] = field(default_factory=dict)
    evidence: dict[str, Any] = field(default_factory=dict)
    """JSON-serialisable explanation.

    A run counts the true values of the keys in `Method.counted_evidence`.
    """
    confidence: float | None = None
    """The probability that `sense` is correct, or None if `scores` are not probabilities."""
    fallback: Fallback | None = None
    """None if the context supports `sense`, if the word has no other sense, or on abstention."""


def find_top_senses(scores: Mapping[str, float]) -> list[str]:
    """Return the senses that have the maximum of `scores`, within rounding error."""
    max_score = max(scores.values(), default=0)
    return [sense for sense, score in scores.items() if max_score - score <= _TIE_TOLERANCE]


class Method(ABC):
    """Base class of disambiguation methods. Keyword arguments set the declared `parameters`."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    score_description: ClassVar[str] = ""
    """Explains the values of `Prediction.scores` to a user."""
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    learns: ClassVar[bool] = False
    """Whether the method uses training labels, and therefore needs a split or folds."""
    baseline: ClassVar[bool] = False
    needs_encoder: ClassVar[bool] = False
    """Whether the method requires the `neural` extra and an encoder model."""
    uses_thesaurus_classes: ClassVar[bool] = False
    """Whether the method reads `context.thesaurus_classes`."""
    uses_corpus: ClassVar[bool] = True
    """Whether the project's other text can change the method's answers."""
    counted_evidence: ClassVar[Mapping[str, str]] = {}
    """Evidence keys to count over a run, each with the phrase that is displayed after its count."""

    resources: Resources

    def __init__(self, **settings: object) -> None:
        declared = {parameter.name: parameter for parameter in self.parameters}
        if unknown := sorted(settings.keys() - declared.keys()):
            hint = (
                _("It has: {declared}.", declared=format_list(declared))
                if declared
                else _("It has none.")
            )
            raise Refusal(
                join_sentences(
                    _('{name} has no parameter "{unknown}".', name=self.name, unknown=unknown[0]),
                    hint,
                )
            )
        self.settings: dict[str, Any] = {
            name: parameter.parse_value(settings.get(name)) for name, parameter in declared.items()
        }
        self.notes: list[str] = []
        """Caveats about the scores, collected during `fit`."""
        self.context = MethodContext()
        """Set by the caller before `fit`.

        Provides the encoder to a method that has `MODEL_PARAMETER`.
        """

    def clone_unfitted(self) -> Self:
        """Return an unfitted copy with the same `settings` and `context`."""
        copy = type(self)(**self.settings)
        copy.context = self.context
        return copy

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        """Train on `examples`, store `resources` and return self. Overrides must call this."""
        self.resources = resources
        return self

    @abstractmethod
    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        """Return one prediction for each of `instances`, in order.

        A prediction must not depend on the other instances in the call.
        """

    def choose_top_sense(
        self, scores: dict[str, float], tie_key: object, **evidence: Any
    ) -> Prediction:
        """Return a prediction of the sense with the highest of `scores`; abstain if there are none.

        A tie is marked as a fallback, and broken by a shuffle seeded with `tie_key` or, with
        ties=first, by the order of `scores`.
        """
        if not scores:
            return Prediction()
        top_senses = find_top_senses(scores)
        if len(top_senses) > 1:
            evidence["tie"] = True
            if self.settings.get("ties") != "first":
                top_senses.sort(
                    key=lambda sense: compute_shuffle_key(self.resources.seed, tie_key, sense)
                )
        fallback = Fallback.TIE if len(top_senses) > 1 else None
        return Prediction(top_senses[0], scores, evidence, fallback=fallback)

    def choose_most_probable(
        self, probabilities: dict[str, float], tie_key: object, **evidence: Any
    ) -> Prediction:
        """Like `choose_top_sense`, but also set `confidence` to the highest of `probabilities`."""
        prediction = self.choose_top_sense(probabilities, tie_key, **evidence)
        prediction.confidence = max(probabilities.values(), default=None)
        return prediction

    def mark_fallback(self, prediction: Prediction, word: Word, fallback: Fallback) -> Prediction:
        """Return `prediction`, with `fallback` set unless `word` can have no other sense."""
        senses = self.resources.senses(word)
        if prediction.sense and (len(senses) > 1 or is_inventory_open(senses)):
            prediction.fallback = fallback
        return prediction


PROBABILITY_DESCRIPTION = _(
    "Scores are probabilities. For a word with no inventory, the remainder is for senses that no "
    "label has named yet."
)
TIES_PARAMETER = Parameter(
    "ties",
    "random",
    _("How a tie for the top score is settled. “first” borrows the inventory's order."),
    choices=("random", "first"),
)
TIE_COUNTED_EVIDENCE = {"tie": _("were ties for the top score")}
MODEL_PARAMETER = Parameter(
    "model",
    None,
    _(
        "An encoder that the operator has added, by name. Default: the one for the project's "
        "language."
    ),
    is_text=True,
)
