"""Reader of `word/tag` text, with People's Daily paragraph ids and [compound]nt brackets."""

import re
from collections.abc import Iterator
from itertools import groupby
from math import inf
from pathlib import PurePosixPath

from annotation.core.i18n import make_message as _
from annotation.formats.running_text import RunningTextBuilder, map_file_tags
from annotation.formats.source import Source
from annotation.text.passage import Passage

_TAGGED = re.compile(r"\S+/(?:[A-Za-z名動形助副代接連感補記][^/\s]{0,15}|[^\w/\s]{1,2})")
_PARAGRAPH_ID = re.compile(r"(\d{8}-\d\d-\d{3})-\d{3}(?:/m)?(?!\S)")


def can_read(source: Source) -> bool:
    items = [item for line in source.get_first_lines() for item in line.split()]
    # Raw Chinese or Japanese is one long item per line, and may happen to end in "km/h".
    tagged = [item for item in items if len(item) < 40 and _TAGGED.fullmatch(item)]
    return len(tagged) > max(1, 0.6 * len(items))


def read_passages(source: Source, max_length: float = inf) -> Iterator[Passage]:
    """Yield one passage per article, by paragraph id. A file without ids is one document.

    A document of more than `max_length` characters is split at a line end.
    """
    file_id = PurePosixPath(source.name).stem

    def get_article_id(numbered_line: tuple[int, str]) -> str:
        paragraph = _PARAGRAPH_ID.match(numbered_line[1])
        return paragraph[1] if paragraph else file_id

    for article_id, lines in groupby(source.iter_lines(), get_article_id):
        builder = RunningTextBuilder(source.language)
        for line_number, line in lines:
            for item in line.split()[bool(_PARAGRAPH_ID.match(line)) :]:
                surface, __, tag = item.rpartition("/")
                if not surface or not tag:
                    raise source.make_error(
                        line_number, _('"{item}" is not of the form word/tag.', item=item[:40])
                    )
                builder.add_token(surface.removeprefix("[") or "[", "", tag.partition("]")[0])
            builder.end_line()
            if builder.length > max_length:
                yield from _emit_passage(source, builder, article_id)
                builder = RunningTextBuilder(source.language)
        yield from _emit_passage(source, builder, article_id)


def _emit_passage(
    source: Source, builder: RunningTextBuilder, article_id: str
) -> Iterator[Passage]:
    if builder.tokens:
        passage = map_file_tags(builder.build_passage(article_id), source.language)
        if article_id != PurePosixPath(source.name).stem:
            passage.title = passage.text.partition("\n")[0][:80]
            date, page, __ = article_id.split("-")
            passage.add_metadata([("source", "人民日报"), ("date", date), ("page", page)])
        yield passage
