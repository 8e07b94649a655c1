"""Template helpers that give each member the ids that they may see."""

from django import template
from django.urls import reverse

from annotation.models import Instance, Member
from annotation.services.corpus.opaque_ids import MemberIdCodec

register = template.Library()


@register.filter("public_id")
def encode_instance_id(pk: int, member: Member) -> int:
    return MemberIdCodec(member).encode_id(pk)


@register.simple_tag(name="article_url")
def build_article_url(instance: Instance, member: Member) -> str:
    """Return the URL of `instance` in its article or snippet."""
    document_id = MemberIdCodec(member, "document").encode_id(instance.sentence.document_id)
    url = reverse("annotation:article", args=[member.project_id, document_id])
    return f"{url}#instance-{encode_instance_id(instance.pk, member)}"
