"""Induce a word's senses by clustering its instances, and accept clusters as senses."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, cast
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.models import Document, Gold, Instance, Job, Label, Member, Sense, Word
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.sense_queries import get_active_senses
from annotation.services.instances.extraction import find_instances
from annotation.services.inventory.changes import format_sense_name
from annotation.services.inventory.editing import add_sense
from annotation.services.jobs import JobResult, start_job
from annotation.services.labels.submission import LabelSubmission, save_submissions
from annotation.text.model import Sentence, Tokens, fold_lemma
from annotation.text.tags import CONTENT_TAGS
from disambig.methods.auto import Auto
from disambig.models import ClusterMember
from disambig.services.method_context import attach_method_context
from disambig.services.training_data import load_instances

MAX_CLUSTERS = 12
_MIN_INSTANCES = 6
_MAX_INSTANCES = 500
_MAX_TYPICAL_INSTANCES = 6
_MAX_COLLOCATES = 10
_COLLOCATE_WINDOW = 4
_MAX_SENSE_EXAMPLES = 2
_LABEL_VIEW = Label.View.CONCORDANCE


class TypicalInstance(NamedTuple):
    """One of a cluster's most typical instances, with its existing answer."""

    instance: Instance
    is_answered: bool
    """Whether it has gold or any member's label. Accepting a cluster never changes it then."""
    senses: list[Sense]
    """The active senses of the curator's own label, or else of the gold."""


class ClusterSummary(NamedTuple):
    """A cluster's size, most typical instances and distinctive collocates."""

    number: int
    size: int
    typical_instances: list[TypicalInstance]
    collocates: list[str]
    accepted_name: str
    """The name of the sense as which the curator has accepted the cluster, or empty."""


class AcceptanceCounts(NamedTuple):
    """The numbers of senses added, of instances labelled, and of answered instances skipped."""

    added_count: int
    labelled_count: int
    skipped_count: int


class ClusterDecision(NamedTuple):
    """The name and the confirmed instances that a curator submits for one cluster."""

    name: str
    """A new gloss, or a sense's gloss, id or number. Clusters with the same name are merged."""
    instance_ids: Collection[int]
    """The instances that the curator confirmed, most typical first."""


def cluster_word_instances(
    word: Word, count: int | None = None, progress: Progress = ignore_progress
) -> int:
    """Cluster the instances of `word` outside the test split, and store the clusters.

    `count` defaults to a value derived from the number of instances. Returns the number of
    clusters.
    """
    from disambig.learning.clusters import cluster_instances
    from disambig.learning.learner import Learner

    project = word.project
    if (
        not word.instances.exists()
        and project.documents.filter(kind=Document.Kind.ARTICLE).exists()
    ):
        find_instances(project, [word.lemma], _MAX_INSTANCES, progress=progress)
    instances = load_instances(
        word.instances.exclude(split="test").order_by("shuffle_key")[:_MAX_INSTANCES]
    )
    if len(instances) < _MIN_INSTANCES:
        raise Refusal(
            _(
                "Clustering needs {least_lines} lines of {lemma}, and there are {count}. Import "
                "articles that hold it, and find its instances.",
                least_lines=_MIN_INSTANCES,
                lemma=word.lemma,
                count=len(instances),
            )
        )
    # Prefer too many clusters: merging two is easier than splitting one.
    count = count or max(2, min(8, round(math.sqrt(len(instances) / 3))))
    learner = Learner(
        [], load_corpus(project), attach_method_context(Auto(), project, progress).context
    )
    memberships = cluster_instances(learner.extract_features(list(instances.values())), count)
    with transaction.atomic():
        ClusterMember.objects.filter(instance__word=word).delete()
        ClusterMember.objects.bulk_create(
            ClusterMember(instance_id=pk, cluster=number, typicality=typicality)
            for pk, (number, typicality) in zip(instances, memberships, strict=True)
        )
    return max(number for number, _ in memberships)


def start_sense_induction_job(word: Word, user: User, count: int | None) -> Job:
    """Start a job that clusters the instances of `word`. A `count` of None is derived from them."""
    title = _("Cluster the lines of {lemma}", lemma=word.lemma)
    return start_job(word.project, user, title, "induce_senses", word_id=word.pk, count=count)


def run_sense_induction_job(
    job: Job, progress: Progress, word_id: int, count: int | None
) -> JobResult:
    """Job: cluster the instances of the word `word_id` into at most `count` clusters."""
    cluster_count = cluster_word_instances(job.project.words.get(pk=word_id), count, progress)
    next_url = reverse("disambig:discover", args=[job.project_id, word_id])
    return JobResult(
        ngettext("Found {n:,} cluster.", "Found {n:,} clusters.", cluster_count), next_url=next_url
    )


def summarise_clusters(member: Member, word: Word) -> list[ClusterSummary]:
    """Return a summary of each stored cluster of `word`, with the answers of `member`."""
    instances_by_cluster: dict[int, list[Instance]] = defaultdict(list)
    memberships = ClusterMember.objects.filter(instance__word=word).select_related(
        "instance__sentence"
    )
    for membership in memberships.order_by("cluster", "-typicality"):
        instances_by_cluster[membership.cluster].append(membership.instance)
    collocate_counts = {
        n: Counter(w for instance in instances for w in _get_nearby_lemmas(instance))
        for n, instances in instances_by_cluster.items()
    }
    overall_counts = sum(collocate_counts.values(), Counter[str]())
    total = sum(map(len, instances_by_cluster.values()))
    typical_instances = {
        number: instances[:_MAX_TYPICAL_INSTANCES]
        for number, instances in instances_by_cluster.items()
    }
    answers = _ExistingAnswers(
        member, word, [instance.pk for each in typical_instances.values() for instance in each]
    )
    clusters = []
    for number, instances in instances_by_cluster.items():
        # Local mutual information: frequent in this cluster, relative to all of the word's
        # instances.
        keyness = {
            lemma: count * math.log(count * total / len(instances) / overall_counts[lemma])
            for lemma, count in collocate_counts[number].items()
            if count > 1 and fold_lemma(lemma) != word.key
        }
        collocates = sorted((w for w in keyness if keyness[w] > 0), key=lambda w: (-keyness[w], w))
        clusters.append(
            ClusterSummary(
                number,
                len(instances),
                [answers.describe_instance(instance) for instance in typical_instances[number]],
                collocates[:_MAX_COLLOCATES],
                answers.get_accepted_name(typical_instances[number]),
            )
        )
    return clusters


