"""Parameterised SQL for saving a label and assigning instances, on SQLite and PostgreSQL.

Building and compiling a queryset takes many times as long as running one of these statements.
Each is a template string, whose interpolated values become query parameters, never SQL text.
CROSS JOIN fixes the join order on SQLite, whose planner would otherwise start from the project.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import batched, chain
from string.templatelib import Template
from typing import Any, NamedTuple
from uuid import UUID

import orjson
from django.contrib.auth.models import User
from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.utils import timezone

from annotation.models import Document, Gold, Instance, Label, Member, Project
from annotation.models.labels import Assignment
from annotation.models.querysets import can_view_suggestions

type Row = tuple[Any, ...]

_HELD = Assignment.State.HELD.value
_SKIPPED = Assignment.State.SKIPPED.value
_OPEN = Instance.State.OPEN.value
# In the order of the models' fields, as `Model.from_db` requires.
_USER_FIELDS = ("id", "password", "is_superuser", "username", "is_active")
_MEMBER_FIELDS = ("id", "project_id", "user_id", "name", "role")
_PROJECT_FIELDS = (
    "id", "name", "language", "analyser", "pipeline", "analysis_version", "is_demo",
    "show_suggestions", "suggest_on_test", "labels_required", "check_every", "created_at",
    "purge_at",
)  # fmt: skip
_MAX_ROWS_PER_INSERT = 200
_DATETIME_FIELD: models.Field[Any, Any] = models.DateTimeField()


def _compile_template(template: Template, database: Any) -> tuple[str, list[Any]]:
    """Return SQL and its parameters. A nested template is inlined; a list is an operand of IN."""
    fragments, parameters = [template.strings[0]], list[Any]()
    for value, suffix in zip(template.values, template.strings[1:], strict=True):
        if isinstance(value, Template):
            sql, values = _compile_template(value, database)
        elif isinstance(value, list):
            sql, values = _compile_list(value, database.vendor)
        elif isinstance(value, datetime):
            sql, values = "%s", [_DATETIME_FIELD.get_db_prep_value(value, database)]
        else:
            sql, values = "%s", [value]
        fragments += (sql, suffix)
        parameters += values
    return "".join(fragments), parameters


def _compile_list(values: list[Any], vendor: str) -> tuple[str, list[Any]]:
    """Bind integers or UUIDs as one parameter, so that a list may have any length."""
    has_uuids = bool(values) and isinstance(values[0], UUID)
    if len(values) == 1 and not has_uuids:
        return "(%s)", values
    if vendor == "postgresql":
        return f"(SELECT unnest(%s::{'uuid' if has_uuids else 'bigint'}[]))", [values]
    array = orjson.dumps([value.hex for value in values] if has_uuids else values)
    return "(SELECT value FROM json_each(%s))", [array.decode()]


def _execute_statement(template: Template) -> list[Row]:
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        cursor.execute(*_compile_template(template, database))
        return cursor.fetchall() if cursor.description else []


def _insert_timestamped_rows(target: str, rows: Sequence[Row]) -> None:
    """Insert `rows` into `target`, a table and its columns, the last of which is set to now.

    For a few rows this is several times as fast as `bulk.insert_rows`, which inspects the model.
    """
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    now = _DATETIME_FIELD.get_db_prep_value(timezone.now(), database)
    # OR FAIL lets SQLite skip the statement journal. The caller's transaction undoes a failure.
    command = "INSERT OR FAIL" if database.vendor == "sqlite" else "INSERT"
    row_placeholders = f"({'%s, ' * len(rows[0])}%s)"
    with database.cursor() as cursor:
        for batch in batched(rows, _MAX_ROWS_PER_INSERT, strict=False):
            cursor.execute(
                f"{command} INTO {target} VALUES {', '.join([row_placeholders] * len(batch))}",
                list(chain.from_iterable((*row, now) for row in batch)),
            )


def _get_lock_clause() -> Template:
    """A SQLite transaction already holds the database's only write lock."""
    return t"FOR NO KEY UPDATE" if connection.vendor == "postgresql" else t""


