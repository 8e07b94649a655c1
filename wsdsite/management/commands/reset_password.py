"""The `reset_password` command: print a one-time password-reset link."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.core.i18n import format_truncated_list
from annotation.errors import Refusal
from annotation.management.base import CommandResult, ResultCommand
from wsdsite.services.accounts import find_account, list_usernames, make_password_reset_path


class Command(ResultCommand):
    help = "Prints a one-time link with which someone sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the name with which they log in")
        super().add_arguments(parser)

    def run(self, **options: Any) -> CommandResult:
        if (user := find_account(options["name"])) is None:
            usernames = list_usernames()
            hint = (
                f"There are: {format_truncated_list(usernames, 20)}."
                if usernames
                else "serve prints a setup link."
            )
            raise Refusal(f'There is no account named "{options["name"]}". {hint}')
        link = (settings.PUBLIC_URL or "http://127.0.0.1:8000") + make_password_reset_path(user)
        lines = [
            f"{user.username} can set a new password here, once and within a day:",
            link,
        ]
        if not settings.PUBLIC_URL:
            lines.append("If the server is at another address, put that in, or set SENSELOOM_URL.")
        return CommandResult({"link": link}, lines)