class _ExistingAnswers:
    """The gold and labels of `instance_ids`. Other members' senses are never exposed."""

    def __init__(self, member: Member, word: Word, instance_ids: list[int]) -> None:
        self._senses = list(get_active_senses(word))
        labels = list(Label.objects.filter(instance__in=instance_ids))
        self._own_labels = {
            label.instance_id: label for label in labels if label.member_id == member.pk
        }
        self._gold = Gold.objects.in_bulk(instance_ids)
        self.answered_ids = {*self._gold, *(label.instance_id for label in labels)}

    def describe_instance(self, instance: Instance) -> TypicalInstance:
        answer = self._own_labels.get(instance.pk) or self._gold.get(instance.pk)
        senses = [sense for sense in self._senses if answer and sense.pk in answer.senses]
        return TypicalInstance(instance, instance.pk in self.answered_ids, senses)

    def get_accepted_name(self, instances: list[Instance]) -> str:
        """Return the name of the most frequent sense among the accepted labels of `instances`."""
        counts = Counter(
            sense
            for instance in instances
            if (label := self._own_labels.get(instance.pk))
            and label.view == _LABEL_VIEW
            and label.suggestion_shown
            for sense in self._senses
            if sense.pk in label.senses
        )
        if not counts:
            return ""
        [(sense, __)] = counts.most_common(1)
        is_unique = _find_senses_by_name(self._senses, sense.summary) == [sense]
        return sense.summary if is_unique else sense.source_id


def _find_senses_by_name(senses: Iterable[Sense], name: str) -> list[Sense]:
    """Return the `senses` whose id, summary or number is `name`."""
    return [
        sense
        for sense in senses
        if fold_lemma(name) in map(fold_lemma, (sense.source_id, sense.summary, str(sense.number)))
    ]


def _resolve_sense_name(word: Word, name: str) -> Sense | None:
    """Return the active sense of `word` that `name` identifies, or None if it is a new gloss.

    Raises `Refusal` if `name` matches several senses, or is a number that matches none.
    """
    senses = _find_senses_by_name(get_active_senses(word), name)
    if len(senses) > 1:
        raise Refusal(
            _(
                '"{name}" fits several senses: {senses}. Type a gloss or an id that only one has.',
                name=name,
                senses=format_list(map(format_sense_name, senses)),
            )
        )
    if not senses and name.isdecimal():
        raise Refusal(
            _(
                "{lemma} has no sense {number}. Type a gloss to add a sense.",
                lemma=word.lemma,
                number=name,
            )
        )
    return senses[0] if senses else None


def _get_nearby_lemmas(instance: Instance) -> set[str]:
    sentence = Sentence(instance.sentence.text, Tokens.from_bytes(instance.sentence.tokens))
    before, after = sentence.split_context(instance.start, instance.end, CONTENT_TAGS)
    return {*before[-_COLLOCATE_WINDOW:], *after[:_COLLOCATE_WINDOW]}


@transaction.atomic
def accept_clusters(
    member: Member, word: Word, decisions: Sequence[ClusterDecision]
) -> AcceptanceCounts:
    """Create a sense for each new name in `decisions`, and label the confirmed instances.

    Skips an instance that has gold or any member's label.
    """
    named_ids = [(name.strip(), ids) for name, ids in decisions if name.strip()]
    if not named_ids:
        raise Refusal(_("Name at least one cluster."))
    # Lock the word before its instances, in the same order as an inventory change.
    Word.objects.select_for_update().get(pk=word.pk)
    # Resolve every name first, so that a number never refers to a sense that this call adds.
    existing_senses = {name: _resolve_sense_name(word, name) for name, __ in named_ids}
    locked_instances = word.instances.select_for_update(no_key=True, of=["self"]).order_by("pk")
    instances = locked_instances.select_related("sentence").in_bulk(
        [pk for __, ids in named_ids for pk in ids]
    )
    answered_ids = _ExistingAnswers(member, word, list(instances)).answered_ids
    added_senses: dict[str, Sense] = {}
    submissions = []
    for name, ids in named_ids:
        open_ids = [pk for pk in ids if pk in instances and pk not in answered_ids]
        if not (sense := existing_senses[name] or added_senses.get(fold_lemma(name))):
            examples = ["".join(instances[pk].line) for pk in open_ids[:_MAX_SENSE_EXAMPLES]]
            change = add_sense(member, word, gloss=name, examples=examples)
            sense = added_senses[fold_lemma(name)] = cast(Sense, change.undo_record.added)
        submissions += [
            LabelSubmission(member, uuid4(), pk, [sense.pk], _LABEL_VIEW, suggestion_shown=True)
            for pk in open_ids
        ]
    save_submissions(submissions)
    return AcceptanceCounts(len(added_senses), len(submissions), len(answered_ids))
