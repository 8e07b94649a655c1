"""The kinds of change that readers make to a document's text, and their descriptions."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from annotation.core.i18n import make_plural_message as ngettext


class Change(StrEnum):
    """The values are keys of the import's JSON report."""

    JOINED_LINE = "joined_lines"
    TYPESET_CHARACTER = "typeset_characters"
    RUBY = "ruby_readings"
    EDITORIAL_NOTE = "editorial_notes"
    FRONT_OR_BACK_MATTER = "front_and_back_matter_lines"
    PAGE_FURNITURE = "headers_and_footers"
    BOILERPLATE = "boilerplate_elements"
    CODE_BLOCK = "code_blocks"
    TRACKED_CHANGE = "tracked_changes"
    FOOTNOTE = "footnotes"


ChangeCounts = Counter[Change]

_DESCRIPTIONS: dict[Change, Callable[[int], str]] = {
    Change.JOINED_LINE: lambda n: ngettext(
        "Joined {n:,} line that only the layout had broken.",
        "Joined {n:,} lines that only the layout had broken.",
        n,
    ),
    Change.TYPESET_CHARACTER: lambda n: ngettext(
        "Replaced {n:,} typesetting character, such as a ligature or a soft hyphen.",
        "Replaced {n:,} typesetting characters, such as ligatures and soft hyphens.",
        n,
    ),
    Change.RUBY: lambda n: ngettext(
        "Removed {n:,} ruby reading.", "Removed {n:,} ruby readings.", n
    ),
    Change.EDITORIAL_NOTE: lambda n: ngettext(
        "Removed {n:,} editorial note.", "Removed {n:,} editorial notes.", n
    ),
    Change.FRONT_OR_BACK_MATTER: lambda n: ngettext(
        "Removed {n:,} line of a file header, table of contents or colophon.",
        "Removed {n:,} lines of file headers, tables of contents and colophons.",
        n,
    ),
    Change.PAGE_FURNITURE: lambda n: ngettext(
        "Removed {n:,} running head, footer or page number.",
        "Removed {n:,} running heads, footers and page numbers.",
        n,
    ),
    Change.BOILERPLATE: lambda n: ngettext(
        "Removed {n:,} menu, script or other element outside of the main text.",
        "Removed {n:,} menus, scripts and other elements outside of the main text.",
        n,
    ),
    Change.CODE_BLOCK: lambda n: ngettext(
        "Removed {n:,} block of program code.", "Removed {n:,} blocks of program code.", n
    ),
    Change.TRACKED_CHANGE: lambda n: ngettext(
        "Accepted {n:,} tracked change.", "Accepted {n:,} tracked changes.", n
    ),
    Change.FOOTNOTE: lambda n: ngettext(
        "Moved {n:,} footnote to the end of its document.",
        "Moved {n:,} footnotes to the ends of their documents.",
        n,
    ),
}


def describe_changes(changes: ChangeCounts) -> list[str]:
    """Return one sentence for each kind of change that occurs in `changes`."""
    return [_DESCRIPTIONS[change](changes[change]) for change in Change if changes[change]]
