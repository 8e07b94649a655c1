"""The description of a project's analyser, which is sent to worker processes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from annotation.core.hashing import compute_digest
from annotation.text.user_dictionary import DictionaryWord

JIEBA, SPACY = "jieba", "spacy"

ANALYSER_NAMES = {
    "zh": ("rjieba", JIEBA, SPACY),
    "ja": ("fugashi", SPACY),
    "en": ("hanta", SPACY),
}
"""The analysers of each language. The first is its default."""


class Pipeline(NamedTuple):
    """A spaCy pipeline."""

    name: str
    revision: str = ""
    """Its version and a hash of its content, or "" if this server lacks it."""
    location: str = ""
    """The directory or package that spaCy loads, or "" if this server lacks it."""
    language: str = ""


@dataclass(frozen=True, eq=False)
class AnalyserConfig:
    """Everything that determines how a project's raw text is analysed."""

    language: str
    name: str = ""
    """The analyser's name, or "" for the default of `language`."""
    words: tuple[DictionaryWord, ...] = ()
    """The user dictionary."""
    pipeline: Pipeline | None = None
    """Set if `name` is `SPACY`."""

    @cached_property
    def key(self) -> str:
        """A hash that is equal on every server for configurations that give the same analysis.

        It is "" for the default analyser without a user dictionary.
        """
        pipeline = self.pipeline and self.pipeline[:2]
        parts = self.name, self.words, pipeline
        return compute_digest(*parts) if any(parts) else ""

    @cached_property
    def segmenter_config(self) -> AnalyserConfig:
        """This configuration without its pipeline: what segments text that is not parsed."""
        return replace(self, name="", pipeline=None) if self.name == SPACY else self

    def without_words(self) -> AnalyserConfig:
        return replace(self, words=())

    def __hash__(self) -> int:
        return hash((self.language, self.key))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AnalyserConfig):
            return NotImplemented
        return (self.language, self.key, self.pipeline) == (
            other.language,
            other.key,
            other.pipeline,
        )
