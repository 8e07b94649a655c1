"""Models of the sense inventory."""

from django.db import models

from annotation.models.fields import TranslatableTextField
from annotation.models.projects import Project
from annotation.text import model as text


class Word(models.Model):
    """A lemma with an optional part of speech."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="words", db_index=False)
    lemma = models.TextField()
    key = models.TextField(help_text="The normalised lemma, for lookups.")
    pos = models.CharField(max_length=8, blank=True)
    lexelt = models.TextField(blank=True, help_text="Its name in a lexical-sample file.")
    guidelines = models.TextField(blank=True, help_text="How to tell its senses apart.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key", "pos"], name="one_word")]

    def __str__(self) -> str:
        return str(self.to_text_model())

    def to_text_model(self) -> text.Word:
        """Return the Django-free representation of this word."""
        return text.Word(self.lemma, self.pos)


class Sense(models.Model):
    """One sense of a word. A sense that has been used is retired or merged, never deleted."""

    word = models.ForeignKey(Word, models.CASCADE, related_name="senses", db_index=False)
    source_id = models.TextField(help_text="Its id in the user's files.")
    number = models.PositiveIntegerField(help_text="1-based. Sets its order, shortcut and colour.")
    gloss = models.TextField(blank=True)
    synonyms = models.JSONField(default=list)
    examples = models.JSONField(default=list)
    related = models.JSONField(default=list)
    aliases = models.JSONField(default=list, help_text="Other ids by which files may name it.")
    classes = models.JSONField(
        default=list, help_text="The names of its classes. Pages group senses by the first."
    )
    listed = models.BooleanField(default=True, help_text="False if only a label names it.")
    retired = models.BooleanField(default=False, help_text="Kept for history; no longer offered.")
    merged_into = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The active sense that replaces this one in labels submitted after a merge.",
    )
    parent = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="subsenses",
        help_text="The active sense of the same word that this one is a subsense of.",
    )

    class Meta:
        ordering = ["word_id", "number"]
        constraints = [models.UniqueConstraint(fields=["word", "source_id"], name="one_sense")]
        indexes = [
            models.Index(fields=["word"], condition=models.Q(retired=True), name="retired_senses")
        ]

    def __str__(self) -> str:
        return self.source_id

    @property
    def summary(self) -> str:
        """A short description: the gloss, else synonyms or related words, else the source id."""
        return self.gloss or " · ".join((self.synonyms or self.related)[:8]) or self.source_id

    def to_text_model(self) -> text.Sense:
        """Return the Django-free representation of this sense."""
        lists = (tuple(self.synonyms), tuple(self.examples), tuple(self.related))
        return text.Sense(self.source_id, self.gloss, *lists, listed=self.listed)


class SenseMap(models.Model):
    """An imported sense map. It also covers senses that only another system's answers name."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    source_import = models.ForeignKey("annotation.Import", models.CASCADE, related_name="+")
    coarse_ids = models.JSONField(help_text="The id of the coarse-grained sense, by sense id.")

    def __str__(self) -> str:
        return f"Sense map {self.pk}"


class Undo(models.Model):
    """The data needed to revert an inventory change. It is deleted when the change is undone."""

    event = models.OneToOneField("annotation.Event", models.CASCADE, primary_key=True)
    steps = models.JSONField(help_text="The journal of the values that were overwritten.")
    added = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+")
    split_from = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+")
    review_reason = TranslatableTextField(
        blank=True, help_text="The `Instance.review_reason` that the change set."
    )

    def __str__(self) -> str:
        return f"Undo {self.pk}"
