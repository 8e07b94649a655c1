"""Build running text for formats that supply only tokens."""

from annotation.formats.tag_sets import detect_tag_set
from annotation.text.languages import LANGUAGES
from annotation.text.model import Tokens
from annotation.text.optional_columns import XPOS
from annotation.text.passage import Passage
from annotation.text.tags import TAG_CODES, is_punctuation

_TAG_SAMPLE_SIZE = 300


class RunningTextBuilder:
    """Joins tokens with the separator of `language`, and records their offsets."""

    def __init__(self, language: str) -> None:
        self.tokens = Tokens()
        self.length = 0
        self._language = language
        self._separator = LANGUAGES[language].separator
        self._pending_separator = ""
        self._parts: list[str] = []
        self._sentence_first_tokens: list[int] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @property
    def is_at_line_start(self) -> bool:
        return not self._parts or self._parts[-1] == "\n"

    def add_token(self, surface: str, lemma: str, tag: str) -> tuple[int, int]:
        """Append a token and return its start and end offsets."""
        start = self.length + len(self._pending_separator)
        self._parts.append(self._pending_separator + surface)
        self._pending_separator = self._separator
        self.length = start + len(surface)
        self.tokens.add_token(start, self.length, lemma, tag)
        return start, self.length

    def set_separator(self, separator: str) -> None:
        """Put `separator`, which may be empty, before the next token."""
        self._pending_separator = separator

    def end_line(self) -> None:
        """Append a line break, unless the line is empty."""
        if not self.is_at_line_start:
            self._parts.append("\n")
            self.length += 1
        self._pending_separator = ""

    def end_sentence(self) -> None:
        """Start a new sentence at the next token. If never called, the analyser splits them."""
        self._sentence_first_tokens.append(len(self.tokens))

    def build_passage(self, document_id: str) -> Passage:
        """Return the text and tokens as a passage, with the file's tags as the column `XPOS`."""
        edges = [*self.tokens.starts, self.length]
        ends = [edges[index] for index in dict.fromkeys(self._sentence_first_tokens) if index]
        passage = Passage(self.text, document_id, tokens=self.tokens, sentence_ends=ends or None)
        if any(tag and tag not in TAG_CODES for tag in set(self.tokens.tags)):
            self.tokens.optional_columns[XPOS] = [tag or None for tag in self.tokens.tags]
        return passage


def map_file_tags(passage: Passage, language: str) -> Passage:
    """Replace the tags of `passage` with coarse ones if their tag set is known, and return it."""
    if tokens := passage.tokens:
        sample = zip(tokens.starts, tokens.ends, tokens.tags[:_TAG_SAMPLE_SIZE], strict=False)
        word_tags = (
            tag for start, end, tag in sample if tag and not is_punctuation(passage.text[start:end])
        )
        if tag_set := detect_tag_set(language, word_tags):
            tokens.tags = list(map(tag_set.map_tag, tokens.tags))
    return passage
