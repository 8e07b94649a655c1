"""The `serve` command: run the web server and a supervised job worker."""

import os
import socket
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from wsdsite.cli import start_command
from wsdsite.server.supervisor import run_supervised_worker
from wsdsite.services.setup_token import get_setup_path

_WILDCARD_ADDRESSES = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Serves Senseloom and runs its background jobs."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add the demonstration projects")
        parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: 127.0.0.1")
        parser.add_argument("--port", default=8000, type=int, metavar="N", help="default: 8000")
        parser.add_argument(
            "--processes", default=1, type=int, metavar="N", help="web processes (default: 1)"
        )
        parser.add_argument(
            "--no-worker", action="store_true", help="leave jobs to `senseloom worker`"
        )

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        from wsdsite.server import webserver

        if processes < 1:
            raise CommandError("--processes must be 1 or more.")
        address, host_names = _resolve_bind_address(host, port), _get_host_names(host)
        os.environ["SENSELOOM_HOME"] = str(settings.SENSELOOM_HOME)
        os.environ["SENSELOOM_HOSTS"] = ",".join((*settings.ALLOWED_HOSTS, *host_names))
        url = settings.PUBLIC_URL or f"http://{host_names[0]}:{port}"
        lines = [f"Senseloom is at {url}/ with its data in {settings.SENSELOOM_HOME}"]
        if path := get_setup_path():
            lines += ["Create the owner's account with this one-time link:", f"{url}{path}"]
        connection.close()
        # Use a subprocess, so that its memory is released when it exits.
        demo_process = start_command("demo") if options["demo"] else None

        def print_banner() -> None:
            if demo_process:
                demo_process.wait()
            self.stdout.write("\n".join(lines))
            self.stdout.flush()

        try:
            with nullcontext() if options["no_worker"] else run_supervised_worker():
                webserver.run_server(address, port, processes, prepare=print_banner)
        finally:
            if demo_process:
                demo_process.terminate()


def _resolve_bind_address(host: str, port: int) -> str:
    """Resolve `host`, and raise `CommandError` if `port` cannot be bound.

    granian would silently share the port with another server that allows port reuse.
    """
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot serve on {host}:{port}: {error}. Try another --port.") from None
    return str(address[0])


def _get_host_names(host: str) -> list[str]:
    """Return the host names that browsers may use for `host`. The first is for display."""
    if host in _WILDCARD_ADDRESSES:
        return ["localhost", socket.gethostname()]
    return [f"[{host}]" if ":" in host else host]
