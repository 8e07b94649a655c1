"""Search a project's stored sentences for the occurrences of words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple, TypedDict

from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.db.bulk import iter_chunks, write_in_batches
from annotation.models import Instance, Project, Sentence, Word
from annotation.services.collocations.inner_words import load_inner_words
from annotation.services.corpus.analysers import get_project_analyser
from annotation.text.compounds import iter_words_inside, split_token_around
from annotation.text.finder import WordFinder
from annotation.text.languages.base import Analyser
from annotation.text.model import Tokens
from annotation.text.origin_inference import refresh_old_tokens

_SENTENCE_BATCH_SIZE = 2000
_MAX_PREFILTER_WORDS = 50
_MAX_REPORTED_COMPOUNDS = 1000


class InstanceCandidate(NamedTuple):
    """An occurrence that is not yet stored. The field names are those of `Instance`."""

    shuffle_key: int
    sentence: int
    word: int
    start: int
    end: int


class CompoundCount(TypedDict):
    """How often the headword `lemma` is inside the token `compound`."""

    lemma: str
    compound: str
    count: int


def compute_instance_shuffle_key(
    document_key: str, position: int, start: int, end: int, source_id: str
) -> int:
    return compute_shuffle_key(document_key, position, start, end, source_id)


def split_stored_tokens(
    spans_by_sentence: Mapping[int, Sequence[tuple[int, int]]], analyser: Analyser
) -> None:
    """Make each (start, end) span that is inside a stored token a token of its own.

    Methods then have the rest of that token as the context of an instance with that span.
    """

    def write_sentences(ids: Sequence[int]) -> None:
        rows = Sentence.objects.select_for_update().filter(pk__in=ids).order_by("pk")
        for pk, packed in list(rows.values_list("pk", "tokens")):
            tokens = stored = Tokens.from_bytes(packed)
            for start, end in spans_by_sentence[pk]:
                tokens = split_token_around(tokens, start, end, analyser)
            if tokens is not stored:
                Sentence.objects.filter(pk=pk).update(tokens=tokens.to_bytes())

    write_in_batches(spans_by_sentence, write_sentences)


class OccurrenceSearch:
    """One search for `words`. `only_inner` limits it to occurrences inside longer tokens."""

    def __init__(
        self, project: Project, words: list[Word], content_only: bool, only_inner: bool
    ) -> None:
        self._analyser = analyser = get_project_analyser(project)
        self._word_ids = {word.to_text_model(): word.pk for word in words}
        self._finder = WordFinder(() if only_inner else self._word_ids, analyser, content_only)
        self._inner_words = load_inner_words(project, analyser, self._word_ids)
        self._content_only = content_only
        self._lemma_counts = Counter[str]()
        self._inner_spans: set[tuple[int, int, int]] = set()
        self.matched_word_ids: set[int] = set()
        """The words that occur in the text, including occurrences that are already instances."""
        can_prefilter = len(words) <= _MAX_PREFILTER_WORDS and not analyser.has_lexemes
        # Without spaces, the first token of a word may be just its first character.
        prefixes = {
            spelling[0] if analyser.separator else spelling[0][:1]
            for word in (words if can_prefilter else ())
            for spelling in analyser.get_spellings(word.lemma)
        }
        # Packed tokens contain their lemmas as UTF-8, so most sentences are rejected without
        # unpacking.
        self._prefilter = re.compile(
            b"|".join(re.escape(prefix.encode()) for prefix in prefixes)
        ).search

    def iter_candidates(
        self, sentence_ids: list[int], progress: Progress
    ) -> Iterator[InstanceCandidate]:
        """Yield the occurrences that are not yet instances, in text order."""
        for batch_index, ids in enumerate(iter_chunks(sentence_ids, _SENTENCE_BATCH_SIZE)):
            fraction = batch_index * _SENTENCE_BATCH_SIZE / len(sentence_ids)
            progress(fraction, _("Searching the articles"))
            rows = Sentence.objects.filter(pk__in=ids).order_by("pk")
            matches = [
                (pk, *match, key, position)
                for pk, key, position, text, tokens in rows.values_list(
                    "pk", "document__key", "position", "text", "tokens"
                )
                if self._prefilter(tokens)
                for match in self._search_sentence(pk, text, Tokens.from_bytes(tokens))
            ]
            stored = Instance.objects.filter(sentence__in={row[0] for row in matches})
            stored_spans, spans_by_word = set(), defaultdict(list)
            for pk, word_id, start, end in stored.values_list("sentence", "word", "start", "end"):
                stored_spans.add((pk, start, end))
                spans_by_word[pk, word_id].append((start, end))
            for pk, start, end, word_id, key, position in matches:
                self.matched_word_ids.add(word_id)
                # A file may have marked the same occurrence with another span: 帮 for 帮了忙.
                if (pk, start, end) not in stored_spans and not any(
                    start < other_end and other_start < end
                    for other_start, other_end in spans_by_word.get((pk, word_id), ())
                ):
                    shuffle_key = compute_instance_shuffle_key(key, position, start, end, "")
                    yield InstanceCandidate(shuffle_key, pk, word_id, start, end)

    def _search_sentence(self, pk: int, text: str, stored: Tokens) -> list[tuple[int, int, int]]:
        """Return (start, end, word id) for each occurrence in the sentence `pk`."""
        tokens = refresh_old_tokens(text, stored, self._analyser)
        self._lemma_counts.update(tokens.lemmas)
        matches = list(self._finder.find_words(tokens, text))
        inner_matches = list(self._finder.find_inner_words(tokens, text, self._inner_words))
        for _word, start, end in inner_matches + (matches if tokens is not stored else []):
            self._inner_spans.add((pk, start, end))
        return sorted(
            (start, end, self._word_ids[word]) for word, start, end in matches + inner_matches
        )

    def split_candidate_tokens(self, flat_candidates: Sequence[int]) -> None:
        """Call `split_stored_tokens` for a flattened sequence of `InstanceCandidate` tuples."""
        spans_by_sentence = defaultdict(list)
        candidates = batched(flat_candidates, len(InstanceCandidate._fields), strict=True)
        for _key, pk, _word, start, end in candidates if self._inner_spans else ():
            if (pk, start, end) in self._inner_spans:
                spans_by_sentence[pk].append((start, end))
        split_stored_tokens(spans_by_sentence, self._analyser)

    def count_excluded_compounds(self) -> list[CompoundCount]:
        """Return the most frequent searched tokens that contain a word and are not included."""
        function_words = self._analyser.function_words if self._content_only else ()
        lemmas = {word.lemma for word in self._word_ids if word.lemma not in function_words}
        rows = [
            CompoundCount(lemma=lemma, compound=compound, count=self._lemma_counts[compound])
            for lemma, compound in iter_words_inside(lemmas, self._lemma_counts, self._analyser)
            if not self._inner_words.has_compound(lemma, compound)
        ]
        rows.sort(key=lambda row: (-row["count"], row["lemma"], row["compound"]))
        return rows[:_MAX_REPORTED_COMPOUNDS]
