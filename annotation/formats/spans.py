"""Convert other annotation tools' labelled spans, which have no lemma, to targets."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.errors import Refusal
from annotation.formats.offsets import make_offset_converters, trim_span
from annotation.formats.rows import Row
from annotation.formats.source import Source
from annotation.formats.target_checks import TargetReport
from annotation.formats.word_forms import Offsets, is_inside_word
from annotation.text.languages import get_analyser
from annotation.text.passage import Passage, Target
from annotation.text.tags import is_punctuation

_FILE_ADDRESS = re.compile(
    # Label Studio's paths and the keys of cloud storage may contain spaces.
    r"(?:/data/upload|/data/local-files|/storage-data|upload/\d+|(?:s3|gs|azure-blob):/)/.*"
    r"|[a-z][a-z0-9+-]*://\S+|[^\s<>/]*/[^\s<>]*\.(?:txt|html?)"
)
_EDGE_PUNCTUATION = ',;:!?"“”‘()[]{}，。、；：！？「」『』（）【】《》'
# How well a span fits its text, from worst to best.
_INVALID, _BLANK, _INSIDE_TOKEN, _PADDED, _EXACT = -100, 0, 1, 2, 3


class Span(NamedTuple):
    """A labelled span as another tool exports it, not yet validated."""

    start: object
    end: object
    labels: object
    annotator: str
    text: object = None
    """The text that the offsets cover according to the tool."""


class _ResolvedSpan(NamedTuple):
    fit: int
    offsets: Offsets = (0, 0)


def read_document(row: Row) -> Passage:
    """Return the text of `row`, or raise `Refusal` if it is only the address of a file."""
    if _FILE_ADDRESS.fullmatch(address := row.get_required("text")):
        raise row.make_error(
            _(
                'the export holds the address of a file ("{address}"), not its text. Put the '
                "file's text in its place.",
                address=address[:100],
            )
        )
    return Passage(row.get_raw("text"), row.get_optional("id"), row.get_optional("title"))


def format_user_name(tool: str, user: str) -> str:
    """Return the annotator name of `user`, a name or a numeric id in `tool`."""
    number = user.strip().removesuffix(".0")
    return f"{tool} user {number}" if number.isdecimal() else user.strip()


class SpanConverter:
    """Converts the spans of one file. Call `add_notes` after its last row."""

    def __init__(self, source: Source) -> None:
        self._source, self._analyser = source, get_analyser(source.language)
        self._blank_lines: list[int] = []
        self._cut_targets = TargetReport()
        self._convention_votes: Counter[str] = Counter()

    def build_passage(self, row: Row, spans: Iterable[Span]) -> Passage:
        """Return the text of `row` with a target for each of `spans` that marks a word.

        One annotator's labels for the same span are merged into one target.
        """
        passage, spans = read_document(row), list(spans)
        span_rows = [
            Row(row.source, row.line, {"start": start, "end": end, "label": labels, "text": text})
            for start, end, labels, __, text in spans
        ]
        resolved = self._resolve_spans(span_rows, passage.text)
        targets: dict[tuple[int, int, str], Target] = {}
        for span, span_row, (fit, (start, end)) in zip(spans, span_rows, resolved, strict=True):
            if fit == _BLANK:
                self._blank_lines.append(row.line)
                continue
            if (target := targets.get((start, end, span.annotator))) is None:
                word = row.get_word(self._analyser.infer_headword(passage.text, start, end))
                target = targets[start, end, span.annotator] = Target(
                    word, start, end, row.line, f"{passage.id}.{start}", annotator=span.annotator
                )
                if fit == _INSIDE_TOKEN:
                    self._cut_targets.add_target(passage.text, target)
            target.senses = tuple(dict.fromkeys(target.senses + span_row.get_list("label")))
        passage.targets = list(targets.values())
        return passage

    def add_notes(self) -> None:
        """Add notes on the skipped and the doubtful spans to the source."""
        if self._blank_lines:
            self._source.notes.append(
                ngettext(
                    "passed over {n:,} blank span, on line {line}: it marks no word.",
                    "passed over {n:,} blank spans, from line {line}: they mark no word.",
                    len(self._blank_lines),
                    line=self._blank_lines[0],
                )
            )
        if self._cut_targets.count:
            self._source.notes.append(self._cut_targets.format_cut_word_note())

    def _resolve_spans(self, spans: list[Row], text: str) -> list[_ResolvedSpan]:
        """Resolve `spans` under the way of counting that fits all of them best.

        The file's earlier texts break a tie.
        """
        offsets = [(span.get_offset("start"), span.get_offset("end")) for span in spans]
        results = {
            convention: [
                self._fit_span(text, convert(start), convert(end), span)
                for span, (start, end) in zip(spans, offsets, strict=True)
            ]
            for convention, convert in make_offset_converters(text).items()
        }
        scores = {name: sum(span.fit for span in result) for name, result in results.items()}
        best = [name for name in results if scores[name] == max(scores.values())]
        if len(best) == 1 < len(results):
            self._convention_votes[best[0]] += 1
        most_votes = max(self._convention_votes[name] for name in best)
        best = [name for name in best if self._convention_votes[name] == most_votes]
        for index, span in enumerate(spans):
            if results[best[0]][index].fit == _INVALID:
                raise _make_span_error(span, text, *offsets[index])
            if len(candidates := sorted({results[name][index].offsets for name in best})) > 1:
                *others, last = (f'"{text[slice(*candidate)]}"' for candidate in candidates)
                raise span.make_error(
                    _(
                        "{start} to {end} may mark {others} or {last}, since an emoji or a CR LF "
                        "line end comes before.",
                        start=offsets[index][0],
                        end=offsets[index][1],
                        others=others,
                        last=last,
                    )
                )
        return results[best[0]]

    def _fit_span(self, text: str, start: int, end: int, span: Row) -> _ResolvedSpan:
        marked, quoted = text[start:end], span.get_raw("text")
        if not start <= end <= len(text) or (quoted and not _is_same_text(marked, quoted)):
            return _ResolvedSpan(_INVALID)
        if is_punctuation(marked):
            return _ResolvedSpan(_BLANK)
        first, stop = _trim_punctuation(text, start, end)
        tokens = self._analyser.tokenise_span(text, first, stop)
        if len(tokens) > 1 and text[tokens.starts[-1] : stop] == ".":
            stop = trim_span(text, first, stop - 1)[1]
            tokens = tokens.slice_tokens(0, len(tokens) - 1)
        if is_inside_word(text, first, stop):
            # Selecting "bank" in "banks" is deliberate, and means the whole word.
            if tokens.starts == [first] and tokens.lemmas == [text[first:stop].lower()]:
                return _ResolvedSpan(_INSIDE_TOKEN, (first, tokens.ends[0]))
            return _ResolvedSpan(_INVALID)
        is_aligned = tokens.starts[:1] + tokens.ends[-1:] == [first, stop]
        if not is_aligned and not self._analyser.separator:
            return _ResolvedSpan(_INSIDE_TOKEN, (first, stop))
        is_exact = (first, stop) == (start, end) and len(tokens) == 1
        return _ResolvedSpan(_EXACT if is_exact else _PADDED, (first, stop))


def _is_same_text(marked: str, quoted: str) -> bool:
    # Label Studio quotes a line break as a backslash and "n".
    return marked.split() in (quoted.split(), quoted.replace("\\n", " ").split())


def _trim_punctuation(text: str, start: int, end: int) -> Offsets:
    start, end = trim_span(text, start, end)
    marked = text[start:end]
    first = end - len(marked.lstrip(_EDGE_PUNCTUATION))
    return trim_span(text, first, start + len(marked.rstrip(_EDGE_PUNCTUATION)))


def _make_span_error(span: Row, text: str, start: int, end: int) -> Refusal:
    values, marked, quoted = (
        {"start": start, "end": end},
        text[start:end],
        span.get_optional("text"),
    )
    if quoted and not _is_same_text(marked, quoted):
        cause = _('{start} to {end} does not mark "{marked}" in its text.', **values, marked=quoted)
    elif start <= end <= len(text):
        cause = _(
            '{start} to {end} marks "{marked}", which cuts through a word.', **values, marked=marked
        )
    else:
        cause = _("{start} to {end} does not mark a word in its text.", **values)
    return span.make_error(cause)
