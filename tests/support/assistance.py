"""Sample data for one ambiguous word, encoder fixtures and an in-process task runner."""

import os

import pytest
from django_tasks_db.models import DBTaskResult

from annotation.core.progress import ignore_progress
from annotation.errors import Refusal
from disambig.encoders.registry import EncoderRegistry, is_neural_extra_installed
from tests.support.files import make_instance_row

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
INVENTORY = [
    {"lemma": "打", "sense": "phone", "gloss": "拨号通话"},
    {"lemma": "打", "sense": "play", "gloss": "做球类运动"},
]
SUBJECTS = ("我", "你", "他", "她", "我们", "他们", "老师", "学生", "妈妈", "爸爸", "朋友", "同事")
PHONE_SENTENCES = [f"{subject}在办公室[打]电话给客户。" for subject in SUBJECTS]
PLAY_SENTENCES = [f"{subject}去操场[打]篮球比赛。" for subject in SUBJECTS]


def make_instance_rows(texts, sense="", **columns):
    """Return an instance row with `sense` and `columns` for each bracketed text in `texts`."""
    return [make_instance_row(text, sense, **columns) for text in texts]


def run_queued_tasks():
    """Run all queued tasks, including those that they enqueue, ignoring `run_after`."""
    while task := DBTaskResult.objects.filter(status="READY").order_by("enqueued_at").first():
        DBTaskResult.objects.filter(pk=task.pk).update(status="SUCCESSFUL")
        task.task.call(*task.args_kwargs["args"], **task.args_kwargs["kwargs"])


@pytest.fixture(scope="session")
def model_directory():
    """The directory of `SMALL_MODEL`, downloaded once into the Hugging Face cache.

    Only tests that need a real encoder request it.
    """
    skip_or_fail = pytest.fail if os.environ.get("CI") else pytest.skip
    if not is_neural_extra_installed():
        skip_or_fail("the extra neural is not installed")
    from disambig.encoders.download import download_model

    try:
        return download_model(SMALL_MODEL, ignore_progress)
    except Refusal as refusal:
        skip_or_fail(str(refusal))


@pytest.fixture
def encoder_registry(settings, tmp_path):
    """An empty encoder registry, which the services use too."""
    settings.SENSELOOM_HOME = tmp_path
    return EncoderRegistry(tmp_path / "encoders")


@pytest.fixture
def encoder(encoder_registry, model_directory):
    """`SMALL_MODEL`, registered as the encoder for English."""
    return encoder_registry.add_encoder(str(model_directory), "en")
