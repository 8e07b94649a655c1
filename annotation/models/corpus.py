"""Models of documents, sentences and instances."""

from django.db import models

from annotation.core.i18n import make_message as _
from annotation.models.fields import TranslatableTextField
from annotation.models.imports import Import
from annotation.models.inventory import Word
from annotation.models.projects import Project
from annotation.models.querysets import InstanceQuerySet
from annotation.text import model as text
from annotation.text.metadata import Metadata


class Document(models.Model):
    """An article or snippet, whose text is its concatenated sentences.

    Background text has no rows, only shards.
    """

    class Kind(models.TextChoices):
        ARTICLE = "article"
        SNIPPET = "snippet", "The context of one instance"

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    source_import = models.ForeignKey(Import, models.CASCADE)
    kind = models.CharField(max_length=16, choices=Kind)
    source_id = models.TextField(blank=True)
    title = models.TextField(blank=True)
    fields = models.JSONField(
        default=dict, blank=True, help_text="Its metadata other than `source_id` and `title`."
    )
    key = models.CharField(max_length=24, help_text="A hash of its id and text.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_document")]
        indexes = [models.Index(fields=["project", "kind"])]

    def __str__(self) -> str:
        return self.title or self.source_id or str(_("Article {number}", number=self.pk))

    @property
    def metadata(self) -> Metadata:
        """All non-empty fields, as a shard stores them."""
        names = {"id": self.source_id, "title": self.title}
        metadata: Metadata = {name: value for name, value in names.items() if value} | self.fields
        return metadata


class Sentence(models.Model):
    """The text of one sentence, with its packed tokens."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="sentences", db_index=False)
    position = models.PositiveIntegerField()
    text = models.TextField()
    tokens = models.BinaryField(help_text="Serialised `text.model.Tokens`.")

    class Meta:
        ordering = ["document_id", "position"]
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="one_sentence")
        ]

    def __str__(self) -> str:
        return self.text


class Instance(models.Model):
    """An occurrence of a word. `start` and `end` are code point offsets into its sentence."""

    class State(models.TextChoices):
        """Derived from the labels and gold, and stored so that queue queries can use an index."""

        OPEN = "open", _("Open")
        GOLD = "gold", _("Gold")
        CONFLICT = "conflict", _("Conflict")

    project = models.ForeignKey(Project, models.CASCADE, related_name="instances", db_index=False)
    source_import = models.ForeignKey(Import, models.CASCADE, null=True)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="instances")
    word = models.ForeignKey(Word, models.CASCADE, related_name="instances", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    source_id = models.TextField(blank=True)
    split = models.TextField(default="train")
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    planned = models.BooleanField(default=False, help_text="Whether the current plan includes it.")
    required = models.PositiveSmallIntegerField(
        default=0, help_text="The required label count; 0 uses `Project.labels_required`."
    )
    review_reason = TranslatableTextField(
        blank=True, default="", help_text="Why it needs review; empty if it does not."
    )
    shuffle_key = models.BigIntegerField(
        help_text="A hash of its position. Queues sort by it, because file order reveals senses."
    )

    objects = InstanceQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "state", "word", "shuffle_key"]),
            # A covering index for listing and counting the instances of one word.
            models.Index(fields=["word", "shuffle_key", "state", "planned", "split"]),
            models.Index(
                fields=["project", "state", "word", "shuffle_key"],
                condition=models.Q(planned=True),
                name="planned_instances",
            ),
            models.Index(
                fields=["project", "state"],
                condition=models.Q(required__gt=1),
                name="shared_instances",
            ),
            models.Index(
                fields=["project"], condition=models.Q(split="test"), name="test_instances"
            ),
        ]

    def __str__(self) -> str:
        return self.source_id or str(self.pk)

    @property
    def line(self) -> text.ConcordanceLine:
        """The concordance line: left context, target and right context."""
        return text.ConcordanceLine.from_span(self.sentence.text, self.start, self.end)
