"""The PostgreSQL database wrapper."""

from django.db.backends.postgresql import base
from django.db.backends.signals import connection_created
from django.dispatch import receiver

_TEXT_FIELD_TYPES = ("CharField", "TextField")
_SESSION_SETTINGS = {
    # The server releases the locks of an unreachable client after about a minute.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    # JIT compilation costs more than it saves on a page's queries.
    "jit": "off",
    # The default suits a spinning disk, and makes the planner scan whole tables.
    "random_page_cost": "1.1",
}


class DatabaseWrapper(base.DatabaseWrapper):
    """Store text without a length limit and collate it by code point, as SQLite does.

    The same data then fits both databases, and sorts identically in any server locale.
    """

    data_types = base.DatabaseWrapper.data_types | dict.fromkeys(_TEXT_FIELD_TYPES, "text")
    data_types_suffix = base.DatabaseWrapper.data_types_suffix | dict.fromkeys(
        _TEXT_FIELD_TYPES, 'COLLATE "C"'
    )


@receiver(connection_created, sender=DatabaseWrapper)
def apply_session_settings(connection: DatabaseWrapper, **kwargs: object) -> None:
    """Apply `_SESSION_SETTINGS`, except those that `options` in DATABASE_URL has set.

    They are sent as a statement because PgBouncer rejects the `options` startup parameter.
    """
    # On psycopg's connection, so that no execute wrapper of the interrupted caller can skip it.
    with connection.wrap_database_errors:
        connection.connection.execute(
            """SELECT set_config(name, value, false)
            FROM unnest(%s::text[], %s::text[]) AS session_settings (name, value)
            JOIN pg_settings USING (name) WHERE source <> 'client'""",
            [list(_SESSION_SETTINGS), list(_SESSION_SETTINGS.values())],
        )
