"""Provide a method with the installation's encoder and the project's thesaurus classes."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.models import Project, Sense
from annotation.services.counters import get_inventory_version
from disambig.encoders.context import MethodContext
from disambig.encoders.registry import EncoderRegistry
from disambig.methods.contract import MODEL_PARAMETER, Method
from disambig.methods.probabilities import WORDNET_SENSE_KEY

NO_MODEL = "none"
_CILIN_CODE = re.compile(r"[A-L][a-z]\d\d[A-Z]\d\d[=#@]")


def get_encoder_registry() -> EncoderRegistry:
    return EncoderRegistry(Path(settings.SENSELOOM_HOME) / "encoders")


def attach_method_context(
    method: Method, project: Project, progress: Progress = ignore_progress, in_request: bool = False
) -> Method:
    """Set `method.context` for `project`, and return `method`.

    Never downloads a model, and provides no encoder if `in_request`. Raises `Refusal` if a model
    that the method's settings name is unavailable.
    """
    encoder, no_encoder_reason = None, ""
    model_name = _get_model_name(method, project)
    if model_name == NO_MODEL:
        no_encoder_reason = _("{method} was told to use no encoder.", method=method.name)
    elif model_name and in_request:
        no_encoder_reason = _(
            "{method} needs an encoder, which runs only in a job or a command.", method=method.name
        )
    elif model_name:
        try:
            encoder = get_encoder_registry().get_encoder(model_name)
        except Refusal as refusal:
            if method.settings[MODEL_PARAMETER.name]:
                raise
            no_encoder_reason = refusal.message
    thesaurus_classes = get_thesaurus_classes(project) if method.uses_thesaurus_classes else {}
    method.context = MethodContext(encoder, thesaurus_classes, progress, no_encoder_reason)
    return method


def ensure_encoder_installed(method: Method, project: Project, progress: Progress) -> None:
    """Add the model that `method` requires or names, downloading it if necessary.

    Only for management commands, which the operator runs.
    """
    model_name = _get_model_name(method, project)
    if model_name not in ("", NO_MODEL) and (
        method.needs_encoder or method.settings[MODEL_PARAMETER.name]
    ):
        try:
            get_encoder_registry().get_encoder(model_name)
        except Refusal:
            get_encoder_registry().add_encoder(model_name, progress=progress)


def describe_missing_encoder(project: Project) -> str:
    """Return why `project` has no encoder and how to add one, or "" if it has one."""
    try:
        get_encoder_registry().get_encoder(
            get_encoder_registry().get_default_name(project.language)
        )
    except Refusal as refusal:
        return refusal.message
    return ""


def _get_model_name(method: Method, project: Project) -> str:
    if MODEL_PARAMETER.name not in (
        parameter.name for parameter in method.parameters if parameter.is_text
    ):
        return ""
    return str(
        method.settings[MODEL_PARAMETER.name]
        or get_encoder_registry().get_default_name(project.language)
    )


def get_thesaurus_classes(project: Project) -> dict[str, tuple[str, ...]]:
    """Return each lemma's classes, derived from the sense ids in the inventory of `project`.

    The classes are CiLin's at two levels, or WordNet's lexicographer files.
    """
    return _load_thesaurus_classes(project, get_inventory_version(project))


@lru_cache(maxsize=2)
def _load_thesaurus_classes(project: Project, cache_key: object) -> dict[str, tuple[str, ...]]:
    listed_senses = Sense.objects.filter(word__project=project, listed=True)
    classes: dict[str, dict[str, None]] = defaultdict(dict)
    for lemma, source_id in listed_senses.values_list("word__key", "source_id"):
        if _CILIN_CODE.match(source_id):
            classes[lemma] |= {source_id[:2]: None, source_id[:4]: None}
        elif key := WORDNET_SENSE_KEY.search(source_id):
            classes[lemma][key[1]] = None
    return {lemma: tuple(names) for lemma, names in classes.items()}
