"""Encoding, caching and model registration, with a real small model."""

import filecmp
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from annotation.errors import Refusal
from disambig.encoders import registry
from disambig.encoders.encoder import EncoderSpan
from tests.support.assistance import SMALL_MODEL
from tests.support.server import ROOT


def make_span(text):
    return EncoderSpan(text.replace("[", "").replace("]", ""), text.index("["), text.index("]") - 1)


def compute_cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.fixture
def batch_shapes(encoder):
    """The shape of the batch in each forward pass of the network."""
    from disambig.encoders.network import load_network

    shapes = []
    hook = load_network(encoder.directory, encoder.revision).model.register_forward_hook(
        lambda _, __, output: shapes.append(tuple(output.last_hidden_state.shape[:2]))
    )
    yield shapes
    hook.remove()


def test_vectors_match_plain_transformers(encoder):
    import torch
    from transformers import AutoModel, AutoTokenizer

    text, start, end = target = make_span("She sat on the [riverbanks] and fished.")
    tokens = AutoTokenizer.from_pretrained(encoder.directory)(text, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(encoder.directory)(**tokens).last_hidden_state[0].numpy()
    first, last = tokens.char_to_token(start), tokens.char_to_token(end - 1)
    assert first < last
    targets, contexts = encoder.get_vectors(
        [
            make_span("Another [line], long enough that the first one is padded to its length."),
            target,
        ]
    )
    assert compute_cosine(targets[1], states[first : last + 1].mean(0)) > 0.999
    assert compute_cosine(contexts[1], states[1:-1].mean(0)) > 0.999


def test_targets_in_a_sentence_share_one_forward_pass_and_are_cached(encoder, batch_shapes):
    spans = [make_span("The [bank] raised the rate."), make_span("The bank raised the [rate].")]
    first = encoder.get_vectors(spans).targets
    assert batch_shapes == [(1, 8)]
    assert (encoder.get_vectors(spans[::-1]).targets == first[::-1]).all()
    assert batch_shapes == [(1, 8)]


def test_target_at_the_end_of_a_very_long_sentence_is_encoded(encoder):
    far, river, money = encoder.get_vectors(
        [
            make_span("and so on " * 3000 + "we fished from the muddy river [bank]"),
            make_span("we fished from the muddy river [bank]"),
            make_span("the [bank] refused the loan"),
        ]
    ).targets
    assert compute_cosine(far, river) > max(0.8, compute_cosine(far, money))


def test_text_that_yields_no_token_still_has_a_vector(encoder):
    assert np.isfinite(
        encoder.get_vectors([make_span("[\u200b]"), make_span("a [\u200b] b")]).targets
    ).all()


def test_a_model_is_added_by_name_and_removed_with_its_vectors(encoder_registry, model_directory):
    with pytest.raises(Refusal, match=f"senseloom encoders add {SMALL_MODEL}"):
        encoder_registry.get_encoder(SMALL_MODEL)
    added = encoder_registry.add_encoder(SMALL_MODEL, "en")
    added.cache_vectors([make_span("a [word]")])
    assert (encoder_registry.get_default_name("en"), encoder_registry.get_encoder(SMALL_MODEL)) == (
        SMALL_MODEL,
        added,
    )
    encoder_registry.remove_encoder(SMALL_MODEL)
    assert (encoder_registry.names, added.cache.path.exists()) == ([], False)
    assert encoder_registry.get_default_name("en") == registry.DEFAULT_ENCODERS["en"].name


def test_changed_model_files_invalidate_cached_vectors(encoder_registry, model_directory, tmp_path):
    directory = shutil.copytree(model_directory, tmp_path / "mine")
    encoder_registry.add_encoder(str(directory)).get_vectors([make_span("a [word]")])
    os.utime(directory / "model.safetensors", (0, 0))
    assert encoder_registry.get_encoder(str(directory)).find_uncached_spans([make_span("a [word]")])


def test_custom_model_code_is_never_executed(encoder_registry, model_directory, tmp_path):
    directory, canary_path = shutil.copytree(model_directory, tmp_path / "custom"), tmp_path / "ran"
    (directory / "own.py").write_text(f"open({str(canary_path)!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (directory / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(Refusal, match="cannot be loaded"):
        encoder_registry.add_encoder(str(directory))
    assert (canary_path.exists(), encoder_registry.names) == (False, [])


def test_a_model_with_weights_missing_is_refused(encoder_registry, model_directory, tmp_path):
    directory = shutil.copytree(model_directory, tmp_path / "short")
    config = json.loads((directory / "config.json").read_text())
    (directory / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 7}))
    with pytest.raises(Refusal, match="lacks weights"):
        encoder_registry.add_encoder(str(directory))


def test_offline_download_is_refused_with_instructions(model_directory, tmp_path):
    overrides = {"SENSELOOM_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    result = subprocess.run(
        [sys.executable, ROOT / "manage.py", "encoders", "add", "zh"],
        env=os.environ | overrides | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 1
    assert "copy the model's folder" in result.stderr
    assert "Traceback" not in result.stderr


def test_download_succeeds_with_timeouts_that_overflow_poll(model_directory, tmp_path):
    """huggingface_hub reads the variables on import, which may precede our own import."""
    script = f"""
import huggingface_hub.constants
from annotation.core.progress import ignore_progress
from disambig.encoders.download import download_model
print(download_model({SMALL_MODEL!r}, ignore_progress))
"""
    timeouts = dict.fromkeys(["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"], "1500000000")
    result = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | timeouts | {"HF_HUB_CACHE": str(tmp_path)},
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    weights_path = Path(result.stdout.strip(), "model.safetensors")
    assert weights_path.is_relative_to(tmp_path)
    assert filecmp.cmp(weights_path, model_directory / "model.safetensors", shallow=False)


def test_missing_neural_extra_is_refused_with_install_instructions(encoder_registry, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda name: None)
    for operation in (encoder_registry.add_encoder, encoder_registry.get_encoder):
        with pytest.raises(Refusal, match="make run NEURAL=1"):
            operation(SMALL_MODEL)
