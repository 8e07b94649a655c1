"""Read the text around a match."""

import re
from dataclasses import dataclass
from functools import cached_property

from annotation.stats.search.matches import Match
from annotation.stats.search.scope import SearchScope
from annotation.text.metadata import Metadata
from annotation.text.model import ConcordanceLine

MAX_PARAGRAPH_SENTENCES = 10
"""On each side of a match."""
_WHITESPACE = re.compile(r"\s+")


@dataclass(eq=False)
class SearchLine:
    """A match with its context and its source."""

    scope: SearchScope
    match: Match

    def __post_init__(self) -> None:
        shard, first, last, start_trim, end_trim = self.match
        self.sentence_indices = range(shard.sentence_of[first], shard.sentence_of[last] + 1)
        texts = list(map(shard.get_sentence_text, self.sentence_indices))
        self.text = "".join(texts)
        """The sentences that the match lies in."""
        self.start = int(shard.starts[first]) + start_trim
        self.end = len(self.text) - len(texts[-1]) + int(shard.ends[last]) - end_trim

    @property
    def concordance_line(self) -> ConcordanceLine:
        return ConcordanceLine.from_span(self.text, self.start, self.end)

    def clip_context(self, width: int) -> ConcordanceLine:
        """Return the line on one row, with at most `width` characters on each side."""
        left, target, right = (_WHITESPACE.sub(" ", part) for part in self.concordance_line)
        return ConcordanceLine(
            left if len(left) <= width else f"…{left[-width:]}",
            target,
            right if len(right) <= width else f"{right[:width]}…",
        )

    @cached_property
    def document_index(self) -> int:
        """The index of the document in the shard, or 0 if that has no document boundaries."""
        if not (documents := self.match.shard.documents):
            return 0
        return int(documents.sentence_edges.searchsorted(self.sentence_indices[0], "right")) - 1

    @property
    def document_key(self) -> str:
        """Empty if the shard has no document boundaries."""
        documents = self.match.shard.documents
        return documents.get_key(self.document_index) if documents else ""

    @property
    def position(self) -> int:
        """The index of the match's first sentence in its document."""
        documents = self.match.shard.documents
        first_position = documents.first_position if documents and not self.document_index else 0
        return self.sentence_indices[0] - self.context_indices.start + first_position

    @property
    def context_indices(self) -> range:
        """The sentences that may be shown with the match: its document's, if those are known."""
        shard, index = self.match.shard, self.document_index
        if shard.documents:
            return range(*shard.documents.sentence_edges[index : index + 2])
        if shard in self.scope.shuffled_shards:
            return self.sentence_indices
        return range(len(shard.text_edges) - 1)

    @cached_property
    def metadata(self) -> Metadata:
        return self.scope.read_metadata(self.match.shard, self.document_index)

    @property
    def paragraph(self) -> ConcordanceLine:
        """The match with its context up to the nearest line breaks between sentences."""
        get_text, bounds = self.match.shard.get_sentence_text, self.context_indices
        first, stop = self.sentence_indices.start, self.sentence_indices.stop
        before, text = "", self.text
        for index in reversed(range(max(bounds.start, first - MAX_PARAGRAPH_SENTENCES), first)):
            if _ends_paragraph(sentence := get_text(index)):
                break
            before = sentence + before
        for index in range(stop, min(bounds.stop, stop + MAX_PARAGRAPH_SENTENCES)):
            if _ends_paragraph(text):
                break
            text += get_text(index)
        shift = len(before)
        return ConcordanceLine.from_span(before + text, self.start + shift, self.end + shift)

    def to_json(self) -> dict[str, object]:
        left, match, right = self.concordance_line
        document = self.metadata.get("id") or self.metadata.get("title", "")
        return {
            "left": left,
            "match": match,
            "right": right,
            "document": document,
            "metadata": self.metadata,
        }


def _ends_paragraph(sentence: str) -> bool:
    trailing_space = sentence[len(sentence.rstrip()) :]
    return "\n" in trailing_space or "\r" in trailing_space
