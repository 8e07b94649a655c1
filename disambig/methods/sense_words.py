"""Sense signatures: the lemmas of a sense's gloss, synonyms and related senses."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import orjson

from annotation.core.disk_cache import DiskCache
from annotation.core.hashing import compute_digest
from annotation.text.model import Sense, Word
from annotation.version import VERSION

if TYPE_CHECKING:
    from annotation.stats.corpus import Corpus

_MIN_TEXTS_TO_CACHE = 100
"""For fewer texts, analysis is as fast as reading and writing the disk cache."""

LemmasByText = dict[str, list[str]]
"""Maps a gloss or an example to its content lemmas."""


def extract_content_lemmas(texts: Iterable[str], corpus: Corpus) -> LemmasByText:
    """Return the content lemmas of each of `texts`.

    Results are cached on disk, because analysing an inventory's glosses takes longer than ranking
    its senses.
    """
    analyser, unique_texts = corpus.analyser, list(dict.fromkeys(texts))
    if corpus.cache_directory is None or len(unique_texts) < _MIN_TEXTS_TO_CACHE:
        return {text: analyser.extract_content_lemmas(text) for text in unique_texts}
    file_name = f"glosses-{compute_digest(analyser.signature, VERSION)}.sqlite3"
    cache = DiskCache(corpus.cache_directory / file_name)
    texts_by_key = {compute_digest(text): text for text in unique_texts}
    cached = {
        texts_by_key[key]: orjson.loads(encoded)
        for key, encoded in cache.get_many(list(texts_by_key)).items()
    }
    uncached = {
        key: analyser.extract_content_lemmas(text)
        for key, text in texts_by_key.items()
        if text not in cached
    }
    cache.put_many([(key, orjson.dumps(lemmas)) for key, lemmas in uncached.items()])
    return cached | {texts_by_key[key]: lemmas for key, lemmas in uncached.items()}


def build_sense_signature(
    sense: Sense, word: Word, lemmas: LemmasByText, corpus: Corpus
) -> list[str]:
    """Return the synonyms, related words and gloss lemmas of `sense`, excluding `word` itself."""
    related_lemmas = map(corpus.analyser.normalise_lemma, (*sense.synonyms, *sense.related))
    signature = dict.fromkeys((*related_lemmas, *lemmas[sense.gloss]))
    signature.pop(corpus.analyser.normalise_lemma(word.lemma), None)
    return list(signature)
