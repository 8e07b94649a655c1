"""The `set_analyser` command: choose a project's analyser and analyse its text again."""

from argparse import ArgumentParser
from typing import Any

from annotation.management.base import CommandResult, ProjectCommand
from annotation.services.corpus.analysers import get_pipeline_registry
from annotation.services.importing.analyser_choice import set_analyser
from annotation.services.projects.creation import get_project_by_name
from annotation.text.analyser_config import SPACY


class Command(ProjectCommand):
    help = "Chooses a project's analyser, and analyses its raw text again. Repeat it to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("analyser", metavar="ANALYSER", help="rjieba, jieba, fugashi, hanta or spacy")
        add("--pipeline", default="", metavar="NAME_OR_DIRECTORY", help="a spaCy pipeline")
        add("--parse-all", action="store_true", help="with spacy, parse even a large corpus now")

    def run(self, **options: Any) -> CommandResult:
        project = get_project_by_name(options["project"])
        name, pipeline_name = options["analyser"].lower(), options["pipeline"]
        if name == SPACY and pipeline_name:
            pipeline_name = get_pipeline_registry().add_pipeline(pipeline_name).name
        status = set_analyser(
            project, name, pipeline_name, options["parse_all"], self.report_progress
        )
        return CommandResult(status._asdict(), [status.summary])
