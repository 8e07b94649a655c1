"""Convert `DATABASE_URL` into Django database settings."""

import sys
from typing import Any

import dj_database_url

# libpq's own options. The server's are in base.py.
_OPTIONS = {
    "connect_timeout": 5,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}


def parse_database_url(url: str) -> dict[str, Any]:
    """Return the `DATABASES` entry for `url`, or exit if it is not a PostgreSQL URL.

    The error message omits `url`, which may contain a password.
    """
    try:
        database_settings = dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True)
    except ValueError:
        database_settings = {}
    if (
        database_settings.get("ENGINE") != "django.db.backends.postgresql"
        or not database_settings["NAME"]
    ):
        sys.exit(
            "senseloom: DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with special characters percent-encoded. Unset it to use SQLite."
        )
    return {
        **database_settings,
        "ENGINE": "wsdsite.db.postgresql",
        "OPTIONS": _OPTIONS | database_settings.get("OPTIONS", {}),
    }
