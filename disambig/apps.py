"""Django application configuration: loads plug-in methods and connects signal receivers."""

from importlib import import_module

from django.apps import AppConfig

from disambig.methods import load_plugins


class DisambigConfig(AppConfig):
    name = "disambig"

    def ready(self) -> None:
        load_plugins()
        import_module("disambig.services.suggestions.scheduling")  # connects its signal receivers
