"""The demonstration projects. Their text is model-written and their labels are model-labelled."""

from pathlib import Path

from django.db import transaction

from annotation.db.locks import acquire_named_lock
from annotation.models import Project
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.instances.extraction import find_instances
from annotation.services.projects.creation import create_project
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.services.runs.execution import run_with_baselines

DATA_DIRECTORY = Path(__file__).parent / "data"
PROJECT_NAMES = {"zh": "demo-zh", "ja": "demo-ja"}
_IMPORT_KINDS = ("inventory", "articles", "background", "instances", "collocations")
_METHOD_NAMES = ("orig-disam", "colla-disam", "svm", "dictionary-svm")


def create_demos() -> None:
    """Create each demonstration project that does not exist yet."""
    with acquire_named_lock("demo"):
        for language, name in PROJECT_NAMES.items():
            if not Project.objects.filter(name=name).exists():
                create_demo(language)


@transaction.atomic
def create_demo(language: str) -> Project:
    """Create the demo for `language` with the normal import, extraction and run services."""
    project = create_project(PROJECT_NAMES[language], language, owner=None, is_demo=True)
    for kind in _IMPORT_KINDS:
        path = DATA_DIRECTORY / language / f"{kind}.jsonl"
        import_files(project.name, ImportRequest(kind, [path], model_labelled=True))
    find_instances(project, list(project.words.values_list("lemma", flat=True)))
    run_with_baselines(project, [method_named(name)() for name in _METHOD_NAMES], Protocol())
    return project
