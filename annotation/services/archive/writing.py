"""Write a project's tables and shards to a zip archive."""

import zipfile
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import orjson

from annotation.core.i18n import serialise_messages
from annotation.db.bulk import iter_chunks
from annotation.db.locks import acquire_project_lock
from annotation.db.transactions import open_read_snapshot
from annotation.models import Project
from annotation.models.fields import TranslatableJSONField, TranslatableTextField
from annotation.services.archive import schema
from annotation.services.importing.recovery import recover_project
from annotation.version import VERSION


def write_archive(project: Project, file: IO[bytes]) -> None:
    """Write `project` to `file` as a zip archive.

    Each table is a JSONL file: a list of column names, then a list of values for each row.
    """
    manifest = {"format": schema.FORMAT, "version": schema.VERSION, "written_by": VERSION}
    with (
        _lock_and_recover_project(project),
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        open_read_snapshot(),
    ):
        archive.writestr(schema.MANIFEST_FILE_NAME, orjson.dumps(manifest | {"name": project.name}))
        for model in schema.get_archived_models():
            fields = schema.get_archived_fields(model)
            field_names = [field.name for field in fields]
            translatable_flags = [
                isinstance(field, TranslatableJSONField | TranslatableTextField) for field in fields
            ]
            rows = model._base_manager.filter(**{schema.get_project_lookup(model): project.pk})
            with archive.open(f"tables/{model._meta.label}.jsonl", "w", force_zip64=True) as table:
                table.write(_encode_json_line(field_names))
                for chunk in iter_chunks(
                    rows.order_by("pk").values_list(*field_names).iterator(), 500
                ):
                    if any(translatable_flags):
                        chunk = [_serialise_messages(row, translatable_flags) for row in chunk]
                    table.write(b"".join(map(_encode_json_line, chunk)))
        for shard in project.shards.all():
            for path in sorted(shard.path.glob("*.npy")):
                archive.write(path, f"corpus/{shard.directory}/{path.name}")


def _serialise_messages(row: Sequence[Any], translatable_flags: list[bool]) -> list[Any]:
    """Serialise the translatable cells of `row`. Plain JSON would keep only their English text."""
    return [
        serialise_messages(cell) if is_translatable else cell
        for cell, is_translatable in zip(row, translatable_flags, strict=True)
    ]


@contextmanager
def _lock_and_recover_project(project: Project) -> Iterator[None]:
    """Hold the lock of `project`, so that no import is half saved and no undo deletes shards."""
    with acquire_project_lock(project.name):
        recover_project(project.name)
        yield


def _encode_json_line(row: object) -> bytes:
    return orjson.dumps(row, lambda data: b64encode(data).decode(), orjson.OPT_APPEND_NEWLINE)
