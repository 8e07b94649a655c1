"""Locate the target of a table row: by its context columns, its offsets, a mark or its lemma."""

import html
import re
from collections.abc import Iterator

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.offsets import make_offset_converters, trim_span
from annotation.formats.rows import Row
from annotation.formats.word_forms import (
    Offsets,
    find_occurrences,
    is_inside_word,
    resembles_lemma,
)
from annotation.text.languages import get_analyser

type LocatedTarget = tuple[str, int, int]
"""A text, and the start and end of the target in it."""

# The first two mark nothing but a target. The others also set off headings and emphasis.
_MARK = re.compile(
    r"\[\[(?P<brackets>[^\[\]]+)\]\]"
    r"|<(?:mark|head|target|kw)\b[^<>]*>(?P<element>[^<>]+)</\w+>"
    r"|<(?:b|strong|em|i|u|span|font)\b[^<>]*>(?P<style>[^<>]+)</\w+>"
    r"|\*\*(?P<asterisks>[^*\s][^*]*)\*\*"
    r"|【(?P<lenticular>[^【】]+)】",
    re.IGNORECASE,
)
_HTML_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_HTML_BREAK = re.compile(r"<br\b[^<>]*>|</(?:p|div|li|h\d)>\s*(?=<\w)", re.IGNORECASE)


def locate_target(row: Row) -> LocatedTarget:
    """Return the text of `row` and the offsets of its target, or raise `Refusal`."""
    if "target" in row.cells and not row.get_optional("text"):
        text, start, end = _join_context(row)
    elif "text" not in row.cells:
        raise row.make_missing_column_error(
            _(
                'an instance needs "left", "target", "right" or "text", "start", "end". There is '
                "no such column"
            )
        )
    elif row.get_optional("start") or row.get_optional("end"):
        text, start, end = _resolve_offsets(row)
    else:
        text, start, end = _find_target(row)
    return text, *trim_span(text, start, end)


def _join_context(row: Row) -> LocatedTarget:
    has_context = "left" in row.cells or "right" in row.cells
    if not has_context and not all(row.source.headings.values()):
        raise row.make_missing_column_error(_('there is no "left", "right" or "text" column'))
    row.get_required("target")
    left, target = row.get_raw("left"), row.get_raw("target")
    if row.source.language == "en":
        left = _restore_space(left, target)
        target = _restore_space(target, row.get_raw("right"))
    return left + target + row.get_raw("right"), len(left), len(left + target)


def _restore_space(first: str, second: str) -> str:
    """Append to `first` the space before `second` that concordancers and spreadsheets trim."""
    return first + " " * (first[-1:].isalnum() and second[:1].isalnum())


def _resolve_offsets(row: Row) -> LocatedTarget:
    """Return the span under the first way of counting that marks the row's target or lemma."""
    text, start, end = row.get_raw("text"), row.get_offset("start"), row.get_offset("end")
    if _marks_target(row, text, start, end):
        return text, start, end
    for convert in make_offset_converters(text).values():
        if _marks_target(row, text, convert(start), convert(end)):
            return text, convert(start), convert(end)
    if _is_tolerable_span(row, text, start, end):
        return text, start, end
    raise _make_offset_error(row, text, start, end)


def _marks_target(row: Row, text: str, start: int, end: int) -> bool:
    surface, lemma = text[start:end].strip(), row.get_optional("lemma")
    if end > len(text) or not surface:
        return False
    if target := row.get_optional("target"):
        return surface == target
    if surface == lemma:
        return True
    start, end = trim_span(text, start, end)
    if is_inside_word(text, start, end):
        return False
    # Offsets that are off by one cover a part of the lemma.
    is_shifted = (
        lemma not in surface
        and lemma in text[max(0, start - len(lemma) + 1) : end + len(lemma) - 1]
    )
    return not lemma or (not is_shifted and resembles_lemma(row.source.language, lemma, surface))


def _is_tolerable_span(row: Row, text: str, start: int, end: int) -> bool:
    """Return whether a span that is unlike its lemma is probably intended. It is still reported."""
    surface, lemma = text[start:end].strip(), row.get_optional("lemma")
    if row.get_optional("target") or end > len(text) or not surface:
        return False
    if is_inside_word(text, *trim_span(text, start, end)):
        return False
    # Japanese spells one word in kanji or in kana.
    is_japanese = row.source.language == "ja"
    return lemma.lower() in surface.lower() or (
        is_japanese and not find_occurrences("ja", text, lemma)
    )


