"""The `senseloom` command, which is also `manage.py`."""

import gc
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# These need no database, or manage it themselves.
_COMMANDS_WITHOUT_DATABASE_SETUP = {
    "help",
    "version",
    "check",
    "makemigrations",
    "showmigrations",
    "restore",
}


def main() -> None:
    """Run the command in `sys.argv`, and report expected errors without a traceback."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "wsdsite.settings"
    # By default, idle OpenBLAS threads busy-wait for 0.1 s after each call.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe defaults to a code page that cannot encode Chinese.
            stream.reconfigure(encoding="utf-8")
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        from annotation.version import VERSION

        print(VERSION)
        return
    try:
        _run_command(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if message := _describe_expected_error(error):
            sys.exit(f"senseloom: {message}")
        raise


def start_command(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Start `senseloom` with `arguments` in a subprocess. `options` are passed to `Popen`."""
    package_parent = Path(__file__).resolve().parent.parent
    command = [sys.executable, "-m", "wsdsite", *arguments]
    return subprocess.Popen(command, cwd=package_parent, **options)


def _run_command(arguments: list[str]) -> None:
    # Imports create little garbage, and collecting during them takes 8% of their CPU time.
    gc.disable()
    import django
    from django.core.management import execute_from_command_line

    django.setup()
    gc.freeze()
    gc.enable()
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_format_usage())
        return
    if arguments[0] not in _COMMANDS_WITHOUT_DATABASE_SETUP and not {"-h", "--help"} & set(
        arguments
    ):
        from wsdsite.db.startup import prepare_database, prepare_upgrade

        (prepare_upgrade if arguments[0] == "migrate" else prepare_database)()
    execute_from_command_line(["senseloom", *arguments])
    gc.freeze()  # skips the final collection at exit


def _describe_expected_error(error: Exception) -> str | None:
    """Return a user-facing message for `error`, or None if it is a bug needing a traceback."""
    from annotation.db.operational_errors import describe_operational_error
    from annotation.errors import Refusal

    if isinstance(error, Refusal):
        return str(error)
    if description := describe_operational_error(error):
        return f"{description}\n({str(error).strip()})"
    return str(error) if isinstance(error, OSError) else None


def _format_usage() -> str:
    from django.core.management import get_commands, load_command_class

    from wsdsite.db.migration_status import FIRST_PARTY_APPS

    commands = [
        f"  {name:16}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app in FIRST_PARTY_APPS
    ]
    footer = [
        "senseloom COMMAND --help describes one. SENSELOOM_HOME names the data folder,",
        "and DATABASE_URL a PostgreSQL database to use instead of SQLite.",
    ]
    return "\n".join(["usage: senseloom COMMAND [options]", "", *commands, "", *footer])
