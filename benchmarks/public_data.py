"""Import the public data sets into benchmark projects."""

from collections.abc import Callable
from pathlib import Path

from installation import BenchmarkInstallation

ImportArguments = list[tuple[object, ...]]
"""The arguments of each `import_data` call."""


def _list_semeval2007_imports(data_directory: Path) -> ImportArguments:
    task = data_directory / "zh/semeval2007"
    train, test = task / "Chinese_train_pos.xml", task / "Chinese_test_pos.xml"
    return [
        (train, "--as", "instances", "--key", train.with_suffix(".key")),
        (test, "--as", "instances", "--key", task / "ChineseLS.test.key", "--split", "test"),
        (data_directory / "zh/peoples-daily", "--as", "background"),
    ]


def _list_all_words_imports(
    data_directory: Path, language: str, subdirectory: str, inventory: str
) -> ImportArguments:
    texts = sorted((data_directory / language / subdirectory).glob("*.data.xml"))
    keys = sorted((data_directory / language / subdirectory).glob("*.gold.key.txt"))
    return [
        (data_directory / language / inventory, "--as", "inventory"),
        (*texts, "--as", "instances", *(f"--key={key}" for key in keys)),
        (data_directory / language / "background.jsonl", "--as", "background"),
    ]


DATA_SETS: dict[str, Callable[[Path], ImportArguments]] = {
    "zh/semeval2007": _list_semeval2007_imports,
    "zh/micls": lambda data_directory: [
        (data_directory / "zh/micls/inventory.jsonl", "--as", "inventory"),
        (data_directory / "zh/micls/instances.jsonl", "--as", "instances"),
    ],
    "ja/idioms": lambda data_directory: [
        (data_directory / "ja/idioms/instances.jsonl", "--as", "instances"),
        (data_directory / "ja/background.jsonl", "--as", "background"),
    ],
    "en/all-words": lambda data_directory: _list_all_words_imports(
        data_directory, "en", "all-words", "wordnet30"
    ),
    "ja/jsemcor": lambda data_directory: _list_all_words_imports(
        data_directory, "ja", "jsemcor", "jsemcor/inventory.jsonl"
    ),
}


def load_data_set(
    installation: BenchmarkInstallation, name: str, data_directory: Path
) -> list[tuple[dict[str, int], float]]:
    """Import the data set `name` into a project of that name.

    Returns the added counts and the duration in seconds of each import.
    """
    language = name.partition("/")[0]
    results = [
        installation.run_command("import_data", name, *arguments, "--lang", language)
        for arguments in DATA_SETS[name](data_directory.resolve())
    ]
    return [(report["added"], seconds) for report, seconds in results]
