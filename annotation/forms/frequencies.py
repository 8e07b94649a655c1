"""The form of the frequency list."""

from django import forms

from annotation.core.i18n import make_message as _
from annotation.forms.search import StringListField
from annotation.stats.frequency_request import KEYNESS_MEASURES, MISSING_PARTS, FrequencyRequest
from annotation.text.pos_names import POS_NAMES


class FrequencyForm(forms.Form):
    """A frequency or keyword list, bound to the query string."""

    contains = forms.CharField(label=_("Lemma contains"), required=False, max_length=500)
    pos = forms.ChoiceField(
        label=_("Part of speech"),
        required=False,
        choices=[("", _("Any")), *POS_NAMES.items(), ("X", "x")],
    )
    without = forms.ChoiceField(
        label=_("Words"), required=False, choices=[("", _("All")), *MISSING_PARTS.items()]
    )
    min_count = forms.IntegerField(
        label=_("Least count"), required=False, min_value=1, max_value=2**53
    )
    keyness = forms.ChoiceField(
        label=_("Rank by"),
        required=False,
        choices=[("", _("Frequency")), (_("Keywords"), list(KEYNESS_MEASURES.items()))],
    )
    where = StringListField(required=False)

    def build_request(self) -> FrequencyRequest:
        """Return the request of a valid form."""
        data = self.cleaned_data
        where, min_count = tuple(data["where"]), data["min_count"] or 1
        return FrequencyRequest(data["pos"], data["contains"], where, min_count, data["keyness"])
