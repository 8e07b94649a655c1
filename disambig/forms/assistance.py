"""Forms for disambiguating a text and for sense induction."""

from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.forms.imports import ImportOptionsForm, MultipleFileField
from disambig.methods import METHODS
from disambig.services.suggestions.sense_induction import MAX_CLUSTERS


class PasteForm(forms.Form):
    """The text or files to disambiguate, and the method to use."""

    text = forms.CharField(label=_("Text"), widget=forms.Textarea({"rows": 5}), required=False)
    sources = MultipleFileField(
        label=_("Or files"),
        required=False,
        help_text=_(
            "Word, PDF, web pages, EPUB, Markdown or text. A long text gives a table to download."
        ),
    )
    keep_line_breaks = ImportOptionsForm.base_fields["keep_line_breaks"]
    method = forms.ChoiceField(
        label=_("Method"), choices=lambda: [(name, name) for name in METHODS], initial="auto"
    )

    def __init__(self, *args: Any, language: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["text"].widget.attrs["lang"] = language

    def clean_text(self) -> str:
        text = str(self.cleaned_data["text"]).replace("\r\n", "\n")
        if not text and "sources" not in self.files:
            raise forms.ValidationError(_("Enter a text, or choose a file."))
        return text


class ClusterForm(forms.Form):
    """The number of clusters to induce. Empty selects it automatically."""

    count = forms.IntegerField(
        label=_("Clusters"),
        required=False,
        min_value=2,
        max_value=MAX_CLUSTERS,
        widget=forms.NumberInput({"placeholder": "auto"}),
    )
