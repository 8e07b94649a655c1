"""Correct a wrong prediction by adding a dictionary entry from its context."""

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.collocations.judgements import add_entry
from disambig.services.runs.evidence import EvidencePresenter


def add_entry_from_evidence(
    member: Member, evidence: EvidencePresenter, side: str, source_id: str
) -> None:
    """Add an entry that maps the instance's collocate on `side` to the sense `source_id`.

    Raises `Refusal` if there is no such collocate or sense.
    """
    collocates = {lemma_side: lemma for lemma, lemma_side in evidence.list_collocates()}
    sense = evidence.senses.get(source_id)
    if side not in collocates or sense is None:
        raise Refusal(_("Choose a collocate and a sense."))
    instance = evidence.instance
    add_entry(member, instance.word, collocates[side], side, sense, from_instance=instance)
