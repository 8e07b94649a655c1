"""The input types of the running-text writers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from annotation.text.model import Sentence, Tokens
from annotation.text.optional_columns import HEAD, RELATION, Replacement
from annotation.text.passage import Metadata, Target
from annotation.text.tags import is_punctuation

_BREAKING_SPACE = re.compile(r"[^\S ]")


@dataclass(slots=True)
class TaggedSentence:
    sentence: Sentence
    targets: list[Target]
    """Offsets are relative to the sentence."""

    def build_tokens(self, covers_gaps: bool = True) -> Tokens:
        """Return tokens split at target boundaries and whitespace, with their optional columns.

        Text outside of the stored tokens becomes tokens too if `covers_gaps`, or if it is a target.
        """
        text, stored_tokens = self.sentence.text, self.sentence.tokens
        edges = {0, len(text), *stored_tokens.starts, *stored_tokens.ends}
        edges.update(edge for target in self.targets for edge in (target.start, target.end))
        edges.update(edge for match in _BREAKING_SPACE.finditer(text) for edge in match.span())
        pieces: dict[range, Tokens] = {}
        replacements: list[Replacement] = []
        for first, stop in pairwise(sorted(edges)):
            if not (surface := text[first:stop].strip()):
                continue
            start = text.index(surface, first)
            end = start + len(surface)
            if indices := stored_tokens.find_overlapping(start, end):
                index = indices.start
                if (stored_tokens.starts[index], stored_tokens.ends[index]) != (start, end):
                    if indices not in pieces:
                        replacements.append((indices, pieces.setdefault(indices, Tokens())))
                    pieces[indices].add_token(start, end, surface, stored_tokens.tags[index])
            elif covers_gaps or any(t.start < end and start < t.end for t in self.targets):
                tag = "PUNCT" if is_punctuation(surface) else "X"
                replacements.append((indices, Tokens([start], [end], [surface], [tag])))
        if HEAD in stored_tokens.optional_columns:
            for tokens in pieces.values():  # later pieces depend on the first, to keep one tree
                tokens.optional_columns = {
                    HEAD: [None, *range(-1, -len(tokens), -1)],
                    RELATION: [None, *["dep"] * (len(tokens) - 1)],
                }
        return stored_tokens.replace_tokens(replacements) if replacements else stored_tokens


@dataclass(slots=True)
class TaggedDocument:
    name: str
    is_snippet: bool
    sentences: list[TaggedSentence]
    metadata: Metadata = field(default_factory=dict)
    """The fields other than `id`."""

    def iter_contexts(self) -> Iterator[tuple[str, int, Target]]:
        """Yield (context, sentence offset in the context, target) for each target.

        The context is the whole snippet, or the target's sentence in an article.
        """
        snippet_text = (
            "".join(tagged_sentence.sentence.text for tagged_sentence in self.sentences)
            if self.is_snippet
            else ""
        )
        start = 0
        for tagged_sentence in self.sentences:
            for target in tagged_sentence.targets:
                if self.is_snippet:
                    yield snippet_text, start, target
                else:
                    text = tagged_sentence.sentence.text
                    yield text.strip(), len(text.lstrip()) - len(text), target
            start += len(tagged_sentence.sentence.text)
