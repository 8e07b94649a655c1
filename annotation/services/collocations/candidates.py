"""Filter and rank a word's candidates for the curation page. Importing this loads numpy."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member, Word
from annotation.services.collocations.evaluation import DictionaryEvaluator
from annotation.services.collocations.judgements import MAX_TEXT_LENGTH
from annotation.services.collocations.matching import CollocationMatcher
from annotation.services.collocations.resolution import (
    get_listed_entries,
    list_entry_collocations,
    resolve_collocation,
)
from annotation.stats.collocation_parser import parse_collocation
from annotation.stats.collocations import Candidate, CandidateSelection, measure_collocations
from annotation.stats.compounds import select_candidates
from annotation.stats.contexts import Mask
from annotation.stats.entries import ADJACENT, Collocation, ExtractionOptions
from annotation.stats.patterns import match_collocations
from annotation.stats.shard import Integers
from annotation.stats.written_forms import find_written_forms
from annotation.text.model import ConcordanceLine

CandidateItem = dict[str, Any]
ENTRY_FILTERS = ("entries", "conflicts", "contradicted")
"""The values of `show` that list entries, not candidates."""
_MAX_OTHER_ENTRIES = 200


class CandidateListOptions(NamedTuple):
    """The filter, sort order, search text and row limit of the candidate list."""

    show: str = "all"
    order: str = "useful"
    search: str = ""
    limit: int = 100


class CandidateList(NamedTuple):
    """The first rows of the candidate list. Sent as JSON under these field names."""

    items: list[CandidateItem]
    total: int
    kind: str
    why_empty: str
    basis: Sequence[dict[str, Any]] = ()
    """For each sketch in `items`, what it rests on."""


class CandidateBrowser:
    """Lists one word's collocation candidates and entries for `member`."""

    def __init__(self, member: Member, matcher: CollocationMatcher) -> None:
        self._member, self._matcher = member, matcher
        self._word, self._corpus = matcher.word, matcher.corpus

    def parse_candidate(self, text: str, pattern: str, in_sketch: bool = False) -> CandidateItem:
        """Parse `text` as a collocation of the word in `pattern`, or raise `Refusal`.

        If it is already an entry under another pattern, that is returned. With `in_sketch`, so is
        a relation between its words, unless the text has them more often as typed.
        """
        language = self._member.project.language
        if len(text) > MAX_TEXT_LENGTH:
            raise Refusal(_("That is too long for a collocation."))
        # Validate `pattern` with a placeholder collocate, because the parser requires a valid one.
        Collocation("-", "left", pattern).validate_for_language(language)
        collocation = parse_collocation(self._corpus, self._word.to_text_model(), text, pattern)
        prefer_relation = in_sketch and pattern == ADJACENT
        collocation = resolve_collocation(self._corpus, self._word, collocation, prefer_relation)
        return self.build_items([collocation])[0]

    def list_other_entries(self, items: Sequence[CandidateItem]) -> list[CandidateItem]:
        """Return the latest entries that are not among `items`, such as typed ones."""
        listed = {tuple(item[name] for name in Collocation._fields) for item in items}
        others = [entry for entry in list_entry_collocations(self._word) if entry not in listed]
        return self.build_items(others[:_MAX_OTHER_ENTRIES]) if others else []

    def list_candidates(
        self, extraction: ExtractionOptions, options: CandidateListOptions
    ) -> CandidateList:
        """Return the candidates of `extraction`, filtered, sorted and limited by `options`."""
        options = options._replace(
            search=self._corpus.analyser.normalise_lemma(options.search.strip())
        )
        if options.show in ENTRY_FILTERS:
            return self._list_entries(extraction, options)
        selection = select_candidates(self._corpus, self._word.to_text_model(), extraction)
        indexes = (
            selection.search_candidates(options.search)
            if options.search
            else np.arange(len(selection))
        )
        if options.show != "all":
            indexes = indexes[
                ~np.isin(
                    indexes,
                    selection.find_indices(
                        list_judged_collocations(self._member, self._word, options.show)
                    ),
                )
            ]
        undecided_counts = np.zeros(len(selection), np.int64)
        if self._undecided_mask.any():
            rows, matched_indexes = selection.match_contexts(self._matcher.instances.contexts)
            undecided_counts = np.bincount(
                matched_indexes[self._undecided_mask[rows]], minlength=len(selection)
            )
        sort_keys = [
            selection.get_scores(extraction.measure),
            selection.get_scores("count"),
            undecided_counts,
        ]
        top_positions = _select_top_indexes(
            [key[indexes] for key in _select_sort_keys(sort_keys, options.order)], options.limit
        )
        top_indexes = indexes[top_positions]
        items = [
            build_item(
                candidate.collocation,
                candidate,
                self._format_lemmas(candidate),
                self._corpus.language,
                count,
            )
            for candidate, count in zip(
                selection.get_candidates(top_indexes),
                undecided_counts[top_indexes].tolist(),
                strict=True,
            )
        ]
        empty_reason = "" if items else self._get_empty_reason(selection)
        return CandidateList(items, len(indexes), selection.kind, empty_reason)

    def build_items(self, collocations: Sequence[Collocation]) -> list[CandidateItem]:
        """Return an item for each of `collocations`, whether or not it is a candidate."""
        measures = measure_collocations(self._corpus, self._word.to_text_model(), collocations)
        rows, positions = match_collocations(self._matcher.instances.contexts, collocations)
        counts = np.bincount(positions[self._undecided_mask[rows]], minlength=len(collocations))
        forms = find_written_forms(self._corpus, self._word.to_text_model(), collocations)
        return [
            build_item(
                collocation,
                measures.get(collocation),
                forms[collocation],
                self._corpus.language,
                count,
            )
            for collocation, count in zip(collocations, counts.tolist(), strict=True)
        ]

    def _list_entries(
        self, extraction: ExtractionOptions, options: CandidateListOptions
    ) -> CandidateList:
        """List the word's entries. Thresholds do not apply, so no decision is hidden."""
        entries = get_listed_entries(self._word)
        if options.show == "conflicts":
            entries = entries.filter(conflict=True)
        collocations = [entry.collocation for entry in entries if options.search in entry.collocate]
        if options.show == "contradicted":
            contradicted = DictionaryEvaluator(
                self._member, self._matcher
            ).contradicted_collocations
            collocations = [
                collocation for collocation in collocations if collocation in contradicted
            ]
        sort_keys = _select_sort_keys([extraction.measure, "count", "open"], options.order)[::-1]
        items = sorted(
            self.build_items(collocations),
            key=lambda item: [np.inf if item[key] is None else -item[key] for key in sort_keys],
        )
        empty_reason = "" if items else "filtered"
        return CandidateList(
            items[: options.limit], len(items), extraction.kind or ADJACENT, empty_reason
        )

    def _format_lemmas(self, candidate: Candidate) -> ConcordanceLine:
        before, after = candidate.collocation.format_context(self._corpus.language)
        return ConcordanceLine(before, self._word.lemma, after)

    @cached_property
    def _undecided_mask(self) -> Mask:
        return self._matcher.is_open & ~self._matcher.is_decided

    def _get_empty_reason(self, selection: CandidateSelection) -> str:
        if selection.unfiltered_count:
            return "filtered" if len(selection) else "thresholds"
        if selection.kind == "imported":
            return "not imported" if self._corpus.pair_tables else "no counts"
        return explain_missing_text(self._matcher)


