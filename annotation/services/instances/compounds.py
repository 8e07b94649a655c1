"""List the longer words that contain a headword, and include the ones that a curator chooses."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from annotation.core.hashing import compute_digest
from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.models import Document, IncludedCompound, Instance, Job, Project
from annotation.services.corpus.analysers import get_project_analyser
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.word_queries import find_words_by_lemma
from annotation.services.instances.extraction import InstanceSearchReport, find_instances
from annotation.services.jobs import JobResult, start_job
from annotation.text.compounds import get_headword_key, list_token_forms
from annotation.text.model import ConcordanceLine

_EXAMPLE_SAMPLE_SIZE = 4
_CONTEXT_WIDTH = 16
"""In Chinese or Japanese characters."""


class CompoundRow(NamedTuple):
    """A longer word that contains a headword, and its token count in the corpus."""

    compound: str
    frequency: int
    included: bool

    def to_json(self) -> dict[str, object]:
        return {"compound": self.compound, "count": self.frequency, "included": self.included}


def list_compounds(project: Project, lemma: str) -> list[CompoundRow]:
    """Return the compounds of the headword `lemma`, most frequent first.

    An included compound is listed even if the text no longer has it.
    """
    from annotation.stats.compound_tokens import count_compounds

    if not lemma.strip():
        return []
    corpus = load_corpus(project)
    key = get_headword_key(lemma.strip(), corpus.analyser)
    included = {compound for headword, compound in corpus.included_compounds if headword == key}
    counts = {item.lemma: count for item, count in count_compounds(corpus, lemma.strip()).items()}
    compounds = [*counts, *sorted(included - counts.keys())]
    return [CompoundRow(item, counts.get(item, 0), item in included) for item in compounds]


def load_example_lines(
    project: Project, rows: Sequence[CompoundRow]
) -> list[ConcordanceLine | None]:
    """Return a line of the corpus that has the compound of each of `rows`."""
    corpus = load_corpus(project)
    width = _CONTEXT_WIDTH * (3 if corpus.analyser.separator else 1)

    def find_line(compound: str) -> ConcordanceLine | None:
        for shard in corpus.texts:
            positions = corpus.find_positions(shard, [corpus.vocabulary.get(compound, -1)])
            sample = positions[:: max(1, len(positions) // _EXAMPLE_SAMPLE_SIZE)]
            if lines := [shard.get_concordance_line(position, position) for position in sample]:
                # The first line would reveal the order of a file that is sorted by sense.
                left, target, right = min(lines, key=compute_digest)
                return ConcordanceLine(left[-width:], target, right[:width])
        return None

    return [find_line(row.compound) for row in rows]


def update_included_compounds(
    project: Project, lemma: str, include: Collection[str], exclude: Collection[str] = ()
) -> None:
    """Include and exclude compounds of `lemma`. One that is in both lists is excluded.

    Collocation counts follow at once. Excluding a compound keeps the instances found in it.
    """
    analyser = get_project_analyser(project)
    rows = {row.compound: row for row in list_compounds(project, lemma)}

    def resolve_compounds(names: Collection[str]) -> list[CompoundRow]:
        forms = {name: [name, *list_token_forms(name, analyser)] for name in names}
        if unknown := [name for name in names if rows.keys().isdisjoint(forms[name])]:
            raise Refusal(
                _(
                    'The text has no such longer word with "{lemma}" inside: {names}.',
                    lemma=lemma,
                    names=format_truncated_list(unknown),
                )
            )
        return [next(rows[form] for form in forms[name] if form in rows) for name in names]

    removed = {row.compound for row in resolve_compounds(exclude)}
    added = {row.compound for row in resolve_compounds(include) if not row.included} - removed
    if not added and not removed:
        return
    headword = get_headword_key(lemma.strip(), analyser)
    with transaction.atomic():
        for chunk in iter_chunks(removed):
            IncludedCompound.objects.filter(
                project=project, headword=headword, lemma__in=chunk
            ).delete()
        IncludedCompound.objects.bulk_create(
            (
                IncludedCompound(project=project, headword=headword, lemma=item)
                for item in sorted(added)
            ),
            ignore_conflicts=True,
        )


def can_have_instances(project: Project, lemma: str) -> bool:
    """Return whether `lemma` is in the inventory, and `project` has articles to find it in."""
    articles = project.documents.filter(kind=Document.Kind.ARTICLE)
    return bool(find_words_by_lemma(project, lemma)) and articles.exists()


def find_compound_instances(
    project: Project, lemma: str, progress: Progress = ignore_progress
) -> InstanceSearchReport:
    """Add the instances of `lemma` inside its included compounds.

    A word that has no instances gets all of them. Otherwise its instances may be a sample, which
    is not filled up.
    """
    has_instances = Instance.objects.filter(word__in=find_words_by_lemma(project, lemma)).exists()
    return find_instances(project, [lemma], progress=progress, only_inner=has_instances)


def include_compounds(
    project: Project, user: User, lemma: str, include: Collection[str], exclude: Collection[str]
) -> Job | None:
    """Call `update_included_compounds`, and start a job for any instances that this may add."""
    update_included_compounds(project, lemma, include, exclude)
    if not include or not can_have_instances(project, lemma):
        return None
    return start_job(project, user, _("Find instances"), "find_compound_instances", lemma=lemma)


def run_compound_instances_job(job: Job, progress: Progress, lemma: str) -> JobResult:
    """Job entry point for `find_compound_instances`."""
    return JobResult(find_compound_instances(job.project, lemma, progress).summary)
