"""Forms of the collocation curation page: its filters and its queued operations."""

from dataclasses import fields
from typing import Any, Self

from django import forms
from django.http import QueryDict

from annotation.core.i18n import make_message as _
from annotation.core.i18n import prefix_message
from annotation.errors import Refusal
from annotation.forms.operations import OperationForm, make_id_field
from annotation.stats.entries import KINDS, MAX_DISTANCE, MEASURES, ExtractionOptions
from annotation.stats.sketch_options import SKETCH, SketchOptions

MAX_CANDIDATES = 2000

_SHOW_CHOICES = {
    "all": _("All candidates"),
    "undecided": _("Undecided"),
    "unjudged": _("Not judged by me"),
    "entries": _("Every decision"),
    "conflicts": _("Conflicts"),
    "contradicted": _("Against gold"),
}
_ORDER_CHOICES = {"useful": _("Open instances"), "count": _("Count"), "measure": _("Measure")}
_POS_CHOICES = {"": _("Automatic"), "noun": _("Nouns"), "all": _("All words")}


def _make_choice_field(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list(choices.items()), required=False)


class CollocationFilterForm(forms.Form):
    """The extraction and display options of the candidate list."""

    kind = _make_choice_field(_("Kind"), {SKETCH: _("Word sketch")} | KINDS)
    sense = forms.IntegerField(
        label=_("Sense"), min_value=1, max_value=2**53, required=False, widget=forms.Select
    )
    beside = forms.IntegerField(
        label=_("Beside"), min_value=1, max_value=2**53, required=False, widget=forms.Select
    )
    window = forms.IntegerField(
        label=_("Window"), min_value=2, max_value=MAX_DISTANCE, required=False
    )
    pos = _make_choice_field(_("Collocates"), _POS_CHOICES)
    min_pmi = forms.FloatField(label=_("PMI from"), required=False)
    min_count = forms.IntegerField(label=_("Count from"), min_value=1, required=False)
    measure = _make_choice_field(_("Measure"), MEASURES)
    min_score = forms.FloatField(label=_("Measure from"), required=False)
    order = _make_choice_field(_("Order by"), _ORDER_CHOICES)
    show = _make_choice_field(_("Show"), _SHOW_CHOICES)
    search = forms.CharField(
        label=_("Find"),
        required=False,
        widget=forms.SearchInput({"data-key": "/", "data-help": _("Find a collocate")}),
    )
    limit = forms.IntegerField(
        min_value=1, max_value=MAX_CANDIDATES, required=False, widget=forms.HiddenInput
    )

    @classmethod
    def from_query(cls, query: QueryDict, **defaults: object) -> Self:
        """Bind the form to `query`, over `defaults` and the default extraction options."""
        # An empty `min_count` selects the default of the kind.
        return cls(vars(ExtractionOptions()) | {"min_count": ""} | defaults | query.dict())

    def get_values(self) -> dict[str, Any]:
        """Return the fields that have a value. Raises `Refusal` if one is invalid."""
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise Refusal(prefix_message(str(self[name].label), str(errors[0])))
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}

    def get_sketch_options(self) -> tuple[SketchOptions, tuple[int, ...]]:
        """Return the options of a sketch, and the distinct ids of the senses to limit it to."""
        values = self.get_values()
        names = (field.name for field in fields(SketchOptions))
        sense_ids = dict.fromkeys(values[name] for name in ("sense", "beside") if name in values)
        return SketchOptions(**{name: values[name] for name in names if name in values}), (
            *sense_ids,
        )

    def get_options(self) -> tuple[ExtractionOptions, dict[str, Any]]:
        """Return the extraction options and the display options. Raises `Refusal` if invalid."""
        options = {
            name: value
            for name, value in self.get_values().items()
            if name not in ("sense", "beside")
        }
        if options.get("kind") == SKETCH:
            options |= {"kind": "grammar", "measure": "log_dice"}
        # An empty `min_pmi` disables the threshold.
        options.setdefault("min_pmi", float("-inf"))
        extraction_options = {
            field.name: options.pop(field.name)
            for field in fields(ExtractionOptions)
            if field.name in options
        }
        return ExtractionOptions(**extraction_options), options


class CurationOperationForm(OperationForm):
    """Validates one operation: a judgement, a note or an example."""

    word = make_id_field()
    action = forms.ChoiceField(choices=[(name, name) for name in ("judge", "note", "example")])
    collocate = forms.CharField()
    side = forms.CharField()
    pattern = forms.CharField()
    status = forms.CharField(required=False)
    sense = make_id_field(required=False)
    settle = forms.BooleanField(required=False)
    text = forms.CharField(required=False)
    chosen = forms.BooleanField(required=False)
