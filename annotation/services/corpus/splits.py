"""Create a held-out test split, so that curators may view the remaining gold."""

from django.db.models import Count, Q, QuerySet

from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import make_message as _
from annotation.db.bulk import write_in_batches
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Instance, Member, Project

TEST_FRACTION = 0.2


def create_test_split(member: Member) -> tuple[int, int]:
    """Move whole documents, chosen by a seeded shuffle, to the test split.

    Returns the document count and the instance count.
    """
    with acquire_project_lock(member.project.name):
        document_ids = list(_draw_test_documents(member.project))
        instance_count = _move_documents(document_ids, "train", "test")
        detail = {
            "documents": len(document_ids),
            "instances": instance_count,
            "document_ids": document_ids,
        }
        member.project.events.create(
            member=member, action=EventAction.CREATE_TEST_SPLIT, detail=detail
        )
    return len(document_ids), instance_count


def preview_test_split(project: Project) -> tuple[int, int]:
    """Return what `create_test_split` would return, without changing anything."""
    sizes = _draw_test_documents(project)
    return len(sizes), sum(sizes.values())


def undo_test_split(member: Member) -> int:
    """Move the documents of the last `create_test_split` back, and return the instance count.

    Raises `Refusal` unless `can_undo_test_split` is true.
    """
    project = member.project
    with acquire_project_lock(project.name):
        if not (event := _get_undoable_event(project).first()):
            raise Refusal(_("There is no test split to undo."))
        instance_count = _move_documents(event.detail["document_ids"], "test", "train")
        project.events.create(member=member, action=EventAction.UNDO_TEST_SPLIT)
    return instance_count


def can_undo_test_split(project: Project) -> bool:
    """Return whether the last `create_test_split` recorded its documents and is not undone."""
    return _get_undoable_event(project).exists()


def _get_undoable_event(project: Project) -> QuerySet[Event]:
    actions = (EventAction.CREATE_TEST_SPLIT, EventAction.UNDO_TEST_SPLIT)
    latest_id = project.events.filter(action__in=actions).order_by("-pk").values("pk")[:1]
    return Event.objects.filter(pk__in=latest_id, detail__has_key="document_ids")


def _move_documents(document_ids: list[int], old_split: str, new_split: str) -> int:
    """Move the documents' instances from `old_split` to `new_split`, and return their count."""
    moved_counts = []

    def move_batch(ids: list[int]) -> None:
        instances = Instance.objects.filter(sentence__document__in=ids, split=old_split)
        moved_counts.append(instances.update(split=new_split))

    write_in_batches(document_ids, move_batch)
    return sum(moved_counts)


def _draw_test_documents(project: Project) -> dict[int, int]:
    """Return the training instance count of each document that is drawn, by document id."""
    instances = project.instances
    if instances.filter(split="test").exists():
        raise Refusal(_("This project already has a test split."))
    training = instances.filter(split="train")
    documents = training.values_list("sentence__document__key", "sentence__document").annotate(
        tagged=Count("pk", filter=Q(gold__special="")), size=Count("pk")
    )
    shuffled = sorted(documents, key=lambda row: compute_shuffle_key("test", row[0]))
    with_gold = [(pk, gold) for _, pk, gold, _ in shuffled if gold]
    if len(with_gold) < 2:
        raise Refusal(
            _(
                "A test split keeps documents whole, so it needs gold labels in two or more of "
                "them. Tag another article first."
            )
        )
    # Sample separately, so that the test split gets its fraction of both labelled and open
    # instances.
    untagged = [(pk, size) for _, pk, gold, size in shuffled if not gold]
    sizes = {pk: size for _, pk, _gold, size in shuffled}
    drawn_ids = _select_test_documents(with_gold) + _select_test_documents(untagged)
    return {pk: sizes[pk] for pk in drawn_ids}


def _select_test_documents(documents: list[tuple[int, int]]) -> list[int]:
    """Greedily select the (id, size) `documents` that bring the total closer to `TEST_FRACTION`.

    If none does and there are several, selects the smallest.
    """
    remaining_size = TEST_FRACTION * sum(size for _, size in documents)
    selected_ids = []
    for pk, size in documents:
        if size < 2 * remaining_size:
            selected_ids.append(pk)
            remaining_size -= size
    if not selected_ids and len(documents) > 1:
        selected_ids.append(min(documents, key=lambda document: document[1])[0])
    return selected_ids
