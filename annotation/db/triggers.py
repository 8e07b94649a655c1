"""Database triggers that keep the tables of models/counters.py exact, whatever writes the rows.

A rule is a GROUP BY over one table, or over a join of two. When rows of either change, a trigger
subtracts the old rows' contribution from the counter and adds that of the new rows.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import connection, models, transaction

from annotation.models.counters import (
    Derived,
    EntryCounter,
    GoldChanges,
    GoldCounter,
    InstanceCounter,
    LabelCounter,
    SenseCounter,
    StaleAgreement,
)

_TRIGGER_PREFIX = "counter_"
_ROW_SIGNS_BY_EVENT = {"INSERT": {"new": 1}, "DELETE": {"old": -1}, "UPDATE": {"old": -1, "new": 1}}
_TIMESTAMP_CHECKSUM_SQL = {
    "sqlite": "strftime('%s', substr({0}, 1, 19)) + CAST(substr({0}, 21) AS INTEGER)",
    "postgresql": "floor(extract(epoch FROM {0})) + extract(microseconds FROM {0}) % 1000000",
}


class CounterRule(NamedTuple):
    """The aggregate query that defines one counter table."""

    counter_model: type[models.Model]
    tables: dict[str, str]
    """The counted table, then the table that it references, each with its watched columns."""
    join: str
    keys: dict[str, str]
    sums: dict[str, str]
    """Expressions to sum, by column. `changes` only increases: a deleted row also adds to it."""

    @property
    def table(self) -> str:
        return self.counter_model._meta.db_table

    @property
    def columns(self) -> str:
        return ", ".join([*self.keys, *self.sums])


def _build_rules() -> list[CounterRule]:
    timestamp_checksum = _TIMESTAMP_CHECKSUM_SQL[connection.vendor].format("{gold}.updated_at")
    word_checksum = "({instance}.word_id * ({instance}.shuffle_key % 999983 + 1) % 2147483647)"
    # Must match `gold_examples.get_check_pool`.
    checkable = (
        "({instance}.state = 'gold' AND NOT {instance}.planned AND {instance}.shuffle_key % 4 <> 0)"
    )
    return [
        CounterRule(
            InstanceCounter,
            {"instance": "project_id split state planned word_id shuffle_key"},
            "TRUE",
            {name: f"{{instance}}.{name}" for name in ("project_id", "split", "state", "planned")},
            {
                "count": "1",
                "words": word_checksum,
            },
        ),
        CounterRule(
            GoldCounter,
            {"gold": "instance_id source updated_at"}
            | {"instance": "id project_id split state planned shuffle_key"},
            "{gold}.instance_id = {instance}.id",
            {"project_id": "{instance}.project_id", "split": "{instance}.split"}
            | {"source": "{gold}.source", "checkable": checkable},
            {"count": "1", "times": f"CAST({timestamp_checksum} AS BIGINT)"},
        ),
        CounterRule(
            LabelCounter,
            {"label": "member_id seconds", "member": "id project_id"},
            "{label}.member_id = {member}.id",
            {"project_id": "{member}.project_id", "member_id": "{label}.member_id"},
            {"count": "1", "timed": "CASE WHEN {label}.seconds > 0 THEN 1 ELSE 0 END"}
            | {"milliseconds": "CAST({label}.seconds * 1000 AS BIGINT)"},
        ),
        CounterRule(
            StaleAgreement,
            {"label": "instance_id member_id senses special", "instance": "id project_id word_id"},
            "{label}.instance_id = {instance}.id",
            {"project_id": "{instance}.project_id", "word_id": "{instance}.word_id"},
            {"changes": "1"},
        ),
        # A merge also affects blind labels, which it does not rewrite.
        CounterRule(
            StaleAgreement,
            {"sense": "word_id merged_into_id", "word": "id project_id"},
            "{sense}.word_id = {word}.id AND {sense}.merged_into_id IS NOT NULL",
            {"project_id": "{word}.project_id", "word_id": "{sense}.word_id"},
            {"changes": "1"},
        ),
        CounterRule(
            GoldChanges,
            {"gold": "instance_id senses special"}
            | {"instance": 'id project_id word_id split start "end"'},
            "{gold}.instance_id = {instance}.id",
            {"project_id": "{instance}.project_id", "word_id": "{instance}.word_id"},
            {"changes": "1"},
        ),
        CounterRule(
            SenseCounter,
            {"sense": "id word_id source_id number gloss synonyms examples related listed retired"}
            | {"word": "id project_id lemma pos"},
            "{sense}.word_id = {word}.id",
            {"project_id": "{word}.project_id", "retired": "{sense}.retired"},
            {"count": "1", "ids": "{sense}.id", "changes": "1"},
        ),
        CounterRule(
            EntryCounter,
            {"entry": "word_id collocate side pattern status sense_id note examples seen"}
            | {"word": "id project_id lemma pos"},
            "{entry}.word_id = {word}.id",
            {"project_id": "{word}.project_id", "status": "{entry}.status"},
            {"count": "1", "changes": "1"},
        ),
    ]


def _iter_triggers() -> Iterator[tuple[str, CounterRule, str, str]]:
    """Yield each trigger's name, rule, table and event.

    A referenced table needs no INSERT trigger, because nothing references a new row yet.
    """
    for rule in _build_rules():
        for table_index, table in enumerate(rule.tables):
            for event in ("UPDATE", "DELETE") if table_index else _ROW_SIGNS_BY_EVENT:
                yield (
                    f"{_TRIGGER_PREFIX}{rule.counter_model.__name__}_{table}_{event}".lower(),
                    rule,
                    table,
                    event,
                )


def _build_contribution_sql(
    rule: CounterRule, sign: int = 1, table: str = "", rows: str = "", row: str = ""
) -> str:
    """Return an unaggregated SELECT of the columns of `rule`, with sums multiplied by `sign`.

    `table` is replaced by the relation `rows`, or by the single trigger row `row`.
    """
    aliases = {name: f"the_{name}" for name in rule.tables}
    sources = {name: f"annotation_{name}" for name in rule.tables} | ({table: rows} if rows else {})
    if row:
        aliases[table] = row
        del sources[table]
    columns = rule.keys | {
        name: value if name == "changes" else f"{sign} * {value}"
        for name, value in rule.sums.items()
    }
    select_list = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    tables = ", ".join(f"{source} AS {aliases[name]}" for name, source in sources.items())
    return f"SELECT {select_list} {tables and 'FROM'} {tables} WHERE {rule.join}".format(**aliases)


def _build_aggregate_sql(rule: CounterRule, contribution_sql: str) -> str:
    keys = ", ".join(rule.keys)
    sums = ", ".join(f"SUM({name}) AS {name}" for name in rule.sums)
    nonzero_condition = " OR ".join(f"SUM({name}) <> 0" for name in rule.sums)
    return (
        f"SELECT {keys}, {sums} FROM ({contribution_sql}) AS parts "
        f"GROUP BY {keys} HAVING {nonzero_condition}"
    )


def _build_sqlite_trigger(name: str, rule: CounterRule, table: str, event: str) -> Iterator[str]:
    additions = ", ".join(f"{column} = {column} + excluded.{column}" for column in rule.sums)
    statements = "".join(
        f"INSERT INTO {rule.table} ({rule.columns}) "
        f"{_build_contribution_sql(rule, sign, table, row=version)} "
        f"ON CONFLICT ({', '.join(rule.keys)}) DO UPDATE SET {additions}; "
        for version, sign in _ROW_SIGNS_BY_EVENT[event].items()
    )
    trigger_event = f"{event} ON annotation_{table}"
    if event == "UPDATE":
        columns = rule.tables[table].split()
        changed = " OR ".join(f"old.{column} IS NOT new.{column}" for column in columns)
        trigger_event = f"UPDATE OF {', '.join(columns)} ON annotation_{table} WHEN {changed}"
    yield f"CREATE TRIGGER {name} AFTER {trigger_event} BEGIN {statements}END"


def _build_postgresql_trigger(
    name: str, rule: CounterRule, table: str, event: str
) -> Iterator[str]:
    """Yield the statements that create a trigger and its function.

    The trigger updates an unlocked counter row or inserts a new one, so writers never block on a
    counter.
    """
    versions = _ROW_SIGNS_BY_EVENT[event]
    columns = ", ".join(rule.tables[table].split())

    def build_changed_rows_sql(version: str) -> str:
        ordered_versions = sorted(versions, key=lambda other: other != version)
        return (
            f"({' EXCEPT ALL '.join(f'SELECT {columns} FROM {v}_rows' for v in ordered_versions)})"
        )

    contribution_sql = " UNION ALL ".join(
        _build_contribution_sql(rule, sign, table, build_changed_rows_sql(v))
        for v, sign in versions.items()
    )
    additions = ", ".join(f"{column} = {column} + change.{column}" for column in rule.sums)
    same_key = " AND ".join(f"{column} = change.{column}" for column in rule.keys)
    values = ", ".join(f"change.{column}" for column in (*rule.keys, *rule.sums))
    # Gold is counted by its instance's state and split, so lock the instance against changes.
    lock_sql = "".join(
        f"PERFORM FROM annotation_instance WHERE id IN (SELECT instance_id FROM {version}_rows) "
        "FOR NO KEY UPDATE;"
        for version in versions
        if rule.counter_model is GoldCounter and table == "gold"
    )
    # A connection caches its first query plan, which must suit one row as well as thousands.
    planner_settings = " ".join(
        f"SET enable_{method} = off" for method in ("seqscan", "hashjoin", "mergejoin")
    )
    yield f"""
        CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql
        {planner_settings} SET jit = off AS $$
        DECLARE change record;
        BEGIN
          {lock_sql}
          FOR change IN {_build_aggregate_sql(rule, contribution_sql)} LOOP
            UPDATE {rule.table} SET {additions} WHERE id =
              (SELECT id FROM {rule.table} WHERE {same_key} LIMIT 1 FOR UPDATE SKIP LOCKED);
            IF NOT FOUND THEN INSERT INTO {rule.table} ({rule.columns}) VALUES ({values}); END IF;
          END LOOP;
          RETURN NULL;
        END $$"""
    tables = " ".join(f"{version} TABLE AS {version}_rows" for version in versions)
    yield (
        f"CREATE TRIGGER {name} AFTER {event} ON annotation_{table} REFERENCING {tables} "
        f"FOR EACH STATEMENT EXECUTE FUNCTION {name}()"
    )


def _get_installed_trigger_names() -> set[str]:
    query = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger",
    }
    with connection.cursor() as cursor:
        cursor.execute(query[connection.vendor])
        return {name for (name,) in cursor.fetchall() if name.startswith(_TRIGGER_PREFIX)}


def has_all_triggers() -> bool:
    """Return whether the database has exactly the expected counter triggers."""
    return _get_installed_trigger_names() == {name for name, *_ in _iter_triggers()}


@transaction.atomic
def drop_triggers() -> None:
    """Drop the counter triggers, which would break a migration that rebuilds a table."""
    drop = "DROP TRIGGER {}" if connection.vendor == "sqlite" else "DROP FUNCTION {} CASCADE"
    with connection.cursor() as cursor:
        for name in _get_installed_trigger_names():
            cursor.execute(drop.format(name))


@transaction.atomic
def install_triggers() -> None:
    """Recreate the counter triggers and rebuild all counters."""
    drop_triggers()
    on_sqlite = connection.vendor == "sqlite"
    build_trigger = _build_sqlite_trigger if on_sqlite else _build_postgresql_trigger
    with connection.cursor() as cursor:
        for trigger in _iter_triggers():
            for statement in build_trigger(*trigger):
                cursor.execute(statement)
        for model in Derived.__subclasses__():
            cursor.execute(f"DELETE FROM {model._meta.db_table}")
        for rule in _build_rules():
            index = f"{_TRIGGER_PREFIX}{rule.counter_model.__name__.lower()}_keys"
            cursor.execute(f"DROP INDEX IF EXISTS {index}")
            cursor.execute(
                f"CREATE {'UNIQUE' if on_sqlite else ''} INDEX {index} "
                f"ON {rule.table} ({', '.join(rule.keys)})"
            )
            aggregate_sql = _build_aggregate_sql(rule, _build_contribution_sql(rule))
            # Both rules of `StaleAgreement` may mark a word, and one marker suffices.
            cursor.execute(
                f"INSERT INTO {rule.table} ({rule.columns}) {aggregate_sql} ON CONFLICT DO NOTHING"
            )
