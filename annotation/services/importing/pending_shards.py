"""Track shard directories whose rows are not yet written, or are being deleted.

A marker file lists each directory first, so that those of a killed process can be found. A
directory is never deleted merely because no row references it: with a wrong database setting, that
would apply to all of them.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from django.conf import settings

from annotation.db.bulk import iter_chunks
from annotation.db.locks import acquire_named_lock, try_named_lock
from annotation.models import Shard

_MARKER_SUFFIX = ".pending"


class PendingShardDirectories:
    """The shard directories that one marker file lists."""

    def __init__(self, marker_path: Path) -> None:
        self._marker_path = marker_path

    def allocate_directory(self) -> Path:
        """Register a new unique directory name and return its path, without creating it."""
        self.register_directories([name := uuid4().hex])
        return self._marker_path.with_name(name)

    def register_directories(self, names: Iterable[str]) -> None:
        """Append the directory `names` to the marker file."""
        self._marker_path.parent.mkdir(parents=True, exist_ok=True)
        with self._marker_path.open("a", encoding="ascii") as marker_file:
            marker_file.writelines(f"{name}\n" for name in names)


@contextmanager
def track_pending_shards() -> Iterator[PendingShardDirectories]:
    """Yield a registry of directories. On exit, delete those that no `Shard` row references."""
    marker_path = Path(settings.CORPUS_ROOT) / f"{uuid4().hex}{_MARKER_SUFFIX}"
    with acquire_named_lock("folders", marker_path.name):
        try:
            yield PendingShardDirectories(marker_path)
        finally:
            _delete_unreferenced_directories(marker_path)


def delete_orphaned_shard_directories() -> None:
    """Delete the unreferenced directories of every marker file whose process has exited."""
    for marker_path in Path(settings.CORPUS_ROOT).glob(f"*{_MARKER_SUFFIX}"):
        with try_named_lock("folders", marker_path.name) as is_acquired:
            if is_acquired:
                _delete_unreferenced_directories(marker_path)


def _delete_unreferenced_directories(marker_path: Path) -> None:
    try:
        names = marker_path.read_text("ascii").split()
    except FileNotFoundError:
        return
    for chunk in iter_chunks(names):
        referenced_names = Shard.objects.filter(directory__in=chunk).values_list(
            "directory", flat=True
        )
        for name in set(chunk) - set(referenced_names):
            shutil.rmtree(marker_path.with_name(name), ignore_errors=True)
    marker_path.unlink(missing_ok=True)
