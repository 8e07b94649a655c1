"""Run the code examples in docs/python.md and docs/api.md verbatim."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.files import write_file
from tests.support.server import ROOT, Installation

pytestmark = pytest.mark.one_database

CONTEXTS = {
    "stuff": ["工地缺少", "工地需要", "工地购买"],
    "papers": ["秘书整理", "秘书提交", "秘书复印"],
}


def extract_code_blocks(page, language="python"):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


def make_lexical_sample_xml(rows):
    instances = "".join(
        f'<instance id="{name}">{answer}<context>{left} <head>材料</head>。</context></instance>'
        for name, answer, left in rows
    )
    return f'<lexelt item="材料">{instances}</lexelt>'


@pytest.fixture
def example_directory(tmp_path):
    train = [
        (left, f'<answer senseid="{sense}"/>', left)
        for sense, lefts in CONTEXTS.items()
        for left in lefts
    ]
    write_file(tmp_path / "train.xml", make_lexical_sample_xml(train))
    write_file(
        tmp_path / "test.xml",
        make_lexical_sample_xml([(1, "", "工地有"), (2, "", "秘书有"), (3, "", "工地的")]),
    )
    write_file(tmp_path / "test.key", "材料 1 stuff\n材料 2 papers\n材料 3 papers\n")
    return tmp_path


def run_python(code, directory):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1", "no_proxy": "127.0.0.1"}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=directory,
        env=environment,
        capture_output=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def test_a_notebook_scores_a_method_without_django(example_directory):
    first, second, *_ = extract_code_blocks("python.md")
    assert len(first.splitlines()) <= 10
    output = run_python(
        f"{first}\n{second}\nimport sys; assert 'django' not in sys.modules", example_directory
    )
    assert output.startswith("macro 0.667, micro 0.667\n")
    assert "材料 秘书有 材料。 papers" in output


def test_a_notebook_searches_a_corpus_without_django(example_directory):
    write_file(example_directory / "news.txt", "工地缺少建筑材料。")
    (code,) = (block for block in extract_code_blocks("python.md") if "search_corpus(" in block)
    output = run_python(
        f"{code}\nimport sys; assert 'django' not in sys.modules", example_directory
    )
    assert output.startswith("1 ['建筑材料']\n建筑 1 ")


def test_documented_plugin_registers_a_method(example_directory):
    (entry_points,) = tomllib.loads(extract_code_blocks("python.md", "toml")[0])["project"][
        "entry-points"
    ].items()
    ((name, target),) = entry_points[1].items()
    write_file(example_directory / "last_sense.py", extract_code_blocks("python.md")[2])
    write_file(
        example_directory / "last_sense-1.dist-info/METADATA", "Name: last_sense\nVersion: 1\n"
    )
    write_file(
        example_directory / "last_sense-1.dist-info/entry_points.txt",
        f"[{entry_points[0]}]\n{name} = {target}\n",
    )
    installation = Installation(example_directory / "home")
    installation.environment["PYTHONPATH"] = str(example_directory)
    installation.run_json_command(
        "import_data", "p", example_directory / "train.xml", "--as", "instances", "--lang", "zh"
    )
    inventory = write_file(example_directory / "i.csv", "lemma,sense\n材料,stuff\n材料,papers\n")
    installation.run_json_command("import_data", "p", inventory, "--as", "inventory")
    result = installation.run_json_command("evaluate", "p", "--method", name, "--set", "back=2")
    assert (result["macro"], result["parameters"]) == (0.5, {"back": 2})


def test_a_script_imports_runs_and_tags_over_http(example_directory):
    installation = Installation(example_directory / "home")
    script = (
        "from annotation.services.accounts.api_tokens import *; "
        "print(create_token(User.objects.create_user('ann'), 'docs'))"
    )
    token = installation.run_command("shell", "-c", script).stdout.split()[-1]
    installation.start()
    try:
        output = run_python(
            f"URL, TOKEN = {(installation.url, token)}\n{extract_code_blocks('api.md')[0]}",
            example_directory,
        )
    finally:
        installation.stop()
    assert "done Added" in output
    assert "\nsvm " in output
    assert output.endswith("材料 stuff\n")
