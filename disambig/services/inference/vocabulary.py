"""An index of a project's words, for recognising them in new text."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache
from operator import itemgetter

from django.db.models import Count, Q

from annotation.db.bulk import iter_chunks
from annotation.models import Project, Sense
from annotation.services.collocations.inner_words import load_inner_words
from annotation.services.corpus.analysers import get_analyser_config
from annotation.services.corpus.loading import load_included_compounds
from annotation.services.counters import get_dictionary_version_key, get_inventory_version
from annotation.text.analysis import analyse_passage
from annotation.text.compounds import split_token_around
from annotation.text.finder import WordFinder
from annotation.text.inner_words import InnerWordIndex
from annotation.text.languages import load_analyser
from annotation.text.model import Sentence, Tokens, Word, fold_lemma
from annotation.text.origin import has_context_tags
from annotation.text.passage import Passage
from annotation.text.tags import get_matching_tags

type WordSpan = tuple[Word, int, int]


class Vocabulary:
    """A project's words by lemma key, with the project's analyser and a word finder."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._inner_words: tuple[object, InnerWordIndex] | None = None
        self._config = get_analyser_config(project)
        self.analyser = load_analyser(self._config)
        self._is_parsed = bool(self._config.pipeline) and not (
            project.documents.exclude(source_import__analysis_key=self._config.key).exists()
        )
        self.word_ids: dict[Word, int] = {}
        self._by_key: dict[str, list[Word]] = defaultdict(list)
        self._ambiguous_words = []
        self._glosses: dict[Word, dict[str, str]] = {}
        words = project.words.annotate(offered=Count("senses", filter=Q(senses__retired=False)))
        for pk, key, lemma, pos, sense_count in words.order_by("pos").values_list(
            "pk", "key", "lemma", "pos", "offered"
        ):
            self.word_ids[word := Word(lemma, pos)] = pk
            self._by_key[key].append(word)
            if sense_count > 1:
                self._ambiguous_words.append(word)

    @cached_property
    def finder(self) -> WordFinder:
        return WordFinder(self._ambiguous_words, self.analyser, content_only=True)

    def find_words(self, sentence: Sentence, inner_words: InnerWordIndex) -> list[WordSpan]:
        """Return the ambiguous words in `sentence`, and split the tokens that one is inside."""
        spans = list(self.finder.find_words(sentence.tokens, sentence.text))
        for span in list(self.finder.find_inner_words(sentence.tokens, sentence.text, inner_words)):
            sentence.tokens = split_token_around(sentence.tokens, *span[1:], self.analyser)
            spans.append(span)
        return sorted(spans, key=itemgetter(1))

    def get_inner_words(self) -> InnerWordIndex:
        """Return the longer tokens in which the ambiguous words now count."""
        project = self._project
        version = get_dictionary_version_key(project), load_included_compounds(project)
        if (cached := self._inner_words) is None or cached[0] != version:
            index = load_inner_words(project, self.analyser, frozenset(self._ambiguous_words))
            cached = self._inner_words = version, index
        return cached[1]

    def analyse_passages(self, passages: list[Passage]) -> list[list[Sentence]]:
        """Analyse `passages` like the stored instances: with the pipeline if those are parsed."""
        documents = [analyse_passage(passage, self.analyser) for passage in passages]
        if self._is_parsed:
            from annotation.stats.reanalysis import parse_documents

            parse_documents(passages, documents, self._config)
        return documents

    def get_glosses(self, words: Collection[Word]) -> dict[Word, dict[str, str]]:
        """Return each `Sense.summary` of `words` by sense id. A word is loaded on first use."""
        loaded: dict[Word, dict[str, str]] = {w: {} for w in words if w not in self._glosses}
        words_by_id = {self.word_ids[word]: word for word in loaded if word in self.word_ids}
        for ids in iter_chunks(words_by_id):
            for sense in Sense.objects.filter(word__in=ids).defer("examples"):
                loaded[words_by_id[sense.word_id]][sense.source_id] = sense.summary
        # Request threads share this object, so add only complete entries.
        self._glosses.update(loaded)
        return {word: self._glosses[word] for word in words}

    def resolve_word(self, source_word: Word, tokens: Tokens, start: int, end: int) -> Word:
        """Return the project's word that matches `source_word`, or `source_word` if none does.

        If `source_word` has no part of speech, the tags of the `tokens` from `start` to `end`
        select among candidates.
        """
        candidates = self._by_key.get(fold_lemma(source_word.lemma), [])
        if source_word.pos:
            exact = [candidate for candidate in candidates if candidate.pos == source_word.pos]
            candidates = exact or [
                candidate
                for candidate in candidates
                if source_word.pos in get_matching_tags(candidate.pos)
            ]
        elif len(candidates) > 1 and candidates[0].pos:
            tags = {tokens.tags[index] for index in tokens.find_overlapping(start, end)}
            candidates = [
                candidate for candidate in candidates if tags & get_matching_tags(candidate.pos)
            ] or ([] if has_context_tags(tokens.origin, self.analyser.language) else candidates)
        return candidates[0] if candidates else source_word


def get_vocabulary(project: Project) -> Vocabulary:
    """Return the vocabulary of `project`, cached until its inventory or analyser changes."""
    return _build_vocabulary(
        project,
        (get_inventory_version(project), get_analyser_config(project), project.analysis_version),
    )


@lru_cache(maxsize=2)
def _build_vocabulary(project: Project, cache_key: object) -> Vocabulary:
    return Vocabulary(project)
