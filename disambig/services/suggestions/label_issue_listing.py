"""Query the stored label issues that a curator has yet to resolve."""

from collections.abc import Sequence

from django.db.models import F, QuerySet

from annotation.db.pagination import list_ids
from annotation.models import Gold, Instance, Project, Sense
from annotation.models.labels import Special
from annotation.models.querysets import filter_with_exists
from disambig.models import LabelIssue


def _query_issues(project: Project) -> QuerySet[LabelIssue]:
    issues = LabelIssue.objects.filter(instance__project=project)
    return filter_with_exists(issues, sense__retired=False)


def has_label_issues(project: Project) -> bool:
    """Return whether `project` has an issue, resolved or not, whose sense is active."""
    return _query_issues(project).exists()


def list_unresolved_issue_ids(project: Project, kind: LabelIssue.Kind) -> list[int]:
    """Return the ids of the unresolved issues of `kind`, highest score first.

    An issue is resolved once its gold has been updated or, for an outlier, created.
    """
    issues = _query_issues(project).filter(kind=kind)
    if kind == LabelIssue.Kind.GOLD:
        issues = issues.filter(instance__gold__updated_at__lt=F("detected_at"))
    else:
        issues = issues.filter(instance__gold__isnull=True)
    return list_ids(issues.order_by("-score", "pk"))


def query_issues_with_instances() -> QuerySet[LabelIssue]:
    """Return all issues, joined with their sense and their instance's sentence, gold and word."""
    return LabelIssue.objects.select_related(
        "sense", "instance__sentence", "instance__gold", "instance__word"
    )


def attach_suspect_senses(issues: Sequence[LabelIssue]) -> list[tuple[LabelIssue, list[Sense]]]:
    """Pair each of `issues` with the senses of its gold. An outlier has none."""
    golds = [
        issue.instance.gold.senses if issue.kind == LabelIssue.Kind.GOLD else () for issue in issues
    ]
    senses = Sense.objects.in_bulk({pk for gold in golds for pk in gold})
    return [(issue, [senses[pk] for pk in gold]) for issue, gold in zip(issues, golds, strict=True)]


def list_no_sense_instances(project: Project, max_count: int) -> QuerySet[Instance]:
    """Return up to `max_count` instances whose gold is `Special.NO_SENSE`, ordered by word."""
    gold_ids = Gold.objects.filter(senses=(), special=Special.NO_SENSE).values("pk")
    instances = filter_with_exists(project.instances.all(), pk__in=gold_ids)
    return instances.select_related("sentence", "word").order_by("word", "shuffle_key")[:max_count]
