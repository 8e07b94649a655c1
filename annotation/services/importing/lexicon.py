"""Match the words and senses in imported files to the project's, and add the missing ones."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from annotation.core.i18n import format_truncated_list, join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.db.bulk import dump_json, iter_chunks
from annotation.errors import Refusal
from annotation.formats.rows import RoundedDecimal
from annotation.models import Sense, Word
from annotation.services.importing.context import ImportContext
from annotation.text import model as text
from annotation.text.languages import get_analyser
from annotation.text.tags import get_matching_tags

SENSE_LIST_FIELDS = ("synonyms", "examples", "related", "aliases", "classes")
_MAX_NAME_LENGTH = 500
"""PostgreSQL cannot index a value longer than 2,700 bytes."""


@dataclass(eq=False, slots=True)
class LexiconWord:
    """A stored or new word, with its senses' ids by source id."""

    lemma: str
    pos: str
    pk: int
    """Negative for a word that is not saved yet. The same applies to sense ids."""
    lexelt: str = ""
    senses: dict[str, int] = field(default_factory=dict)
    listed: bool = False
    """Whether an inventory lists the word."""
    retired_sense_ids: set[int] = field(default_factory=set)
    merged_into: dict[int, int] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    """Maps the other ids of the stored senses to their source ids."""

    def find_source_id(self, name: str) -> str | None:
        """Return the source id of the sense that `name` is a spelling of, or None."""
        # Files often omit the final symbol of a CiLin code.
        spellings: tuple[str, ...] = (name, name + "=", name + "#", name + "@")
        if self.listed and name not in self.senses:
            # pandas writes sense 2 as 2.0, and an input method may type it as the full-width ２.
            spellings += (unicodedata.normalize("NFKC", name), re.sub(r"^(\d+)\.0$", r"\1", name))
        matches = (spelling for spelling in spellings if spelling in self.senses)
        return next(matches, None) or self.aliases.get(name)

    def resolve_sense_ids(self, names: Iterable[str]) -> list[int]:
        """Return the ids of the senses in `names`, following merges to the surviving sense."""
        ids = []
        for name in names:
            pk = self.senses[self.find_source_id(name) or name]
            while pk in self.merged_into:
                pk = self.merged_into[pk]
            ids.append(pk)
        return ids

    def find_sense_error(self, names: Iterable[str]) -> str:
        """Return an error message if one of `names` is retired or may be rounded, or else ""."""
        for name in names:
            if isinstance(name, RoundedDecimal) and name + "0" in self.senses:
                cause = _('"{word}" has a sense {name}0.', word=self.lemma, name=str(name))
                return join_sentences(cause, format_rounding_hint(name))
            if (
                self.retired_sense_ids
                and self.resolve_sense_ids([name])[0] in self.retired_sense_ids
            ):
                return _(
                    'the sense "{name}" of "{word}" is retired. Restore it, or name another.',
                    name=str(name),
                    word=self.lemma,
                )
        return ""


