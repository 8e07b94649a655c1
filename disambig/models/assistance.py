"""Models of method output that supports annotation. All of it can be recomputed."""

from django.conf import settings
from django.db import models

from annotation.core.i18n import make_message as _
from annotation.models import Instance, Project, Sense, Word
from annotation.models.fields import TranslatableJSONField


class Refresh(models.Model):
    """The refresh state of a word's suggestions."""

    class Urgency(models.IntegerChoices):
        NONE = 0, "Up to date"
        SPARE_TIME = 1, "To be encoded when the worker is idle"
        NEW_DATA = 2, "Instances or gold were imported"
        ENCODING = 3, "Being labelled, and partly encoded"
        TAGGING = 4, "Has new labels"

    word = models.OneToOneField(Word, models.CASCADE, primary_key=True, related_name="+")
    urgency = models.PositiveSmallIntegerField(choices=Urgency, db_index=True)
    since = models.DateTimeField()
    cache_key = models.CharField(
        max_length=24, blank=True, help_text="A hash of the word's data at the last refresh."
    )

    def __str__(self) -> str:
        return self.get_urgency_display()


class ClusterMember(models.Model):
    """An instance's membership in the latest clustering of its word."""

    instance = models.OneToOneField(Instance, models.CASCADE, primary_key=True, related_name="+")
    cluster = models.PositiveSmallIntegerField()
    typicality = models.FloatField(help_text="Its cosine with the cluster's centre.")

    def __str__(self) -> str:
        return f"Cluster {self.cluster}"


class LabelIssue(models.Model):
    """An instance flagged for review: its gold is suspect, or it is an outlier."""

    class Kind(models.TextChoices):
        GOLD = "gold", _("The other labels speak against its gold")
        OUTLIER = "outlier", _("It is unlike every tagged line")

    instance = models.OneToOneField(Instance, models.CASCADE, primary_key=True, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    sense = models.ForeignKey(
        Sense,
        models.CASCADE,
        related_name="+",
        help_text="The most probable sense, or that of the nearest instance.",
    )
    score = models.FloatField(help_text="Higher means more likely to be an error.")
    detected_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.get_kind_display()


class Paste(models.Model):
    """The text that a user last submitted for disambiguation in a project, with its predictions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    text = models.TextField()
    method = models.CharField(max_length=100)
    answers = models.JSONField(null=True, help_text="None until it has been tagged.")
    notes = TranslatableJSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_paste")]

    def __str__(self) -> str:
        return self.text[:40]