def _make_offset_error(row: Row, text: str, start: int, end: int) -> Refusal:
    target, lemma, marked = row.get_optional("target"), row.get_optional("lemma"), text[start:end]
    values = {"start": start, "end": end}
    if end > len(text) or not marked.strip():
        cause = _(
            "{start} to {end} marks no word in a text of {count} characters.",
            **values,
            count=len(text),
        )
    elif target:
        cause = _(
            '{start} to {end} marks "{marked}", but "target" is "{target}".',
            **values,
            marked=marked,
            target=target,
        )
    elif lemma:
        cause = _(
            '{start} to {end} marks "{marked}", not "{lemma}". Count characters from 0, '
            "with the end left out.",
            **values,
            marked=marked,
            lemma=lemma,
        )
    else:
        cause = _(
            '{start} to {end} marks "{marked}", which cuts through a word.', **values, marked=marked
        )
    language, word = row.source.language, target or lemma
    advice = ""
    if word and any(
        resembles_lemma(language, word, token) for token in _iter_tokens_at(language, text, start)
    ):
        advice = _(
            'The offsets look like token indexes. Give character offsets, or leave out "start" '
            'and "end".'
        )
    elif not target and marked.strip() and not find_occurrences(language, text, word or marked):
        advice = _('If that is intended, repeat the marked text in a "target" column.')
    return row.make_error(join_sentences(cause, advice))


def _iter_tokens_at(language: str, text: str, index: int) -> Iterator[str]:
    """Yield the tokens of `text` that `index` may denote, counted from 0 or from 1."""
    tokens = get_analyser(language).tokenise_sentence(text)
    analysed = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    for words in (text.split(), analysed):
        if len(words) > 1:
            yield from words[max(0, index - 1) : index + 1]


def _find_target(row: Row) -> LocatedTarget:
    """Locate the target without offsets: the only marked form, or the word's only occurrence."""
    language, word = row.source.language, row.get_optional("target") or row.get_optional("lemma")
    text, explicit, emphasised = _remove_marks(row.get_raw("text"), language, word)
    if not word:
        candidates = explicit or emphasised
    else:
        candidates = [
            span for span in explicit if resembles_lemma(language, word, text[slice(*span)])
        ]
        candidates = candidates or explicit or emphasised
        candidates = candidates or _find_word(
            language, text, word, bool(row.get_optional("target"))
        )
    if len(candidates) != 1:
        cause = (
            _('"{word}" is in the text {count} times.', word=word, count=len(candidates))
            if word
            else _("no word is marked.")
        )
        raise row.make_error(
            join_sentences(cause, _('Give "start" and "end", or mark the target as [[word]].'))
        )
    return text, *candidates[0]


def _find_word(language: str, text: str, word: str, is_surface: bool) -> list[Offsets]:
    occurrences = find_occurrences(language, text, word)
    verbatim = [span for span in occurrences if text[slice(*span)] == word]
    return verbatim if is_surface and verbatim else occurrences


def _remove_marks(text: str, language: str, word: str) -> tuple[str, list[Offsets], list[Offsets]]:
    """Return `text` without markup, its explicit marks, and its emphasised forms of `word`."""
    marks = list(_MARK.finditer(text))
    is_html = any(mark.lastgroup in ("element", "style") for mark in marks)

    def clean_text(part: str) -> str:
        return html.unescape(_HTML_TAG.sub("", _HTML_BREAK.sub("\n", part))) if is_html else part

    result, position = "", 0
    explicit: list[Offsets] = []
    emphasised: list[Offsets] = []
    for mark in marks:
        content = clean_text(mark[mark.lastgroup or 0])
        is_explicit = mark.lastgroup in ("brackets", "element")
        is_form = bool(content.strip()) and (not word or _is_whole_form(language, word, content))
        if mark.lastgroup == "lenticular" and not is_form:
            continue  # the brackets of a heading are text
        result += clean_text(text[position : mark.start()])
        if is_form or (is_explicit and content.strip()):
            (explicit if is_explicit else emphasised).append((len(result), len(result + content)))
        result, position = result + content, mark.end()
    return result + clean_text(text[position:]), explicit, emphasised


def _is_whole_form(language: str, word: str, text: str) -> bool:
    """Return whether `text` is a form of `word`, rather than a label such as "Banking:"."""
    text = text.strip()
    if language == "zh":
        return resembles_lemma(language, word, text)
    occurrences = find_occurrences(language, text, word)
    if language == "ja":
        # An inflected form ends in kana.
        return (
            bool(occurrences)
            and occurrences[0][0] == 0
            and bool(re.fullmatch("[ぁ-ん]*", text[occurrences[0][1] :]))
        )
    return occurrences == [(0, len(text))]
