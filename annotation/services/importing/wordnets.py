"""Download a wordnet by name.

This is the only outgoing request of an import, and is made only on an operator's command.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copy
from tempfile import TemporaryDirectory

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal


@contextmanager
def fetch_wordnet(name: str) -> Iterator[Path]:
    """Download the wordnet `name` and yield a temporary directory of its WN-LMF files.

    `name` is a URL or a project in wn's index, such as `oewn:2024`.
    """
    import httpx
    import wn
    from wn.project import iterpackages

    with TemporaryDirectory() as directory:
        try:
            download_path = wn.download(name, add=False, progress_handler=None)
            for number, package in enumerate(iterpackages(download_path), 1):
                if package.type == "wordnet":
                    copy(package.resource_file(), Path(directory) / f"wordnet-{number}.xml")
        except (wn.Error, httpx.HTTPError) as error:
            raise Refusal(
                _('The wordnet "{name}" could not be fetched: {error}', name=name, error=error)
            ) from None
        yield Path(directory)