def select_session_data(session_key: str, now: datetime) -> str | None:
    """Return the signed data of the session, or None if it is missing or expired at `now`."""
    rows = _execute_statement(
        t"""SELECT session_data FROM django_session
        WHERE session_key = {session_key} AND expire_date > {now}"""
    )
    return rows[0][0] if rows else None


def select_user(user_id: int) -> User | None:
    """Return the user with `_USER_FIELDS` loaded and the other fields deferred."""
    rows = _execute_statement(
        t"""SELECT id, password, is_superuser, username, is_active FROM auth_user
        WHERE id = {user_id}"""
    )
    return User.from_db(DEFAULT_DB_ALIAS, _USER_FIELDS, rows[0]) if rows else None


def select_member(user_id: int, project_id: int) -> Member | None:
    """Return the user's member of a project that is not soft-deleted, with `project` loaded."""
    rows = _execute_statement(
        t"""SELECT member.id, member.project_id, member.user_id, member.name, member.role,
            project.id, project.name, language, analyser, pipeline, analysis_version, is_demo,
            show_suggestions, suggest_on_test, labels_required, check_every, created_at, purge_at
        FROM annotation_member AS member
        JOIN annotation_project AS project ON project.id = member.project_id
        WHERE member.user_id = {user_id} AND project.id = {project_id} AND purge_at IS NULL"""
    )
    if not rows:
        return None
    member_values, project_values = rows[0][: len(_MEMBER_FIELDS)], rows[0][len(_MEMBER_FIELDS) :]
    member = Member.from_db(DEFAULT_DB_ALIAS, _MEMBER_FIELDS, member_values)
    member.project = project = Project.from_db(DEFAULT_DB_ALIAS, _PROJECT_FIELDS, project_values)
    if project.created_at.tzinfo is None:  # SQLite stores UTC without an offset
        project.created_at = project.created_at.replace(tzinfo=UTC)
    return member


def lock_instances(instance_ids: list[int]) -> list[Row]:
    """Return (id, project_id, word_id). Locking in primary-key order prevents deadlocks."""
    return _execute_statement(
        t"""SELECT id, project_id, word_id FROM annotation_instance
        WHERE id IN {instance_ids} ORDER BY id {_get_lock_clause()}"""
    )


def select_recorded_operations(operation_ids: list[UUID]) -> set[UUID]:
    """Return the `operation_ids`, which must not be empty, that already have an `Event`."""
    rows = _execute_statement(
        t"SELECT operation FROM annotation_event WHERE operation IN {operation_ids}"
    )
    return {UUID(str(operation_id)) for (operation_id,) in rows}


def select_senses(word_ids: list[int]) -> list[Row]:
    return _execute_statement(
        t"""SELECT id, word_id, merged_into_id, retired FROM annotation_sense
        WHERE word_id IN {word_ids}"""
    )


def select_labels(instance_ids: list[int]) -> list[Row]:
    """Return the instance id and the member id, followed by the fields of `LabelRow`."""
    return _execute_statement(
        t"""SELECT instance_id, member_id,
            senses, special, unsure, "view", suggestion_shown, seconds, reviewed, is_check, id
        FROM annotation_label WHERE instance_id IN {instance_ids}"""
    )


def insert_labels(rows: Sequence[Row]) -> None:
    """Insert rows in the form that `select_labels` returns, without the label's id."""
    _insert_timestamped_rows(
        """annotation_label (instance_id, member_id, senses, special, unsure, "view",
        suggestion_shown, seconds, reviewed, is_check, updated_at)""",
        rows,
    )


def insert_events(rows: Sequence[Row]) -> None:
    """Insert rows of (project_id, member_id, action, instance_id, operation hex, detail JSON)."""
    _insert_timestamped_rows(
        """annotation_event
        (project_id, member_id, action, instance_id, operation, detail, created_at)""",
        rows,
    )


def insert_derived_gold(rows: Sequence[Row]) -> None:
    """Insert gold whose source is labels, from rows of (instance_id, packed senses, special)."""
    _insert_timestamped_rows(
        "annotation_gold (instance_id, senses, special, source, reviewed_label_count, updated_at)",
        [(*row, Gold.Source.LABELS.value, 0) for row in rows],
    )


