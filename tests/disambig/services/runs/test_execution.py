"""Storage of runs, and the gloss cache."""

from datetime import timedelta

import pytest
from django.utils import timezone

from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS, sense_words
from disambig.models import Prediction, Run
from disambig.services.runs import execution
from disambig.services.runs.snapshot import create_snapshot
from tests.support.files import make_instance_row


@pytest.fixture
def method_runner(project, importer):
    glosses = {"a": "建筑用的水泥", "b": "写作用的报告"}
    importer("inventory", [{"lemma": "材料", "sense": s, "gloss": g} for s, g in glosses.items()])
    texts = {"水泥是[材料]。": "a", "报告的[材料]。": "b"}
    importer("instances", [make_instance_row(text, sense) for text, sense in texts.items()])
    return lambda name: execution.run_method(create_snapshot(project), METHODS[name](), Protocol())


def test_partially_stored_run_is_hidden_and_later_deleted(project, method_runner, monkeypatch):
    original_insert = execution.insert_rows

    def insert_and_interrupt(*arguments, **constants):
        original_insert(*arguments, **constants)
        assert not project.runs.exists()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(execution, "insert_rows", insert_and_interrupt)
        with pytest.raises(KeyboardInterrupt):
            method_runner("random")
    assert (project.runs.count(), Run._base_manager.count()) == (0, 1)
    Run._base_manager.update(created_at=timezone.now() - timedelta(days=1))
    complete_run = method_runner("lesk")
    assert (list(Run._base_manager.all()), Prediction.objects.count()) == ([complete_run], 2)


def test_valid_and_corrupt_gloss_caches_give_the_same_score(
    method_runner, monkeypatch, settings, tmp_path
):
    settings.SENSELOOM_HOME = tmp_path
    monkeypatch.setattr(sense_words, "_MIN_TEXTS_TO_CACHE", 0)
    assert method_runner("lesk").macro == 1
    with monkeypatch.context() as patch:
        patch.setattr("annotation.text.languages.base.Analyser.extract_content_lemmas", None)
        assert method_runner("lesk").macro == 1
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes().replace("水泥".encode(), "报告".encode()))
    assert method_runner("lesk").macro == 1
