"""Loading of method plugins from entry points."""

import pytest

import disambig.methods
from disambig.methods import METHODS, load_plugins, method_named

PLUGIN_SOURCE = """
from disambig.methods.contract import Method, Prediction

class Silent(Method):
    name, title, summary = "silent", "Silent", "Never answers."

    def predict(self, instances):
        return [Prediction() for _ in instances]

class Impostor(Silent):
    name = "svm"
"""


@pytest.fixture
def installed_plugin(tmp_path, monkeypatch):
    """A package on `sys.path` with one valid and three invalid entry points."""
    (tmp_path / "loom_plugin.py").write_text(PLUGIN_SOURCE)
    metadata = tmp_path / "loom_plugin-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: loom-plugin\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[senseloom.methods]\na = loom_plugin:Absent\nb = loom_plugin:Prediction\n"
        "c = loom_plugin:Impostor\nd = loom_plugin:Silent\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(disambig.methods, "METHODS", dict(METHODS))


def test_entry_point_registers_a_method(installed_plugin):
    assert method_named("silent").summary == "Never answers."


def test_a_broken_plugin_is_reported_and_replaces_nothing(installed_plugin, caplog):
    load_plugins()
    assert method_named("svm") is METHODS["svm"]
    assert len(caplog.messages) == 3
    assert 'already a method named "svm"' in caplog.text
