"""Forms for uploading data files and project archives."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotation.core.i18n import make_message as _
from annotation.formats import FORMATS, KIND_NAMES

_KIND_CHOICES = {
    "articles": _("Articles: text to tag"),
    "inventory": _("Inventory: words and their senses"),
    "instances": _("Instances: marked words, with or without senses"),
    "background": _("Background: text or counts for statistics"),
    "collocations": _("Collocations: a sense-tagged dictionary"),
    "wordlist": _("Word list: words that segmentation keeps whole"),
}
_SPLIT_CHOICES = {
    "": _("As the file or its name says, else training"),
    "train": _("Training"),
    "test": _("Test"),
}


class MultipleFileInput(forms.FileInput):
    allow_multiple_selected = True


class MultipleFileField(forms.FileField):
    """A list of uploaded files."""

    widget = MultipleFileInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile[bytes]]:
        if not data and self.required:
            raise forms.ValidationError(_("Choose at least one file."))
        return list(data or ())


class ImportOptionsForm(forms.Form):
    """The options that control how uploaded files are parsed."""

    kind = forms.ChoiceField(label=_("Import as"), choices=KIND_NAMES)
    format = forms.ChoiceField(
        label=_("Format"),
        choices={"": _("Recognise it")}
        | {file_format.name: file_format.title for file_format in FORMATS},
        required=False,
    )
    encoding = forms.CharField(
        label=_("Encoding"),
        required=False,
        widget=forms.TextInput({"placeholder": _("Detect it"), "list": "encodings"}),
    )
    keep_line_breaks = forms.BooleanField(
        label=_("Keep every line break, even in hard-wrapped text"), required=False
    )


class UploadForm(ImportOptionsForm):
    """The files to import, with the options of all import kinds."""

    kind = forms.ChoiceField(label=_("Import as"), choices=_KIND_CHOICES, widget=forms.RadioSelect)
    sources = MultipleFileField(
        label=_("Files"),
        help_text=_("One or many, also gzipped or as a zip. You can drop files or a folder here."),
    )
    relative_paths = forms.JSONField(required=False, widget=forms.HiddenInput)
    keys = MultipleFileField(
        label=_("Key files"),
        required=False,
        help_text=_(
            "Gold senses: one key for all files, or one for each, paired in order of name."
        ),
    )
    split = forms.ChoiceField(label=_("Split"), choices=_SPLIT_CHOICES, required=False)
    annotator = forms.CharField(
        label=_("Labelled by"),
        required=False,
        help_text=_("Without a name, the answers are gold."),
    )
    guide = forms.BooleanField(
        label=_("Keep these words whole in text imported from now on"), required=False
    )

    def clean_relative_paths(self) -> list[str]:
        """Return the path of each file within a chosen directory, which the page's script sets."""
        paths = self.cleaned_data["relative_paths"]
        return list(map(str, paths)) if isinstance(paths, list) else []


class ArchiveForm(forms.Form):
    """A project archive, and the name of the project to create from it."""

    archive = forms.FileField(
        label=_("Archive"), help_text=_("The zip from a project's Export page.")
    )
    name = forms.CharField(
        label=_("Name"),
        required=False,
        help_text=_("Leave it empty to keep the project's name."),
    )
