"""The filter of the dictionary page, and the JSON bodies that the entry editor sends."""

from django import forms
from pydantic import BaseModel, ValidationError

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.dictionary.listing import SEARCH_FIELDS, EntryFilter
from annotation.text.dictionary import STATUSES, HeadwordEntry


class EntryFilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    status = forms.ChoiceField(required=False, choices=STATUSES)
    mine = forms.BooleanField(required=False)

    def get_filter(self, member: Member) -> EntryFilter:
        """Return the filter. An invalid parameter has its default."""
        self.is_valid()
        values, field = self.cleaned_data, self.data.get("in", "")
        return EntryFilter(
            values.get("q", ""),
            field if field in SEARCH_FIELDS else "",
            values.get("status", ""),
            member if values["mine"] else None,
        )


class PreviewBody(BaseModel):
    entry: HeadwordEntry


class SaveBody(PreviewBody):
    base: HeadwordEntry
    resolutions: dict[str, bool] = {}


class CommentBody(BaseModel):
    text: str


def parse_body[Body: BaseModel](body_class: type[Body], content: bytes) -> Body:
    """Parse the JSON `content`, or raise `Refusal` with the paths of the invalid values."""
    try:
        return body_class.model_validate_json(content)
    except ValidationError as error:
        paths = [".".join(map(str, detail["loc"])) or "JSON" for detail in error.errors()[:5]]
        raise Refusal(_("Not understood: {errors}.", errors=paths)) from None
