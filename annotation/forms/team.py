"""Forms of the team page: the plan, the project's settings and its members."""

from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.forms.operations import make_id_field
from annotation.models import Member, Project
from annotation.services.assignments.plans import get_plan_settings
from annotation.services.corpus.word_queries import parse_lemma_list
from annotation.services.projects.members import count_potential_annotators

_DEFAULT_ANNOTATOR_COUNT = 3


class PlanForm(forms.Form):
    """The arguments of `create_plan`. Initially those of the current plan of `project`."""

    lemmas = forms.CharField(
        label=_("Words"), required=False, help_text=_("With commas between. Empty: every word.")
    )
    sample = forms.IntegerField(
        label=_("Instances per word"),
        required=False,
        min_value=1,
        help_text=_("Empty: all of them."),
    )
    annotators = forms.IntegerField(label=_("Annotators per instance"), min_value=1, max_value=50)
    include_tagged = forms.BooleanField(
        label=_("Also draw lines tagged already. Their gold then waits for the other labels."),
        required=False,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        self._team_size = count_potential_annotators(project)
        initial = get_plan_settings(project) if project.labels_required else {}
        initial["lemmas"] = ", ".join(initial.get("lemmas", ()))
        initial["annotators"] = project.labels_required or min(
            _DEFAULT_ANNOTATOR_COUNT, self._team_size
        )
        super().__init__(data, initial=initial)

    @property
    def needs_preview(self) -> bool:
        """Whether the cleaned plan has no sample size, or may reopen gold."""
        return self.cleaned_data["sample"] is None or bool(self.cleaned_data["include_tagged"])

    def clean_annotators(self) -> int:
        annotators: int = self.cleaned_data["annotators"]
        if annotators > self._team_size:
            raise forms.ValidationError(
                str(
                    _(
                        "{annotators} is more than the number of people who can label, which is "
                        "{team_size} with open invitations. Invite more people first.",
                        annotators=annotators,
                        team_size=self._team_size,
                    )
                )
            )
        return annotators

    def clean_lemmas(self) -> list[str]:
        return parse_lemma_list(self.cleaned_data["lemmas"])


class ProjectSettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    """The settings for suggestions and check items."""

    check_every = forms.TypedChoiceField(
        label=_("Hidden check items"),
        coerce=int,
        choices=[
            (0, _("None")),
            *((n, _("One item in {number}", number=n)) for n in (2, 5, 10, 20, 50)),
        ],
    )

    class Meta:
        model = Project
        fields = ["show_suggestions", "suggest_on_test", "check_every"]
        labels = {
            "show_suggestions": _("Show suggestions while tagging. Switch off for blind gold."),
            "suggest_on_test": _("Show them on the test split too."),
        }


class MemberActionForm(forms.Form):
    """The member or invitation that an action applies to, and the role that it grants."""

    member = make_id_field(required=False)
    invitation = make_id_field(required=False)
    role = forms.TypedChoiceField(
        choices=Member.Role.choices, coerce=int, required=False, empty_value=None
    )
