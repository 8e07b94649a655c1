"""Assign instances to the split that their file or directory names, as in `zh_test.csv`."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.formats.source import Source
from annotation.services.importing.context import ImportContext
from annotation.text.passage import Passage

_SPLIT_NAME = re.compile(
    r"(?:(?<![a-z])(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?)|(?P<dev>dev|val(?:id(?:ation)?)?))"
    r"(?:[-_ ]?(?:set|data))?(?![a-z]))"
    r"|(?:(?P<train_>训练|訓練|学習)|(?P<test_>测试|測試|テスト|評価)|(?P<dev_>验证|驗證|検証|开发(?=集)))"
    r"(?:集|数据|语料|用?データ|用)?"
)
# Excludes the names of shared tasks, such as SemEval and sem-eval-2007.
_EVALUATION_NAME = re.compile(r"(?<![a-z])(?<!sem[-_ ])eval(?:uation)?(?![a-z])", re.IGNORECASE)
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


def find_named_split(name: str, directories: Sequence[str] = ()) -> str:
    """Return the one split that the file `name` mentions, or else that a directory is named for."""
    stem = _CAMEL_CASE_BOUNDARY.sub(" ", PurePosixPath(name).name).lower()
    matches = list(_SPLIT_NAME.finditer(stem))
    for directory in reversed(directories):
        matches = matches or list(filter(None, [_SPLIT_NAME.fullmatch(directory.lower())]))
    splits = {str(match.lastgroup).rstrip("_") for match in matches}
    return splits.pop() if len(splits) == 1 else ""


class FileSplitAssigner:
    """Sets the split of the targets for which neither the file nor the request gives one.

    `test.csv` is also a name for a trial file, so a name counts only beside training data: another
    file of this import, or an earlier file that was named for training.
    """

    def __init__(self, context: ImportContext, sources: Sequence[Source]) -> None:
        self._report, request = context.report, context.request
        is_enabled = request.kind == "instances" and not request.split
        splits = {
            source: find_named_split(source.name, source.parents)
            for source in (sources if is_enabled else ())
        }
        # Evaluation data is the test split, unless another file is named for that.
        evaluation_split = "dev" if "test" in splits.values() else "test"
        for source, split in splits.items():
            if not split and _EVALUATION_NAME.search(source.path.name):
                splits[source] = evaluation_split
        self._splits = {
            source: split for source, split in splits.items() if split in ("test", "dev")
        }
        self._has_training_data = bool(self._splits) and (
            len(self._splits) < len(splits) or _has_imported_training_file(context)
        )
        self._names_by_split: dict[str, dict[str, None]] = {}

    def assign_split(self, source: Source, passage: Passage) -> None:
        if not (split := self._splits.get(source)):
            return
        for target in passage.targets:
            # A lexical sample may have a file for each word, one of which is "test".
            lemma = target.word.lemma
            is_named_for_word = source.path.name.lower().startswith(lemma) and (
                _SPLIT_NAME.fullmatch(lemma) or _EVALUATION_NAME.fullmatch(lemma)
            )
            if not target.split and not (is_named_for_word and len(self._splits) == 1):
                target.split = split if self._has_training_data else ""
                self._names_by_split.setdefault(split, {})[source.name] = None

    def report_splits(self) -> None:
        for split, names in self._names_by_split.items():
            files = format_truncated_list(list(names))
            if self._has_training_data:
                note = _('{files}: in the split "{split}", by name.', files=files, split=split)
            else:
                note = _(
                    "{files}: in the training split, because no training file came with it. To "
                    'hold it out, import it with the split "{split}".',
                    files=files,
                    split=split,
                )
            self._report.notes.insert(0, note)


def _has_imported_training_file(context: ImportContext) -> bool:
    if not context.project.pk:
        return False
    imports = context.project.imports.filter(kind="instances", finished=True)
    return any(
        find_named_split(file["name"], PurePosixPath(file["name"]).parts[:-1]) == "train"
        for files in imports.values_list("files", flat=True)
        for file in files
    )
