"""Withhold the information beside the scores that would reveal gold to an annotator."""

from annotation.models import Member
from annotation.services.permissions import can_view_all_gold
from annotation.services.reports.agreement import AgreementReport, compute_agreement_report
from disambig.services.runs.snapshot import get_gold_version
from disambig.services.runs.staleness import ChangeDetector


def get_visible_gold_version(member: Member) -> str:
    """Return the project's gold version, or "" if `member` may not see all gold.

    A change of version would reveal to an annotator that their label agreed with another.
    """
    return get_gold_version(member.project) if can_view_all_gold(member) else ""


def get_visible_change_detector(member: Member) -> ChangeDetector | None:
    """Return a detector of out-of-date scores, or None if `member` may not see all gold."""
    return ChangeDetector(member.project) if can_view_all_gold(member) else None


def get_visible_agreement(member: Member) -> AgreementReport | None:
    """Return the project's agreement, or None if `member` may not see all gold.

    By reading it after each label, an annotator could infer the other annotators' labels.
    """
    return compute_agreement_report(member.project) if can_view_all_gold(member) else None
