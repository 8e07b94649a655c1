"""The form of a label that a labelling page submits."""

from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.forms.operations import IdListField, OperationForm, make_id_field
from annotation.models import Label
from annotation.services.labels.submission import ExpectedLabel

_BROWSER_VIEWS = (Label.View.SINGLE, Label.View.CONCORDANCE, Label.View.ARTICLE)


class _ExpectedLabelForm(forms.Form):
    senses = IdListField(required=False)
    special = forms.CharField(required=False)
    unsure = forms.BooleanField(required=False)


class _ExpectedLabelField(forms.Field):
    """A JSON object with the fields of `ExpectedLabel`."""

    def to_python(self, value: object) -> ExpectedLabel | None:
        if value is None:
            return None
        if isinstance(value, dict) and (form := _ExpectedLabelForm(value)).is_valid():
            return ExpectedLabel(**form.cleaned_data)
        raise forms.ValidationError(_("Expected an answer."))


class LabelForm(OperationForm):
    """Validates one operation: an answer or, with `comment`, a comment."""

    instance = make_id_field()
    view = forms.ChoiceField(choices=[(view, view) for view in _BROWSER_VIEWS])
    senses = IdListField(required=False)
    special = forms.CharField(required=False)
    unsure = forms.BooleanField(required=False)
    skipped = forms.BooleanField(required=False)
    suggestion_shown = forms.BooleanField(required=False)
    seconds = forms.FloatField(required=False, min_value=0)
    comment = forms.CharField(required=False, strip=False)
    expected = _ExpectedLabelField(required=False)

    def __init__(self, data: dict[str, Any]) -> None:
        # Share the fields, which are never modified: deep-copying them takes as long as validation.
        vars(self)["base_fields"] = {}
        super().__init__(data)
        self.fields = dict(type(self).base_fields)