def insert_assignments(rows: Sequence[Row]) -> None:
    """Insert assignments that are not check items, from rows of (instance_id, member_id, state)."""
    _insert_timestamped_rows(
        "annotation_assignment (instance_id, member_id, state, is_check, renewed_at)",
        [(*row, False) for row in rows],
    )


def select_assignments(instance_ids: list[int]) -> list[Row]:
    return _execute_statement(
        t"""SELECT instance_id, member_id, id, is_check FROM annotation_assignment
        WHERE instance_id IN {instance_ids}"""
    )


def update_assignment_states(assignment_ids: list[int], state: str, renewed_at: datetime) -> None:
    _execute_statement(
        t"""UPDATE annotation_assignment SET state = {state}, renewed_at = {renewed_at}
        WHERE id IN {assignment_ids}"""
    )


def select_votes(instance_ids: list[int]) -> list[Row]:
    """Return the labels that count towards gold, with `senses` still packed.

    The seventh column says whether the label needs a `BlindLabel` on disclosure. The last three are
    its `BlindLabel`, whose `senses` is NULL unless the label has been saved since it was copied.
    """
    return _execute_statement(
        t"""SELECT label.instance_id, label.id, label.senses, label.special, label.unsure,
            reviewed, blind.id IS NULL AND "view" <> {Label.View.IMPORT.value}, revised,
            CASE WHEN blind.labelled_at <> label.updated_at THEN blind.senses END,
            blind.special, blind.unsure
        FROM annotation_label AS label LEFT JOIN annotation_blindlabel AS blind
            ON blind.instance_id = label.instance_id AND blind.member_id = label.member_id
            AND blind.word_id =
                (SELECT word_id FROM annotation_instance WHERE id = label.instance_id)
        WHERE label.instance_id IN {instance_ids} AND NOT is_check"""
    )


def insert_blind_labels(label_ids: list[int]) -> None:
    """Copy each label in `label_ids` to a `BlindLabel`, unless it has one."""
    _execute_statement(
        t"""INSERT INTO annotation_blindlabel
            (instance_id, member_id, word_id, senses, special, unsure, labelled_at)
        SELECT instance_id, member_id, word_id, senses, special, unsure, updated_at
        FROM annotation_label AS label CROSS JOIN annotation_instance AS instance
        WHERE label.id IN {label_ids} AND instance.id = instance_id ON CONFLICT DO NOTHING"""
    )


def select_instance_states(instance_ids: list[int]) -> list[Row]:
    """Return each instance's id, state, review reason and required label count, then its gold.

    Outside a plan, a curator's label suffices. The last four columns are NULL for an instance
    without gold. `senses` is still packed.
    """
    return _execute_statement(
        t"""SELECT instance.id, instance.state, instance.review_reason,
            CASE WHEN instance.required > 0 THEN instance.required
            WHEN project.labels_required > 1 AND NOT instance.planned AND EXISTS (
                SELECT 1 FROM annotation_label AS label CROSS JOIN annotation_member AS member
                WHERE label.instance_id = instance.id AND member.id = label.member_id
                AND member.role >= {Member.Role.CURATOR.value}
            ) THEN 1 ELSE project.labels_required END,
            gold.senses, gold.special, gold.source, gold.reviewed_label_count
        FROM annotation_instance AS instance
        JOIN annotation_project AS project ON project.id = instance.project_id
        LEFT JOIN annotation_gold AS gold ON gold.instance_id = instance.id
        WHERE instance.id IN {instance_ids}"""
    )


def update_instance_states(instance_ids: list[int], state: str) -> None:
    _execute_statement(t"UPDATE annotation_instance SET state = {state} WHERE id IN {instance_ids}")


def select_refresh_urgencies(word_ids: list[int], after: datetime) -> dict[int, int]:
    """Map word ids to the urgency of their suggestion refresh, if it was requested `after`."""
    statement = t"""SELECT word_id, urgency FROM disambig_refresh
        WHERE word_id IN {word_ids} AND since > {after}"""
    return dict(_execute_statement(statement))


def count_annotators(project_id: int) -> int:
    """Count the members who have an account and whose role allows labelling."""
    [(annotator_count,)] = _execute_statement(
        t"""SELECT COUNT(*) FROM annotation_member WHERE project_id = {project_id}
        AND user_id IS NOT NULL AND role >= {Member.Role.ANNOTATOR.value}"""
    )
    return int(annotator_count)


