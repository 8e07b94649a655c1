"""Text and targets as read from a file, before analysis."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from annotation.text.metadata import Metadata as Metadata
from annotation.text.metadata import normalise_metadata
from annotation.text.model import Tokens, Word

EXTRA_FIELDS = ("split", "special", "provenance")
"""The `Target` fields for which corpus formats have no standard attribute."""


@dataclass(slots=True)
class Target:
    """An instance as read from a file. Its offsets are relative to the passage."""

    word: Word
    start: int
    end: int
    line: int
    id: str = ""
    senses: tuple[str, ...] = ()
    annotator: str = ""
    split: str = ""
    lexelt: str = ""
    special: str = ""
    """A special tag, used instead of senses."""
    unsure: bool = False
    provenance: str = ""
    """The origin of the gold label, as recorded in an export."""
    is_word_inferred: bool = False
    """Whether the analyser supplied `word`, because the file names no lemma."""


@dataclass(slots=True)
class Passage:
    """A document, or part of one, with its targets."""

    text: str
    id: str = ""
    """The id of the document that contains this text. If empty, an instance's text is a snippet."""
    title: str = ""
    targets: list[Target] = field(default_factory=list)
    tokens: Tokens | None = None
    """The file's tokens, with original or coarse tags, and "" for a missing lemma or tag."""
    sentence_ends: list[int] | None = None
    is_excerpt: bool = False
    """Whether this is the context of one instance rather than a whole document."""
    fields: Metadata = field(default_factory=dict)
    """The document's metadata other than `id` and `title`. Set it with `add_metadata`."""

    def add_metadata(self, pairs: Iterable[tuple[str, str]]) -> Passage:
        """Normalise and add the (name, value) `pairs`, and return this passage.

        A field that is already set, including the title, keeps its value.
        """
        new_fields = normalise_metadata(pairs)
        title = new_fields.pop("title", "")
        self.title, self.fields = self.title or title, new_fields | self.fields
        return self

    @property
    def metadata(self) -> Metadata:
        """The non-empty fields that a shard stores for this document."""
        fields = {"id": self.id} if self.id else {}
        if self.title:
            fields["title"] = self.title
        return fields | self.fields
