"""The undo journal of imports and of inventory changes: inserted ids and overwritten values.

Documents, instances and shards reference their import, so the journal does not list them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import orjson
from django.apps import apps
from django.db.models import Model, QuerySet
from django.utils import timezone

from annotation.db.bulk import dump_json, get_column_fields, insert_returning_ids, iter_chunks

type FieldValues = dict[str, Any]
type SerializedJournal = dict[str, Any]


class RowUpdate(NamedTuple):
    """The rows `ids` changed from the JSON values `before` to `after`. Stored as a JSON array."""

    model_label: str
    ids: list[int]
    before: FieldValues
    after: FieldValues


class ChangeJournal:
    """Records the writes of one transaction."""

    def __init__(self) -> None:
        self.updates: list[RowUpdate] = []
        self._inserted_ranges: dict[str, list[list[int]]] = defaultdict(list)
        self._snapshots: dict[type[Model], dict[int, FieldValues]] = {}

    def insert_rows(
        self, model: type[Model], columns: str, rows: Sequence[Sequence[Any]], **constants: object
    ) -> Sequence[int]:
        """Call `insert_returning_ids`, and record and return the new ids."""
        ids = insert_returning_ids(model, columns, rows, **constants)
        self.record_inserted_ids(model, ids)
        return ids

    def record_inserted_ids(self, model: type[Model], ids: Iterable[int]) -> None:
        """Record `ids` as inclusive [first, last] ranges."""
        for pk in sorted(ids):
            ranges = self._inserted_ranges[model.__name__]
            if ranges and ranges[-1][1] == pk - 1:
                ranges[-1][1] = pk
            else:
                ranges.append([pk, pk])

    def snapshot_rows(self, model: type[Model], ids: Iterable[int]) -> None:
        """Read rows that the caller is about to update. `serialize` records the differences."""
        rows = _read_values(model._base_manager.all(), ids)
        self._snapshots[model] = rows | self._snapshots.get(model, {})

    def update_rows(self, rows: QuerySet[Any], **values: object) -> int:
        """Update `rows` and return how many changed. Each field is reverted independently."""
        ids, all_rows = list(rows.values_list("pk", flat=True)), rows.model._base_manager.all()
        changed_ids: list[int] = []
        for name, value in values.items():
            snapshot = _read_values(all_rows, ids, name)
            for batch_ids in iter_chunks(ids):
                all_rows.filter(pk__in=batch_ids).update(**{name: value})
            changed_ids += self._record_differences(rows.model, snapshot, name)
        return len(frozenset(changed_ids))

    def replace_value(
        self, model: type[Model], ids: list[int], field: str, before: object, after: object
    ) -> None:
        """Set `field` to `after` in those rows of `ids` where it is `before`, without a read."""
        for batch_ids in iter_chunks(ids):
            model._base_manager.filter(pk__in=batch_ids, **{field: before}).update(**{field: after})
        self.updates.append(RowUpdate(model._meta.label, ids, {field: before}, {field: after}))

    def serialize(self) -> SerializedJournal:
        """Return the journal as JSON values, or {} if nothing was written."""
        for model, snapshot in self._snapshots.items():
            self._record_differences(model, snapshot)
        self._snapshots.clear()
        if not self.updates and not self._inserted_ranges:
            return {}
        closed_at = timezone.now().isoformat()
        return {"closed_at": closed_at, "added": self._inserted_ranges, "changed": self.updates}

    def _record_differences(
        self, model: type[Model], snapshot: dict[int, FieldValues], *field_names: str
    ) -> list[int]:
        """Record one update per distinct difference from `snapshot`, and return the changed ids."""
        updates: dict[str, RowUpdate] = {}
        for pk, current in _read_values(model._base_manager.all(), snapshot, *field_names).items():
            if after := {name: new for name, new in current.items() if new != snapshot[pk][name]}:
                before = {name: snapshot[pk][name] for name in after}
                update = RowUpdate(model._meta.label, [], before, after)
                updates.setdefault(dump_json([before, after]), update).ids.append(pk)
        self.updates += updates.values()
        return [pk for update in updates.values() for pk in update.ids]


def iterate_inserted_ids(journal: SerializedJournal, model: type[Model]) -> Iterator[int]:
    """Yield the ids of the `model` rows that `journal` records as inserted."""
    for first, last in journal["added"].get(model.__name__, ()):
        yield from range(first, last + 1)


def parse_updates(stored_updates: list[Any]) -> list[RowUpdate]:
    """Return the `RowUpdate` for each JSON array in `stored_updates`."""
    return [RowUpdate(*stored_update) for stored_update in stored_updates]


def revert_steps(updates: Sequence[RowUpdate], changed_at: datetime | None = None) -> set[int]:
    """Restore `before` in each row that still has the values `after`, latest update first.

    Skips rows whose `updated_at` is later than `changed_at`, if that is given. Returns the ids of
    the instances whose labels or gold were rewritten. The caller provides the transaction.
    """
    instance_ids: set[int] = set()
    for label, ids, before, after in reversed(updates):
        model = apps.get_model(label)
        rows = model._base_manager.order_by("pk")
        if changed_at and hasattr(model, "updated_at"):
            rows = rows.filter(updated_at__lte=changed_at)
        current = _read_values(rows.select_for_update(), ids, *after)
        for batch_ids in iter_chunks(pk for pk, values in current.items() if values == after):
            batch = rows.filter(pk__in=batch_ids)
            if hasattr(model, "instance"):
                instance_ids.update(batch.values_list("instance", flat=True))
            batch.update(**before)
    return instance_ids


def _read_values(
    rows: QuerySet[Any], ids: Iterable[int], *field_names: str
) -> dict[int, FieldValues]:
    """Return `field_names` (default: all fields) of the `rows` in `ids` as JSON values, by id."""
    model: type[Model] = rows.model
    names = field_names or [field.attname for field in get_column_fields(model)]
    return {
        pk: dict(zip(names, orjson.loads(dump_json(values)), strict=True))
        for batch_ids in iter_chunks(ids)
        for pk, *values in rows.filter(pk__in=batch_ids).values_list("pk", *names)
    }
