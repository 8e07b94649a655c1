"""Choose the headword that search lines are used for, and find it in each match.

Importing this module loads numpy.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.models import Member, Sense, Word
from annotation.services.corpus.word_queries import load_words_with_active_senses
from annotation.services.search.results import ProjectSearch
from annotation.stats.search.cql_parser import parse_cql
from annotation.stats.search.lexicon import fold_characters, get_lexicon
from annotation.stats.search.lines import SearchLine
from annotation.stats.search.regular_expressions import list_literals
from annotation.stats.search.syntax import iter_comparisons
from annotation.text.finder import WordFinder
from annotation.text.model import Tokens, fold_lemma
from annotation.text.model import Word as TextWord
from annotation.text.tags import TAGS, get_matching_tags, is_punctuation

_MAX_HEADWORDS = 6


class HeadwordChoice(NamedTuple):
    lemma: str = ""
    """If empty, each match is its own headword."""
    sense: Sense | None = None


class Target(NamedTuple):
    """The headword in a line, with offsets in the line's first sentence."""

    line: SearchLine
    word: Word
    """Unsaved if the inventory lacks it."""
    start: int
    end: int


def list_headword_choices(search: ProjectSearch) -> list[HeadwordChoice]:
    """Return the words that the query names, those of the inventory first, with their senses."""
    lemmas = list(dict.fromkeys(_list_query_lemmas(search)))
    words = search.project.words.filter(key__in=map(fold_lemma, lemmas)).order_by("pos")
    senses_by_key: dict[str, list[Sense]] = defaultdict(list)
    for word in load_words_with_active_senses(words.values_list("pk", flat=True)):
        senses_by_key[word.key] += word.senses.all()
    lemmas.sort(key=lambda lemma: (not senses_by_key.get(fold_lemma(lemma)),))
    can_create = bool(search.member and search.member.can_curate)
    usable_lemmas = [lemma for lemma in lemmas if can_create or fold_lemma(lemma) in senses_by_key]
    return [
        HeadwordChoice(lemma, sense)
        for lemma in usable_lemmas[:_MAX_HEADWORDS]
        for sense in (None, *senses_by_key.get(fold_lemma(lemma), ()))
    ] + [HeadwordChoice()]


def _list_query_lemmas(search: ProjectSearch) -> list[str]:
    analyser, request = search.scope.corpus.analyser, search.request
    if request.cql.strip():
        return [
            literal
            for comparison in iter_comparisons(parse_cql(request.cql).pattern)
            if comparison.name in ("lemma", "word")
            for literal in (list_literals(comparison) or ())[:_MAX_HEADWORDS]
            if not is_punctuation(literal)
        ]
    pieces = [" ".join(piece.split()) for piece in request.text.replace("＊", "*").split("*")]
    pieces = [piece for piece in pieces if not is_punctuation(piece)]
    lemmas = [analyser.infer_headword(piece, 0, len(piece)) for piece in pieces]
    lemmas += [lemma for piece in pieces for lemma in analyser.extract_content_lemmas(piece)]
    # The headword may be part of one token, as 打 is of 打电话.
    parts = [
        piece[start:end]
        for piece in pieces
        if not analyser.separator and len(piece) <= 8
        for start in range(len(piece))
        for end in range(len(piece), start, -1)
    ]
    keys = set(search.project.words.filter(key__in=parts).values_list("key", flat=True))
    return lemmas + [part for part in parts if part in keys]


def find_targets(
    search: ProjectSearch, lines: Sequence[SearchLine], choice: HeadwordChoice
) -> list[Target]:
    """Return the headword of `choice` in each of `lines` whose match contains it."""
    corpus, lemma = search.scope.corpus, choice.lemma.strip()
    finder = WordFinder([TextWord(lemma)] if lemma else [], corpus.analyser)
    strings, rows = get_lexicon(corpus).strings, []
    for line in lines:
        shard, first, last, start_trim, end_trim = line.match
        if len(line.sentence_indices) > 1:
            last = int(shard.token_edges[line.sentence_indices[0] + 1]) - 1
        span = slice(first, last + 1)
        tokens = Tokens(
            shard.starts[span].tolist(),
            shard.ends[span].tolist(),
            [strings[index] for index in corpus.get_id_map(shard)[shard.lemmas[span]].tolist()],
            [TAGS[code] for code in shard.tags[span].tolist()],
        )
        start, end = line.start, min(line.end, tokens.ends[-1])
        if lemma:
            start, end = _find_lemma(search, finder, lemma, line.text, tokens, range(start, end))
        if start >= end:
            continue
        if start_trim or end_trim:
            own_lemma = corpus.analyser.normalise_lemma(line.text[start:end])
        elif len(tokens) > 1:
            own_lemma = corpus.analyser.infer_headword(line.text, start, end)
        else:
            own_lemma = tokens.lemmas[0]
        tag = tokens.tags[tokens.find_overlapping(start, end).start]
        rows.append((line, lemma or own_lemma, tag, start, end))
    words_by_key = _load_words(search, {row[1] for row in rows})
    return [
        Target(
            line,
            choice.sense.word
            if choice.sense
            else _choose_word(words_by_key[fold_lemma(name)], tag),
            start,
            end,
        )
        for line, name, tag, start, end in rows
    ]


def _find_lemma(
    search: ProjectSearch, finder: WordFinder, lemma: str, text: str, tokens: Tokens, span: range
) -> tuple[int, int]:
    """Return the offsets of `lemma` among `tokens`, or as a string in `span`, or else (0, 0)."""
    for __, start, end in finder.find_words(tokens, text):
        return start, end
    normalise = search.scope.corpus.analyser.normalise_lemma
    match_text, needle = text[span.start : span.stop], lemma.replace("_", " ")
    for haystack, string in (match_text, needle), (normalise(match_text), normalise(needle)):
        offset = fold_characters(haystack).find(fold_characters(string))
        if offset >= 0 and len(haystack) == len(match_text):
            return span.start + offset, span.start + offset + len(string)
    return 0, 0


def _load_words(search: ProjectSearch, lemmas: set[str]) -> dict[str, list[Word]]:
    """Return the words for each key of `lemmas`: those of the inventory, or an unsaved one."""
    lemma_by_key = {fold_lemma(lemma): lemma for lemma in sorted(lemmas)}
    words_by_key = defaultdict(list)
    for keys in iter_chunks(lemma_by_key):
        for word in search.project.words.filter(key__in=keys).order_by("-pos"):
            words_by_key[word.key].append(word)
    return {
        key: words_by_key[key] or [Word(project=search.project, lemma=lemma, key=key)]
        for key, lemma in lemma_by_key.items()
    }


def _choose_word(words: list[Word], tag: str) -> Word:
    return next((word for word in words if tag in get_matching_tags(word.pos)), words[0])


def save_new_words(member: Member, targets: Sequence[Target]) -> None:
    """Add the unsaved words of `targets` to the inventory. Refuses empty `targets`."""
    if not targets:
        raise Refusal(_("The headword is in none of these matches."))
    for word in (target.word for target in targets):
        if word.pk:
            continue
        if not member.can_curate:
            raise Refusal(
                _('The inventory has no "{lemma}". A curator can add it.', lemma=word.lemma)
            )
        words = member.project.words
        word.pk = words.get_or_create(key=word.key, pos="", defaults={"lemma": word.lemma})[0].pk
        word.refresh_from_db()
