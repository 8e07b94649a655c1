"""The model of a project's event history."""

from django.db import models
from django.utils import timezone

from annotation.models.corpus import Instance
from annotation.models.fields import TranslatableJSONField
from annotation.models.inventory import Word
from annotation.models.projects import Member, Project
from annotation.models.querysets import EventQuerySet


class EventAction(models.TextChoices):
    """What an event records. Databases and archives store the values."""

    LABEL = "label"
    COMMENT = "comment"
    ADJUDICATE = "adjudicate"
    UNDO_ADJUDICATION = "undo adjudicate"
    REQUEST_REVIEW = "send back"
    CANCEL_REVIEW = "cancel send back"
    ADD_INSTANCE = "add instance"
    EDIT_INSTANCE = "mend instance"
    DROP_GOLD = "drop gold"
    FIND_INSTANCES = "find"
    CREATE_TEST_SPLIT = "test split"
    UNDO_TEST_SPLIT = "undo test split"
    UNDO_IMPORT = "undo import"
    SET_ANALYSER = "analyser"
    EDIT_INVENTORY = "inventory"
    JUDGE_COLLOCATION = "collocation"
    EDIT_COLLOCATION_NOTE = "collocation note"
    EDIT_HEADWORD = "headword"
    COMMENT_ON_HEADWORD = "headword comment"
    START_PLAN = "plan"
    END_PLAN = "end plan"
    JOIN = "join"
    CHANGE_ROLE = "change role"


class Event(models.Model):
    """One entry in a project's append-only history."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events", db_index=False)
    member = models.ForeignKey(Member, models.SET_NULL, null=True)
    action = models.CharField(max_length=32, choices=EventAction)
    instance = models.ForeignKey(Instance, models.CASCADE, null=True, related_name="events")
    word = models.ForeignKey(Word, models.CASCADE, null=True, related_name="events")
    detail = TranslatableJSONField(default=dict)
    operation = models.UUIDField(
        null=True, unique=True, help_text="An idempotency key that the client generates."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["project", "action"])]

    def __str__(self) -> str:
        return self.action
