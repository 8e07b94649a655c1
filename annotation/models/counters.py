"""Counters and caches derived from other tables, so that no page scans a whole project.

Triggers maintain the counters: see annotation/db/triggers.py. Several rows may share a key, so
always sum them.
"""
# ruff: noqa: DJ008

from typing import Any

from django.db import models

from annotation.models.corpus import Instance
from annotation.models.inventory import Word
from annotation.models.labels import Gold
from annotation.models.projects import Member, Project

# No database constraint: triggers write these rows while the referenced rows are being deleted.
_UNCONSTRAINED_FOREIGN_KEY: dict[str, Any] = {
    "on_delete": models.DO_NOTHING,
    "db_constraint": False,
    "related_name": "+",
}


class Derived(models.Model):
    """Base class of the tables whose rows can be recomputed from other tables."""

    project = models.ForeignKey(Project, db_index=False, **_UNCONSTRAINED_FOREIGN_KEY)
    project_id: int

    class Meta:
        abstract = True


class InstanceCounter(Derived):
    """Instance counts by split, state and plan membership."""

    split = models.TextField()
    state = models.CharField(max_length=16, choices=Instance.State)
    planned = models.BooleanField()
    count = models.BigIntegerField()
    words = models.BigIntegerField(default=0, help_text="A checksum of the instances' word ids.")


class GoldCounter(Derived):
    """Gold counts by split, source and eligibility as a check item."""

    split = models.TextField()
    source = models.CharField(max_length=16, choices=Gold.Source)
    checkable = models.BooleanField(
        default=False, help_text="In the gold state, unplanned, and not reserved as an example."
    )
    count = models.BigIntegerField()
    times = models.BigIntegerField(help_text="A checksum of `Gold.updated_at`.")


class LabelCounter(Derived):
    """Label counts and labelling time by member."""

    member = models.ForeignKey(Member, db_index=False, **_UNCONSTRAINED_FOREIGN_KEY)
    count = models.BigIntegerField()
    timed = models.BigIntegerField()
    milliseconds = models.BigIntegerField()


class SenseCounter(Derived):
    """Sense counts and a change counter, by retired flag."""

    retired = models.BooleanField()
    count = models.BigIntegerField()
    ids = models.BigIntegerField(help_text="The sum of the sense ids, as a checksum.")
    changes = models.BigIntegerField()


class EntryCounter(Derived):
    """Dictionary entry counts and a change counter, by status."""

    status = models.CharField(max_length=16)
    count = models.BigIntegerField()
    changes = models.BigIntegerField()


class GoldChanges(Derived):
    """A counter per word that increases whenever its gold changes."""

    word = models.ForeignKey(Word, db_index=False, **_UNCONSTRAINED_FOREIGN_KEY)
    changes = models.BigIntegerField()


class CachedWordStatistics(Derived):
    """The cached result of an expensive computation, valid while `cache_key` is unchanged."""

    word = models.ForeignKey(Word, db_index=False, **_UNCONSTRAINED_FOREIGN_KEY)
    name = models.CharField(max_length=16)
    cache_key = models.CharField(max_length=24)
    statistics = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name", "word"], name="one_cached_statistics"
            )
        ]


class StaleAgreement(Derived):
    """Marks a word whose labels have changed since its agreement was computed."""

    word = models.ForeignKey(Word, db_index=False, **_UNCONSTRAINED_FOREIGN_KEY)
    changes = models.BigIntegerField()


class WordAgreement(Derived):
    """Agreement measures of a word that has an instance labelled by at least two members."""

    word = models.OneToOneField(Word, primary_key=True, **_UNCONSTRAINED_FOREIGN_KEY)
    word_id: int
    instances = models.PositiveIntegerField()
    observed = models.FloatField()
    cohen_kappa = models.FloatField(null=True)
    fleiss_kappa = models.FloatField(null=True)
    alpha = models.FloatField(null=True)
    most_confused = models.PositiveIntegerField(help_text="The count of its first confusion.")
    confusions = models.JSONField(help_text="(count, answer, answer) triples, by descending count.")
    sums = models.JSONField(help_text="Its contribution to `ProjectAgreement.sums`.")

    class Meta:
        indexes = [
            models.Index(fields=["project", "observed", "word", "fleiss_kappa"]),
            models.Index(fields=["project", "-most_confused", "word"]),
        ]


class ProjectAgreement(Derived):
    """The totals of a project's `WordAgreement.sums`, with a revision for optimistic locking."""

    project = models.OneToOneField(Project, primary_key=True, **_UNCONSTRAINED_FOREIGN_KEY)
    sums = models.JSONField(default=list, help_text="The element-wise total of the words' sums.")
    revision = models.BigIntegerField(default=0)
