"""Permission checks. Row-level permissions are the querysets of `annotation.models.querysets`."""

from annotation.models import Member


def can_view_all_gold(member: Member) -> bool:
    """Return whether `member` may see all gold.

    This also governs data that reveals gold: instance states, and a method's correct and wrong
    predictions.
    """
    return not member.is_blind
