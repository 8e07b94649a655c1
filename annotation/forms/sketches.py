"""The query of the pages that show any word's sketch."""

from django import forms

from annotation.core.i18n import make_message as _
from annotation.stats.sketch_options import MAX_TABLE_ROWS, SketchOptions
from annotation.text.model import Word
from annotation.text.pos_names import POS_NAMES


class SketchQueryForm(forms.Form):
    """A word of the text, which need not be in the inventory, and another to compare it with."""

    lemma = forms.CharField(label=_("Word"), max_length=200, required=False)
    pos = forms.ChoiceField(
        label=_("Part of speech"),
        choices={"": _("Any")} | POS_NAMES,
        required=False,
    )
    other = forms.CharField(label=_("Compare with"), max_length=200, required=False)
    min_count = forms.IntegerField(
        label=_("Count from"), min_value=1, max_value=2**31, required=False
    )
    limit = forms.IntegerField(
        label=_("Rows"), min_value=1, max_value=MAX_TABLE_ROWS, required=False
    )

    def get_word(self, field_name: str = "lemma") -> Word | None:
        """Return the word in the field `field_name`, or None if it is empty or the form invalid."""
        if not self.is_valid() or not self.cleaned_data[field_name]:
            return None
        return Word(self.cleaned_data[field_name], self.cleaned_data["pos"])

    def get_options(self) -> SketchOptions:
        values = self.cleaned_data
        return SketchOptions(values["min_count"], values["limit"] or SketchOptions.limit)
