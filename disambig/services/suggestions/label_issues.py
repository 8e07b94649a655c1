"""Find label issues: gold that cross-validation contradicts, and outlier instances."""

from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db.models import Count
from django.urls import reverse
from django.utils import timezone

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, ignore_progress
from annotation.db.bulk import write_in_batches
from annotation.db.pagination import list_ids
from annotation.errors import Refusal
from annotation.models import Instance, Job, Project, Word
from annotation.models.querysets import filter_with_exists
from annotation.services.jobs import JobResult, start_job
from disambig.encoders.context import MethodContext
from disambig.methods.auto import Auto
from disambig.models import LabelIssue
from disambig.services.method_context import attach_method_context
from disambig.services.suggestions.generation import MAX_INSTANCES_PER_WORD
from disambig.services.training_data import load_instances, load_training_data

MIN_LABEL_COUNT = 8


def find_label_issues(project: Project, progress: Progress = ignore_progress) -> list[LabelIssue]:
    """Recompute, store and return the label issues of `project`.

    The test split is excluded: correcting only the labels that a method gets wrong would inflate
    its score.
    """
    training_instances = project.instances.filter(gold__special="").exclude(split="test")
    counts = (
        training_instances.values("word")
        .annotate(size=Count("pk"))
        .filter(size__gte=MIN_LABEL_COUNT)
    )
    words = list(project.words.filter(pk__in=counts.values("word")))
    if not words:
        raise Refusal(
            _(
                "No word has {least_labels} gold labels outside the test split. Tag more.",
                least_labels=MIN_LABEL_COUNT,
            )
        )
    issues: list[LabelIssue] = []
    word_index = 0
    method = attach_method_context(
        Auto(), project, lambda _, step: progress(word_index / len(words), step)
    )
    for word_index, word in enumerate(words):
        progress(word_index / len(words), _("Checking {lemma}", lemma=word.lemma))
        issues += _iter_word_issues(word, method.context)
    previous_ids = list_ids(
        filter_with_exists(LabelIssue.objects.filter(instance__project=project))
    )
    write_in_batches(previous_ids, lambda ids: LabelIssue.objects.filter(pk__in=ids).delete())
    stored: list[LabelIssue] = []

    def store_batch(batch: list[LabelIssue]) -> None:
        # An import rollback may have deleted instances in the meantime.
        existing_ids = set(list_ids(Instance.objects.filter(pk__in=[issue.pk for issue in batch])))
        valid_issues = [issue for issue in batch if issue.pk in existing_ids]
        stored.extend(LabelIssue.objects.bulk_create(valid_issues, ignore_conflicts=True))

    write_in_batches(issues, store_batch)
    return stored


def start_label_issues_job(project: Project, user: User) -> Job:
    """Start a job that recomputes the label issues of `project`."""
    return start_job(project, user, _("Check the labels"), "find_label_issues")


def run_label_issues_job(job: Job, progress: Progress) -> JobResult:
    """Job: recompute the project's label issues."""
    issues = find_label_issues(job.project, progress)
    notes = [] if issues else [_("Nothing is in doubt: every label agrees with the others.")]
    next_url = reverse("disambig:doubts", args=[job.project_id])
    return JobResult(
        ngettext("Found {n:,} line to check.", "Found {n:,} lines to check.", len(issues)),
        notes,
        next_url,
    )


def _iter_word_issues(word: Word, method_context: MethodContext) -> Iterator[LabelIssue]:
    from disambig.learning.checks import find_outliers, find_suspect_labels
    from disambig.learning.learner import Learner

    training_data, text_word = load_training_data(word.project, [word.pk]), word.to_text_model()
    if len(training_data.examples) < MIN_LABEL_COUNT:
        return
    learner = Learner(
        list(training_data.examples.values()), training_data.resources.corpus, method_context
    )
    untagged = word.instances.filter(gold__isnull=True).exclude(split="test")
    instances = load_instances(untagged.order_by("shuffle_key")[:MAX_INSTANCES_PER_WORD])
    ids = {instance: pk for pk, instance in instances.items()}
    ids |= {example.instance: pk for pk, example in training_data.examples.items()}
    for kind, candidates in (
        (LabelIssue.Kind.GOLD, find_suspect_labels(learner, text_word)),
        (LabelIssue.Kind.OUTLIER, find_outliers(learner, text_word, list(instances.values()))),
    ):
        for instance, sense, score in candidates:
            yield LabelIssue(
                instance_id=ids[instance],
                kind=kind,
                sense_id=training_data.sense_ids[text_word, sense],
                score=score,
                detected_at=timezone.now(),
            )
