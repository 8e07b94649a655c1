"""The model of a curator's choice to count a word inside a longer token."""

from django.db import models

from annotation.models.projects import Project


class IncludedCompound(models.Model):
    """A token lemma in which a headword counts as an occurrence: 打电话 for 打.

    It names no `Word`, because a lemma needs no senses to have collocations.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    headword = models.TextField(help_text="As `text.compounds.get_headword_key` spells it.")
    lemma = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "headword", "lemma"], name="one_compound")
        ]

    def __str__(self) -> str:
        return self.lemma
