"""Forms for discussing and adjudicating instances."""

from django import forms

from annotation.forms.operations import IdListField, OperationForm, make_id_field


class InstanceActionForm(forms.Form):
    """A comment on an instance, the undo of its adjudication, or a request for review."""

    action = forms.ChoiceField(choices=[(name, name) for name in ("comment", "undo", "send back")])
    operation = forms.UUIDField(required=False)
    text = forms.CharField(required=False)
    version = forms.IntegerField(required=False)


class DecisionForm(OperationForm):
    """Validates one operation of the review page. The fields are those of `Decision`."""

    instance = make_id_field()
    version = forms.IntegerField(required=False)
    previous = forms.UUIDField(required=False)
    undo = forms.BooleanField(required=False)
    senses = IdListField(required=False)
    special = forms.CharField(required=False)
