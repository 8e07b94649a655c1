"""Forms for the words and senses of the inventory."""

from typing import Any

from django import forms

from annotation.core.i18n import make_message as _

_POS_CHOICES = {
    "": _("Any"),
    "NOUN": _("Noun"),
    "VERB": _("Verb"),
    "ADJ": _("Adjective"),
    "ADV": _("Adverb"),
}


class MultilineListField(forms.CharField):
    """A list of unique strings, entered one per line."""

    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(value).replace("|", "\n").splitlines()
        return list(dict.fromkeys(line.strip() for line in lines if line.strip()))


class SenseForm(forms.Form):
    """The description of a sense. At least one field must have a value."""

    gloss = forms.CharField(label=_("Gloss"), required=False, max_length=5000)
    synonyms = MultilineListField(
        label=_("Synonyms"), required=False, help_text=_("One on each line.")
    )
    examples = MultilineListField(
        label=_("Examples"), required=False, help_text=_("One on each line.")
    )
    source_id = forms.RegexField(
        r"^[^|]*$",
        label=_("Id"),
        required=False,
        strip=True,
        max_length=200,
        help_text=_("What files call it. Left empty, one is chosen."),
        error_messages={"invalid": _("Files use | between senses, so an id cannot hold one.")},
    )

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError(_("Give the sense a gloss, synonyms or an id."))


class WordForm(forms.Form):
    lemma = forms.CharField(
        label=_("Lemma"), max_length=200, widget=forms.TextInput({"autofocus": True})
    )
    pos = forms.ChoiceField(label=_("Part of speech"), choices=_POS_CHOICES, required=False)
