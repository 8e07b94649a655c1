"""Stage files uploaded through the browser or the API in a directory until they are imported."""

import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import orjson
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from annotation.core.atomic_file import write_atomically
from annotation.core.i18n import deserialise_messages, format_truncated_list, serialise_messages
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.db.operational_errors import describe_operational_error
from annotation.errors import Refusal
from annotation.formats import KIND_NAMES, wordnet
from annotation.formats.source import Source
from annotation.models import Job, Project
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.importing.preview import preview_import
from annotation.services.jobs import JobResult, start_job

_RETENTION_SECONDS = 24 * 3600
_MAX_FILE_NAME_BYTES = 200
_MAX_DIRECTORY_DEPTH = 10
_MANIFEST_NAME = "places"
"""The JSON file with an upload's relative paths. Uploads staged by release 0.1.0 use this name."""

UploadedFiles = Sequence["UploadedFile[bytes]"]
ImportOptions = dict[str, Any]
"""Keyword arguments for `ImportRequest`."""


@dataclass(frozen=True)
class StagedUpload:
    """The source and key files of one upload, stored under `UPLOAD_ROOT`."""

    project: Project
    id: UUID

    @classmethod
    def save_files(
        cls,
        project: Project,
        files: UploadedFiles,
        keys: UploadedFiles = (),
        client_paths: Sequence[str] = (),
    ) -> StagedUpload:
        """Save `files` and `keys` as a new upload. They are paired in file-name order.

        `client_paths` has the path of each of `files` within a directory that was uploaded.
        """
        _delete_expired_uploads()
        upload = cls(project, uuid4())
        upload.directory.mkdir(parents=True)
        relative_paths = {
            "files": _write_files(files, upload.directory / "files", client_paths),
            "keys": _write_files(keys, upload.directory / "keys"),
        }
        upload._write_json(_MANIFEST_NAME, relative_paths)
        return upload

    @property
    def directory(self) -> Path:
        return Path(settings.UPLOAD_ROOT) / f"{self.project.pk}-{self.id.hex}"

    def start_preview(self, user: User, options: ImportOptions) -> Job:
        """Start a job that previews the upload with `options`."""
        title = _("Read {files}", files=self._format_file_names())
        return start_job(
            self.project, user, title, "preview_import", id=self.id.hex, options=options
        )

    def start_import(self, user: User, options: ImportOptions) -> Job:
        """Start a job that imports the upload with `options`."""
        title = _(
            "Import {files} as {kind}",
            files=self._format_file_names(),
            kind=KIND_NAMES[options["kind"]],
        )
        return start_job(self.project, user, title, "import", id=self.id.hex, options=options)

    def load_preview(self) -> dict[str, Any]:
        """Return the fields of the latest preview, with its options under "options"."""
        return self._read_json("preview")

    def build_request(self, options: ImportOptions) -> ImportRequest:
        """Return the `ImportRequest` for these files and `options`."""
        relative_paths = self._read_json(_MANIFEST_NAME)
        paths, keys = (
            [self.directory / subdirectory / name for name in relative_paths[subdirectory]]
            for subdirectory in ("files", "keys")
        )
        if wordnet.can_read(Source(self.directory / "files", self.project.language)):
            paths = [self.directory / "files"]
        elif len(keys) < 2:
            # An uploaded directory is read as the command would read it.
            top_names = dict.fromkeys(
                name if name.startswith(".") else name.partition("/")[0]
                for name in relative_paths["files"]
            )
            paths = [self.directory / "files" / name for name in top_names]
        return ImportRequest(paths=paths, keys=keys, **options)

    def delete_files(self) -> None:
        shutil.rmtree(self.directory, ignore_errors=True)

    def _format_file_names(self) -> str:
        return format_truncated_list(
            [Path(name).name for name in self._read_json(_MANIFEST_NAME)["files"]], 3
        )

    def _write_json(self, name: str, value: dict[str, Any]) -> None:
        with write_atomically(self.directory / f"{name}.json") as file:
            file.write(orjson.dumps(serialise_messages(value)))

    def _read_json(self, name: str) -> dict[str, Any]:
        try:
            return dict(
                deserialise_messages(orjson.loads((self.directory / f"{name}.json").read_bytes()))
            )
        except FileNotFoundError:
            raise Refusal(
                _("This upload was imported, discarded or left for over a day.")
            ) from None


def _write_files(
    files: UploadedFiles, directory: Path, client_paths: Sequence[str] = ()
) -> list[str]:
    """Write `files` to `directory`, below the directories of their `client_paths`.

    Returns their relative paths. Django has already reduced each file's name to a base name.
    """
    if len(client_paths) != len(files):
        client_paths = [""] * len(files)
    named_files = [
        (_sanitise_path(client_path, str(file.name)), file)
        for file, client_path in zip(files, client_paths, strict=True)
    ]
    relative_paths = []
    for index, (relative_path, file) in enumerate(sorted(named_files, key=lambda pair: pair[0])):
        path = directory / relative_path
        if path.exists() or any(parent.is_file() for parent in path.parents):
            path = directory / f".{uuid4().hex}-{index}" / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as output_file:
            output_file.writelines(file.chunks())
        relative_paths.append(path.relative_to(directory).as_posix())
    return relative_paths


def _sanitise_path(client_path: str, file_name: str) -> str:
    """Return `file_name` below the directories of `client_path`, as a safe relative path."""
    directories = (name.strip(". ") for name in re.split(r"[/\\]", client_path)[:-1])
    names = [re.sub(r'[\0-\x1f:*?"<>|]', "_", name) for name in directories if name]
    return "/".join(
        name.encode(errors="replace")[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore")
        for name in (*names[:_MAX_DIRECTORY_DEPTH], file_name)
    )


def _delete_expired_uploads() -> None:
    for directory in Path(settings.UPLOAD_ROOT).glob("*-*"):
        with suppress(FileNotFoundError):
            if time.time() - directory.stat().st_mtime > _RETENTION_SECONDS:
                shutil.rmtree(directory, ignore_errors=True)


def run_preview_job(job: Job, progress: Progress, id: str, options: ImportOptions) -> JobResult:
    """Preview the upload `id` and store the result in its directory."""
    upload = StagedUpload(job.project, UUID(id))
    preview = preview_import(job.project, upload.build_request(options), progress)
    upload._write_json("preview", vars(preview) | {"options": options})
    return JobResult(
        _("Read."), next_url=reverse("annotation:preview", args=[job.project_id, upload.id])
    )


def run_import_job(job: Job, progress: Progress, id: str, options: ImportOptions) -> JobResult:
    """Import the upload `id`, then delete its files."""
    upload = StagedUpload(job.project, UUID(id))
    try:
        report = import_files(job.project, upload.build_request(options), "", job.user, progress)
    except Exception as error:
        # Keep the files after an operational error: as after a worker shutdown, the job may be
        # restarted.
        if not describe_operational_error(error):
            upload.delete_files()
        raise
    upload.delete_files()
    dry_run_notes = [_("This was a dry run: nothing was saved.")] if options.get("dry_run") else []
    return JobResult(report.summary, report.notes + dry_run_notes)
