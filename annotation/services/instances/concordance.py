"""Sort and filter the instances of one word for the concordance page."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.core.garbage_collection import disable_gc
from annotation.core.i18n import make_message as _
from annotation.db.pagination import list_ids
from annotation.models import Gold, Instance, Member, Word
from annotation.models.fields import pack_senses
from annotation.models.labels import Assignment, Special
from annotation.models.querysets import filter_with_exists
from annotation.services.assignments import ordering
from annotation.services.assignments.availability import QueueFilter, get_available_instances
from annotation.services.instances.sentence_cache import get_sentence_cache
from annotation.services.labels.suggestions import get_word_suggestions
from annotation.services.permissions import can_view_all_gold

_IS_OPEN = Q(state=Instance.State.OPEN)
CONCORDANCE_ORDERS = {
    "": _("Representative first"),
    "left": _("Left neighbour"),
    "right": _("Right neighbour"),
    "suggestion": _("Suggested sense"),
    "uncertain": _("Least certain first"),
}
_MEMBER_STATE_CHOICES = {
    "": _("All lines"),
    "todo": _("To tag"),
    "mine": _("Tagged by me"),
    "unsure": _("Unsure"),
    "skipped": _("Skipped"),
}
_GOLD_STATE_CHOICES = {"gold": _("Gold"), "conflict": _("In conflict")}


def get_state_choices(member: Member) -> dict[str, str]:
    """Return the choices of the state filter that `member` may use."""
    return _MEMBER_STATE_CHOICES | (_GOLD_STATE_CHOICES if can_view_all_gold(member) else {})


@dataclass(frozen=True)
class ConcordanceFilter:
    """The sort order and filters of a concordance. An empty string is the default."""

    order: str = ""
    collocate: str = ""
    text: str = ""
    sense: str = ""
    """A sense's primary key, or a special tag."""
    state: str = ""


@disable_gc()
def list_concordance_ids(member: Member, word: Word, selection: ConcordanceFilter) -> list[int]:
    """Return the ids of the instances of `word` that match `selection`, in its order."""
    instances = _filter_instances(member, word, selection)
    if selection.order in ("left", "right"):
        matching_ids = set(list_ids(instances))
        ids = [
            pk
            for pk in get_sentence_cache(word).sort_by_context(selection.order)
            if pk in matching_ids
        ]
    elif selection.order == "suggestion":
        # Group by sense, by descending confidence. Instances without a suggestion come last.
        suggestions = get_word_suggestions(member, word)
        ranks = {pk: (number, -confidence) for pk, (number, confidence) in suggestions.items()}
        ids = _sort_by_rank(list_ids(instances.order_by("shuffle_key", "pk")), ranks)
    else:
        ids = list_ids(ordering.order_representatives_first(instances))
    if selection.order == "uncertain":
        suggestions = get_word_suggestions(member, word)
        ids = _sort_by_rank(ids, {pk: confidence for pk, (_, confidence) in suggestions.items()})
    if selection.text:
        ids = get_sentence_cache(word).filter_by_text(selection.text, ids)
    return (
        get_sentence_cache(word).filter_by_collocate(selection.collocate, ids)
        if selection.collocate
        else ids
    )


def _sort_by_rank(ids: list[int], ranks: dict[int, Any]) -> list[int]:
    ranked = sorted(filter(ranks.__contains__, ids), key=ranks.__getitem__)
    return ranked + [pk for pk in ids if pk not in ranks]


def _filter_instances(
    member: Member, word: Word, selection: ConcordanceFilter
) -> QuerySet[Instance]:
    instances = word.instances.all()
    member_labels = member.labels.filter(instance=OuterRef("pk"))
    if selection.sense:
        has_answer = (
            Q(special=selection.sense)
            if selection.sense in Special.values
            else Q(senses__contains=pack_senses([int(selection.sense)]))
        )
        gold = filter_with_exists(Gold.objects.filter_visible(member)).filter(
            has_answer, instance=OuterRef("pk")
        )
        instances = instances.filter(
            Exists(member_labels.filter(has_answer)) | (~_IS_OPEN & Exists(gold))
        )
    match selection.state or ("todo" if selection.order == "suggestion" else ""):
        case "todo":
            return _filter_available(member, word, instances).exclude(Exists(member_labels))
        case "mine":
            return instances.filter(Exists(member_labels))
        case "unsure":
            return instances.filter(Exists(member_labels.filter(unsure=True)))
        case "skipped":
            skipped = member.assignments.filter(state=Assignment.State.SKIPPED)
            return instances.filter(pk__in=skipped.values("instance"))
        case "gold" | "conflict" if can_view_all_gold(member):
            return instances.filter(state=selection.state)
    return instances


def _filter_available(
    member: Member, word: Word, instances: QuerySet[Instance]
) -> QuerySet[Instance]:
    """Filter `instances` to those that `member` may label. The caller excludes labelled ones.

    Apart from the member's labels, only a lease or a skip makes an offered instance unavailable.
    """
    project, State = member.project, Assignment.State
    pending_assignments = Assignment.objects.filter(
        member__in=project.members.values("pk"), state__in=(State.HELD, State.SKIPPED)
    )
    available = get_available_instances(member, QueueFilter(word.pk)).filter(
        pk=OuterRef("instance")
    )
    unavailable_ids = pending_assignments.exclude(Exists(available)).values("instance")
    is_offered = _IS_OPEN & Q(planned=True) if project.labels_required else _IS_OPEN
    # Leased instances include check items, which could be identified if this list omitted them.
    leased_ids = member.assignments.filter(state=State.HELD).values("instance")
    return instances.filter((is_offered & ~Q(pk__in=unavailable_ids)) | Q(pk__in=leased_ids))


def get_adjacent_words(word: Word) -> tuple[Word | None, Word | None]:
    """Return the previous and the next word, by primary key, that have instances."""
    previous_ids: list[int] = []
    next_ids: list[int] = []
    # Query each state separately, so that each result is a single index seek.
    for state in Instance.State:
        ids = Instance.objects.filter(project=word.project_id, state=state).values_list(
            "word", flat=True
        )
        previous_ids += ids.filter(word__lt=word.pk).order_by("-word")[:1]
        next_ids += ids.filter(word__gt=word.pk).order_by("word")[:1]
    nearest = max(previous_ids, default=0), min(next_ids, default=0)
    words = Word.objects.in_bulk(nearest)
    return words.get(nearest[0]), words.get(nearest[1])
