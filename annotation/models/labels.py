"""Models of labels, gold and assignments."""

from django.db import models
from django.utils import timezone

from annotation.core.i18n import make_message as _
from annotation.models.corpus import Instance
from annotation.models.fields import SenseSetField
from annotation.models.inventory import Word
from annotation.models.projects import Member
from annotation.models.querysets import GoldQuerySet, LabelQuerySet


class Special(models.TextChoices):
    """Answers that name no sense. Gold with a special tag is neither trained on nor scored."""

    NO_SENSE = "no-sense", _("No sense fits")
    EXPRESSION = "expression", _("Part of a longer expression")
    NAME = "name", _("A name")
    WRONG_WORD = "wrong-word", _("Wrong word or segmentation")


def _make_special_field() -> models.CharField[str, str]:
    return models.CharField(max_length=16, choices=Special, blank=True, default="")


class Label(models.Model):
    """A member's current answer for one instance. Earlier answers are in the history."""

    class View(models.TextChoices):
        SINGLE = "single", "One at a time"
        CONCORDANCE = "concordance"
        ARTICLE = "article"
        IMPORT = "import"
        API = "api", "HTTP API"

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="labels", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="labels")
    senses = SenseSetField()
    special = _make_special_field()
    unsure = models.BooleanField(default=False)
    view = models.CharField(max_length=16, choices=View)
    suggestion_shown = models.BooleanField(default=False)
    is_check = models.BooleanField(
        default=False, help_text="Answers a check item; never affects gold."
    )
    reviewed = models.BooleanField(default=False, help_text="Unchanged since an adjudication.")
    revised = models.BooleanField(
        default=False, db_default=False, help_text="Differs from the member's `BlindLabel`."
    )
    seconds = models.FloatField(default=0, help_text="The labelling time; 0 if unknown.")
    updated_at = models.DateTimeField(default=timezone.now)

    objects = LabelQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instance", "member"], name="one_label")]
        indexes = [
            models.Index(fields=["member"], condition=models.Q(is_check=True), name="check_labels")
        ]

    def __str__(self) -> str:
        return f"Label {self.pk}"


class BlindLabel(models.Model):
    """A copy of a label, made when its author could first see other members' labels.

    It outlives a withdrawal of the label, and applies only while the instance belongs to `word`.
    """

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    word = models.ForeignKey(Word, models.CASCADE, related_name="+")
    senses = SenseSetField()
    special = models.CharField(max_length=16, blank=True)
    unsure = models.BooleanField()
    labelled_at = models.DateTimeField(help_text="The label's `updated_at` when it was copied.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["instance", "member", "word"], name="one_blind_label")
        ]

    def __str__(self) -> str:
        return f"Blind label {self.pk}"


class Gold(models.Model):
    """The reference answer that methods are scored against. Any of its senses is correct."""

    class Source(models.TextChoices):
        LABELS = "labels", _("Labelled here")
        IMPORTED = "imported", _("Imported")
        MODEL = "model", _("Model-labelled")
        ADJUDICATED = "adjudicated", _("Adjudicated")

    instance = models.OneToOneField(Instance, models.CASCADE, primary_key=True, related_name="gold")
    senses = SenseSetField()
    special = _make_special_field()
    reviewed_label_count = models.PositiveSmallIntegerField(
        default=0, help_text="How many labels the adjudicator saw."
    )
    source = models.CharField(
        max_length=16, choices=Source, help_text="Only gold from labels changes when they do."
    )
    updated_at = models.DateTimeField(default=timezone.now)

    objects = GoldQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["senses", "instance"])]

    def __str__(self) -> str:
        return f"Gold {self.pk}"


class Assignment(models.Model):
    """An instance that was assigned to a member, or that the member skipped."""

    class State(models.TextChoices):
        HELD = "held"
        DONE = "done"
        SKIPPED = "skipped"

    instance = models.ForeignKey(
        Instance, models.CASCADE, related_name="assignments", db_index=False
    )
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=16, choices=State, default=State.HELD)
    is_check = models.BooleanField(default=False)
    renewed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["instance", "member"], name="one_assignment")
        ]
        indexes = [models.Index(fields=["member", "state"])]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"
