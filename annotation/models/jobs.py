"""The model of background jobs."""

from django.conf import settings
from django.db import models

from annotation.core.i18n import make_message as _
from annotation.models.fields import TranslatableJSONField
from annotation.models.projects import Project
from annotation.models.querysets import JobQuerySet


class Job(models.Model):
    """The progress and result of a background task, which the task queue does not track."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    title = TranslatableJSONField(default=str)
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    fraction = models.FloatField(default=0)
    message = TranslatableJSONField(default=str, help_text="The current step, then the outcome.")
    cancel_requested = models.BooleanField(default=False)
    starts_left = models.PositiveSmallIntegerField(default=1)
    notes = TranslatableJSONField(default=list)
    next_url = models.TextField(blank=True, help_text="The URL of its result.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return str(self.title)

    @property
    def finished(self) -> bool:
        return self.state not in (self.State.WAITING, self.State.RUNNING)
