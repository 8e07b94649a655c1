"""The form that chooses a project's analyser."""

from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Project
from annotation.services.corpus.analysers import get_pipeline_registry
from annotation.services.importing.analyser_choice import validate_analyser
from annotation.text.analyser_config import ANALYSER_NAMES, SPACY


class AnalyserForm(forms.Form):
    analyser = forms.ChoiceField()
    pipeline = forms.ChoiceField(label=_("Pipeline"), required=False)
    parse_all = forms.BooleanField(
        label=_("Parse all the text now, however large"),
        help_text=_("This takes about two minutes per million tokens on one core."),
        required=False,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        registry, names = get_pipeline_registry(), ANALYSER_NAMES[project.language]
        self._project = project
        self.default_pipeline = project.pipeline or registry.get_default_name(project.language)
        self.pipeline_names = [item.name for item in registry.list_pipelines(project.language)]
        initial = {"analyser": project.analyser or names[0], "pipeline": self.default_pipeline}
        super().__init__(data, initial=initial)
        for field_name, values in (("analyser", names), ("pipeline", self.pipeline_names)):
            field = self.fields[field_name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [(value, value) for value in values]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            # The page submits its pipeline whichever analyser is selected.
            values["pipeline"] = values["pipeline"] if values["analyser"] == SPACY else ""
            try:
                validate_analyser(self._project, values["analyser"], values["pipeline"])
            except Refusal as refusal:
                raise forms.ValidationError(refusal.message) from None
        return values
