"""Load a project's analyser: its setting, its user dictionary and its spaCy pipeline."""

from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db.models import Count, Max

from annotation.models import Project
from annotation.text.analyser_config import SPACY, AnalyserConfig, Pipeline
from annotation.text.languages import load_analyser
from annotation.text.languages.base import Analyser
from annotation.text.pipeline_registry import PipelineRegistry
from annotation.text.user_dictionary import DictionaryWord


def get_pipeline_registry() -> PipelineRegistry:
    return PipelineRegistry(Path(settings.SENSELOOM_HOME) / "pipelines.json")


def get_project_analyser(project: Project) -> Analyser:
    """Return the analyser that segments the raw text of `project`."""
    return load_analyser(get_analyser_config(project))


def get_analyser_config(project: Project) -> AnalyserConfig:
    """Return the analyser configuration of `project`, which may be unsaved."""
    if not project.pk:
        return AnalyserConfig(project.language)
    version = project.user_dictionary_words.aggregate(Count("pk"), Max("pk"))
    pipeline = (
        get_pipeline_registry().get_pipeline(project.pipeline)
        if project.analyser == SPACY
        else None
    )
    return _build_config(
        project,
        project.analyser,
        pipeline,
        (project.language, project.created_at, *version.values()),
    )


@lru_cache(maxsize=8)
def _build_config(
    project: Project, name: str, pipeline: Pipeline | None, cache_key: object
) -> AnalyserConfig:
    rows = project.user_dictionary_words.order_by("pk").values_list(*DictionaryWord._fields)
    return AnalyserConfig(project.language, name, tuple(map(DictionaryWord._make, rows)), pipeline)
