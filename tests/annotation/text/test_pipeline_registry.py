"""Finding spaCy pipelines: installed packages, directories and defaults."""

import pytest

from annotation.stats.corpus import Corpus
from annotation.stats.sentence_parses import add_parses
from annotation.text.analyser_config import SPACY, AnalyserConfig
from annotation.text.analysis import analyse_passage
from annotation.text.languages import get_analyser
from annotation.text.passage import Passage
from annotation.text.pipeline_registry import PipelineRegistry
from tests.support.pipelines import require_pipeline_directory


@pytest.fixture
def registry(tmp_path):
    require_pipeline_directory("en")
    return PipelineRegistry(tmp_path / "pipelines.json")


def write_tagging_pipeline(directory, pos):
    """Write an English pipeline that has no parser, and tags "bank" as `pos`."""
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "bank"}]], {"POS": pos})
    nlp.to_disk(directory)
    return str(directory)


def test_installed_package_is_available_but_no_other_package(registry, monkeypatch):
    monkeypatch.syspath_prepend(require_pipeline_directory("en").parent)
    assert [pipeline.name for pipeline in registry.list_pipelines("en")] == ["en_core_web_sm"]
    assert registry.add_pipeline("en_core_web_sm").revision.startswith("3.8")
    assert not registry.get_pipeline("pytest").location


def test_directories_with_one_name_stay_distinct_and_either_can_be_the_default(registry, tmp_path):
    first, second = (write_tagging_pipeline(tmp_path / pos, pos) for pos in ("NOUN", "VERB"))
    names = [registry.add_pipeline(directory).name for directory in (first, second, first)]
    assert names == ["en_pipeline", "en_pipeline_2", "en_pipeline"]
    assert registry.get_default_name("en") == "en_pipeline"
    registry.add_pipeline(second, default_for="en")
    assert registry.get_default_name("en") == "en_pipeline_2"
    registry.remove_pipeline("en_pipeline_2")
    assert registry.get_default_name("en") == "en_pipeline"


def test_pipeline_that_changes_on_disk_is_not_served_from_the_cache(registry, tmp_path):
    name = registry.add_pipeline(write_tagging_pipeline(tmp_path / "model", "ADJ")).name
    sentences = analyse_passage(Passage("They bank"), get_analyser("en"))
    for pos in ("ADJ", "ADV"):
        write_tagging_pipeline(tmp_path / "model", pos)
        config = AnalyserConfig("en", SPACY, (), registry.get_pipeline(name))
        [tokens] = add_parses(Corpus("en", (), (), tmp_path, config), sentences)
        assert (tokens.tags, tokens.optional_columns) == (["PRON", pos], {})
