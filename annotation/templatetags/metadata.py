"""Template filters for the metadata of documents."""

from django import template

from annotation.models import Document, Member
from annotation.services.corpus.metadata import describe_document

register = template.Library()


@register.filter
def cite_for(document: Document, member: Member) -> str:
    """Return the citation of `document` for `member`, or "" for a snippet."""
    return describe_document(member, document.metadata)
