"""Models of evaluation runs, their predictions and studies."""

from django.conf import settings
from django.db import models

from annotation.models import Instance, Project, Sense
from annotation.models.fields import (
    OrderedJSONField,
    SenseSetField,
    TranslatableJSONField,
    TranslatableTextField,
)
from disambig.methods import METHODS


class CompleteRuns(models.Manager["Run"]):
    """The default manager of `Run`: excludes runs that are being stored or deleted."""

    def get_queryset(self) -> models.QuerySet[Run]:
        return super().get_queryset().filter(complete=True)


class Run(models.Model):
    """One evaluation of one method on a snapshot of a project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    method = models.CharField(max_length=100)
    uploaded = models.BooleanField(default=False, help_text="From another system's answer file.")
    parameters = models.JSONField(default=dict)
    protocol = models.JSONField(default=dict, help_text="The serialised evaluation protocol.")
    scored_on = TranslatableTextField(help_text="A description of the split or the folds.")
    signature = models.TextField()
    comparison_key = models.CharField(max_length=24, help_text="Equal for runs on the same data.")
    gold_version = models.TextField(help_text="A checksum of the gold, to detect changes.")
    macro = models.FloatField()
    micro = models.FloatField(help_text="Correct / all instances, which Senseval calls recall.")
    coverage = models.FloatField()
    instances = models.PositiveIntegerField()
    words = models.PositiveIntegerField()
    left_out_words = models.PositiveIntegerField(help_text="Excluded for having only one sense.")
    left_out_instances = models.PositiveIntegerField()
    gold_makeup = models.JSONField(default=dict, help_text="Gold instance counts by category.")
    intervals = models.JSONField(default=dict, help_text="Confidence interval bounds, by metric.")
    calibration = models.JSONField(default=list, help_text="One object per confidence bin.")
    not_run = OrderedJSONField(
        default=dict, help_text="The error of each baseline that could not run."
    )
    per_word = models.JSONField(default=list)
    tallies = OrderedJSONField(default=dict, help_text="Prediction counts by type of evidence.")
    notes = TranslatableJSONField(default=list)
    seconds = models.FloatField()
    complete = models.BooleanField(
        default=True, help_text="False while its predictions are being stored or deleted."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = CompleteRuns()

    def __str__(self) -> str:
        return f"{self.method} #{self.pk}"

    @property
    def is_baseline(self) -> bool:
        return not self.uploaded and self.method in METHODS and METHODS[self.method].baseline

    @property
    def is_held_out(self) -> bool:
        """Whether only the test split was scored."""
        return bool(self.scored_on == "test split")

    @property
    def precision(self) -> float:
        """Correct instances / answered instances."""
        return self.micro / self.coverage if self.coverage else 0.0

    @property
    def recall(self) -> float:
        return self.micro

    @property
    def f1(self) -> float:
        return 2 * self.micro / (1 + self.coverage)


class Prediction(models.Model):
    """A run's stored prediction for one instance, with the gold at the time of the run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions")
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="predictions")
    sense = models.ForeignKey(Sense, models.CASCADE, null=True, help_text="None if it abstained.")
    gold = SenseSetField(help_text="The gold senses when the run was scored.")
    correct = models.BooleanField()
    credit = models.FloatField(
        default=0, help_text="Below 1 if an answer file weights several senses."
    )
    confidence = models.FloatField(null=True)
    scores = OrderedJSONField(default=dict)
    evidence = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Prediction {self.pk}"


class AnswerFile(models.Model):
    """Another system's uploaded answers, stored so that they can be rescored when gold changes."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="answer_file")
    name = models.TextField()
    lines = models.JSONField(help_text="The number and the text of each line.")

    def __str__(self) -> str:
        return self.name


class Study(models.Model):
    """Many configurations evaluated on one snapshot. Stores their scores but no predictions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    title = TranslatableTextField()
    request = models.JSONField(help_text="The serialised study request.")
    gold_version = models.TextField(help_text="A checksum of the gold, to detect changes.")
    report = OrderedJSONField(help_text="The serialised study report.")
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.title)
