"""The shapes of the values that an archive may bring, as types that pydantic validates.

A shape states what pages and services assume of a value. It must accept whatever any release
stored, so a key that a later release added is `NotRequired`. Unknown keys are allowed.
"""

from typing import Annotated, Any, Literal, NotRequired, Required, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field, model_validator, with_config

from annotation.models import EventAction, Gold
from annotation.models.labels import Label, Special
from annotation.stats.entries import EITHER
from annotation.text.model import SIDES
from annotation.text.tags import TAGS


def make_choice_shape(*values: str) -> Any:
    """Return the shape of a string that is one of `values`."""
    return Literal[values]


# For an object that is passed as keyword arguments.
_forbid_unknown_keys = with_config(ConfigDict(extra="forbid"))
# A `TypedDict` without a configuration inherits that of the shape which contains it.
_allow_unknown_keys = with_config(ConfigDict(extra="ignore"))

_Message = TypedDict("_Message", {"$say": str, "english": str, "values": dict[str, Any]})
Text = str | _Message
"""Plain text, or a serialised translatable message."""
Count = Annotated[int, Field(ge=0, lt=2**63)]
PositiveCount = Annotated[int, Field(ge=1, lt=2**63)]
Fraction = Annotated[float, Field(ge=0, le=1 + 1e-9)]
_Pos: Any = make_choice_shape("", *TAGS)
_SpecialTag: Any = make_choice_shape("", *Special.values)
_GoldSource: Any = make_choice_shape(*Gold.Source.values)
_LabelView: Any = make_choice_shape(*Label.View.values)


class _ImportedFile(TypedDict):
    name: Text


@_forbid_unknown_keys
class _Protocol(TypedDict, total=False):
    folds: Annotated[int, Field(ge=2)] | None
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    include_monosemous: bool


class _CalibrationBand(TypedDict):
    threshold: float
    accepted: Count
    share: float
    precision: float
    expected: float


class _WordScore(TypedDict):
    id: Count
    lemma: str
    pos: str
    instances: PositiveCount
    attempted: Count
    correct: float
    precision: Fraction
    senses: Count
    labels: Count


@_forbid_unknown_keys
class _StudyRequest(TypedDict):
    kind: Literal["neighbours", "collocations", "sweep", "curve"]
    methods: NotRequired[list[str]]
    grid: NotRequired[dict[str, list[str]]]
    protocol: NotRequired[_Protocol]
    training_only: NotRequired[bool]


class _ReportTable(BaseModel, extra="forbid"):
    name: Annotated[str, Field(pattern=r"^[\w-]+$")]
    title: Text
    columns: Annotated[list[Text], Field(min_length=1)]
    rows: list[list[Text | float | None]]
    note: Text = ""
    plots: Text = ""

    @model_validator(mode="after")
    def check_rows(self) -> Self:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("a row and `columns` differ in length")
        y_values = (cell for row in self.rows for cell in row[1:])
        if self.plots and not (self.rows and all(isinstance(y, float | None) for y in y_values)):
            raise ValueError("`plots` needs rows of numbers")
        return self


@_allow_unknown_keys
class _Trial(TypedDict):
    method: str
    parameters: dict[str, Any]
    macro: float
    signature: str


@_forbid_unknown_keys
class _StudyReport(TypedDict):
    title: Text
    findings: list[Text]
    tables: list[_ReportTable]
    notes: list[Text]
    trials: list[_Trial]


@_forbid_unknown_keys
class _Translation(TypedDict):
    language: str
    text: str


@_forbid_unknown_keys
class _Example(TypedDict, total=False):
    text: Required[str]
    highlights: list[tuple[Count, Count]]
    source: str
    translations: list[_Translation]
    model_labelled: bool
    reveals_gold: bool