def build_item(
    collocation: Collocation,
    candidate: Candidate | None,
    form: ConcordanceLine,
    language: str,
    open_count: int = 0,
) -> CandidateItem:
    """Return a row of the page's list, which shows `collocation` as `form`."""
    measure_names = ("pmi", "log_dice", "t_score", "log_likelihood")
    return {
        **collocation._asdict(),
        **{name: getattr(candidate, name, None) for name in measure_names},
        **dict(zip(("before", "headword", "after"), form, strict=True)),
        "title": str(collocation.get_pattern_title(language)),
        "count": candidate.frequency if candidate else 0,
        "open": open_count,
    }


def list_judged_collocations(member: Member, word: Word, show: str) -> list[Collocation]:
    """Return the collocations of `word` that the filter `show` hides from `member`."""
    if show == "all":
        return []
    if show == "unjudged":
        judged_entries = word.entries.filter(judgements__member=member)
    else:
        judged_entries = word.entries.exclude(status="").exclude(sense__retired=True)
    return [Collocation(*row) for row in judged_entries.values_list(*Collocation._fields)]


def explain_missing_text(matcher: CollocationMatcher) -> str:
    """Return the `why_empty` of a word for which nothing was counted."""
    if not matcher.corpus.texts:
        return "no text"
    occurrences = matcher.corpus.iter_occurrences(matcher.word.to_text_model())
    return "no pattern" if any(occurrences) else "absent"


def _select_sort_keys(keys: list[Any], order: str) -> list[Any]:
    """Return the sort keys for `order`, most significant last.

    `keys` holds the association measure, the frequency and the count of open instances.
    """
    measure, count, _ = keys
    return {"useful": keys, "count": [measure, count], "measure": [count, measure]}[order]


def _select_top_indexes(keys: list[Any], limit: int) -> Integers:
    """Return the indexes of the first `limit` rows in descending order of `keys`.

    The last key is the most significant. Rows are partitioned first, so that only those returned
    are sorted.
    """
    tied_indexes = np.arange(len(keys[0]))
    selected_indexes = tied_indexes[:0]
    for key in reversed(keys):
        remaining_count = limit - len(selected_indexes)
        if len(tied_indexes) > remaining_count:
            values = key[tied_indexes]
            cutoff = np.partition(values, -remaining_count)[-remaining_count]
            selected_indexes = np.r_[selected_indexes, tied_indexes[values > cutoff]]
            tied_indexes = tied_indexes[values == cutoff]
    top_indexes = np.r_[selected_indexes, tied_indexes[: limit - len(selected_indexes)]]
    return np.asarray(top_indexes[np.lexsort([-key[top_indexes] for key in keys])])
