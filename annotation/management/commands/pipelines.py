"""The `pipelines` command: list, add or remove spaCy pipelines."""

from argparse import ArgumentParser
from typing import Any

from annotation.errors import Refusal
from annotation.management.base import CommandResult, ResultCommand
from annotation.services.corpus.analysers import get_pipeline_registry
from annotation.text.pipeline_registry import (
    DEFAULT_PIPELINES,
    MISSING_EXTRA_MESSAGE,
    is_parser_extra_installed,
)


class Command(ResultCommand):
    help = "Lists, adds or removes the spaCy pipelines that projects may use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("action", nargs="?", default="list", choices=("list", "add", "remove"))
        add("pipelines", nargs="*", metavar="PIPELINE", help="an installed name, or a directory")
        add("--default-for", choices=DEFAULT_PIPELINES, default="", help="use it for this language")

    def run(self, **options: Any) -> CommandResult:
        registry = get_pipeline_registry()
        if (options["action"] == "list") == bool(options["pipelines"]):
            raise Refusal("add and remove take at least one pipeline, and list takes none.")
        for argument in options["pipelines"]:
            if options["action"] == "add":
                registry.add_pipeline(argument, options["default_for"])
            else:
                registry.remove_pipeline(argument)
        defaults = {language: registry.get_default_name(language) for language in DEFAULT_PIPELINES}
        names = [pipeline.name for pipeline in registry.list_pipelines()]
        lines = [
            f"{language}: {name}{'' if name in names else ' (not added)'}"
            for language, name in defaults.items()
        ]
        lines += [f"also: {name}" for name in names if name not in defaults.values()]
        if not (has_extra := is_parser_extra_installed()):
            lines.append(MISSING_EXTRA_MESSAGE)
        return CommandResult({"added": names, "defaults": defaults, "extra": has_extra}, lines)
