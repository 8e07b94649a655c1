"""Forms for listing and including the longer words that contain a headword."""

from collections.abc import Sequence
from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.services.instances.compounds import CompoundRow

MAX_LEMMA_LENGTH = 200


class LemmaForm(forms.Form):
    """The lemma in a page's query string."""

    lemma = forms.CharField(label=_("Word"), required=False, max_length=MAX_LEMMA_LENGTH)

    def get_lemma(self) -> str:
        """Return the lemma, or "" if it is missing or invalid."""
        return self.cleaned_data["lemma"] if self.is_valid() else ""


class CompoundSelectionForm(forms.Form):
    """The compounds that a page showed, and those of them that are checked."""

    def __init__(self, rows: Sequence[CompoundRow], *args: Any) -> None:
        super().__init__(*args)
        choices = [(row.compound, row.compound) for row in rows]
        for name in ("shown", "included"):
            self.fields[name] = forms.MultipleChoiceField(choices=choices, required=False)

    def get_changes(self) -> tuple[list[str], list[str]]:
        """Return the compounds to include and those to exclude."""
        included = self.cleaned_data["included"]
        return included, [item for item in self.cleaned_data["shown"] if item not in included]
