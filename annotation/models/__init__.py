"""The models of the annotation app."""

from annotation.models.accounts import LoginAttempt
from annotation.models.collocations import Entry
from annotation.models.compounds import IncludedCompound
from annotation.models.corpus import Document, Instance, Sentence
from annotation.models.counters import InstanceCounter
from annotation.models.dictionary import Headword, SenseDetail
from annotation.models.history import Event, EventAction
from annotation.models.imports import Import, Shard
from annotation.models.inventory import Sense, Word
from annotation.models.jobs import Job
from annotation.models.labels import Gold, Label
from annotation.models.projects import Member, Project
from annotation.models.suggestions import RepresentativeInstance, Suggestion

__all__ = [
    "Document",
    "Entry",
    "Event",
    "EventAction",
    "Gold",
    "Headword",
    "Import",
    "IncludedCompound",
    "Instance",
    "InstanceCounter",
    "Job",
    "Label",
    "LoginAttempt",
    "Member",
    "Project",
    "RepresentativeInstance",
    "Sense",
    "SenseDetail",
    "Sentence",
    "Shard",
    "Suggestion",
    "Word",
]
