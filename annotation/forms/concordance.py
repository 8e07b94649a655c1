"""The filter form of the concordance page."""

from django import forms
from django.http import QueryDict

from annotation.core.i18n import make_message as _
from annotation.models import Member, Word
from annotation.models.labels import Special
from annotation.services.corpus.sense_queries import get_active_senses
from annotation.services.instances.concordance import (
    CONCORDANCE_ORDERS,
    ConcordanceFilter,
    get_state_choices,
)


class ConcordanceFilterForm(forms.Form):
    """The sort order and filters of the concordance, bound to the query string."""

    order = forms.ChoiceField(label=_("Sort by"), choices=CONCORDANCE_ORDERS, required=False)
    collocate = forms.CharField(
        label=_("Collocate"),
        required=False,
        max_length=200,
        widget=forms.TextInput({"data-key": "/", "data-help": _("Filter the lines")}),
    )
    text = forms.CharField(label=_("Text"), required=False, max_length=200)
    sense = forms.ChoiceField(required=False)
    state = forms.ChoiceField(required=False)

    def __init__(self, query: QueryDict, member: Member, word: Word) -> None:
        super().__init__(query)
        senses = [
            (sense.pk, f"{sense.number} {sense.summary[:30]}") for sense in get_active_senses(word)
        ]
        self.fields["sense"] = forms.ChoiceField(
            label=_("Sense"),
            choices=[("", _("Any")), *senses, *Special.choices],
            required=False,
        )
        self.fields["state"] = forms.ChoiceField(
            label=_("State"), choices=get_state_choices(member), required=False
        )

    def get_filter(self) -> ConcordanceFilter:
        """Return the filter from the valid fields. Invalid fields take their defaults."""
        self.is_valid()
        return ConcordanceFilter(**self.cleaned_data)
