"""A project's frequency and keyword lists, with how far the work on each word has come.

Importing this module loads numpy.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.models import Member, Project, Sense, Word
from annotation.services.counters import list_with_progress
from annotation.services.dictionary.loading import get_headwords
from annotation.services.search.scope import load_search_scope
from annotation.stats.frequencies import FrequencyList, FrequencyRow
from annotation.stats.frequency_request import MISSING_PARTS, FrequencyRequest
from annotation.text import model as text
from annotation.text.dictionary import DRAFT, STATUSES
from annotation.text.origin import Origin, has_context_tags
from annotation.text.tags import get_matching_tags

_WORDS_PER_QUERY = 500


class WordStatus(NamedTuple):
    """A word of the inventory. The default is that of a word outside of it."""

    word_id: int | None = None
    senses: int = 0
    instances: int = 0
    tagged: int = 0
    entry: str = ""
    """The status of its dictionary entry, or "" if it has none."""

    @property
    def entry_title(self) -> str:
        return STATUSES.get(self.entry, "")


class HeadwordCandidate(NamedTuple):
    row: FrequencyRow
    status: WordStatus

    def to_json(self) -> dict[str, Any]:
        return self.row.to_json() | self.status._asdict()


class ProjectFrequencies:
    """The list that `request` selects in `project`, for `member`, who is None for the operator.

    `without` is "" or one of `MISSING_PARTS`, and omits the words that have that part.
    """

    def __init__(
        self, project: Project, member: Member | None, request: FrequencyRequest, without: str = ""
    ) -> None:
        if without and without not in MISSING_PARTS:
            raise Refusal(_('"without" is one of: {names}.', names=format_list(MISSING_PARTS)))
        self._project, self._request = project, request
        self.scope, __ = load_search_scope(project, member)
        # jieba gives a word one tag, which need not be that of the inventory.
        self._matches_any_tag = not has_context_tags(Origin.ANALYSER, project.language)
        self.words = FrequencyList(self.scope, request, self._iter_excluded_words(without))

    def _iter_excluded_words(self, without: str) -> Iterator[text.Word]:
        if not without:
            return
        active_senses = Sense.objects.filter(word=OuterRef("pk"), retired=False)
        words: QuerySet[Word] = (
            self._project.words.filter(Exists(active_senses))
            if without == "senses"
            else get_headwords(self._project)
        )
        for lemma, pos in words.values_list("lemma", "pos").iterator():
            yield text.Word(text.strip_particle(lemma), "" if self._matches_any_tag else pos)

    def list_candidates(self, offset: int, limit: int) -> list[HeadwordCandidate]:
        """Return `limit` rows from `offset`, each with the status of its word."""
        return [
            candidate
            for rows in iter_chunks(self.words.list_rows(offset, limit), _WORDS_PER_QUERY)
            for candidate in self._add_statuses(rows)
        ]

    def to_json(self, offset: int, limit: int) -> dict[str, Any]:
        """Return the sizes and `limit` rows from `offset`, as the command and the API give them."""
        rows = [candidate.to_json() for candidate in self.list_candidates(offset, limit)]
        data: dict[str, Any] = {"count": len(self.words), "tokens": self.words.token_count}
        if self._request.keyness:
            return data | {"reference_tokens": self.words.reference_token_count, "keywords": rows}
        return data | {"frequencies": rows}

    def build_table(self, limit: int) -> tuple[list[str], list[list[Any]]]:
        """Return the columns and the first `limit` rows of a download."""
        rows = [candidate.to_json() for candidate in self.list_candidates(0, limit)]
        columns = [name for name in rows[0] if name != "word_id"] if rows else ["lemma"]
        return columns, [[row[name] for name in columns] for row in rows]

    def _add_statuses(self, rows: list[FrequencyRow]) -> Iterator[HeadwordCandidate]:
        list_forms = self.scope.corpus.analyser.list_written_forms
        keys_by_lemma = {
            row.lemma: dict.fromkeys(map(text.fold_lemma, (row.lemma, *list_forms(row.lemma))))
            for row in rows
        }
        statuses = self._load_statuses({key for keys in keys_by_lemma.values() for key in keys})
        for row in rows:
            candidates = [item for key in keys_by_lemma[row.lemma] for item in statuses[key]]
            matches = [item for item in candidates if row.pos in get_matching_tags(item[0])]
            matches = matches or (candidates if self._matches_any_tag else [])
            yield HeadwordCandidate(row, matches[0][1] if matches else WordStatus())

    def _load_statuses(self, keys: set[str]) -> dict[str, list[tuple[str, WordStatus]]]:
        """Return the part of speech and the status of the inventory's words, by key."""
        stored_words = self._project.words.filter(key__in=keys).order_by("-pos")
        sense_count = Count("senses", filter=Q(senses__retired=False))
        words = list(stored_words.annotate(sense_count=sense_count))
        headwords = get_headwords(self._project).filter(pk__in=[word.pk for word in words])
        entries = {
            pk: status or DRAFT for pk, status in headwords.values_list("pk", "headword__status")
        }
        statuses = defaultdict(list)
        for word, instance_count, tagged_count in list_with_progress(words, "word"):
            status = WordStatus(
                word.pk, word.sense_count, instance_count, tagged_count, entries.get(word.pk, "")
            )
            statuses[word.key].append((word.pos, status))
        return statuses
