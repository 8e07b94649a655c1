"""The public commands, each in its own process, starting from an empty data directory."""

import pytest

from tests.support.files import make_instance_row, write_file
from tests.support.server import Installation


@pytest.fixture(scope="module")
def banks_installation(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("home"))
    training = [
        make_instance_row("The [bank] approved the loan.", "firm"),
        make_instance_row("A [bank] lends money.", "firm"),
        make_instance_row("Reeds grow on the river [bank].", "land"),
    ]
    test = [
        make_instance_row("The river [bank] has reeds.", id="1"),
        make_instance_row("The [bank] has money.", id="2"),
    ]
    train_file = write_file(installation.data_directory / "train.jsonl", training)
    test_file = write_file(installation.data_directory / "test.jsonl", test)
    key = write_file(
        installation.data_directory / "test.key", "bank 1 land\nbank 2 firm\nbank 3 firm\n"
    )
    installation.run_json_command(
        "import_data", "banks", train_file, "--as", "instances", "--lang", "en"
    )
    installation.imported = installation.run_json_command(
        "import_data", "banks", test_file, "--as", "instances", "--split", "test", "--key", key
    )
    return installation


def test_import_reports_added_counts_and_unmatched_keys(banks_installation):
    assert banks_installation.imported["added"]["instances"] == 2
    assert [line["line"] for line in banks_installation.imported["unmatched_keys"]] == [3]


@pytest.mark.parametrize(("method", "macro"), [("mfs", 0.5), ("svm", 1.0)])
def test_evaluate_reports_scores_and_signature(banks_installation, method, macro):
    result = banks_installation.run_json_command("evaluate", "banks", "--method", method)
    assert (result["macro"], result["instances"], result["words"]) == (macro, 2, 1)
    assert result["per_word"][0]["precision"] == macro
    assert result["signature"].startswith(f"method:{method}|")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate nowhere --method mfs", 'no project named "nowhere"'),
        ("evaluate banks --method magic", "Choose from"),
        ("evaluate banks --method colla-disam --set window=-1", "window"),
        ("evaluate banks --method svm --folds 9", "9 documents"),
        ("import_data banks missing.txt --as articles", "missing.txt"),
        ("find_instances banks", "has none"),
    ],
)
def test_a_refusal_has_a_message_and_no_traceback(banks_installation, arguments, message):
    result = banks_installation.run_command(*arguments.split(), "--json")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
