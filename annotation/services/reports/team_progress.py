"""Labelling progress, speed and check-item accuracy, per member and per word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum

from annotation.models import Gold, Instance, Label, Member, Project, Word
from annotation.models.counters import GoldCounter, LabelCounter
from annotation.models.labels import Assignment
from annotation.models.querysets import filter_with_exists
from annotation.services.corpus.word_queries import get_word_ids_with_instances
from annotation.services.labels.gold import Answer
from annotation.services.labels.gold_examples import get_check_pool


class LabelThroughput(NamedTuple):
    """A label count, how many of those labels were timed, and their total duration."""

    labels: int = 0
    timed_count: int = 0
    seconds: float = 0

    @property
    def per_hour(self) -> int | None:
        return round(3600 * self.timed_count / self.seconds) if self.seconds else None


class MemberProgress(NamedTuple):
    member: Member
    output: LabelThroughput
    leased: int
    skipped: int
    checks: int
    checks_correct: int


class WordProgress(NamedTuple):
    word: Word
    output: LabelThroughput
    instances: int
    gold: int
    conflicts: int
    by_member: list[tuple[str, int]]

    @property
    def finished(self) -> int:
        return self.gold + self.conflicts


def get_member_progress(members: QuerySet[Member]) -> list[MemberProgress]:
    """Return the progress of each of `members`, by descending role and then by name."""
    counters = LabelCounter.objects.filter(member__in=members).values_list("member")
    output = {
        pk: LabelThroughput(labels, timed, milliseconds / 1000)
        for pk, labels, timed, milliseconds in counters.annotate(
            Sum("count"), Sum("timed"), Sum("milliseconds")
        )
    }
    pending_states = (Assignment.State.HELD, Assignment.State.SKIPPED)
    assignments = Assignment.objects.filter(member__in=members, state__in=pending_states)
    rows = assignments.values_list("member", "state").annotate(n=Count("*"))
    state_counts = {(pk, state): n for pk, state, n in rows}
    checks, correct = _count_check_results(members)
    return [
        MemberProgress(
            member,
            output.get(member.pk, LabelThroughput()),
            state_counts.get((member.pk, Assignment.State.HELD), 0),
            state_counts.get((member.pk, Assignment.State.SKIPPED), 0),
            checks[member.pk],
            correct[member.pk],
        )
        for member in members.order_by("-role", "name")
    ]


def _count_check_results(members: QuerySet[Member]) -> tuple[Counter[int], Counter[int]]:
    """Return two counters by member id: check items answered, and answered correctly."""
    labels = Label.objects.filter(member__in=members, is_check=True, instance__gold__isnull=False)
    equals_gold = Q(senses=F("instance__gold__senses"), special=F("instance__gold__special"))
    checks, correct = Counter[int](), Counter[int]()
    for pk, count, equal_count in labels.values_list("member").annotate(
        n=Count("*"), equal=Count("pk", filter=equals_gold)
    ):
        checks[pk], correct[pk] = count, equal_count
    # Where gold has several senses, any subset of them is also correct.
    for pk, senses, gold in labels.filter(
        ~equals_gold, special="", instance__gold__senses__regex=r"\d\|\d"
    ).values_list("member", "senses", "instance__gold__senses"):
        correct[pk] += Answer(senses).is_subset_of(Answer(gold))
    return checks, correct


def count_check_pool(project: Project) -> int:
    """Count the check pool. Only curators' labels are queried; counters supply the remainder."""
    counted_sources = (Gold.Source.IMPORTED, Gold.Source.ADJUDICATED)
    counters = GoldCounter.objects.filter(
        project=project, checkable=True, source__in=counted_sources
    )
    curators = project.members.filter(role__gte=Member.Role.CURATOR).values("pk")
    labelled = Label.objects.filter(member__in=curators).values("instance")
    curator_gold = filter_with_exists(
        get_check_pool(project), pk__in=labelled, gold__source=Gold.Source.LABELS
    )
    return sum(counters.values_list("count", flat=True)) + curator_gold.count()


def get_progress_word_ids(project: Project) -> Sequence[int]:
    """Return the ids of the words that have instances or, under a plan, planned instances."""
    return get_word_ids_with_instances(project, in_plan=bool(project.labels_required))


def get_word_progress(project: Project, words: Iterable[Word]) -> list[WordProgress]:
    """Return the progress of each of `words`. Under a plan, only planned instances count."""
    plan_filter = {"planned": True} if project.labels_required else {}
    instances = Instance.objects.filter(word__in=[word.pk for word in words], **plan_filter)
    rows = instances.values_list("word", "state").annotate(n=Count("*"))
    state_counts: dict[Any, int] = {(word, state): n for word, state, n in rows}
    names = dict(project.members.values_list("pk", "name"))
    member_throughputs: dict[int, list[tuple[str, LabelThroughput]]] = defaultdict(list)
    for word, member, *totals in (
        instances.filter(labels__isnull=False)
        .values_list("word", "labels__member")
        .annotate(
            n=Count("*"),
            timed=Count("pk", filter=Q(labels__seconds__gt=0)),
            total=Sum("labels__seconds"),
        )
    ):
        member_throughputs[word].append((names[member], LabelThroughput(*totals)))
    return [
        WordProgress(
            word,
            LabelThroughput(
                *map(sum, zip(*(output for _, output in member_throughputs[word.pk]), strict=True))
            ),
            sum(state_counts.get((word.pk, state), 0) for state in Instance.State.values),
            state_counts.get((word.pk, Instance.State.GOLD), 0),
            state_counts.get((word.pk, Instance.State.CONFLICT), 0),
            sorted((name, output.labels) for name, output in member_throughputs[word.pk]),
        )
        for word in words
    ]
