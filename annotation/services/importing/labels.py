"""Store the gold and the annotators' labels that imported files contain."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from django.utils import timezone

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.db.bulk import dump_json, insert_rows
from annotation.models import Event, EventAction, Gold, Instance, Label, Member, Project, Sense
from annotation.models.fields import SenseIds, pack_senses
from annotation.services.corpus.external_ids import get_annotator_names
from annotation.services.importing import targets
from annotation.services.importing.context import ImportContext
from annotation.services.importing.lexicon import ImportLexicon
from annotation.services.labels import gold

_LABEL_COLUMNS = "instance member senses special unsure"
_EVENT_COLUMNS = "instance member detail"
_GOLD_COLUMNS = "instance senses special source"
_IMPORT_VIEW = Label.View.IMPORT.value
_CURATED = "curated"
"""The provenance of gold that another tool's curator decided after seeing the labels."""


class _ImportedLabel(NamedTuple):
    annotator: str
    senses: SenseIds
    """Sorted ids of stored senses."""
    special: str
    unsure: bool
    provenance: str

    @property
    def value(self) -> gold.Answer:
        return gold.Answer(self.senses, self.special)


_LabelsByInstance = dict[int, _ImportedLabel]
"""Imported labels, keyed by instance id."""


class _LabelResolution(NamedTuple):
    """The state and rows that result from a new instance's labels. The rows omit its id."""

    state: str
    gold_row: tuple[Any, ...]
    label_rows: list[tuple[tuple[Any, ...], tuple[Any, ...]]]
    """Pairs of a label row and its event row."""
    is_curated: bool = False


