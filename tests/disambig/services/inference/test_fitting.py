"""The cache of fitted methods that requests use."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connection

from annotation.models import Sense
from annotation.services.instances.spans import update_instance_span
from annotation.services.labels.submission import save_label
from annotation.text.passage import Passage
from disambig.methods import METHODS
from disambig.services.inference import fitting
from disambig.services.inference.tagger import disambiguate_passages, tag_passages
from disambig.services.method_context import attach_method_context
from tests.support.assistance import (
    INVENTORY,
    PHONE_SENTENCES,
    PLAY_SENTENCES,
    SUBJECTS,
    make_instance_rows,
)

CALL_TEXT, OPEN_TEXT = "他给客户打了电话。", "我们开了一个会。"
OPEN_SENSES = [{"lemma": "开", "sense": "hold"}, {"lemma": "开", "sense": "drive"}]


@pytest.fixture(autouse=True)
def training_data(importer, encoder_registry):
    importer("inventory", INVENTORY + OPEN_SENSES)
    importer(
        "instances",
        make_instance_rows(PHONE_SENTENCES, "phone") + make_instance_rows(PLAY_SENTENCES, "play"),
    )
    importer(
        "instances", make_instance_rows([f"{name}[开]了一个会。" for name in SUBJECTS], "hold")
    )


@pytest.fixture
def fitted_lemmas(project, monkeypatch):
    """The sorted lemmas of each fit so far."""
    calls, fit_method = [], fitting.fit_method

    def record_fit(project, method, word_ids):
        calls.append(sorted(word.lemma for word in project.words.filter(pk__in=word_ids)))
        return fit_method(project, method, word_ids)

    monkeypatch.setattr(fitting, "fit_method", record_fit)
    return calls


def predict_cached(project, text, method_name="auto"):
    return [
        result.prediction for result in disambiguate_passages(project, [Passage(text)], method_name)
    ]


def predict_uncached(project, text, method_name="auto"):
    method = attach_method_context(METHODS[method_name](), project, in_request=True)
    return [result.prediction for result in tag_passages(project, [Passage(text)], method)]


def test_a_second_text_with_other_words_needs_no_fit(project, fitted_lemmas):
    assert [prediction.sense for prediction in predict_cached(project, CALL_TEXT)] == ["phone"]
    assert [prediction.sense for prediction in predict_cached(project, OPEN_TEXT)] == ["hold"]
    assert fitted_lemmas == [["开", "打"]]


def test_a_large_project_fits_only_the_requested_words(project, fitted_lemmas, monkeypatch):
    monkeypatch.setattr(fitting, "_MAX_PREFIT_EXAMPLES", 10)
    for text in (CALL_TEXT, CALL_TEXT + OPEN_TEXT, OPEN_TEXT):
        predict_cached(project, text)
    assert fitted_lemmas == [["打"], ["开"]]


def test_a_new_label_refits_only_its_word(project, member, importer, fitted_lemmas):
    importer("instances", make_instance_rows(["他[开]车回家。"]))
    [before] = predict_cached(project, OPEN_TEXT, "mfs")
    drive = Sense.objects.get(source_id="drive")
    save_label(member, uuid4(), project.instances.get(state="open").pk, [drive.pk], "single")
    [_, after] = predict_cached(project, CALL_TEXT + OPEN_TEXT, "mfs")
    assert fitted_lemmas == [["开", "打"], ["开"]]
    assert after.scores["drive"] > before.scores.get("drive", 0)


@pytest.mark.parametrize("name", [name for name in METHODS if not METHODS[name].needs_encoder])
def test_cached_predictions_equal_those_of_a_new_fit(project, name):
    predict_cached(project, OPEN_TEXT, name)
    cached, expected = (f(project, CALL_TEXT, name)[0] for f in (predict_cached, predict_uncached))
    assert cached.sense == expected.sense
    assert cached.scores == pytest.approx(expected.scores, abs=1e-5)


def change_span(project, member, load):
    instance = project.instances.filter(word__lemma="打").first()
    update_instance_span(member, instance.pk, instance.start, instance.end + 2, "打")


CHANGES = {
    "span": change_span,
    "gloss": lambda *_: Sense.objects.update(gloss="电话"),
    "examples": lambda *_: Sense.objects.update(examples=["打电话"]),
    "split": lambda project, *_: project.instances.filter(word__lemma="打").update(split="test"),
    "background": lambda _, __, load: load("background", [{"text": "他打电话。"}]),
    "dictionary": lambda _, __, load: load(
        "collocations", [{"lemma": "打", "collocate": "了", "side": "right", "sense": "play"}]
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_input_causes_a_refit(project, member, importer, fitted_lemmas, change):
    predict_cached(project, CALL_TEXT)
    CHANGES[change](project, member, importer)
    predict_cached(project, CALL_TEXT)
    assert len(fitted_lemmas) == 2


@pytest.mark.django_db(transaction=True)
def test_concurrent_requests_get_the_same_predictions(project):
    def predict_in_thread(text):
        try:
            return [prediction.sense for prediction in predict_cached(project, text)]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as executor:
        results = list(executor.map(predict_in_thread, [CALL_TEXT, OPEN_TEXT] * 20))
    assert results == [["phone"], ["hold"]] * 20
