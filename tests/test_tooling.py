"""The supported Python version, the bootstrap of uv, and the linters' exclusion lists."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests.support.server import ROOT

PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
MINOR_VERSION = int(PYTHON_VERSION.removeprefix("3."))
UNSUPPORTED_VERSIONS = [f"3.{MINOR_VERSION - 1}", f"3.{MINOR_VERSION + 1}"]

needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


def run_command(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    # `make test NEURAL=1` passes its variables to a nested make through the environment.
    for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "NEURAL", "PARSER", "TORCH", "ARGS"):
        monkeypatch.delenv(name, raising=False)
    for name in ("Makefile", ".python-version", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def test_package_metadata_allows_only_the_pinned_python():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    versions = [f"{version}.1" for version in (PYTHON_VERSION, *UNSUPPORTED_VERSIONS)]
    assert list(SpecifierSet(project["requires-python"]).filter(versions)) == versions[:1]


def test_first_requirement_is_unsatisfiable_on_another_python():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    guard = Requirement(next(line for line in lines if not line.startswith("#")))
    assert guard.name.endswith(PYTHON_VERSION)
    assert list(guard.specifier.filter(["0.dev0", "0a1", "0", "1"], prereleases=True)) == []
    assert not guard.marker.evaluate({"python_version": PYTHON_VERSION})
    for version in UNSUPPORTED_VERSIONS:
        assert guard.marker.evaluate({"python_version": version})


@pytest.mark.parametrize("version", UNSUPPORTED_VERSIONS)
def test_manage_py_refuses_another_python_in_one_line(version):
    ast.parse((ROOT / "manage.py").read_text(), feature_version=(3, 4))
    script = f"""
import runpy, sys
sys.version_info = ({version.replace(".", ", ")}, 0)
sys.modules["wsdsite"] = None
runpy.run_path("manage.py", run_name="__main__")
"""
    result = run_command(sys.executable, "-c", script, cwd=ROOT)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert message.startswith(f"Senseloom needs Python {PYTHON_VERSION}, not {version}")


@needs_make
@pytest.mark.parametrize("version", [PYTHON_VERSION, "3.11", ""])
def test_make_replaces_only_an_environment_of_another_python(checkout, version):
    write_script(checkout / ".venv/bin/python", f"echo {version}")
    for name in ("pyvenv.cfg", ".run"):
        (checkout / ".venv" / name).touch()
    commands = run_command("make", "--dry-run", "run", cwd=checkout).stdout
    assert "manage.py serve" in commands
    assert ("venv --clear" in commands) == (version != PYTHON_VERSION)
    assert ("-r requirements.txt" in commands) == (version != PYTHON_VERSION)


@needs_make
@pytest.mark.parametrize(
    ("arguments", "has_micromamba", "expected"),
    [
        (["run"], True, []),
        (["run", "PARSER=1"], True, ["--extra parser"]),
        (["test", "PARSER=1"], False, ["--extra parser"]),
        (["test", "PARSER=1"], True, ["--extra parser", "micromamba create"]),
    ],
)
def test_parser_extra_and_test_pipelines_are_optional(
    checkout, arguments, has_micromamba, expected
):
    for name in ("pyproject.toml", "requirements-dev.txt"):
        (checkout / name).touch()
    (checkout / "bin").mkdir()
    for name in ("cat", "make"):
        (checkout / "bin" / name).symlink_to(shutil.which(name))
    if has_micromamba:
        write_script(checkout / "bin/micromamba", "")
    environment = {"PATH": str(checkout / "bin")}
    result = run_command("make", "--dry-run", *arguments, cwd=checkout, env=environment)
    assert result.returncode == 0
    assert re.findall("--extra parser|micromamba create", result.stdout) == expected


@needs_make
@pytest.mark.parametrize(("ci_value", "should_fail"), [("", False), ("true", True)])
def test_missing_node_is_a_note_except_in_ci(checkout, ci_value, should_fail):
    (checkout / "bin").mkdir()
    for name in ("cat", "echo", "make", "test"):
        (checkout / "bin" / name).symlink_to(shutil.which(name))
    environment = {"PATH": str(checkout / "bin"), "CI": ci_value}
    result = run_command("make", "lint-static", cwd=checkout, env=environment)
    (message,) = result.stdout.splitlines()
    assert "Node.js" in message
    assert bool(result.returncode) == should_fail


@pytest.mark.skipif(os.name != "posix", reason="POSIX only")
@pytest.mark.parametrize("is_online", [True, False])
def test_uv_bootstrap_without_pip_uses_the_standalone_installer(tmp_path, is_online):
    installer = 'mkdir -p "$UV_UNMANAGED_INSTALL"; touch "$UV_UNMANAGED_INSTALL/uv"'
    write_script(tmp_path / "bin/curl", f"echo '{installer}'" if is_online else "exit 6")
    write_script(tmp_path / "bin/wget", "exit 4")
    write_script(tmp_path / "bin/python3", "exit 1")
    environment = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    script_path = ROOT / "scripts/install-uv.sh"
    result = run_command("sh", script_path, "python3", ".uv", cwd=tmp_path, env=environment)
    assert (tmp_path / ".uv/bin/uv").exists() == is_online
    assert (result.returncode, len(result.stderr.splitlines())) == ((0, 0) if is_online else (1, 1))


def test_linter_exclusions_name_existing_paths():
    """A stale entry would exempt a new file of the same name."""
    templates = tomllib.loads((ROOT / "djlint.toml").read_text())["extend_exclude"]
    static_paths = re.findall(r'"!(.+)"', (ROOT / "biome.jsonc").read_text())
    assert [path for path in [*templates, *static_paths] if not (ROOT / path).exists()] == []
