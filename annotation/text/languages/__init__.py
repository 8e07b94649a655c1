"""One analyser per language. Each loads its model lazily."""

from functools import lru_cache

from annotation.core.hashing import compute_digest
from annotation.text.analyser_config import JIEBA, AnalyserConfig
from annotation.text.languages.base import Analyser
from annotation.text.languages.chinese import Chinese
from annotation.text.languages.chinese_dictionaries import Jieba, RjiebaWithDictionary
from annotation.text.languages.english import English
from annotation.text.languages.japanese import Japanese
from annotation.text.model import Word
from annotation.text.user_dictionary import DictionaryWord, list_merged_words

LANGUAGES: dict[str, type[Analyser]] = {"zh": Chinese, "ja": Japanese, "en": English}


def get_analyser(language: str, words: tuple[Word, ...] = ()) -> Analyser:
    """Return the default analyser of `language`, with `words` as its user dictionary."""
    return load_analyser(
        AnalyserConfig(language, words=tuple(DictionaryWord(*word) for word in words))
    )


@lru_cache(maxsize=8)
def load_analyser(config: AnalyserConfig) -> Analyser:
    """Return the cached analyser that segments text under `config`.

    A spaCy pipeline is too slow to segment a corpus, so it gets the language's default analyser.
    """
    analyser: Analyser
    if config.language == "zh" and config.name == JIEBA:
        analyser = Jieba(config.words)
    elif config.language == "zh" and config.words:
        analyser = RjiebaWithDictionary(config.words)
    else:
        analyser = LANGUAGES[config.language](list_merged_words(config.words))
    if config.words:
        analyser.signature += f"+words#{compute_digest(config.words)[:8]}"
    if pipeline := config.pipeline:
        revision = pipeline.revision or "missing"
        analyser.signature = f"spacy/{pipeline.name}-{revision}+{analyser.signature}"
    return analyser
