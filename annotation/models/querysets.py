"""Read permissions as queryset methods, used by all pages, exports and API calls.

Curators see everything. Viewers see gold but no labels. Annotators see their own labels, and other
labels and gold only for conflicts that they took part in, once all labels are submitted.
"""

from typing import Any, Self

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

# The models import this module, so their names are resolved when a method runs.
from annotation import models


def filter_with_exists[M: Model](queryset: QuerySet[M], **lookup: object) -> QuerySet[M]:
    """Return the rows of `queryset.filter(**lookup)`, unordered, for a selective `lookup`.

    Given both a project and a list of ids, SQLite scans the whole project. This query starts from
    `lookup` and tests `queryset` with EXISTS.
    """
    allowed = Exists(queryset.filter(pk=OuterRef("pk")))
    return queryset.model._default_manager.filter(allowed, **lookup)


def can_view_suggestions(member: models.Member) -> bool:
    """Return whether `member` may see the suggestions of any instance.

    Methods are trained on gold, so a suggestion for a gold instance would reveal it. Check items
    therefore have no suggestions, and would be identifiable if other items had them.
    """
    project = member.project
    return project.show_suggestions and not (member.is_blind and project.check_every)


def _build_suggestion_condition(member: models.Member, lookup_prefix: str = "") -> Q:
    """Return the condition for instances whose suggestions `member` may see.

    `statements.select_visible_suggestions` has the same condition in SQL.
    """
    if not can_view_suggestions(member):
        return Q(pk__in=[])
    project = member.project
    condition = Q() if project.suggest_on_test else ~Q(**{f"{lookup_prefix}split": "test"})
    if member.is_blind:
        condition &= Q(**{f"{lookup_prefix}state": models.Instance.State.OPEN})
    return condition


class InstanceQuerySet(QuerySet["models.Instance"]):
    def filter_discussed(self, member: models.Member) -> Self:
        """Keep the instances with a label by `member` that await or have had adjudication."""
        member_labels = models.Label.objects.filter(
            member=member, is_check=False, instance=OuterRef("pk")
        )
        # Exclude imported gold: one label suffices for a conflict with it, which would reveal it.
        is_pending = Q(state=models.Instance.State.CONFLICT) & (
            Q(gold__isnull=True) | Q(gold__source=models.Gold.Source.LABELS)
        )
        is_decided = Q(gold__source=models.Gold.Source.ADJUDICATED) & Exists(
            member_labels.filter(reviewed=True)
        )
        return self.filter(Exists(member_labels)).filter(is_pending | is_decided)

    def filter_suggestions_visible(self, member: models.Member) -> Self:
        """Keep the instances whose suggestions `member` may see."""
        return self.filter(_build_suggestion_condition(member))


class LabelQuerySet(QuerySet["models.Label"]):
    def filter_visible(
        self, member: models.Member, instance_ids: list[int] | None = None
    ) -> QuerySet[models.Label]:
        """Keep the labels that `member` may see, in the whole project or on `instance_ids`."""
        labels: QuerySet[models.Label] = self.filter(member__project=member.project_id)
        if instance_ids is not None:
            labels = filter_with_exists(labels, instance__in=instance_ids)
        if member.can_curate:
            return labels
        ids: Any = member.labels.values("instance") if instance_ids is None else instance_ids
        discussed = models.Instance.objects.filter_discussed(member).filter(pk__in=ids)
        # Both conditions imply the project. Omit its filter, or the query plan would start from it.
        candidates = self if instance_ids is None else labels
        return candidates.filter(Q(member=member) | Q(instance__in=discussed))


class GoldQuerySet(QuerySet["models.Gold"]):
    def filter_visible(self, member: models.Member) -> Self:
        gold = self.filter(instance__project=member.project_id)
        discussed = models.Instance.objects.filter_discussed(member).filter(pk=OuterRef("pk"))
        return gold.filter(Exists(discussed)) if member.is_blind else gold


class SuggestionQuerySet(QuerySet["models.Suggestion"]):
    def filter_visible(self, member: models.Member) -> Self:
        """Keep the suggestions that `member` may see, the dictionary's first.

        The first suggestion of an instance is the one to display.
        """
        suggestions = self.filter(instance__project=member.project_id, sense__retired=False)
        condition = _build_suggestion_condition(member, "instance__")
        return suggestions.filter(condition).order_by("source")


class EventQuerySet(QuerySet["models.Event"]):
    def filter_visible(self, member: models.Member) -> Self:
        """Keep the events of instances that `member` may see, and those that reveal no answer."""
        events = self.filter(instance__project=member.project_id)
        if member.can_curate:
            return events
        discussed = models.Instance.objects.filter_discussed(member).filter(pk=OuterRef("instance"))
        span_actions = (models.EventAction.ADD_INSTANCE, models.EventAction.EDIT_INSTANCE)
        return events.filter(Q(member=member) | Q(action__in=span_actions) | Exists(discussed))


class JobQuerySet(QuerySet["models.Job"]):
    def filter_visible(self, member: models.Member) -> Self:
        """Keep all of the project's jobs for a curator, and otherwise the member's own."""
        jobs = self.filter(project=member.project_id)
        return jobs if member.can_curate else jobs.filter(user=member.user)
