"""Models of what a published dictionary adds to words and senses."""

from django.db import models
from django.utils import timezone

from annotation.models.inventory import Sense, Word
from annotation.models.projects import Member
from annotation.text.dictionary import DRAFT, STATUSES


class Headword(models.Model):
    """The editorial state of a word's entry.

    A word is in the dictionary if it has this row or a collocation with a sense.
    """

    word = models.OneToOneField(Word, models.CASCADE, related_name="headword")
    reading = models.TextField(blank=True, help_text="Empty while the reading is drafted.")
    variants = models.JSONField(default=list)
    pos_label = models.TextField(blank=True, help_text="Empty for the name of `Word.pos`.")
    examples = models.JSONField(default=list, help_text="Serialised `Example`s with no sense.")
    status = models.CharField(max_length=16, choices=STATUSES, default=DRAFT)
    assignee = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.word)


class SenseDetail(models.Model):
    """The parts of a sense that only the dictionary shows. No method reads them."""

    sense = models.OneToOneField(Sense, models.CASCADE, related_name="detail")
    reading = models.TextField(blank=True)
    labels = models.JSONField(default=list)
    translations = models.JSONField(default=list)
    examples = models.JSONField(default=list, help_text="Serialised `Example`s.")
    imported_share = models.FloatField(null=True, help_text="Shown while the word has no gold.")
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.sense)
