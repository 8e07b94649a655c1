"""Helpers for benchmarks that call Senseloom in process.

Importing this module adds the checkout to `sys.path`.
"""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from installation import MANAGE_SCRIPT, BenchmarkInstallation

sys.path.insert(0, str(MANAGE_SCRIPT.parent))


def configure_django(installation: BenchmarkInstallation) -> None:
    """Set up Django on the data of `installation`. Import models and services after this."""
    import django

    os.environ.update(installation.environment, DJANGO_SETTINGS_MODULE="wsdsite.settings")
    django.setup()


def add_vectors_option(parser: ArgumentParser) -> None:
    """Add the `--vectors` option, for `link_vector_cache`, to `parser`."""
    parser.add_argument(
        "--vectors", type=Path, help="a directory that caches encoder vectors across runs"
    )


def link_vector_cache(installation: BenchmarkInstallation, directory: Path | None) -> None:
    """Symlink the encoder vector cache of `installation` to `directory`, if that is given."""
    if directory:
        link = Path(installation.environment["SENSELOOM_HOME"], "encoders", "vectors")
        link.parent.mkdir(exist_ok=True)
        directory.mkdir(parents=True, exist_ok=True)
        link.symlink_to(directory.resolve(), target_is_directory=True)
