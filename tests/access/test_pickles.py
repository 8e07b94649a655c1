"""Uploaded and stored data is never unpickled. The test payload would create a directory."""

import gzip
import io
import os
import pickle
import re
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.errors import Refusal
from annotation.formats import FORMATS
from annotation.services.collocations.extraction import extract_candidates
from annotation.services.exporting.registry import Export
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.stats.entries import ExtractionOptions
from disambig.encoders.registry import EncoderRegistry, is_neural_extra_installed
from tests.support.curation import import_curation_data
from tests.support.server import ROOT

pytestmark = pytest.mark.one_database


class PickleCanary:
    """An object that creates the directory `path` when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.fixture
def canary(tmp_path):
    pickle.loads(pickle.dumps(PickleCanary(tmp_path / "proof")))
    assert (tmp_path / "proof").exists()
    yield PickleCanary(tmp_path / "sprung")
    assert not (tmp_path / "sprung").exists()


def dump_object_array(canary):
    np.save(file := io.BytesIO(), np.array([canary], dtype=object))
    return file.getvalue()


def test_no_source_file_uses_an_unpickling_api():
    """loky and Dask pickle calls between our own processes, but load no file."""
    unpickling_pattern = re.compile(
        r"(import|from) (_?pickle|cloudpickle|dill|shelve)\b|allow_pickle(?!=False)"
        r"|(torch|joblib)\.load|read_pickle|joblib import .*\b(load|Memory)\b|joblib\.Memory"
    )
    sources = [
        p for app in ("annotation", "disambig", "wsdsite") for p in (ROOT / app).rglob("*.py")
    ]
    assert len(sources) > 100
    assert [path for path in sources if unpickling_pattern.search(path.read_text("utf-8"))] == []


def test_a_pickle_is_not_loaded_as_any_format(project, canary, tmp_path):
    contents = {
        "a.pkl": pickle.dumps(canary),
        "a.txt": pickle.dumps(canary, 0),
        "a.joblib.gz": gzip.compress(pickle.dumps(canary)),
        "a.npy": dump_object_array(canary),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
        for format_name in ("", *(file_format.name for file_format in FORMATS)):
            with suppress(Refusal):
                import_files(
                    "test", ImportRequest("inventory", [tmp_path / name], format=format_name)
                )


@pytest.mark.parametrize("serialise", [pickle.dumps, dump_object_array])
def test_archive_arrays_are_not_unpickled(member, importer, owner_client, canary, serialise):
    import_curation_data(importer)
    Export(member.project, "project", "archive", member).write(valid_archive := io.BytesIO())
    with (
        zipfile.ZipFile(valid_archive) as source,
        zipfile.ZipFile(tampered_archive := io.BytesIO(), "w") as target,
    ):
        arrays = [name for name in source.namelist() if name.endswith(".npy")]
        for name in source.namelist():
            target.writestr(name, serialise(canary) if name in arrays else source.read(name))
    assert arrays
    upload = {"archive": SimpleUploadedFile("a.zip", tampered_archive.getvalue()), "name": "copy"}
    assert "damaged" in owner_client.post("/import-project/", upload).text


def test_stored_arrays_are_not_unpickled(project, importer, canary):
    import_curation_data(importer)
    for shard in project.shards.all():
        for path in shard.path.glob("*.npy"):
            path.write_bytes(dump_object_array(canary))
    with pytest.raises(Refusal, match="damaged"):
        extract_candidates(project, ["打"], ExtractionOptions())


@pytest.mark.skipif(not is_neural_extra_installed(), reason="the extra neural is not installed")
def test_pickled_model_weights_are_refused_without_loading(canary, tmp_path):
    (model := tmp_path / "model").mkdir()
    (model / "config.json").write_text('{"model_type": "bert"}')
    (model / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")
    (model / "pytorch_model.bin").write_bytes(pickle.dumps(canary, 2))
    with pytest.raises(Refusal, match="safetensors"):
        EncoderRegistry(tmp_path / "encoders").add_encoder(str(model))