def select_leases(member_id: int, stale_before: datetime) -> list[Row]:
    """Return (instance_id, is_stale) for each of the member's assignments in state HELD."""
    return _execute_statement(
        t"""SELECT instance_id, renewed_at < {stale_before} FROM annotation_assignment
        WHERE member_id = {member_id} AND state = {_HELD}"""
    )


def delete_assignments(member_id: int, instance_ids: list[int]) -> None:
    _execute_statement(
        t"""DELETE FROM annotation_assignment
        WHERE instance_id IN {instance_ids} AND member_id = {member_id}"""
    )


def select_instance_sentences(instance_ids: list[int]) -> list[Row]:
    return _execute_statement(
        t"""SELECT project_id, instance.id, word_id, state, document_id, text, "start", "end"
        FROM annotation_instance AS instance
        JOIN annotation_sentence AS sentence ON sentence.id = instance.sentence_id
        WHERE instance.id IN {instance_ids}"""
    )


def select_skipped_instances(member_id: int, instance_ids: list[int]) -> list[int]:
    rows = _execute_statement(
        t"""SELECT instance_id, state FROM annotation_assignment
        WHERE instance_id IN {instance_ids} AND member_id = {member_id}"""
    )
    # Filtered here, or SQLite would scan the index of all the member's skipped assignments.
    return [instance_id for instance_id, state in rows if state == _SKIPPED]


def select_member_labels(member_id: int, instance_ids: list[int]) -> list[Row]:
    return _execute_statement(
        t"""SELECT instance_id, senses, special, unsure FROM annotation_label
        WHERE instance_id IN {instance_ids} AND member_id = {member_id}"""
    )


def select_articles(document_ids: list[int]) -> list[Row]:
    """Return (id, source_id, title, fields as JSON) for the articles in `document_ids`."""
    rows = _execute_statement(
        t"""SELECT id, source_id, title, CAST(fields AS TEXT), kind FROM annotation_document
        WHERE id IN {document_ids}"""
    )
    return [row[:-1] for row in rows if row[-1] == Document.Kind.ARTICLE]


def select_visible_suggestions(member: Member, instance_ids: list[int]) -> list[Row]:
    """Return (instance_id, sense_id, confidence, packed reason), the dictionary's rows first.

    Equivalent to `Suggestion.objects.filter_visible(member)`, restricted to `instance_ids`.
    """
    if not can_view_suggestions(member):
        return []
    split_condition = t"" if member.project.suggest_on_test else t"AND instance.split <> 'test'"
    state_condition = t"AND instance.state = {_OPEN}" if member.is_blind else t""
    return _execute_statement(
        t"""SELECT instance.id, sense.id, confidence, reason FROM annotation_suggestion
        CROSS JOIN annotation_instance AS instance CROSS JOIN annotation_sense AS sense
        WHERE instance_id IN {instance_ids} AND instance.id = instance_id AND sense.id = sense_id
        AND instance.project_id = {member.project_id} AND NOT sense.retired
        {split_condition} {state_condition} ORDER BY source"""
    )


class QueueQuery(NamedTuple):
    """Selects the instances that `member` may be given to label."""

    member: Member
    lease_cutoff: datetime
    """Assignments that were last renewed at or before this time are expired."""
    word_id: int | None
    skipped: bool
    """Select the instances that the member has skipped, instead of excluding them."""
    representatives_only: bool


def select_shuffled_queue(query: QueueQuery, excluded_ids: list[int], limit: int) -> list[Row]:
    """Return (word_id, id) for the first `limit` instances by word and `shuffle_key`."""
    source = t"annotation_instance AS instance WHERE"
    if query.skipped:
        source = t"""annotation_assignment AS skip CROSS JOIN annotation_instance AS instance
        WHERE skip.member_id = {query.member.pk} AND skip.state = {_SKIPPED}
        AND instance.id = skip.instance_id AND"""
    return _execute_statement(
        t"""SELECT instance.word_id, instance.id
        FROM {source} {_build_queue_condition(query, excluded_ids)}
        ORDER BY instance.word_id, instance.shuffle_key, instance.id LIMIT {limit}"""
    )


