"""The disambiguation methods and their registry. Imports no Django."""

import logging
from importlib.metadata import entry_points

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from disambig.methods.auto import Auto
from disambig.methods.baselines import FirstSense, MostFrequentSense, RandomSense
from disambig.methods.contract import Method
from disambig.methods.dictionary_svm import DictionarySvm
from disambig.methods.encoder import EncoderMethod
from disambig.methods.features import Features
from disambig.methods.gloss import Gloss
from disambig.methods.graph import CollaDisam, OrigDisam
from disambig.methods.lesk import Lesk
from disambig.methods.svm import Svm

PLUGIN_GROUP = "senseloom.methods"

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        RandomSense,
        FirstSense,
        MostFrequentSense,
        Lesk,
        OrigDisam,
        CollaDisam,
        Svm,
        DictionarySvm,
        Features,
        EncoderMethod,
        Gloss,
        Auto,
    )
}


def method_named(name: str) -> type[Method]:
    """Return the method class registered as `name`, ignoring case, or raise `Refusal`."""
    if name.lower() not in METHODS:
        load_plugins()
    if method := METHODS.get(name.lower()):
        return method
    raise Refusal(
        _(
            'There is no method named "{name}". Choose from: {methods}.',
            name=name,
            methods=format_list(METHODS),
        )
    )


def register_method(method: object) -> None:
    """Register the class `method` under its name.

    It cannot replace a registered method, because stored scores identify methods by name.
    """
    if not (isinstance(method, type) and issubclass(method, Method)):
        raise TypeError(f"{method!r} is not a subclass of disambig.methods.contract.Method")
    if missing := [name for name in ("name", "title", "summary") if not hasattr(method, name)]:
        raise TypeError(f"{method.__name__} does not declare {', '.join(missing)}")
    if METHODS.setdefault(method.name.lower(), method) is not method:
        raise ValueError(f'there is already a method named "{method.name}"')


def load_plugins() -> None:
    """Register the methods of installed plug-ins, logging and skipping any that fails to load.

    This is not called at import time: a plug-in imports this package, and could be only partially
    initialised.
    """
    for entry_point in entry_points(group=PLUGIN_GROUP):
        try:
            register_method(entry_point.load())
        except Exception as error:
            logging.getLogger(__name__).error(
                "The method %s is left out: %s", entry_point.value, error
            )
