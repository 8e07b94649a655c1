"""The real spaCy pipelines that `make test` installs from conda-forge."""

import os
from pathlib import Path

import pytest

from annotation.text.pipeline_registry import DEFAULT_PIPELINES, is_parser_extra_installed

_DIRECTORY = Path(os.environ.get("TEST_PIPELINES") or Path(__file__).parents[2] / ".pipelines")


def require_pipeline_directory(language):
    """Return the directory of the pipeline for `language`. Without one, skip, or fail in CI."""
    directory = _DIRECTORY / DEFAULT_PIPELINES[language]
    if not (directory.is_dir() and is_parser_extra_installed()):
        skip_or_fail = pytest.fail if os.environ.get("CI") else pytest.skip
        skip_or_fail("This needs micromamba and make test PARSER=1")
    return directory