def select_representative_queue(
    query: QueueQuery, word_ids: list[int] | None, excluded_ids: list[int], limit: int
) -> list[Row]:
    """Return (word_id, id) for the first `limit` representative instances by word and rank.

    If `word_ids` is None, the instances may be of any word.
    """
    word_condition = t"" if word_ids is None else t"AND representative.word_id IN {word_ids}"
    return _execute_statement(
        t"""SELECT representative.word_id, instance.id
        FROM annotation_representativeinstance AS representative
        CROSS JOIN annotation_instance AS instance WHERE instance.id = representative.instance_id
        {word_condition} AND {_build_queue_condition(query, excluded_ids)}
        ORDER BY representative.word_id, representative.rank LIMIT {limit}"""
    )


def select_ordered_queue(query: QueueQuery, instance_ids: list[int], limit: int) -> list[int]:
    """Return the first `limit` of `instance_ids` that match `query`.

    The order is that of `order_representatives_first(instances, "word")`.
    """
    rows = _execute_statement(
        t"""SELECT instance.id
        FROM annotation_instance AS candidate CROSS JOIN annotation_instance AS instance
        LEFT JOIN annotation_representativeinstance AS representative
            ON representative.instance_id = instance.id
        WHERE candidate.id IN {instance_ids} AND instance.id = candidate.id
        AND {_build_queue_condition(query, excluded_ids=[])}
        ORDER BY instance.word_id, representative.rank NULLS LAST, instance.shuffle_key, instance.id
        LIMIT {limit}"""
    )
    return [instance_id for (instance_id,) in rows]


def _build_queue_condition(query: QueueQuery, excluded_ids: list[int]) -> Template:
    """Return the condition of `get_available_instances` on the alias `instance`."""
    project = query.member.project
    condition = t"instance.project_id = {project.pk} AND instance.state = {_OPEN}"
    if project.labels_required:
        condition += t" AND instance.planned"
    if query.word_id is not None:
        condition += t" AND instance.word_id = {query.word_id}"
    if query.representatives_only:
        condition += t""" AND EXISTS (
            SELECT 1 FROM annotation_representativeinstance WHERE instance_id = instance.id
        )"""
    if excluded_ids:
        condition += t" AND instance.id NOT IN {excluded_ids}"
    availability = _build_availability_condition(query, t"instance.id", t"instance.required")
    return t"{condition} AND {availability}"


def _build_availability_condition(
    query: QueueQuery, instance_id: Template, required: Template
) -> Template:
    """Return the condition that an instance needs another label, and the member may give it.

    Labels and other members' unexpired assignments count towards the column `required`, or towards
    the project's `labels_required` if that column is 0.
    """
    member_id = query.member.pk
    labels = t"FROM annotation_label AS label WHERE label.instance_id = {instance_id}"
    leases = t"FROM annotation_assignment AS lease WHERE lease.instance_id = {instance_id}"
    return t"""(
        NOT EXISTS (SELECT 1 {labels} AND label.member_id = {member_id})
        AND {t"" if query.skipped else t"NOT"} EXISTS (
            SELECT 1 {leases} AND lease.member_id = {member_id} AND lease.state = {_SKIPPED}
        )
        AND (SELECT COUNT(*) {labels} AND NOT label.is_check) + (
            SELECT COUNT(*) {leases} AND lease.member_id <> {member_id} AND NOT lease.is_check
            AND lease.state = {_HELD} AND lease.renewed_at > {query.lease_cutoff}
        ) < COALESCE(NULLIF({required}, 0), {query.member.project.labels_required or 1})
    )"""


class IsAvailable(models.Func):
    """`_build_availability_condition` as a filter for a queryset of `Instance`."""

    output_field = models.BooleanField()

    def __init__(self, query: QueueQuery) -> None:
        super().__init__("pk", "required")
        self._query = query

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> tuple[str, Any]:
        instance_id, required = (
            Template(compiler.compile(column)[0]) for column in self.get_source_expressions()
        )
        condition = _build_availability_condition(self._query, instance_id, required)
        sql, parameters = _compile_template(condition, connection)
        return sql, tuple(parameters)