VALUE_SHAPES: dict[str, Any] = {
    "annotation.Document.fields": dict[str, str],
    "annotation.Entry.example_details": list[_Example],
    "annotation.Entry.examples": list[str],
    "annotation.Entry.seen": list[str],
    "annotation.Entry.side": make_choice_shape(*SIDES, EITHER),
    "annotation.Entry.translations": list[_Translation],
    "annotation.Event.detail": dict[str, Any],
    "annotation.Headword.examples": list[_Example],
    "annotation.Headword.variants": list[str],
    "annotation.Import.files": list[_ImportedFile],
    "annotation.Sense.aliases": list[str],
    "annotation.Sense.classes": list[str],
    "annotation.Sense.examples": list[str],
    "annotation.Sense.number": PositiveCount,
    "annotation.Sense.related": list[str],
    "annotation.Sense.synonyms": list[str],
    "annotation.SenseDetail.examples": list[_Example],
    "annotation.SenseDetail.labels": list[str],
    "annotation.SenseDetail.translations": list[_Translation],
    "annotation.SenseMap.coarse_ids": dict[str, str],
    "annotation.Suggestion.confidence": Fraction,
    "annotation.UserDictionaryWord.pos": _Pos,
    "annotation.Word.pos": _Pos,
    "disambig.AnswerFile.lines": list[tuple[Count, str]],
    # A plug-in method may store any evidence, so its page checks each item.
    "disambig.Prediction.evidence": dict[str, Any],
    "disambig.Prediction.scores": dict[str, float],
    "disambig.Run.calibration": list[_CalibrationBand],
    "disambig.Run.coverage": Fraction,
    "disambig.Run.gold_makeup": dict[str, Count],
    "disambig.Run.instances": PositiveCount,
    "disambig.Run.intervals": dict[str, tuple[float, float]],
    "disambig.Run.macro": Fraction,
    "disambig.Run.micro": Fraction,
    "disambig.Run.not_run": dict[str, Text],
    "disambig.Run.notes": list[Text],
    "disambig.Run.parameters": dict[str, str | float | bool | None],
    "disambig.Run.per_word": Annotated[list[_WordScore], Field(min_length=1)],
    "disambig.Run.protocol": _Protocol,
    "disambig.Run.tallies": dict[str, Count],
    "disambig.Study.report": _StudyReport,
    "disambig.Study.request": _StudyRequest,
}
"""By field. Every archived JSON field has one; any other field defaults to its column's type."""


class InstanceEventDetail(TypedDict, total=False):
    """The keys that an instance's history reads from the detail of any action."""

    senses: list[Count]
    special: str
    view: str
    text: Text
    reason: Text
    tokens: tuple[str, str]


class _Answer(TypedDict):
    senses: list[Count]
    special: _SpecialTag


@_forbid_unknown_keys
class _StoredGold(_Answer):
    source: _GoldSource
    reviewed_label_count: Count
    updated_at: NotRequired[str]


class _StoredLabel(_Answer):
    member_id: Count
    view: _LabelView


class _StateBeforeAdjudication(TypedDict):
    gold: _StoredGold | None
    reviewed: list[Count]
    review_reason: Text


class _Adjudication(_Answer):
    before: _StateBeforeAdjudication


class _Labelling(TypedDict):
    senses: list[Count]


class _DroppedAnswers(TypedDict, total=False):
    labels: list[_StoredLabel]
    gold: list[_StoredGold]
    review_reason: Text


class _SpanChange(TypedDict):
    was: Text
    now: Text


class _InventoryChange(TypedDict):
    summary: Text
    effects: list[Text]
    senses: list[Count]


class _TestSplit(TypedDict, total=False):
    document_ids: list[Count]


class _PlanStart(TypedDict):
    lemmas: list[str]
    sample: Count | None
    annotators: Count


class _PlanEnd(TypedDict, total=False):
    instance_ids: list[Count]
    annotators: Count


@_forbid_unknown_keys
class _Collocation(TypedDict):
    collocate: str
    side: str
    pattern: str


class _CollocationChange(TypedDict):
    collocation: _Collocation


class _Decision(TypedDict):
    status: Literal["", "sense", "several", "rejected"]
    sense: str | None


class _CollocationJudgement(_CollocationChange):
    change: _Decision


class _HeadwordChange(TypedDict):
    summary: Text
    changes: NotRequired[list[tuple[Text, Text, Text]]]


EVENT_DETAIL_SHAPES: dict[str, Any] = {
    EventAction.ADJUDICATE: _Adjudication,
    EventAction.CREATE_TEST_SPLIT: _TestSplit,
    EventAction.DROP_GOLD: _DroppedAnswers,
    EventAction.EDIT_COLLOCATION_NOTE: _CollocationChange,
    EventAction.EDIT_HEADWORD: _HeadwordChange,
    EventAction.EDIT_INSTANCE: _SpanChange,
    EventAction.EDIT_INVENTORY: _InventoryChange,
    EventAction.END_PLAN: _PlanEnd,
    EventAction.JUDGE_COLLOCATION: _CollocationJudgement,
    EventAction.LABEL: _Labelling,
    EventAction.START_PLAN: _PlanStart,
}
"""The shape of `Event.detail` for each action whose detail is read again."""
