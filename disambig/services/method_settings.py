"""Configure a method from settings that a user submitted."""

from collections.abc import Iterable, Mapping

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from disambig.methods import method_named
from disambig.methods.contract import Method


def create_method(name: str, settings: Mapping[str, object]) -> Method:
    """Return the method `name` with `settings`. Raise `Refusal` if either is invalid."""
    method_class = method_named(name)
    # As a keyword argument, "self" would raise TypeError before the settings are validated.
    if "self" in settings:
        raise Refusal(_('{name} has no parameter "{unknown}".', name=name, unknown="self"))
    return method_class(**settings)


def parse_settings(pairs: Iterable[str]) -> dict[str, str]:
    """Parse KEY=VALUE `pairs`, normalising each key to lower case with underscores."""
    settings = {}
    for pair in pairs:
        name, separator, value = pair.partition("=")
        if not separator:
            raise Refusal(_('--set takes KEY=VALUE, not "{pair}".', pair=pair))
        settings[name.strip().lower().replace("-", "_")] = value
    return settings
