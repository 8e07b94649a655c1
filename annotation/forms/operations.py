"""The base form and the fields of operations that static/js/outbox.js queues."""

from django import forms

from annotation.core.i18n import make_message as _

MAX_ID = 2**63 - 1


class OperationForm(forms.Form):
    """Base form of an operation. `id` is the idempotency key that the client generates."""

    id = forms.UUIDField()


def make_id_field(required: bool = True) -> forms.IntegerField:
    """Return a field for one primary key, bounded by the range of a 64-bit column."""
    return forms.IntegerField(min_value=1, max_value=MAX_ID, required=required)


_ID_FIELD = make_id_field()


class IdListField(forms.Field):
    """A list of primary keys."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: object) -> list[int]:
        if value is None:
            return []
        if not isinstance(value, list):
            raise forms.ValidationError(_("Expected a list of ids."))
        return [_ID_FIELD.clean(item) for item in value]
