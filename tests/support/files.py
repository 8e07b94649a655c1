"""Write small input files and import them."""

import json

from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files


def write_file(path, content, encoding="utf-8"):
    """Write `content`, a string or a list of rows (as JSONL), to `path` and return `path`."""
    if not isinstance(content, str):
        content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding))
    return path


def make_instance_row(text, sense="", **columns):
    """Return an instance row for `text`, whose target is in brackets: "他[打]电话"."""
    left, _, remainder = text.partition("[")
    target, _, right = remainder.partition("]")
    return {
        "lemma": target,
        "left": left,
        "target": target,
        "right": right,
        "sense": sense,
    } | columns


class FileImporter:
    """A callable that writes content to a file in `directory` and imports it."""

    def __init__(self, project_name, directory, language=""):
        self.project_name, self.directory, self.language = project_name, directory, language

    def __call__(self, kind, content, name=None, key=None, **options):
        name = name or (f"{kind}.txt" if isinstance(content, str) else f"{kind}.jsonl")
        keys = [write_file(self.directory / "gold.key", key)] if key else []
        request = ImportRequest(kind, [write_file(self.directory / name, content)], keys, **options)
        return import_files(self.project_name, request, self.language)
