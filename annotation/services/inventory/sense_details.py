"""Preserve a sense's dictionary content through inventory changes."""

from annotation.db.journal import ChangeJournal
from annotation.models import Sense, SenseDetail


def copy_sense_detail(journal: ChangeJournal, sense: Sense, into: Sense) -> None:
    """Add the translations and examples of `sense` to `into`, which it is being merged into.

    Usage labels and the reading are not copied, since they need not hold for the wider sense.
    """
    if (source := SenseDetail.objects.filter(sense=sense).first()) is None:
        return
    target = SenseDetail.objects.get_or_create(sense=into)[0]
    texts = {example["text"] for example in target.examples}
    journal.update_rows(
        SenseDetail.objects.filter(pk=target.pk),
        translations=target.translations
        + [item for item in source.translations if item not in target.translations],
        examples=target.examples + [item for item in source.examples if item["text"] not in texts],
    )


def has_sense_detail(sense: Sense) -> bool:
    """Return whether deleting `sense` would delete content of the dictionary."""
    details = SenseDetail.objects.filter(sense=sense)
    return any(map(any, details.values_list("labels", "translations", "examples")))
