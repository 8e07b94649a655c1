"""Report the targets of any format that cut through a word or do not resemble their lemma."""

from collections.abc import Callable, Iterator

from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.formats.records import Record
from annotation.formats.source import Source
from annotation.formats.word_forms import is_inside_word, resembles_lemma
from annotation.text.passage import Passage, Target

_MAX_EXAMPLES = 3
_CONTEXT_LENGTH = 8


class TargetReport:
    """Counts the targets that have one fault, and keeps the first few as examples."""

    def __init__(self) -> None:
        self.count = 0
        self._examples: list[str] = []

    def add_target(self, text: str, target: Target) -> None:
        self.count += 1
        if len(self._examples) < _MAX_EXAMPLES:
            start, end = target.start, target.end
            left, right = (
                text[max(0, start - _CONTEXT_LENGTH) : start],
                text[end:][:_CONTEXT_LENGTH],
            )
            excerpt = " ".join(f"{left}[{text[start:end][:40]}]{right}".split())
            self._examples.append(
                _(
                    'line {line}, "{excerpt}" as {lemma}',
                    line=target.line,
                    excerpt=excerpt,
                    lemma=target.word.lemma[:40],
                )
            )

    def format_examples(self) -> str:
        return format_truncated_list(self._examples)

    def format_cut_word_note(self) -> str:
        return ngettext(
            "{n:,} target starts or ends inside a word. Check it: {examples}.",
            "{n:,} targets start or end inside a word. Check them, such as: {examples}.",
            self.count,
            examples=self.format_examples(),
        )


def read_and_check_targets(
    read: Callable[[Source], Iterator[Record]], source: Source
) -> Iterator[Record]:
    """Yield the records of `read(source)`, and add a note to `source` on each kind of fault.

    These targets are imported, because their file marks or quotes the text, and real corpora tag
    "%" as "percent". Readers refuse such a target if nothing but offsets supports it.
    """
    cut_targets, unlike_targets = TargetReport(), TargetReport()
    for record in read(source):
        if isinstance(record, Passage):
            text = record.text
            for target in record.targets:
                surface, lemma = text[target.start : target.end], target.word.lemma
                if record.tokens is None and is_inside_word(text, target.start, target.end):
                    cut_targets.add_target(text, target)
                elif surface != lemma and not resembles_lemma(source.language, lemma, surface):
                    unlike_targets.add_target(text, target)
        yield record
    if cut_targets.count:
        source.notes.append(cut_targets.format_cut_word_note())
    if unlike_targets.count:
        source.notes.append(
            ngettext(
                "{n:,} target does not look like its lemma. Check it: {examples}.",
                "{n:,} targets do not look like their lemmas. Check them, such as: {examples}.",
                unlike_targets.count,
                examples=unlike_targets.format_examples(),
            )
        )
