"""Find the occurrences of words in a project's articles and store them as instances."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet
from django.urls import reverse

from annotation.core import count_messages
from annotation.core.i18n import format_list, format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, ignore_progress
from annotation.db.bulk import insert_rows, iter_chunks, write_in_batches
from annotation.db.locks import acquire_project_lock
from annotation.db.pagination import list_ids
from annotation.errors import Refusal
from annotation.models import Document, Event, EventAction, Instance, Job, Project, Sentence
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.corpus.word_queries import get_ambiguous_words, get_words_by_lemma
from annotation.services.instances.occurrence_search import (
    CompoundCount,
    InstanceCandidate,
    OccurrenceSearch,
)
from annotation.services.jobs import JobResult, start_job

_MAX_NOTED_WORDS, _MAX_NOTED_COMPOUNDS = 5, 8


class InstanceSearchReport(NamedTuple):
    """The number of instances added, and of distinct words among them."""

    added: int
    words: int
    absent: list[str]
    """The requested lemmas that occur in no article."""
    compounds: Sequence[CompoundCount] = ()
    """The most frequent longer tokens that contain one of the words and are not included."""

    @property
    def summary(self) -> str:
        if not self.added:
            return _("Found no new instances.")
        return ngettext(
            "Found {n:,} new instance of {words}.",
            "Found {n:,} new instances of {words}.",
            self.added,
            words=count_messages.format_word_count(self.words),
        )

    @property
    def notes(self) -> list[str]:
        notes = (
            [_("No article holds: {absent}.", absent=format_list(self.absent))]
            if self.absent
            else []
        )
        by_lemma = defaultdict(list)
        for row in self.compounds:
            by_lemma[row["lemma"]].append(f"{row['compound']} ({row['count']:,})")
        notes += [
            _(
                "{lemma} is also inside longer words, which are not included: {compounds}.",
                lemma=lemma,
                compounds=format_truncated_list(compounds, _MAX_NOTED_COMPOUNDS),
            )
            for lemma, compounds in islice(by_lemma.items(), _MAX_NOTED_WORDS)
        ]
        return notes


def find_instances(
    project: Project,
    lemmas: Sequence[str] = (),
    sample: int | None = None,
    article: Document | None = None,
    progress: Progress = ignore_progress,
    only_inner: bool = False,
) -> InstanceSearchReport:
    """Add the occurrences of `lemmas`, or of every ambiguous content word, as instances.

    With `sample`, each word is filled up to that many instances, chosen by shuffle key. Repeating a
    call adds nothing. `only_inner` adds only the occurrences inside longer tokens.
    """
    if sample is not None and sample < 1:
        raise Refusal(_("A sample holds at least 1 instance of each word."))
    articles = project.documents.filter(kind=Document.Kind.ARTICLE)
    if not articles.exists():
        raise Refusal(_("Instances are found in articles, and this project has none. Import some."))
    words = get_words_by_lemma(project, lemmas) if lemmas else list(get_ambiguous_words(project))
    if not words:
        raise Refusal(_("No word has two senses yet. Import an inventory first."))
    sentences = Sentence.objects.filter(
        document__in=articles.filter(pk=article.pk) if article else articles
    )
    with acquire_project_lock(project.name):
        search = OccurrenceSearch(project, words, content_only=not lemmas, only_inner=only_inner)
        candidates = search.iter_candidates(list_ids(sentences), progress)
        selected = _sample_candidates(candidates, sentences, sample) if sample else candidates
        # Write only after the search ends, so that cancellation leaves the database unchanged.
        flat_values = array("q", chain.from_iterable(selected))
        search.split_candidate_tokens(flat_values)
        added = insert_instances(project, flat_values)
        added_word_ids = set(flat_values[2 :: len(InstanceCandidate._fields)])
        if added:
            Event.objects.create(
                project=project, action=EventAction.FIND_INSTANCES, detail={"added": added}
            )
    refresh_dictionary_suggestions(project, added_word_ids)
    present_keys = {word.key for word in words if word.pk in search.matched_word_ids}
    compounds = search.count_excluded_compounds()
    absent = {word.lemma for word in words if word.key not in present_keys}
    absent = absent - {row["lemma"] for row in compounds} if lemmas and not only_inner else set()
    return InstanceSearchReport(added, len(added_word_ids), sorted(absent), compounds)


def start_find_instances_job(
    project: Project, user: User, lemmas: list[str], sample: int | None
) -> Job:
    """Start a job that calls `find_instances` with `lemmas` and `sample`."""
    return start_job(
        project, user, _("Find instances"), "find_instances", lemmas=lemmas, sample=sample
    )


def run_find_instances_job(
    job: Job, progress: Progress, lemmas: list[str], sample: int | None
) -> JobResult:
    """Job entry point for `find_instances`. The search for one word leads to its compounds."""
    report = find_instances(job.project, lemmas, sample, progress=progress)
    if len(lemmas) != 1 or not report.compounds:
        return JobResult(report.summary, report.notes)
    query = {"lemma": report.compounds[0]["lemma"]}
    next_url = reverse("annotation:compounds", args=[job.project_id], query=query)
    return JobResult(report.summary, [report.summary, *report.notes], next_url)


def _sample_candidates(
    candidates: Iterator[InstanceCandidate], sentences: QuerySet[Sentence], sample: int
) -> list[InstanceCandidate]:
    """Select the `candidates` that fill each word up to `sample` instances in `sentences`."""
    candidates_by_word: dict[int, list[InstanceCandidate]] = defaultdict(list)
    for candidate in candidates:
        (word_candidates := candidates_by_word[candidate.word]).append(candidate)
        if len(word_candidates) > 2 * sample:
            word_candidates[:] = sorted(word_candidates)[:sample]
    existing_counts: dict[int, int] = {}
    for ids in iter_chunks(candidates_by_word):
        stored = Instance.objects.filter(
            Exists(sentences.filter(pk=OuterRef("sentence"))), word__in=ids
        )
        existing_counts |= dict(stored.values_list("word").annotate(Count("pk")))
    quotas = {word: max(0, sample - existing_counts.get(word, 0)) for word in candidates_by_word}
    selected = (
        candidate
        for word, word_candidates in candidates_by_word.items()
        for candidate in sorted(word_candidates)[: quotas[word]]
    )
    return sorted(selected, key=lambda candidate: (candidate.sentence, candidate.start))


def insert_instances(project: Project, flat_values: Sequence[int]) -> int:
    """Insert instances from `flat_values`, a flattened sequence of `InstanceCandidate` tuples.

    Returns the number of instances inserted.
    """
    columns = " ".join((*InstanceCandidate._fields, "split"))
    splits: dict[int, str] = {}

    def iter_rows() -> Iterator[tuple[object, ...]]:
        for batch in iter_chunks(
            zip(*[iter(flat_values)] * len(InstanceCandidate._fields), strict=True)
        ):
            sentences = Sentence.objects.filter(pk__in={row[1] for row in batch}).order_by()
            documents = dict(sentences.values_list("pk", "document"))
            if missing_ids := set(documents.values()) - splits.keys():
                splits.update(_get_inherited_splits(missing_ids))
            yield from [(*row, splits[documents[row[1]]]) for row in batch]

    write_in_batches(
        iter_rows(), lambda batch: insert_rows(Instance, columns, batch, project=project)
    )
    return len(flat_values) // len(InstanceCandidate._fields)


def _get_inherited_splits(document_ids: set[int]) -> dict[int, str]:
    """Map each document id to the split that all its instances share, or else to "train"."""
    instances = Instance.objects.filter(sentence__document__in=document_ids)
    rows = instances.values_list("sentence__document").annotate(Min("split"), Max("split"))
    shared_splits = {pk: first for pk, first, last in rows if first == last}
    return dict.fromkeys(document_ids, "train") | shared_splits


def get_document_split(document_id: int) -> str:
    """Return the split that all the document's instances share, or else "train".

    New instances inherit it, so that a test article gains no training instances.
    """
    return _get_inherited_splits({document_id})[document_id]
