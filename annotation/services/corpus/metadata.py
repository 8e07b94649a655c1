"""What a member may read of a document's metadata, and its citation beside a sentence."""

from annotation.models import Member
from annotation.text.metadata import Metadata, is_answer_field, sort_field_names

_CITATION_FIELDS = ("author", "source", "date")


def filter_visible_fields(member: Member | None, metadata: Metadata) -> Metadata:
    """Return the fields of `metadata` that `member` may read, in display order.

    A `member` of None is the operator.
    """
    is_blind = bool(member and member.is_blind)
    names = sort_field_names(metadata)
    return {name: metadata[name] for name in names if not (is_blind and is_answer_field(name))}


def describe_document(member: Member | None, metadata: Metadata) -> str:
    """Return a one-line citation: the title or else the id, the author, source and date.

    A blind member gets no id, because ids follow the order of a file that may be sorted by sense.
    """
    document_id = "" if member and member.is_blind else metadata.get("id", "")
    parts = (metadata.get("title") or document_id, *map(metadata.get, _CITATION_FIELDS))
    return " · ".join(filter(None, parts))
