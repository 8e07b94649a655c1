"""The template tag for a project's navigation bar."""

from typing import NamedTuple

from django import template
from django.http import HttpRequest
from django.urls import reverse

from annotation.core.i18n import make_message as _
from annotation.models import Member

register = template.Library()

_ALL_ROLES = set(Member.Role)
_LABELLING_ROLES = _ALL_ROLES - {Member.Role.VIEWER}
_CURATOR_ROLES = {Member.Role.CURATOR, Member.Role.OWNER}
_NON_BLIND_ROLES = _ALL_ROLES - {Member.Role.ANNOTATOR}

# Title, URL name, shortcut key, permitted roles, and other path prefixes of the section.
_SECTIONS = (
    (_("Tag"), "annotation:tag", "t", _LABELLING_ROLES, ("concordance",)),
    (_("Articles"), "annotation:articles", "a", _ALL_ROLES, ()),
    (_("Corpus"), "annotation:frequencies", "o", _ALL_ROLES, ("search",)),
    (_("Words"), "annotation:words", "w", _ALL_ROLES, ("senses",)),
    (_("Review"), "annotation:review", "r", _LABELLING_ROLES, ("instances", "agreement", "doubts")),
    (_("Collocations"), "annotation:collocations", "c", _ALL_ROLES, ()),
    (_("Scores"), "disambig:dashboard", "s", _ALL_ROLES, ()),
    (_("Disambiguate"), "disambig:disambiguate", "u", _NON_BLIND_ROLES, ("encoders",)),
    (_("Team"), "annotation:team", "m", _ALL_ROLES, ()),
    (_("Import"), "annotation:upload", "i", _CURATOR_ROLES, ("analyser",)),
    (_("Export"), "annotation:export", "x", _ALL_ROLES, ()),
)


class NavigationLink(NamedTuple):
    title: str
    url: str
    key: str
    current: bool


@register.simple_tag
def sections(request: HttpRequest, member: Member) -> list[NavigationLink]:
    """Return the links that the role of `member` permits, marking the section of `request`."""
    home_url = reverse("home", args=[member.project_id])
    links = []
    for title, url_name, key, roles, paths in _SECTIONS:
        if member.role in roles:
            url = reverse(url_name, args=[member.project_id])
            is_current = request.path.startswith((url, *(home_url + path for path in paths)))
            links.append(NavigationLink(title, url, key, is_current))
    return links
