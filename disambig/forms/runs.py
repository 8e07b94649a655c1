"""Forms that start runs and studies, generated from the methods' declared parameters."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotation.core.i18n import format_list, prefix_message
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from disambig.evaluation.splits import DEFAULT_FOLDS, Protocol
from disambig.methods import METHODS
from disambig.methods.contract import Method
from disambig.methods.parameters import Parameter
from disambig.services.runs.studies import STUDY_KINDS, StudyRequest

_MONOSEMOUS_LABEL = _("Include words with one sense, as published all-words scores do")
_MAX_ANSWER_FILE_BYTES = 50 << 20
_MAX_SYSTEM_NAME_LENGTH = 100


class MethodsForm(forms.Form):
    """Base form: methods, protocol options and a "method.parameter" field for each parameter."""

    methods = forms.MultipleChoiceField(
        label=_("Methods"),
        choices=lambda: [(name, name) for name in METHODS],
        error_messages={"required": _("Choose at least one method.")},
    )
    folds = forms.IntegerField(
        label=_("Folds"),
        required=False,
        min_value=2,
        help_text=_("Empty: score the test split or, if there is none, all gold in 5 folds."),
    )
    seed = forms.IntegerField(
        label=_("Seed"),
        required=False,
        initial=0,
        min_value=0,
        max_value=2**31 - 1,
        help_text=_("Shuffles folds and settles ties."),
    )
    include_monosemous = forms.BooleanField(label=_MONOSEMOUS_LABEL, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, method in METHODS.items():
            for parameter in method.parameters:
                self.fields[f"{name}.{parameter.name}"] = self._build_parameter_field(parameter)

    def _build_parameter_field(self, parameter: Parameter) -> forms.Field:
        return forms.CharField(
            label=parameter.name,
            initial=parameter.default,
            help_text=parameter.help,
            required=False,
            widget=forms.TextInput({"placeholder": _("default")}),
        )

    def iter_sections(self) -> Iterator[tuple[type[Method], bool, list[forms.BoundField]]]:
        """Yield each method, whether it is selected, and its fields. Baselines come last."""
        selected_names = self["methods"].value() or ()
        for method in sorted(METHODS.values(), key=lambda method: method.baseline):
            bound_fields = [
                self[f"{method.name}.{parameter.name}"] for parameter in method.parameters
            ]
            yield method, method.name in selected_names, bound_fields

    def get_raw_settings(self, method_name: str) -> dict[str, str]:
        """Return the submitted, unparsed parameter values for the method `method_name`."""
        parameters = METHODS[method_name].parameters
        return {
            parameter.name: self.cleaned_data.get(f"{method_name}.{parameter.name}", "")
            for parameter in parameters
        }

    @property
    def protocol(self) -> dict[str, Any]:
        values = {field.name: self.cleaned_data.get(field.name) for field in fields(Protocol)}
        return values | {"seed": values["seed"] or 0}


class RunForm(MethodsForm):
    """Starts runs. Validation sets `selected_methods` to the configured methods."""

    def _build_parameter_field(self, parameter: Parameter) -> forms.Field:
        field = super()._build_parameter_field(parameter)
        if parameter.choices:
            default_choice = [("", _("default"))] if parameter.default is None else []
            field.widget = forms.Select(
                choices=[*default_choice, *((choice, choice) for choice in parameter.choices)]
            )
        return field

    def clean(self) -> None:
        self.selected_methods: list[Method] = []
        for name in self.cleaned_data.get("methods", ()):
            try:
                self.selected_methods.append(METHODS[name](**self.get_raw_settings(name)))
            except Refusal as refusal:
                self.add_error("methods", prefix_message(name, refusal.message))


class StudyForm(MethodsForm):
    """Starts a study. Validation sets `study` to a `StudyRequest`."""

    kind = forms.ChoiceField(choices=[(kind, kind) for kind in STUDY_KINDS])
    training_only = forms.BooleanField(
        label=_("Set the test split aside and cross-validate the rest, to choose a setting fairly"),
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["methods"].required = False

    def _build_parameter_field(self, parameter: Parameter) -> forms.Field:
        field = super()._build_parameter_field(parameter)
        if parameter.choices:
            field.help_text = _(
                "{help} Of: {choices}.", help=parameter.help, choices=format_list(parameter.choices)
            )
        return field

    def clean(self) -> None:
        from disambig.evaluation.sweep import parse_values

        if self.errors:
            return
        kind = self.cleaned_data["kind"]
        methods = self.cleaned_data["methods"]
        raw_settings = self.get_raw_settings(methods[0]) if methods and kind == "sweep" else {}
        try:
            grid = {name: parse_values(values) for name, values in raw_settings.items()}
            self.study = StudyRequest(
                kind, methods, grid, self.protocol, self.cleaned_data["training_only"]
            )
            self.study.build_methods()
        except Refusal as refusal:
            self.add_error("methods", str(refusal))


class AnswerFileForm(forms.Form):
    """Uploads another system's Senseval answer file."""

    file = forms.FileField(label=_("Answer file"))
    system = forms.CharField(
        label=_("The system's name"),
        max_length=_MAX_SYSTEM_NAME_LENGTH,
        required=False,
        help_text=_(
            "Empty: the file's name, numbered if another file has it. Type an earlier upload's "
            "name to take its row on the leaderboard."
        ),
    )
    all_gold = forms.BooleanField(
        label=_("Score all gold, not only the test split"), required=False
    )
    include_monosemous = forms.BooleanField(label=_MONOSEMOUS_LABEL, required=False)

    def clean_file(self) -> UploadedFile[bytes]:
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > _MAX_ANSWER_FILE_BYTES:
            raise forms.ValidationError(_("An answer file can be at most 50 MiB."))
        return file

    @property
    def protocol(self) -> dict[str, Any]:
        folds = DEFAULT_FOLDS if self.cleaned_data["all_gold"] else None
        return {"folds": folds, "include_monosemous": self.cleaned_data["include_monosemous"]}
