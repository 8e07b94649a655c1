"""The options of a frequency or keyword list. Importing this module does not load numpy."""

from dataclasses import dataclass

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.tags import TAGS, parse_pos

KEYNESS_MEASURES = {"log-likelihood": _("Log-likelihood"), "simple-maths": _("Simple maths")}
MISSING_PARTS = {"senses": _("Without senses"), "entry": _("Without an entry")}


@dataclass(frozen=True, slots=True)
class FrequencyRequest:
    pos: str = ""
    """A tag or its name. If empty, all but punctuation and split digits are listed."""
    contains: str = ""
    """Part of the lemma. A leading or trailing `*` anchors the other end: `*化` is a suffix."""
    where: tuple[str, ...] = ()
    """Conditions on documents, for `parse_metadata_filter`."""
    min_count: int = 1
    keyness: str = ""
    """One of `KEYNESS_MEASURES`, to rank the words of `where` against the other documents."""

    def __post_init__(self) -> None:
        if self.tag is None:
            raise Refusal(
                _(
                    '"{pos}" is not a part of speech. Choose from: {names}.',
                    pos=self.pos,
                    names=format_list(TAGS),
                )
            )
        if self.keyness and self.keyness not in KEYNESS_MEASURES:
            names = format_list(KEYNESS_MEASURES)
            raise Refusal(_("Keywords are ranked by one of: {names}.", names=names))
        if self.keyness and not any(map(str.strip, self.where)):
            raise Refusal(
                _(
                    "Keywords compare some documents with the rest. Select them with a condition "
                    "such as date=1998-01."
                )
            )

    @property
    def tag(self) -> str | None:
        return parse_pos(self.pos.strip())
