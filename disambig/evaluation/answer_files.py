"""Parse Senseval answer files: each line is `[lexelt] id sense[/weight]... [!! comment]`."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.errors import Refusal, make_file_error
from annotation.formats.keys import LEADING_ZEROS, split_fields
from annotation.formats.lexical_sample import parse_lexelt
from annotation.text.model import fold_lemma

NumberedLines = Iterable[tuple[int, str]]
"""Pairs of line number and text."""
SenseWeights = dict[str, float]
"""Weights by sense id. They sum to 1 unless the mapping is empty."""


class AnswerItem(NamedTuple):
    """The identifiers by which an answer file may refer to one instance."""

    id: str
    groups: tuple[str, ...] = ()
    """Qualifiers that may precede `id`: the lexelt or the document id.

    If empty, any is accepted.
    """
    alias: str = ""
    """The id in the imported source file, which need not be unique."""
    senses: frozenset[str] = frozenset()
    """The word's sense ids, which distinguish instances of different words that share an id."""
    document_id: int | None = None
    """Resolves an ambiguous id: the item in a document that other lines refer to is preferred."""
    is_scored: bool = True
    """The last criterion for an ambiguous id: its only scored item is preferred."""


@dataclass
class ParsedAnswers:
    """The answers matched to items, and the numbers of the lines that were ignored."""

    weights: dict[int, SenseWeights] = field(default_factory=dict)
    """Sense weights by item index."""
    unmatched_lines: list[int] = field(default_factory=list)
    """Numbers of the lines that match no item."""
    duplicate_lines: list[int] = field(default_factory=list)
    """Numbers of the lines that answer an item again. By Senseval's rules, the first counts."""
    assumed_lines: list[int] = field(default_factory=list)
    """Numbers of the lines whose id was resolved only by `AnswerItem.is_scored`."""

    @property
    def notes(self) -> list[str]:
        notes = []
        if lines := self.unmatched_lines:
            notes.append(
                ngettext(
                    "Left out {n:,} line, from line {first}: it names no known instance.",
                    "Left out {n:,} lines, from line {first}: they name no known instance.",
                    len(lines),
                    first=lines[0],
                )
            )
        if lines := self.duplicate_lines:
            notes.append(
                ngettext(
                    "Left out {n:,} line, from line {first}: it answers an instance again; the "
                    "first answer counts.",
                    "Left out {n:,} lines, from line {first}: they answer an instance again; the "
                    "first answer counts.",
                    len(lines),
                    first=lines[0],
                )
            )
        if lines := self.assumed_lines:
            notes.append(
                ngettext(
                    "{n:,} line, from line {first}, has an id that an unscored instance shares. "
                    "It was matched to the scored instance.",
                    "{n:,} lines, from line {first}, have an id that an unscored instance shares. "
                    "They were matched to the scored instances.",
                    len(lines),
                    first=lines[0],
                )
            )
        return notes


