"""The `demo` command: create the missing demonstration projects."""

from typing import Any

from django.core.management import BaseCommand


class Command(BaseCommand):
    help = "Adds the demonstration projects that are missing."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        from wsdsite.demo import create_demos

        create_demos()
