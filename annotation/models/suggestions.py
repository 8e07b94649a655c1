"""Models of machine suggestions and representative instances."""

from django.db import models

from annotation.models.corpus import Instance
from annotation.models.fields import TranslatableTextField
from annotation.models.inventory import Sense, Word
from annotation.models.querysets import SuggestionQuerySet

LOW_CONFIDENCE_THRESHOLD = 0.5
HAS_LOW_CONFIDENCE = models.Q(confidence__lte=LOW_CONFIDENCE_THRESHOLD)


class Suggestion(models.Model):
    """A predicted sense for an instance. It becomes a label only when a member accepts it."""

    class Source(models.TextChoices):
        DICTIONARY = "dictionary"
        METHOD = "method"

    instance = models.ForeignKey(
        Instance, models.CASCADE, related_name="suggestions", db_index=False
    )
    source = models.CharField(max_length=16, choices=Source)
    sense = models.ForeignKey(Sense, models.CASCADE, db_index=False)
    confidence = models.FloatField(help_text="From 0 to 1.")
    reason = TranslatableTextField(blank=True, help_text="A short explanation for the annotator.")

    objects = SuggestionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["instance", "source"], name="one_suggestion")
        ]
        indexes = [
            models.Index(fields=["sense", "confidence", "instance", "source"]),
            models.Index(
                fields=["sense"], condition=HAS_LOW_CONFIDENCE, name="low_confidence_suggestions"
            ),
        ]

    def __str__(self) -> str:
        return self.reason


class RepresentativeInstance(models.Model):
    """One of a word's most representative and diverse instances, which are offered first."""

    instance = models.OneToOneField(
        Instance, models.CASCADE, primary_key=True, related_name="representative"
    )
    word = models.ForeignKey(
        Word, models.CASCADE, related_name="+", help_text="Denormalised from `instance`."
    )
    rank = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"Representative {self.rank}"