class ImportLexicon:
    """An in-memory index of the words that an import uses, with its unsaved words and senses."""

    def __init__(self, context: ImportContext) -> None:
        self.saved_word_ids: dict[int, int] = {}
        """Maps a new word's negative id to its stored id. `saved_sense_ids` does so for senses."""
        self.saved_sense_ids: dict[int, int] = {}
        self._context = context
        self._words_by_key: dict[str, list[LexiconWord]] = defaultdict(list)
        self._new_words: list[LexiconWord] = []
        self._new_senses: list[tuple[LexiconWord, int, text.Sense]] = []
        self._analyser = get_analyser(context.project.language)
        self._words_by_id: dict[int, LexiconWord] = {}
        self._loaded_lemmas: set[str] = set()

    def load_lemmas(self, lemmas: Iterable[str]) -> None:
        """Load the stored words and senses of `lemmas`. Call this before looking them up."""
        project, new_lemmas = self._context.project, set(lemmas) - self._loaded_lemmas
        self._loaded_lemmas |= new_lemmas
        spellings = {form for lemma in new_lemmas for form in self._get_lemma_keys(lemma)}
        for keys in iter_chunks(
            [key for key in spellings if project.pk and not self._words_by_key[key]]
        ):
            words = self._words_by_id
            stored_words = project.words.filter(key__in=keys).order_by("key", "pos")
            for pk, key, lemma, pos in stored_words.values_list("pk", "key", "lemma", "pos"):
                words[pk] = LexiconWord(lemma, pos, pk)
                self._words_by_key[key].append(words[pk])
            senses = Sense.objects.filter(word__in=stored_words.order_by())
            for pk, word, source_id, listed, retired, merged_into, aliases in senses.values_list(
                "pk", "word", "source_id", "listed", "retired", "merged_into", "aliases"
            ):
                for alias in aliases:
                    words[word].aliases[alias] = source_id
                words[word].senses[source_id] = pk
                words[word].listed |= listed
                if merged_into:
                    words[word].merged_into[pk] = merged_into
                elif retired:
                    words[word].retired_sense_ids.add(pk)

    def _get_lemma_keys(self, lemma: str) -> tuple[str, str]:
        """Return the keys of `lemma` as written and as normalised (Traditional to Simplified)."""
        return text.fold_lemma(lemma), text.fold_lemma(self._analyser.normalise_lemma(lemma))

    def get_stored_word(self, pk: int) -> LexiconWord:
        return self._words_by_id[pk]

    def get_words_by_lemma(self, lemma: str) -> list[LexiconWord]:
        return self._words_by_key[text.fold_lemma(lemma)]

    def add_word(self, word: text.Word, lexelt: str = "") -> LexiconWord:
        """Register `word` as new, with a negative id."""
        check_name_length(text.fold_lemma(word.lemma))
        lexicon_word = LexiconWord(*word, -1 - len(self._new_words), lexelt)
        self.get_words_by_lemma(word.lemma).append(lexicon_word)
        self._new_words.append(lexicon_word)
        return lexicon_word

    def add_sense(self, word: LexiconWord, sense: text.Sense) -> None:
        """Register `sense` as a new sense of `word`, with a negative id."""
        check_name_length(sense.id)
        word.senses[sense.id] = -1 - len(self._new_senses)
        self._new_senses.append((word, len(word.senses), sense))

    def resolve_word(
        self,
        word: text.Word,
        senses: Iterable[str],
        get_token_tag: Callable[[], str] = str,
        lexelt: str = "",
        gloss: str = "",
    ) -> LexiconWord | None:
        """Return the lexicon word for `word`, adding it and any of `senses` that are missing.

        If `word` has no part of speech, `senses` and then `get_token_tag` choose among the
        candidates. Returns None if several still match.
        """
        candidates = self.get_words_by_lemma(word.lemma) or [
            lexicon_word
            for lexicon_word in self._words_by_key[self._get_lemma_keys(word.lemma)[1]]
            if lexicon_word.listed
        ]
        matches = [candidate for candidate in candidates if candidate.pos == word.pos]
        if not matches and word.pos:
            matches = [
                candidate
                for candidate in candidates
                if not candidate.pos or word.pos in get_matching_tags(candidate.pos)
            ]
        elif not matches:
            matches = candidates
            if len(matches) > 1:
                matches = [
                    candidate
                    for candidate in candidates
                    if any(map(candidate.find_source_id, senses))
                ] or candidates
            if len(matches) > 1:
                matches = [
                    candidate
                    for candidate in matches
                    if get_token_tag() in get_matching_tags(candidate.pos)
                ] or matches
            if len(matches) > 1:
                return None
        lexicon_word = matches[0] if matches else self.add_word(word, lexelt)
        self.add_missing_senses(lexicon_word, senses, gloss)
        return lexicon_word

    def add_missing_senses(self, word: LexiconWord, senses: Iterable[str], gloss: str = "") -> None:
        """Add each of `senses` that `word` lacks, as an unlisted sense."""
        for name in senses:
            if word.find_source_id(name) is None:
                self.add_sense(word, text.Sense(str(name), gloss, listed=False))

    def save(self) -> None:
        """Save the new words and senses within the current step."""
        self._save_words(self._new_words)
        self._save_senses(self._new_senses)

    def save_in_steps(self) -> None:
        """Save the new words and senses in steps of their own, and report the unlisted senses."""
        report = self._context.report
        report.added.update({"word": 0, "sense": 0})
        self._context.make_step_writer(self._save_words)(self._new_words)
        self._context.make_step_writer(self._save_senses)(self._new_senses)
        if unlisted_senses := [
            f"{word.lemma} {sense.id}" for word, _, sense in self._new_senses if not sense.listed
        ]:
            report.notes.append(
                ngettext(
                    "Added {n:,} sense that the labels name and the inventory lacked: {names}.",
                    "Added {n:,} senses that the labels name and the inventory lacked: {names}.",
                    len(unlisted_senses),
                    names=format_truncated_list(unlisted_senses),
                )
            )

    def _save_words(self, words: list[LexiconWord]) -> None:
        context = self._context
        rows = [(word.lemma, text.fold_lemma(word.lemma), word.pos, word.lexelt) for word in words]
        ids = context.journal.insert_rows(
            Word, "lemma key pos lexelt", rows, project=context.project
        )
        self.saved_word_ids.update(zip((word.pk for word in words), ids, strict=True))
        context.report.added["word"] += len(ids)

    def _save_senses(self, senses: list[tuple[LexiconWord, int, text.Sense]]) -> None:
        word_ids = self.saved_word_ids
        rows = [
            (
                word_ids.get(word.pk, word.pk),
                number,
                sense.id,
                sense.gloss,
                *(dump_json(getattr(sense, name)) for name in SENSE_LIST_FIELDS),
                sense.listed,
            )
            for word, number, sense in senses
        ]
        columns = f"word number source_id gloss {' '.join(SENSE_LIST_FIELDS)} listed"
        ids = self._context.journal.insert_rows(Sense, columns, rows)
        self.saved_sense_ids.update(
            zip((word.senses[sense.id] for word, _, sense in senses), ids, strict=True)
        )
        self._context.report.added["sense"] += len(ids)


def check_name_length(name: str) -> None:
    """Raise `Refusal` if the lemma or id `name` is too long to index."""
    if len(name) > _MAX_NAME_LENGTH:
        raise Refusal(
            _(
                '"{opening}…" is too long for a word or an id, which has up to {n} characters.',
                opening=name[:20],
                n=_MAX_NAME_LENGTH,
            )
        )


def format_rounding_hint(name: str) -> str:
    """Return advice for the sense id `name`, whose trailing zero a spreadsheet may have dropped."""
    return _(
        "A spreadsheet turns {name}0 into {name}: format the column as Text and type it again.",
        name=str(name),
    )


def format_ambiguous_lemma_error(lemma: str) -> str:
    """Return the error message for a `lemma` that matches several parts of speech."""
    return _(
        'the inventory has "{word}" under several parts of speech. Say which in "pos".', word=lemma
    )
