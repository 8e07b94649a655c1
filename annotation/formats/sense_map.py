"""Reader of Senseval's sense maps. Each line is `sense [count parent]...`.

`count` is the number of subsenses of the `parent` after it, which only mixed-grained scores use.
"""

from collections.abc import Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.keys import split_fields
from annotation.formats.records import CoarseSense
from annotation.formats.source import Source
from annotation.text.sense_tree import format_cycle_error, list_ancestors


def can_read(source: Source) -> bool:
    rows = [fields for line in source.get_first_lines(50) if (fields := split_fields(line))]
    has_sense_keys = any(len(fields) > 1 and "%" in fields[0] for fields in rows)
    is_named_map = "map" in source.path.name.lower() and any(len(fields) > 1 for fields in rows)
    return (has_sense_keys or is_named_map) and all(map(_is_chain, rows))


def _is_chain(fields: list[str]) -> bool:
    return len(fields) % 2 == 1 and all(count.isdecimal() for count in fields[1::2])


def read_coarse_senses(source: Source) -> Iterator[CoarseSense]:
    """Yield each subsense of `source` with the sense at the top of its hierarchy."""
    parents: dict[str, str] = {}
    line_numbers: dict[str, int] = {}
    for line_number, line in source.iter_lines():
        if (fields := split_fields(line)) and not _is_chain(fields):
            cause = _("expected a sense, and then a count and a parent for each level above it.")
            raise source.make_error(line_number, cause)
        for sense, parent in zip(fields[::2], fields[2::2], strict=False):
            line_numbers[sense] = line_number
            if parents.setdefault(sense, parent) != parent:
                cause = _('an earlier line gives "{sense}" another parent.', sense=sense)
                raise source.make_error(line_number, cause)
    for sense in parents:
        ancestors = list_ancestors(parents, sense)
        if ancestors[-1] in parents:
            raise source.make_error(line_numbers[sense], format_cycle_error(sense))
        yield CoarseSense(sense, ancestors[-1])
