"""Validate a project archive and load it as a new project."""

import re
import shutil
import zipfile
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection, models, transaction
from django.utils import timezone

from annotation.core.i18n import deserialise_messages
from annotation.core.i18n import make_message as _
from annotation.db.bulk import insert_rows, iter_chunks, reserve_ids, write_in_batches
from annotation.db.locks import acquire_project_lock
from annotation.db.operational_errors import describe_operational_error
from annotation.errors import Refusal
from annotation.formats.source import Source
from annotation.formats.unpacking import ARCHIVE_ERRORS, MAX_UNPACKED_BYTES, check_zip
from annotation.models import Member, Project, Shard
from annotation.models.fields import SenseSetField, TranslatableTextField, pack_message, pack_senses
from annotation.models.labels import BlindLabel
from annotation.services.archive import schema, validation
from annotation.services.archive.ids import IdMap
from annotation.services.archive.tables import ArchiveTables
from annotation.services.importing.pending_shards import (
    PendingShardDirectories,
    track_pending_shards,
)
from annotation.services.importing.recovery import (
    ARCHIVE_IMPORT_KIND,
    recover_project,
    roll_back_on_failure,
)
from annotation.services.projects.creation import create_project
from annotation.services.projects.names import claim_project_name

_SHARD_FILE_PATTERN = re.compile(r"corpus/(\w+)/(\w+\.(?:npy|json))")
_MAX_LOAD_DURATION = timedelta(days=7)
_INVALID_CONTENT_ERRORS = (
    *ARCHIVE_ERRORS,
    LookupError,
    ValueError,
    TypeError,
    OverflowError,
    RecursionError,
    ValidationError,
    DatabaseError,
)


def read_archive(path: Path, name: str = "", owner: User | None = None, title: str = "") -> Project:
    """Create a project from the archive at `path`, and return it.

    `name` overrides the archived project name, and `title` is the file's name in error messages.
    Members keep their names and labels but have no accounts; `owner` becomes the owner.
    """
    source = Source(path, "", name=title)
    try:
        with zipfile.ZipFile(path) as archive, track_pending_shards() as pending_directories:
            check_zip(source, archive, MAX_UNPACKED_BYTES)
            tables = _open_tables(source, archive)
            shard_directories = _unpack_corpus(archive, pending_directories)
            return _ArchiveLoader(source, tables, shard_directories).load_project(name, owner)
    except _INVALID_CONTENT_ERRORS as error:
        if describe_operational_error(error):
            raise
        reason = getattr(error, "strerror", None) or error
        cause = _("this is no project archive, or is damaged: {why}", why=reason)
        raise source.make_error(None, cause) from None


def _open_tables(source: Source, archive: zipfile.ZipFile) -> ArchiveTables:
    """Return the tables of `archive`, or raise `Refusal` if it needs a newer version."""
    manifest = orjson.loads(archive.read(schema.MANIFEST_FILE_NAME))
    if manifest["format"] != schema.FORMAT or manifest["version"] > schema.VERSION:
        raise _make_version_error(
            source,
            _(
                "its format is {name} {version}",
                name=manifest["format"],
                version=manifest["version"],
            ),
        )
    tables = ArchiveTables(archive, manifest["version"])
    supported_labels = {model._meta.label for model in schema.get_archived_models()}
    for label, path in tables.paths_by_label.items():
        if label not in supported_labels:
            raise _make_version_error(source, _("it has {part}", part=path))
    return tables


def _make_version_error(source: Source, cause: str) -> Refusal:
    return source.make_error(None, _("{cause}, which needs a newer Senseloom.", cause=cause))


def _unpack_corpus(
    archive: zipfile.ZipFile, pending_directories: PendingShardDirectories
) -> dict[str, Path]:
    shard_directories: dict[str, Path] = {}
    for match in filter(None, map(_SHARD_FILE_PATTERN.fullmatch, archive.namelist())):
        if match[1] not in shard_directories:
            shard_directories[match[1]] = pending_directories.allocate_directory()
        directory = shard_directories[match[1]]
        directory.mkdir(parents=True, exist_ok=True)
        with archive.open(match[0]) as zipped_file, (directory / match[2]).open("wb") as file:
            shutil.copyfileobj(zipped_file, file)
    for directory in shard_directories.values():
        _check_shard(directory)
    return shard_directories


def _check_shard(directory: Path) -> None:
    from annotation.stats import shard

    try:
        shard.BaseShard(directory).read_vocabulary()
    except Refusal:
        raise ValueError("corpus/") from None


