"""Models of projects, their members and invitations."""

from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac

from annotation.core.i18n import make_message as _
from annotation.text.languages import LANGUAGES


class _ActiveProjectManager(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet[Project]:
        return super().get_queryset().filter(purge_at=None)


class Project(models.Model):
    """A corpus in one language, with its inventory, labels and dictionary."""

    name = models.CharField(max_length=100)
    language = models.CharField(
        max_length=8, choices=[(code, analyser.title) for code, analyser in LANGUAGES.items()]
    )
    analyser = models.CharField(
        max_length=16, blank=True, default="", help_text="Empty for the language's default."
    )
    pipeline = models.TextField(
        blank=True, default="", help_text="The name of the pipeline, if the analyser is spaCy."
    )
    analysis_version = models.PositiveIntegerField(
        default=0, help_text="A cache key, which grows whenever stored text is analysed again."
    )
    is_demo = models.BooleanField(default=False)
    show_suggestions = models.BooleanField(default=True, help_text="Off for blind gold.")
    suggest_on_test = models.BooleanField(default=False)
    labels_required = models.PositiveSmallIntegerField(
        default=0, help_text="Labels per instance in the current plan; 0 without a plan."
    )
    check_every = models.PositiveSmallIntegerField(
        default=0, help_text="The interval between an annotator's check items; 0 disables them."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    purge_at = models.DateTimeField(
        null=True, help_text="Set by soft deletion. The project can be restored until this time."
    )

    # dumpdata uses the first manager, which must therefore include deleted projects.
    with_deleted = models.Manager["Project"]()
    objects = _ActiveProjectManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(purge_at=None), name="one_project_name"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Member(models.Model):
    """A participant in a project. An annotator known only from an imported file has no user."""

    class Role(models.IntegerChoices):
        """Each role includes the permissions of all lower roles."""

        VIEWER = 1, _("Viewer")
        ANNOTATOR = 2, _("Annotator")
        CURATOR = 3, _("Curator")
        OWNER = 4, _("Owner")

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    name = models.TextField()
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return self.name

    @property
    def can_label(self) -> bool:
        return self.role >= self.Role.ANNOTATOR

    @property
    def can_curate(self) -> bool:
        return self.role >= self.Role.CURATOR

    @property
    def is_owner(self) -> bool:
        return self.role == self.Role.OWNER

    @property
    def is_blind(self) -> bool:
        """Whether gold is hidden: only from annotators.

        Viewers do not label, and curators need it.
        """
        return self.role == self.Role.ANNOTATOR


class Invitation(models.Model):
    """A single-use link for joining a project. It is deleted on use."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Member.Role)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"

    @property
    def token(self) -> str:
        """The signed token. It is never stored, so a copy of the database grants no access."""
        payload = f"{self.pk} {self.project_id} {int(self.expires_at.timestamp())}"
        signature = salted_hmac("senseloom.invitation", payload, algorithm="sha256")
        return f"{self.pk}-{signature.hexdigest()[:32]}"
