"""Read the labels and assignments of a set of instances, and write changes in bulk."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from annotation.db import statements
from annotation.models import Label
from annotation.models.fields import pack_senses
from annotation.models.labels import Assignment

State = Assignment.State


class LabelKey(NamedTuple):
    """Identifies one member's label or assignment for one instance."""

    instance: int
    member: int


class LabelRow(NamedTuple):
    """The column values of a `Label`, ready for the database."""

    senses: str = pack_senses(())
    special: str = ""
    unsure: bool = False
    view: str = ""
    suggestion_shown: bool = False
    seconds: float = 0.0
    reviewed: bool = False
    is_check: bool = False
    pk: int = 0
    """0 if the label has not been saved."""


_COLUMNS = LabelRow._fields[:-1]


class LabelBatchWriter:
    """Buffers label and assignment changes. The caller must hold the instances' row locks."""

    def __init__(self, instance_ids: list[int]) -> None:
        self._stored_labels = {
            LabelKey(instance, member): LabelRow(*fields)
            for instance, member, *fields in statements.select_labels(instance_ids)
        }
        self._stored_assignments = {
            LabelKey(instance, member): (pk, is_check)
            for instance, member, pk, is_check in statements.select_assignments(instance_ids)
        }
        self._pending_labels: dict[LabelKey, LabelRow | None] = {}
        self._pending_states: dict[LabelKey, State] = {}

    def get_label(self, key: LabelKey) -> LabelRow:
        """Return the pending or stored label for `key`, or an empty one if there is none."""
        label = self._pending_labels.get(key, self._stored_labels.get(key))
        return label or LabelRow(is_check=self._stored_assignments.get(key, (0, False))[1])

    def set_label(self, key: LabelKey, label: LabelRow | None, state: State) -> None:
        """Buffer `label` and the assignment `state` for `key`. None withdraws the label."""
        self._pending_labels[key] = label
        if state == State.SKIPPED or key in self._stored_assignments or key in self._pending_states:
            self._pending_states[key] = state

    def flush(self) -> None:
        now = timezone.now()
        self._write_labels(now)
        ids_by_state, new_rows = defaultdict(list), []
        for key, state in self._pending_states.items():
            if key in self._stored_assignments:
                ids_by_state[state].append(self._stored_assignments[key][0])
            else:
                new_rows.append((*key, state.value))
        for state, ids in ids_by_state.items():
            statements.update_assignment_states(ids, state.value, now)
        statements.insert_assignments(new_rows)

    def _write_labels(self, now: datetime) -> None:
        withdrawn_ids, new_rows = [], []
        for key, label in self._pending_labels.items():
            if label and label.pk:
                values = dict(zip(_COLUMNS, label[:-1], strict=True))
                Label.objects.filter(pk=label.pk).update(**values, updated_at=now)
                continue
            if key in self._stored_labels:
                withdrawn_ids.append(self._stored_labels[key].pk)
            if label:
                new_rows.append((*key, *label[:-1]))
        if withdrawn_ids:
            Label.objects.filter(pk__in=withdrawn_ids).delete()
        statements.insert_labels(new_rows)
