"""Validate imported targets and convert them to target rows, one per instance."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from annotation.core.i18n import make_message as _
from annotation.formats.rows import RoundedDecimal
from annotation.formats.source import Source
from annotation.formats.table_terms import parse_split
from annotation.models.fields import SenseIds
from annotation.models.labels import Special
from annotation.services.importing.context import ImportContext
from annotation.services.importing.lexicon import (
    ImportLexicon,
    LexiconWord,
    format_ambiguous_lemma_error,
)
from annotation.text.model import Word
from annotation.text.passage import Target

# Plain tuples, because a million of them may be marshalled to the spool. Word and sense ids are
# those of the lexicon.
TargetLabel = tuple[str, SenseIds, str, bool, str]
"""Annotator ("" for gold), sense ids, special tag, unsure flag and provenance."""
TargetRow = tuple[int, int, int, str, str, tuple[TargetLabel, ...], int, int]
"""Word id, start and end in the document, source id, split, labels, file index and line number."""

_SENSEVAL_TAGS = {"U": Special.NO_SENSE, "UNASSIGNABLE": Special.NO_SENSE, "P": Special.NAME}
"""The tags that Senseval's answers and keys have beside senses, in order of priority."""
_SENSEVAL_FORMATS = ("senseval", "all-words")
_SPECIAL_TAGS = tuple(Special.values)


class TargetResolver:
    """Resolves the word, senses and split of each target against an `ImportLexicon`."""

    def __init__(self, context: ImportContext) -> None:
        self.lexicon = ImportLexicon(context)
        self._context = context
        self._default_split = context.request.split
        self._resolution_cache: dict[
            tuple[Word, tuple[str, ...]], tuple[LexiconWord, SenseIds]
        ] = {}
        self._rounded_targets: dict[tuple[LexiconWord, str], tuple[Source, Target]] = {}

    def resolve_target(
        self, source: Source, target: Target, word_or_get_tag: Callable[[Target], str] | LexiconWord
    ) -> TargetRow:
        """Validate `target` and return its `TargetRow`.

        `word_or_get_tag` is the word of the matching stored instance, or else a function that
        returns a target's part-of-speech tag in its text.
        """
        if not _SENSEVAL_TAGS.keys().isdisjoint(target.senses):
            target = self._convert_senseval_tags(source, target)
        if isinstance(word_or_get_tag, LexiconWord):
            word, senses = word_or_get_tag, self._resolve_senses(source, target, word_or_get_tag)
        else:
            word, senses = self._resolution_cache.get(
                (target.word, target.senses)
            ) or self._resolve_word_and_senses(source, target, word_or_get_tag)
        labels: tuple[TargetLabel, ...] = ()
        if senses or target.special:
            if target.special and (senses or target.special not in _SPECIAL_TAGS):
                cause = _('"special" is one of {tags}, and goes with no sense.', tags=_SPECIAL_TAGS)
                raise source.make_error(target.line, cause)
            if senses and isinstance(target.senses[0], RoundedDecimal):
                self._rounded_targets.setdefault((word, target.senses[0]), (source, target))
            labels = ((target.annotator, senses, target.special, target.unsure, target.provenance),)
        split = parse_split(target.split or self._default_split)
        source_id = " ".join(target.id.split())
        return (
            word.pk,
            target.start,
            target.end,
            source_id,
            split,
            labels,
            source.file_number,
            target.line,
        )

    def _convert_senseval_tags(self, source: Source, target: Target) -> Target:
        """Return `target` without the tags U and P, as a special tag if it has no sense besides.

        They stay senses in other formats, and for a word that has senses of these names.
        """
        file_format = self._context.report.files[source.file_number]["format"]
        if file_format not in _SENSEVAL_FORMATS and not self._context.request.keys:
            return target
        words = self.lexicon.get_words_by_lemma(target.word.lemma)
        tags = [
            tag
            for tag in _SENSEVAL_TAGS
            if tag in target.senses and not any(tag in word.senses for word in words)
        ]
        if senses := tuple(sense for sense in target.senses if sense not in tags):
            return replace(target, senses=senses)
        return replace(target, senses=(), special=_SENSEVAL_TAGS[tags[0]].value)

    def _resolve_word_and_senses(
        self, source: Source, target: Target, get_token_tag: Callable[[Target], str]
    ) -> tuple[LexiconWord, SenseIds]:
        get_cached_tag = cache(lambda: get_token_tag(target))
        with source.locate_errors(target.line):
            word = self.lexicon.resolve_word(
                target.word, target.senses, get_cached_tag, target.lexelt
            )
        if word is None:
            raise source.make_error(target.line, format_ambiguous_lemma_error(target.word.lemma))
        resolution = word, self._resolve_senses(source, target, word)
        if not get_cached_tag.cache_info().misses:
            self._resolution_cache[target.word, target.senses] = resolution
        return resolution

    def _resolve_senses(self, source: Source, target: Target, word: LexiconWord) -> SenseIds:
        with source.locate_errors(target.line):
            self.lexicon.add_missing_senses(word, target.senses)
        if error := word.find_sense_error(target.senses):
            raise source.make_error(target.line, error)
        return tuple(sorted(set(word.resolve_sense_ids(target.senses))))

    def check_rounded_sense_ids(self) -> None:
        """Reject sense ids that a spreadsheet may have rounded, such as 1.1 for 1.10.

        Call this after the last row is read, because any row may introduce the sense 1.10.
        """
        for (word, __), (source, target) in self._rounded_targets.items():
            if error := word.find_sense_error(target.senses):
                raise source.make_error(target.line, error)

    def merge_target_rows(self, rows: Iterable[TargetRow]) -> list[TargetRow]:
        """Merge the `rows` of one document that describe the same instance.

        Raises `Refusal` if they disagree on the split or on an annotator's label.
        """
        merged_rows: dict[tuple[object, ...], TargetRow] = {}
        for row in rows:
            if (first := merged_rows.setdefault(row[:4], row)) is not row:
                merged_rows[row[:4]] = self._merge_row_pair(first, row)
        return list(merged_rows.values())

    def _merge_row_pair(self, first: TargetRow, later: TargetRow) -> TargetRow:
        split, labels, file_index, line = later[4:]
        make_error = self._context.sources[file_index].make_error
        if split and first[4] and split != first[4]:
            cause = _('this instance is in both "{one}" and "{other}".', one=first[4], other=split)
            raise make_error(line, cause)
        labels_by_annotator = {label[0]: label for label in first[5]}
        for label in labels:
            if labels_by_annotator.setdefault(label[0], label)[1:3] != label[1:3]:
                cause = _(
                    "an earlier row gives this instance another sense. For several, write a|b."
                )
                raise make_error(line, cause)
        return (*first[:4], first[4] or split, tuple(labels_by_annotator.values()), *first[6:])
