"""Word list reader: one word per line, optionally with a count and a tag, as in jieba."""

import re
from collections.abc import Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.source import Source
from annotation.text.languages import LANGUAGES
from annotation.text.tags import to_coarse_tag
from annotation.text.user_dictionary import DictionaryWord

_LINE = re.compile(r"([^\t]+?)(?:\s+([0-9]+)(?:\s+([A-Za-z]+).*|\s*)|\t([A-Za-z]*).*)?")
_MAX_LINE_LENGTH = 100
_MAX_FREQUENCY = 2**53


def read_words(source: Source) -> Iterator[DictionaryWord]:
    analyser = LANGUAGES[source.language]
    for line_number, line in source.iter_lines():
        if line.startswith("#"):
            continue
        match = _LINE.fullmatch(line) if len(line) <= _MAX_LINE_LENGTH else None
        if match is None:
            raise source.make_error(
                line_number, _("this is too long for a word. Put one on each line.")
            )
        lemma, tag = match[1], match[3] or match[4] or ""
        if not analyser.separator and (tagged := re.fullmatch(r"(\S+) ([a-z]+)", lemma)):
            lemma, tag = tagged.groups()
        pos = to_coarse_tag(tag, analyser.file_tag_prefixes)
        frequency = min(int(match[2]), _MAX_FREQUENCY) if match[2] else None
        yield DictionaryWord(lemma, "" if pos == "X" else pos, frequency, tag)
