"""Read the labels and gold that a member may see, for the review pages and the API."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.core.i18n import make_message as _
from annotation.db.pagination import fetch_in_order
from annotation.models import Gold, Instance, Label, Member, Sense
from annotation.models.querysets import filter_with_exists


class VisibleAnswer(NamedTuple):
    """A label or the gold of an instance, formatted for display."""

    author: str
    """The name of the label's author, or the source of the gold."""
    is_gold: bool
    senses: list[Sense]
    special: str
    """The display name of the special tag."""
    unsure: bool
    revised: bool
    check: bool
    """Whether the label answers a check item. Always False unless the reader is a curator."""


def list_visible_gold(member: Member, instances: Sequence[Instance]) -> list[Gold]:
    """Return the gold of `instances` that `member` may see."""
    return list(filter_with_exists(Gold.objects.filter_visible(member), instance__in=instances))


def get_visible_answers(
    member: Member, instances: Sequence[Instance]
) -> dict[int, list[VisibleAnswer]]:
    """Return the answers that `member` may see by instance id: gold, then labels by author."""
    senses = Sense.objects.filter(word__in={instance.word_id for instance in instances}).in_bulk()
    answers: dict[int, list[VisibleAnswer]] = {instance.pk: [] for instance in instances}
    labels = Label.objects.filter_visible(member, list(answers)).select_related("member")
    authored_answers: list[tuple[Gold | Label, str]] = [
        *(
            (gold, _("Gold ({source})", source=str(gold.get_source_display()).lower()))
            for gold in list_visible_gold(member, instances)
        ),
        *((label, label.member.name) for label in labels.order_by("member__name")),
    ]
    for answer, author in authored_answers:
        answers[answer.instance_id].append(
            VisibleAnswer(
                author=author,
                is_gold=isinstance(answer, Gold),
                senses=[senses[pk] for pk in answer.senses],
                special=answer.get_special_display(),
                unsure=isinstance(answer, Label) and answer.unsure,
                revised=isinstance(answer, Label) and answer.revised,
                check=isinstance(answer, Label) and answer.is_check and member.can_curate,
            )
        )
    return answers


def get_visible_label_ids(
    member: Member, instance_id: int | None = None
) -> QuerySet[Label, int] | list[int]:
    """Return the ascending ids of the labels that `member` may see, or those on `instance_id`."""
    labels = Label.objects.filter_visible(member, None if instance_id is None else [instance_id])
    ids = labels.order_by("pk").values_list("pk", flat=True)
    # An annotator sees few labels and their filter is slow, so evaluate it only once.
    return ids if member.can_curate else list(ids)


def load_labels(ids: Iterable[int]) -> list[Label]:
    """Return the labels with `ids`, in that order, with their authors."""
    return fetch_in_order(Label.objects.select_related("member"), ids)
