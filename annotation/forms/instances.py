"""Forms for finding and marking instances."""

from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.operations import make_id_field
from annotation.models import Project
from annotation.services.corpus.word_queries import get_words_by_lemma, parse_lemma_list
from annotation.text.pos_names import POS_NAMES
from annotation.text.tags import TAGS


class FindInstancesForm(forms.Form):
    """The lemmas to find in the articles, and the sample size per word."""

    lemmas = forms.CharField(
        label=_("Words"),
        required=False,
        widget=forms.Textarea({"rows": 4, "autofocus": True}),
        help_text=_(
            "One on each line, or with commas between. Empty: every ambiguous content word."
        ),
    )
    sample = forms.IntegerField(
        label=_("Instances per word"),
        required=False,
        min_value=1,
        help_text=_("Drawn by lot. Empty: all of them."),
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._project = project

    def clean_lemmas(self) -> list[str]:
        lemmas = parse_lemma_list(self.cleaned_data["lemmas"])
        try:
            get_words_by_lemma(self._project, lemmas)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return lemmas


class SpanForm(forms.Form):
    """A span of a sentence: a new instance or, with `instance`, the new span of that one."""

    instance = make_id_field(required=False)
    sentence = make_id_field()
    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
    lemma = forms.CharField(
        label=_("Lemma"), required=False, max_length=200, help_text=_("Empty: as in the text.")
    )
    pos = forms.ChoiceField(
        label=_("Part of speech"),
        required=False,
        choices=[
            ("", _("As in the inventory")),
            *((tag, POS_NAMES.get(tag, tag.lower())) for tag in TAGS[2:]),
        ],
    )
