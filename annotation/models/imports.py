"""Models of imports, corpus shards and the user dictionary."""

from pathlib import Path

from django.conf import settings
from django.db import models

from annotation.models.fields import TranslatableTextField
from annotation.models.projects import Project


class Import(models.Model):
    """One import of files into a project, with the journal needed to undo it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    kind = models.CharField(max_length=16)
    files = models.JSONField(default=list)
    summary = TranslatableTextField(blank=True)
    journal = models.JSONField(
        null=True, help_text="The rollback data; None if it cannot be undone."
    )
    finished = models.BooleanField(
        default=True,
        help_text="False while being saved or undone. An interrupted import is rolled back.",
    )
    analysis_key = models.CharField(
        max_length=24,
        blank=True,
        default="unknown",
        help_text="The `AnalyserConfig.key` of its raw text.",
    )
    analysis_step = models.PositiveBigIntegerField(
        null=True,
        default=None,
        help_text="How many shards, then sentences, have `analysis_key` so far; None if all do.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.summary)


class ImportStep(models.Model):
    """The journal of what one transaction of an import added and changed."""

    source_import = models.ForeignKey(Import, models.CASCADE, related_name="steps")
    journal = models.JSONField()

    def __str__(self) -> str:
        return f"Step {self.pk}"


class Shard(models.Model):
    """A directory of arrays from which corpus counts are computed."""

    class Kind(models.TextChoices):
        TEXT = "text", "Articles or background text"
        SNIPPETS = "snippets"
        PAIRS = "pairs", "Imported pair counts"

    project = models.ForeignKey(Project, models.CASCADE, related_name="shards")
    source_import = models.ForeignKey(Import, models.CASCADE)
    kind = models.CharField(max_length=16, choices=Kind)
    directory = models.CharField(max_length=32)
    key = models.CharField(max_length=24, help_text="A hash of its content.")
    size = models.PositiveBigIntegerField(help_text="In tokens, or in pairs.")

    def __str__(self) -> str:
        return self.directory

    @property
    def path(self) -> Path:
        return Path(settings.CORPUS_ROOT) / self.directory


class UserDictionaryWord(models.Model):
    """An entry of the user dictionary, which guides segmentation. Later entries override."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="user_dictionary_words")
    lemma = models.TextField()
    pos = models.CharField(max_length=8, blank=True)
    frequency = models.PositiveBigIntegerField(
        null=True, default=None, help_text="As in a jieba dictionary, where 0 deletes the word."
    )
    tag = models.TextField(blank=True, default="", help_text="As the word list gave it.")

    def __str__(self) -> str:
        return self.lemma