def iter_line_fields(lines: NumberedLines) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and fields of every line that has any fields."""
    for line_number, line in lines:
        if fields := split_fields(line):
            yield line_number, fields


def read_answers(
    file_name: str, lines: NumberedLines, items: Sequence[AnswerItem], senses: Container[str]
) -> ParsedAnswers:
    """Match the `lines` of an answer file to `items`.

    `senses` holds the valid sense ids, to distinguish an id that contains a slash from a weighted
    sense. Raises `Refusal` if a line is malformed or ambiguous, or if no line matches.
    """
    item_index, answers, parsed_lines = _AnswerItemIndex(items), ParsedAnswers(), []
    # Candidates are filtered once per lookup key, because many lines and many items may share an
    # id.
    candidates: dict[tuple[Collection[str], ...], list[int]] = {}
    for line_number, fields in iter_line_fields(lines):
        try:
            matches, tags = item_index.match_line(fields)
            weights = _parse_weights(tags, senses)
        except Refusal as refusal:
            raise make_file_error(file_name, line_number, refusal.message) from None
        valid_senses = frozenset(sense for sense in weights if sense in senses)
        if (lookup_key := (valid_senses, *fields[: len(fields) - len(tags)])) not in candidates:
            candidates[lookup_key] = [
                index for index in matches if items[index].senses & valid_senses
            ] or matches
        parsed_lines.append((line_number, lookup_key, weights))
    document_ids = {
        items[matches[0]].document_id for matches in candidates.values() if len(matches) == 1
    }
    for lookup_key, matches in candidates.items():
        candidates[lookup_key] = [
            index for index in matches if items[index].document_id in document_ids
        ] or matches
    line_counts_by_id = Counter(key[1:] for _number, key, _weights in parsed_lines)
    for line_number, lookup_key, weights in parsed_lines:
        if len(matches := candidates[lookup_key]) > 1:
            scored_matches = [index for index in matches if items[index].is_scored]
            if len(scored_matches) != 1 or line_counts_by_id[lookup_key[1:]] > 1:
                raise make_file_error(
                    file_name, line_number, _describe_ambiguous_id(len(matches), items[matches[0]])
                )
            matches = scored_matches
            answers.assumed_lines.append(line_number)
        if not matches:
            answers.unmatched_lines.append(line_number)
        elif answers.weights.setdefault(matches[0], weights) is not weights:
            answers.duplicate_lines.append(line_number)
    if not answers.weights:
        example = " ".join((*items[0].groups[:1], items[0].id, "SENSE"))
        cause = _('no line names a known instance. A line reads like "{example}".', example=example)
        raise make_file_error(
            file_name, answers.unmatched_lines[0] if answers.unmatched_lines else None, cause
        )
    return answers


def _describe_ambiguous_id(count: int, item: AnswerItem) -> str:
    advice = (
        _('Use exported ids, such as "{id}".', id=item.id)
        if item.alias
        else _("Put its lexelt first.")
    )
    return join_sentences(
        _('{count} instances have the id "{id}".', count=count, id=item.alias or item.id), advice
    )


def _parse_weights(tags: Sequence[str], senses: Container[str]) -> SenseWeights:
    """Return normalised weights. If any of `tags` has no weight, all are weighted equally."""
    pairs = [(tag, None) if tag in senses else _parse_weighted_sense(tag) for tag in tags]
    explicit_weights = [weight for _, weight in pairs if weight is not None]
    raw_weights = explicit_weights if len(explicit_weights) == len(pairs) else [1.0] * len(pairs)
    total = sum(raw_weights)
    if pairs and not 0 < total < math.inf:
        raise Refusal(_("the weights must add up to a positive number."))
    weights: SenseWeights = defaultdict(float)
    for (sense, __), raw_weight in zip(pairs, raw_weights, strict=True):
        weights[sense] += raw_weight / total
    return dict(weights)


def _parse_weighted_sense(tag: str) -> tuple[str, float | None]:
    sense, slash, weight_text = tag.rpartition("/")
    # WordNet has sense keys such as km/h%1:28:00::.
    if not slash or "%" in weight_text[:-1]:
        return tag, None
    try:
        if sense and 0 <= (weight := float(weight_text)) < math.inf:
            return sense, weight
    except ValueError:
        pass
    raise Refusal(
        _('"{tag}" is not a sense and its weight. Write it like sense/0.5 or sense/50.', tag=tag)
    )


class _AnswerItemIndex:
    """Looks items up by group and id: exactly first, then ignoring leading zeros."""

    def __init__(self, items: Sequence[AnswerItem]) -> None:
        self._items = items
        self._positions: dict[tuple[bool, str | None, str], list[int]] = defaultdict(list)
        self._has_inexact_keys = False
        self._add_keys(exact=True)

    def _add_keys(self, exact: bool) -> None:
        for position, item in enumerate(self._items):
            ids = {id_ if exact else LEADING_ZEROS.sub("", id_) for id_ in (item.id, item.alias)}
            groups = (None, *({_get_lemma_key(group) for group in item.groups if group} or {""}))
            for group, id_ in product(groups, ids - {""}):
                self._positions[exact, group, id_].append(position)

    def match_line(self, fields: list[str]) -> tuple[list[int], list[str]]:
        """Return the indices of the items that `fields` may refer to, and the answer fields."""
        for exact in (True, False):
            if not exact and not self._has_inexact_keys:
                self._has_inexact_keys = True
                self._add_keys(exact=False)
            ids = fields[:2] if exact else [LEADING_ZEROS.sub("", id_) for id_ in fields[:2]]
            if len(ids) > 1 and (matches := self._find_in_group(exact, fields[0], ids[1])):
                return matches, fields[2:]
            if matches := self._positions.get((exact, None, ids[0])):
                return matches, fields[1:]
        if len(fields) == 1:
            raise Refusal(_("expected an instance's id and its answers, with spaces between them."))
        return [], []

    def _find_in_group(self, exact: bool, group: str, id_: str) -> list[int] | None:
        matches = self._positions.get((exact, _get_lemma_key(group), id_))
        if not matches:
            return self._positions.get((exact, "", id_))
        # The group "art" matches the lexelt art.n, but "art.v" does not.
        if exact_matches := [index for index in matches if group in self._items[index].groups]:
            return exact_matches
        allowed_pos = {"", parse_lexelt(group).pos}
        return [
            index
            for index in matches
            if allowed_pos == {""}
            or any(
                parse_lexelt(item_group).pos in allowed_pos
                for item_group in self._items[index].groups
            )
        ]


@lru_cache(maxsize=10_000)
def _get_lemma_key(group: str) -> str:
    return fold_lemma(parse_lexelt(group).lemma)
