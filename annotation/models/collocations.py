"""Models of the collocation dictionary."""

from typing import Any

from django.db import models
from django.utils import timezone

from annotation.core.i18n import make_message as _
from annotation.models.inventory import Sense, Word
from annotation.models.projects import Member
from annotation.stats.entries import ADJACENT, Collocation
from annotation.text.dictionary import Example


class Entry(models.Model):
    """A dictionary entry for one collocation.

    Its status, sense, conflict flag and provenance are derived from its judgements. Candidates are
    not stored: they are computed from corpus counts.
    """

    class Status(models.TextChoices):
        SENSE = "sense", _("Has one sense")
        SEVERAL = "several", _("Has several senses")
        REJECTED = "rejected", _("Not a collocation")

    word = models.ForeignKey(Word, models.CASCADE, related_name="entries", db_index=False)
    collocate = models.TextField()
    side = models.CharField(max_length=8)
    pattern = models.CharField(max_length=16, default=ADJACENT)
    status = models.CharField(max_length=16, choices=Status, blank=True)
    sense = models.ForeignKey(Sense, models.CASCADE, null=True)
    conflict = models.BooleanField(default=False)
    model_labelled = models.BooleanField(default=False)
    note = models.TextField(blank=True)
    written_form = models.TextField(
        blank=True, default="", help_text="Empty for the commonest form in the corpus."
    )
    translations = models.JSONField(default=list)
    examples = models.JSONField(
        default=list, help_text="The texts of the examples that every member may see."
    )
    example_details = models.JSONField(
        default=list, help_text="Serialised `Example`s, with those that reveal gold."
    )
    seen = models.JSONField(
        default=list, help_text="Fingerprints of the instances whose gold its judges could see."
    )
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["word", "collocate", "side", "pattern"], name="one_entry"
            )
        ]

    def __str__(self) -> str:
        return self.collocate

    @property
    def collocation(self) -> Collocation:
        return Collocation(self.collocate, self.side, self.pattern)

    def get_examples(self) -> list[Example]:
        return combine_examples(self.examples, self.example_details)

    def set_examples(self, examples: list[Example]) -> None:
        self.examples = [example.text for example in examples if not example.reveals_gold]
        self.example_details = [example.to_json() for example in examples]


def combine_examples(texts: list[str], details: list[dict[str, Any]]) -> list[Example]:
    """Return the examples that the columns `Entry.examples` and `Entry.example_details` hold.

    The curation page adds and removes only `texts`, so a text may lack details and vice versa.
    """
    examples = {
        stored["text"]: Example.from_json(stored)
        for stored in details
        if stored["text"] in texts or stored.get("reveals_gold")
    }
    return [*examples.values(), *(Example(text) for text in texts if text not in examples)]


class Judgement(models.Model):
    """A member's current decision about a collocation, or one imported from a file."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="judgements", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, null=True, help_text="None if imported.")
    status = models.CharField(max_length=16, choices=Entry.Status)
    sense = models.ForeignKey(Sense, models.CASCADE, null=True)
    ruling = models.BooleanField(
        default=False, help_text="Whether it overrides other judgements: imported, or by a curator."
    )
    model_labelled = models.BooleanField(default=False)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "member"], name="one_judgement")]

    def __str__(self) -> str:
        return self.status

    @property
    def decision(self) -> tuple[str, int | None]:
        return self.status, self.sense_id
