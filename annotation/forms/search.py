"""The forms of the search page."""

import re
from typing import Any

from django import forms

from annotation.core.i18n import make_message as _
from annotation.stats.search.request import (
    MAX_LINE_COUNT,
    MAX_QUERY_LENGTH,
    SORT_ORDERS,
    SearchRequest,
    is_cql,
)


class StringListField(forms.MultipleChoiceField):
    """A repeated parameter with any values. Blank ones are dropped."""

    def to_python(self, value: Any) -> list[str]:
        items = map(forms.CharField(required=False, strip=False).clean, value or ())
        return [item for item in items if item.strip()]

    def valid_value(self, value: str) -> bool:
        return True


class SearchForm(forms.Form):
    """A search, bound to the query string, so that the address holds all of it."""

    q = forms.CharField(label=_("Query"), required=False, max_length=MAX_QUERY_LENGTH)
    syntax = forms.ChoiceField(
        label=_("Query type"),
        required=False,
        choices=[
            ("", _("Automatic")),
            ("text", _("Plain text")),
            ("words", _("Whole words")),
            ("cql", "CQL"),
        ],
    )
    sort = forms.ChoiceField(label=_("Sort by"), required=False, choices=list(SORT_ORDERS.items()))
    sample = forms.IntegerField(
        label=_("Sample size"), required=False, min_value=1, max_value=MAX_LINE_COUNT
    )
    seed = forms.IntegerField(label=_("Seed"), required=False, min_value=0, max_value=2**32)
    where = StringListField(label=_("Documents"), required=False)
    only = StringListField(required=False)
    by = forms.CharField(label=_("Break down by"), required=False, max_length=100)

    def build_request(self) -> SearchRequest:
        """Return the request of a valid form."""
        data = self.cleaned_data
        has_cql = data["syntax"] == "cql" or (not data["syntax"] and is_cql(data["q"]))
        return SearchRequest(
            text="" if has_cql else data["q"] if data["syntax"] else _strip_quotes(data["q"]),
            cql=data["q"] if has_cql else "",
            whole_words=data["syntax"] == "words",
            where=tuple(data["where"]),
            only=tuple(data["only"]),
            sort=data["sort"] or "corpus",
            sample=data["sample"],
            seed=data["seed"] or 0,
        )


def _strip_quotes(query: str) -> str:
    """Return `query` without the double quotes that mark a phrase in a web search."""
    return query[1:-1] if re.fullmatch(r'"[^"]*\w[^"]*"', query) else query


class SearchActionForm(forms.Form):
    """What to do with the selected lines. `headword` is SENSE_ID:LEMMA, either of them optional."""

    action = forms.ChoiceField(
        choices=[(name, name) for name in ("instances", "examples", "collocations")]
    )
    line = StringListField(required=False)
    headword = forms.RegexField(r"^[0-9]{0,15}:", max_length=MAX_QUERY_LENGTH)
