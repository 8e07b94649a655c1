"""Senseval key files, with `[lexelt] id sense...` per line, and their binding to targets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from annotation.core.i18n import make_message as _
from annotation.formats.lexical_sample import parse_lexelt
from annotation.formats.sense_keys import refine_inferred_word
from annotation.formats.source import Source
from annotation.text.model import fold_lemma
from annotation.text.passage import Passage, Target

LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")

_WEIGHTED = re.compile(r"(.+)/((?:\d*+\.)?\d++(?:e-?\d+)?)")
_ESCAPED_SPACE = "%20"

TargetMatches = list[tuple[Passage, Target]]


def escape_field(text: str) -> str:
    """Replace whitespace in `text` with `%20`, so that it is one field."""
    return _ESCAPED_SPACE.join(text.split())


def split_fields(line: str) -> list[str]:
    """Split `line` into fields, without its `!!` comment."""
    return line.partition("!!")[0].split()


def bind_key(key: Source, passages: Iterable[Passage]) -> list[tuple[int, str]]:
    """Assign the senses in `key` to the targets of `passages`.

    Return (line number, line) for each line that matches no target.
    """
    index = _TargetIndex(passages)
    unmatched, matched_count = [], 0
    for line_number, line in key.iter_lines():
        if not (fields := split_fields(line)):
            continue
        matches, instance_id, senses = index.match_fields(fields)
        if not matches:
            unmatched.append((line_number, line))
            continue
        matched_count += 1
        if len({(passage.text, target.start, target.end) for passage, target in matches}) > 1:
            cause = _(
                'several instances have the id "{instance_id}". Give each file its own key.',
                instance_id=instance_id,
            )
            raise key.make_error(line_number, cause)
        if key.annotator:
            senses = _select_top_answers(senses)
            if not senses:  # left unanswered
                continue
        if not senses:
            raise key.make_error(
                line_number, _('"{instance_id}" has no sense after it.', instance_id=instance_id)
            )
        senses = [sense.replace(_ESCAPED_SPACE, " ") for sense in senses]
        _set_gold(key, line_number, matches, tuple(dict.fromkeys(senses)))
    if not matched_count:
        first_line_number = unmatched[0][0] if unmatched else None
        raise key.make_error(
            first_line_number, _("no line of this key names an instance of this import.")
        )
    return unmatched


def write_key(targets: Iterable[Target], file: IO[bytes], with_lexelt: bool) -> None:
    for target in targets:
        if target.senses:
            senses = map(escape_field, target.senses)
            fields = (*[target.lexelt] * with_lexelt, target.id, *senses)
            file.write(f"{' '.join(fields)}\n".encode())


def _select_top_answers(answers: list[str]) -> list[str]:
    """Return the senses with the highest weight among `answers` such as `sense/0.6`."""
    matches = ((_WEIGHTED.fullmatch(answer), answer) for answer in answers)
    weights = {m[1] if m else answer: float(m[2]) if m else 1.0 for m, answer in matches}
    max_weight = max(weights.values(), default=0)
    return [sense for sense, weight in weights.items() if weight == max_weight]


def _set_gold(key: Source, line: int, matches: TargetMatches, senses: tuple[str, ...]) -> None:
    passage, first = matches[0]
    gold = [target for _, target in matches if target.annotator == key.annotator]
    if not gold:
        gold = [replace(first, senses=(), special="", unsure=False, annotator=key.annotator)]
        passage.targets += gold
        matches.append((passage, gold[0]))
    for target in gold:
        if target.senses and set(target.senses) != set(senses):
            raise key.make_error(
                line,
                _(
                    'the key gives "{id}" the sense {senses}, but it already has {other_senses}. '
                    "Is this the key of another file?",
                    id=target.id,
                    senses=" ".join(senses),
                    other_senses=" ".join(target.senses),
                ),
            )
        target.senses = senses
        refine_inferred_word(target)


class _TargetIndex:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self._exact: dict[str, TargetMatches] = defaultdict(list)
        self._without_zeros: dict[str, TargetMatches] = defaultdict(list)
        for passage in passages:
            for target in passage.targets:
                self._exact[target.id].append((passage, target))
                self._without_zeros[LEADING_ZEROS.sub("", target.id)].append((passage, target))

    def match_fields(self, fields: list[str]) -> tuple[TargetMatches, str, list[str]]:
        """Return the targets that a line's `fields` identify, the instance id and the senses."""
        ids_without_zeros = [LEADING_ZEROS.sub("", field) for field in fields[:2]]
        for table, ids in ((self._exact, fields), (self._without_zeros, ids_without_zeros)):
            if len(fields) > 1 and ids[1] in table:
                matches = [pair for pair in table[ids[1]] if _is_target_prefix(fields[0], *pair)]
                # An id may be spelt like a lemma, and the sense after it like another id.
                if ids[0] in table:
                    matches = [(p, t) for p, t in matches if t.lexelt or p.id == fields[0]]
                if matches:
                    return matches, fields[1], fields[2:]
            if ids[0] in table:
                return table[ids[0]], fields[0], fields[1:]
        return [], "", []


def _is_target_prefix(column: str, passage: Passage, target: Target) -> bool:
    """Return whether a key's first `column` is the lexelt, lemma or document of `target`."""
    # Senseval-2's key has "colorless colorless.40001" for the lexelt "colourless.a".
    if column in (target.lexelt, passage.id) or target.id.startswith(column + "."):
        return True
    word = parse_lexelt(column)
    is_same_pos = not word.pos or not target.word.pos or word.pos == target.word.pos
    return is_same_pos and fold_lemma(word.lemma) == fold_lemma(target.word.lemma)