class ImportedLabelWriter:
    """Writes imported gold, labels and their events, and counts conflicts for the report."""

    def __init__(self, context: ImportContext, lexicon: ImportLexicon) -> None:
        self._context, self._lexicon = context, lexicon
        self._get_resolution = lru_cache(maxsize=1 << 14)(self._compute_resolution)
        self._merged_sense_ids: dict[int, int] = {}
        self._labels_required = 0
        self._member_ids: dict[str, int] = {}
        self._conflict_count = self._outdated_count = 0
        self._retained_label_counts: Counter[str] = Counter()

    def resolve_labels(
        self, label_sets: list[tuple[targets.TargetLabel, ...]]
    ) -> list[_LabelResolution]:
        """Resolve each of `label_sets`, for instances that are about to be inserted."""
        if any(label_sets):
            self._reload_project_state()
        return list(map(self._get_resolution, label_sets))

    def store_for_new_instances(
        self, instance_ids: Sequence[int], resolutions: list[_LabelResolution]
    ) -> None:
        """Insert the gold, labels and events in `resolutions` for the new `instance_ids`."""
        gold_rows, all_label_rows, event_rows = [], [], []
        for pk, (__, gold_row, label_rows, _is_curated) in zip(
            instance_ids, resolutions, strict=True
        ):
            if gold_row:
                gold_rows.append((pk, *gold_row))
            for label_row, event_row in label_rows:
                all_label_rows.append((pk, *label_row))
                event_rows.append((pk, *event_row))
        insert_rows(Gold, _GOLD_COLUMNS, gold_rows)
        insert_rows(Label, _LABEL_COLUMNS, all_label_rows, view=_IMPORT_VIEW)
        insert_rows(
            Event,
            _EVENT_COLUMNS,
            event_rows,
            project=self._context.project,
            action=EventAction.LABEL,
        )
        pairs = zip(instance_ids, resolutions, strict=True)
        self._mark_labels_reviewed([pk for pk, resolution in pairs if resolution.is_curated])
        states, added = [resolution.state for resolution in resolutions], self._context.report.added
        label_derived_source = Gold.Source.LABELS.value
        added.update(
            {
                "gold label": sum(row[3] != label_derived_source for row in gold_rows),
                "label": len(all_label_rows),
            }
        )
        self._conflict_count += states.count(Instance.State.CONFLICT.value)

    def store_for_existing_instances(
        self, label_sets: list[tuple[int, tuple[targets.TargetLabel, ...]]]
    ) -> None:
        """Store the (instance id, labels) pairs in `label_sets`, and recompute their gold.

        The caller must have locked the instance rows.
        """
        if not label_sets:
            return
        self._reload_project_state()
        labels_by_annotator: dict[str, _LabelsByInstance] = defaultdict(dict)
        for pk, label_set in label_sets:
            for label in map(self._resolve_sense_ids, label_set):
                labels_by_annotator[label.annotator].setdefault(pk, label)
        instance_ids = [pk for pk, _ in label_sets]
        conflicting_instances = Instance.objects.filter(
            pk__in=instance_ids, state=Instance.State.CONFLICT
        )
        earlier_conflicts = set(conflicting_instances.values_list("pk", flat=True))
        gold_labels = labels_by_annotator.pop("", {})
        curated_ids = {pk for pk, label in gold_labels.items() if label.provenance == _CURATED}
        if contradicting_labels := self._store_gold(gold_labels):
            # A file never replaces stored gold. Its differing value is stored as a label instead.
            labels_by_annotator[f"File {self._context.report.files[0]['name']}"] |= (
                contradicting_labels
            )
        for name, labels in labels_by_annotator.items():
            self._store_labels(name, labels)
        self._mark_labels_reviewed(list(curated_ids - contradicting_labels.keys()))
        gold.recompute_gold(instance_ids)
        self._conflict_count += len(
            set(conflicting_instances.values_list("pk", flat=True)) - earlier_conflicts
        )

    def _mark_labels_reviewed(self, instance_ids: list[int]) -> None:
        """Record that the curator of these instances' gold has seen their imported labels."""
        if not instance_ids:
            return
        journal = self._context.journal
        labels = Label.objects.filter(instance__in=instance_ids, is_check=False)
        journal.update_rows(labels.filter(view=_IMPORT_VIEW), reviewed=True)
        counts = Counter(labels.filter(reviewed=True).values_list("instance", flat=True))
        for count in set(counts.values()):
            ids = [pk for pk in counts if counts[pk] == count]
            journal.update_rows(Gold.objects.filter(pk__in=ids), reviewed_label_count=count)

    def add_report_notes(self) -> None:
        """Add notes on outdated gold, retained labels and new conflicts to the report."""
        notes = self._context.report.notes
        if self._outdated_count:
            notes.append(
                ngettext(
                    "Passed over {n:,} gold label whose labels have changed here since.",
                    "Passed over {n:,} gold labels whose labels have changed here since.",
                    self._outdated_count,
                )
            )
        notes += [
            _(
                "Kept {labels} that {name} gave here, where the file differs.",
                labels=count_messages.format_label_count(count),
                name=name,
            )
            for name, count in (+self._retained_label_counts).items()
        ]
        if self._conflict_count:
            notes.append(
                _(
                    "Answers disagree or are unsure on {instances}, now in conflict. "
                    "Gold that was imported before stays until a curator settles them.",
                    instances=count_messages.format_instance_count(self._conflict_count),
                )
            )

    def _reload_project_state(self) -> None:
        """Reload merged senses and `labels_required`, which a curator may change between steps."""
        project = self._context.project
        merged_senses = Sense.objects.filter(word__project=project, retired=True).exclude(
            merged_into=None
        )
        merges = dict(merged_senses.order_by().values_list("pk", "merged_into"))
        required_counts = Project.with_deleted.filter(pk=project.pk).values_list(
            "labels_required", flat=True
        )
        if (current_state := (merges, max(required_counts, default=0))) != (
            self._merged_sense_ids,
            self._labels_required,
        ):
            self._merged_sense_ids, self._labels_required = current_state
            self._get_resolution.cache_clear()

    def _resolve_sense_ids(self, label: targets.TargetLabel) -> _ImportedLabel:
        senses = set()
        for pk in label[1]:
            pk = self._lexicon.saved_sense_ids.get(pk, pk)
            while pk in self._merged_sense_ids:
                pk = self._merged_sense_ids[pk]
            senses.add(pk)
        return _ImportedLabel(label[0], tuple(sorted(senses)), *label[2:])

    def _compute_resolution(self, label_set: tuple[targets.TargetLabel, ...]) -> _LabelResolution:
        labels_by_annotator = {label[0]: self._resolve_sense_ids(label) for label in label_set}
        imported_gold = labels_by_annotator.pop("", None)
        votes = [
            gold.Vote(label.value, label.unsure, False) for label in labels_by_annotator.values()
        ]
        label_rows = [
            _build_label_and_event_rows(self._get_or_create_member_id(name), label)
            for name, label in labels_by_annotator.items()
        ]
        if imported_gold:
            is_curated = imported_gold.provenance == _CURATED
            is_uncontested = is_curated or gold.is_gold_uncontested(imported_gold.value, 0, votes)
            state = Instance.State.GOLD if is_uncontested else Instance.State.CONFLICT
            gold_row = self._build_gold_row(imported_gold)
            return _LabelResolution(state.value, gold_row, label_rows, is_curated)
        state, agreed_value = gold.resolve_votes(votes, self._labels_required)
        row = agreed_value and (
            pack_senses(agreed_value.senses),
            agreed_value.special,
            Gold.Source.LABELS.value,
        )
        return _LabelResolution(state.value, row or (), label_rows)

    def _build_gold_row(self, label: _ImportedLabel) -> tuple[str, str, str]:
        is_model_labelled = (
            self._context.request.model_labelled or label.provenance == "model-labelled"
        )
        source = Gold.Source.MODEL if is_model_labelled else Gold.Source.IMPORTED
        return pack_senses(label.senses), label.special, source.value

    @cached_property
    def _members_by_export_name(self) -> dict[str, Member]:
        """The members, keyed by the names that exports gave them before this import."""
        members = self._context.project.members.in_bulk()
        return {
            name: members[pk] for pk, name in get_annotator_names(self._context.project).items()
        }

    def _get_or_create_member_id(self, name: str) -> int:
        """Return the id of the member who owns the imported labels of annotator `name`.

        That is never a member with a user account.
        """
        if name not in self._member_ids:
            members, member = self._context.project.members, self._members_by_export_name.get(name)
            if not member or member.user_id:
                member = members.filter(user=None, name=name).order_by("pk").first()
            if not member:
                member = members.create(name=name, role=Member.Role.ANNOTATOR)
                self._context.journal.record_inserted_ids(Member, [member.pk])
            self._member_ids[name] = member.pk
        return self._member_ids[name]

    def _store_gold(self, labels: _LabelsByInstance) -> _LabelsByInstance:
        """Store `labels` as gold, and return those that contradict imported or adjudicated gold."""
        contradicting_labels, replaced_ids = {}, []
        rows = Gold.objects.filter(pk__in=list(labels))
        stored_gold = {
            row[0]: row[1:] for row in rows.values_list("pk", "senses", "special", "source")
        }
        self._drop_outdated_gold(labels, {pk: row[:2] for pk, row in stored_gold.items()})
        for pk in stored_gold.keys() & labels.keys():
            is_same, source = labels[pk].value == stored_gold[pk][:2], stored_gold[pk][2]
            # Re-imported gold that was derived from labels stays label-derived.
            if source == Gold.Source.LABELS and not (is_same and labels[pk].provenance == source):
                replaced_ids.append(pk)
            elif is_same:
                del labels[pk]
            else:
                contradicting_labels[pk] = labels.pop(pk)
        Gold.objects.filter(pk__in=replaced_ids).delete()
        insert_rows(
            Gold,
            _GOLD_COLUMNS,
            [(pk, *self._build_gold_row(label)) for pk, label in labels.items()],
        )
        self._context.journal.record_inserted_ids(Gold, labels)
        self._context.report.added["gold label"] += len(labels)
        return contradicting_labels

    def _drop_outdated_gold(self, labels: _LabelsByInstance, current_gold: dict[int, Any]) -> None:
        """Remove from `labels` any exported gold that a member has corrected since the export."""
        label_derived_ids = [
            pk for pk, label in labels.items() if label.provenance == Gold.Source.LABELS
        ]
        history = Event.objects.filter(
            instance__in=label_derived_ids, action=EventAction.LABEL, member__user__isnull=False
        )
        for pk, detail in history.values_list("instance", "detail"):
            past_value = (tuple(detail["senses"]), detail.get("special", ""))
            if pk in labels and labels[pk].value == past_value != current_gold.get(pk):
                del labels[pk]
                self._outdated_count += 1

    def _store_labels(self, name: str, labels: _LabelsByInstance) -> None:
        # A file must neither overwrite a user's own label nor duplicate their vote.
        if (matching_member := self._members_by_export_name.get(name)) and matching_member.user_id:
            for __, instance, value in _load_member_labels(matching_member.pk, labels):
                self._retained_label_counts[name] += labels.pop(instance).value != value
        if not labels:
            return
        member_id = self._get_or_create_member_id(name)
        journal = self._context.journal
        changed_label_ids = {}
        for pk, instance, value in _load_member_labels(member_id, labels):
            if labels[instance].value == value:
                del labels[instance]
            else:
                changed_label_ids[instance] = pk
        journal.snapshot_rows(Label, changed_label_ids.values())
        for instance, pk in changed_label_ids.items():
            senses, special, unsure = labels[instance][1:4]
            label_data = {"senses": senses, "special": special, "unsure": unsure}
            Label.objects.filter(pk=pk).update(
                **label_data, reviewed=False, updated_at=timezone.now()
            )
        rows = {
            pk: _build_label_and_event_rows(member_id, label_data)
            for pk, label_data in labels.items()
        }
        new_rows = [
            (pk, *label_row) for pk, (label_row, _) in rows.items() if pk not in changed_label_ids
        ]
        journal.insert_rows(Label, _LABEL_COLUMNS, new_rows, view=_IMPORT_VIEW)
        events = [(pk, *event_row) for pk, (_, event_row) in rows.items()]
        journal.insert_rows(
            Event, _EVENT_COLUMNS, events, project=self._context.project, action=EventAction.LABEL
        )
        self._context.report.added["label"] += len(labels)


def _build_label_and_event_rows(
    member_id: int, label: _ImportedLabel
) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    _, senses, special, unsure, _ = label
    detail = {"senses": senses, "special": special, "unsure": unsure, "view": _IMPORT_VIEW}
    return (member_id, pack_senses(senses), special, unsure), (member_id, dump_json(detail))


def _load_member_labels(
    member_id: int, instances: _LabelsByInstance
) -> list[tuple[int, int, gold.Answer]]:
    # Filter by member in Python: with that condition, SQLite might scan all the member's labels.
    stored_labels = Label.objects.filter(instance__in=list(instances))
    rows = stored_labels.values_list("member", "pk", "instance", "senses", "special")
    return [(row[1], row[2], gold.Answer(*row[3:])) for row in rows if row[0] == member_id]
