"""The `encoders` command: list, add or remove pretrained encoders."""

from argparse import ArgumentParser
from typing import Any

from annotation.errors import Refusal
from annotation.management.base import CommandResult, ResultCommand
from disambig.encoders.registry import (
    DEFAULT_ENCODERS,
    MISSING_EXTRA_MESSAGE,
    is_neural_extra_installed,
)
from disambig.services.encoders import install_encoder
from disambig.services.method_context import get_encoder_registry


class Command(ResultCommand):
    help = "Lists, adds or removes the pretrained encoders that methods may use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        languages = ", ".join(DEFAULT_ENCODERS)
        add = parser.add_argument
        add("action", nargs="?", default="list", choices=("list", "add", "remove"))
        add(
            "models",
            nargs="*",
            metavar="MODEL",
            help=f"a Hugging Face name, a folder, or {languages} for that default",
        )
        add("--default-for", choices=DEFAULT_ENCODERS, default="", help="use it for this language")

    def run(self, **options: Any) -> CommandResult:
        registry = get_encoder_registry()
        action = options["action"]
        if (action == "list") == bool(options["models"]):
            raise Refusal("add and remove take at least one model, and list takes none.")
        for argument in options["models"]:
            name = registry.get_default_name(argument) if argument in DEFAULT_ENCODERS else argument
            if action == "add":
                install_encoder(name, options["default_for"], self.report_progress)
            else:
                registry.remove_encoder(name)
        defaults = {language: registry.get_default_name(language) for language in DEFAULT_ENCODERS}
        names = registry.names
        lines = [
            *(
                f"{language}: {name}{'' if name in names else ' (not added)'}"
                for language, name in defaults.items()
            ),
            *(f"also: {name}" for name in names if name not in defaults.values()),
            *([] if is_neural_extra_installed() else [MISSING_EXTRA_MESSAGE]),
        ]
        return CommandResult(
            {"added": names, "defaults": defaults, "extra": is_neural_extra_installed()}, lines
        )
