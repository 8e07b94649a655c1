"""The form of a word's senses across the corpus."""

from django import forms

from annotation.core.i18n import make_message as _
from annotation.forms.search import StringListField
from disambig.methods import METHODS


def _list_method_choices() -> list[tuple[str, object]]:
    return [("", _("Gold")), (_("Predictions"), [(name, name) for name in METHODS])]


class DistributionForm(forms.Form):
    """Bound to the query string. The choices of `by` depend on the result."""

    method = forms.ChoiceField(label=_("Senses from"), required=False, choices=_list_method_choices)
    by = forms.CharField(required=False, max_length=100)
    where = StringListField(required=False)