class _ArchiveLoader:
    """Inserts an archive's rows under new ids.

    A reference to a row that the archive lacks is an error, so no row can point into another
    project.
    """

    def __init__(
        self, source: Source, tables: ArchiveTables, shard_directories: dict[str, Path]
    ) -> None:
        self._source = source
        self._tables = tables
        self._shard_directories = shard_directories
        self._id_maps: dict[str, IdMap] = defaultdict(IdMap)

    def load_project(self, name: str, owner: User | None) -> Project:
        field_names, values = self._tables.iter_rows(Project._meta.label)
        fields = self._resolve_fields(Project, field_names)
        [values] = validation.iter_valid_rows(Project, fields, [values])
        row = dict(zip(field_names, values, strict=True))
        for field in fields:
            if field.choices and row[field.name]:
                field.validate(row[field.name], None)
        name = (name or str(row["name"])).strip()
        with acquire_project_lock(name), roll_back_on_failure(name):
            recover_project(name)
            with transaction.atomic():
                project = create_project(name, row["language"], None)
                self._id_maps[Project._meta.label].add_mapping(row.pop("id"), project.pk)
                # Setting `purge_at` hides the project until it is fully loaded, and deletes it if
                # loading never finishes.
                queryset = Project.with_deleted.filter(pk=project.pk)
                queryset.update(
                    **row | {"name": name, "purge_at": timezone.now() + _MAX_LOAD_DURATION}
                )
                marker_import = project.imports.create(kind=ARCHIVE_IMPORT_KIND, finished=False)
            other_models = [model for model in schema.get_archived_models() if model is not Project]
            for model in other_models:
                self._allocate_ids(model)
            for model in other_models:
                self._insert_table(model)
            validation.check_project(project)
            with transaction.atomic():
                with claim_project_name(name):
                    queryset.update(purge_at=None)
                marker_import.delete()
                if owner:
                    _assign_owner(project, owner)
        return queryset.get()

    def _allocate_ids(self, model: type[models.Model]) -> None:
        rows = self._tables.iter_rows(model._meta.label)
        primary_key = model._meta.pk
        field_names = next(rows, [primary_key.name])
        if primary_key.is_relation:
            self._id_maps[model._meta.label] = self._id_maps[
                schema.get_related_model(primary_key)._meta.label
            ]
            return
        index = field_names.index(primary_key.name)
        for old_ids in iter_chunks(row[index] for row in rows):
            for pair in zip(old_ids, reserve_ids(model, len(old_ids)), strict=True):
                self._id_maps[model._meta.label].add_mapping(*pair)

    def _insert_table(self, model: type[models.Model]) -> None:
        rows = self._tables.iter_rows(model._meta.label)
        if not (field_names := next(rows, [])):
            return
        fields = self._resolve_fields(model, field_names)
        converters = [self._make_converter(field) for field in fields]
        converted_rows = (
            [
                None if value is None else convert(value)
                for convert, value in zip(converters, row, strict=True)
            ]
            for row in validation.iter_valid_rows(model, fields, rows)
        )
        self_reference_indexes = [
            index for index, field in enumerate(fields) if field.related_model is model
        ]
        self_references: list[tuple[int, str, int]] = []

        def insert_chunk(rows: list[list[Any]]) -> None:
            # A row may reference a later row of its table, which would fail the foreign-key check
            # on commit. Set such references afterwards.
            for row, index in product(rows, self_reference_indexes):
                if row[index] is not None:
                    self_references.append(
                        (row[field_names.index("id")], field_names[index], row[index])
                    )
                    row[index] = None
            insert_rows(model, " ".join(field_names), rows)

        def set_self_references(chunk: list[tuple[int, str, int]]) -> None:
            for pk, name, referenced_id in chunk:
                model._base_manager.filter(pk=pk).update(**{name: referenced_id})

        write_in_batches(converted_rows, insert_chunk)
        write_in_batches(self_references, set_self_references)

    def _resolve_fields(
        self, model: type[models.Model], field_names: list[str]
    ) -> list[schema.AnyField]:
        fields = {field.name: field for field in schema.get_archived_fields(model)}
        if unknown_names := [name for name in field_names if name not in fields]:
            raise _make_version_error(
                self._source, _("it has {part}", part=f"{model._meta.label}.{unknown_names[0]}")
            )
        for field in fields.values():
            # Required fields must be present. An empty shard directory, for example, would resolve
            # to the corpus root that all projects share.
            if field.name not in field_names and not (
                field.has_default() or field.blank or field.null
            ):
                raise LookupError(str(field))
        return [fields[name] for name in field_names]

    def _make_converter(self, field: schema.AnyField) -> Callable[[Any], object]:
        if field.is_relation or field.primary_key:
            model = schema.get_related_model(field) if field.is_relation else field.model
            return self._id_maps[model._meta.label].get_new_id
        if isinstance(field, SenseSetField):
            sense_id_map = self._id_maps["annotation.Sense"]
            # An undo may have deleted a sense that only a blind label names.
            get_new_id = (
                sense_id_map.get_new_id_or_zero
                if field.model is BlindLabel
                else sense_id_map.get_new_id
            )
            pack_new_ids = lru_cache(1 << 14)(lambda ids: pack_senses(map(get_new_id, ids)))
            return lambda ids: pack_new_ids(tuple(ids))
        if isinstance(field, TranslatableTextField):
            return lambda value: (
                value and pack_message(field.to_python(deserialise_messages(value)))
            )
        if isinstance(field, models.BinaryField):
            return b64decode
        if isinstance(field, models.JSONField):
            id_paths = schema.JSON_ID_PATHS.get(str(field), {})
            remap_json = lru_cache(1 << 10)(partial(self._map_json_ids, id_paths))
            return lambda value: remap_json(orjson.dumps(value))
        if field is Shard._meta.get_field("directory"):
            return lambda directory: self._shard_directories[directory].name
        if isinstance(field, models.DateField | models.UUIDField):
            return lru_cache(16)(
                lambda value: field.get_db_prep_save(field.to_python(value), connection)
            )
        if field.choices:
            choices = {value: value for value, _ in field.flatchoices}
            return (choices | {"": ""} if field.blank else choices).__getitem__
        return field.to_python

    def _map_json_ids(self, id_paths: dict[str, str], json_bytes: bytes) -> str:
        value = orjson.loads(json_bytes)
        for path, model_label in id_paths.items():
            value = schema.map_json_ids(value, path, self._id_maps[model_label].get_new_id_or_zero)
        return orjson.dumps(value).decode()


def _assign_owner(project: Project, owner: User) -> None:
    """Make `owner` the owner of `project`, linked to the member with their username if any.

    They thereby regain the labels that were made under that name.
    """
    member = project.members.filter(name=owner.username).order_by("pk").first()
    member = member or Member(project=project, name=owner.username)
    member.user, member.role = owner, Member.Role.OWNER
    member.save()
