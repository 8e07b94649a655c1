"""Read the tables of an archive of any supported version in the current format."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import orjson

from annotation.db import format_1


class ArchiveTables:
    """The tables in `archive`, whose manifest has the format version `version`."""

    def __init__(self, archive: zipfile.ZipFile, version: int) -> None:
        self._archive, self._is_format_1 = archive, version == 1
        self.paths_by_label = {
            self._get_model_label(path): path
            for path in archive.namelist()
            if path.startswith("tables/")
        }

    def iter_rows(self, label: str) -> Iterator[list[Any]]:
        """Yield the field names of the model `label`, then its rows.

        Yields nothing if the table is missing, as in an archive that is older than the model.
        """
        if path := self.paths_by_label.get(label):
            with self._archive.open(path) as table:
                rows = map(orjson.loads, io.BufferedReader(table))  # type: ignore[type-var]
                yield from _upgrade_format_1_rows(label, rows) if self._is_format_1 else rows

    def _get_model_label(self, path: str) -> str:
        label = path.removeprefix("tables/").removesuffix(".jsonl")
        return format_1.upgrade_model_label(label) if self._is_format_1 else label


def _upgrade_format_1_rows(label: str, rows: Iterator[list[Any]]) -> Iterator[list[Any]]:
    if not (field_names := next(rows, [])):
        return
    yield [format_1.upgrade_field_name(label, str(name)) for name in field_names]
    for row in rows:
        if label == "annotation.Event":
            index = field_names.index("detail")
            row[index] = format_1.upgrade_event_detail(row[index])
        yield row
