"""App configuration, which connects the pure packages' messages to the active language."""

import gettext
from functools import cache
from pathlib import Path

from django.apps import AppConfig
from django.utils.translation import get_language, to_locale

from annotation.core import i18n

LOCALE_DIRECTORY = Path(__file__).with_name("locale")


@cache
def _load_catalogue(language: str | None) -> gettext.NullTranslations | None:
    if language is None or language.startswith("en"):
        return None
    return gettext.translation("python", LOCALE_DIRECTORY, [to_locale(language)], fallback=True)


class SiteConfig(AppConfig):
    name = "wsdsite"

    def ready(self) -> None:
        i18n.get_translations = lambda: _load_catalogue(get_language())
