"""Store the instances of an import, merging those that the project already has."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.core.splits import describe_unused_splits
from annotation.db.bulk import insert_rows, reserve_ids
from annotation.models import Instance
from annotation.services.importing.context import ImportContext
from annotation.services.importing.labels import ImportedLabelWriter
from annotation.services.importing.lexicon import ImportLexicon
from annotation.services.importing.targets import TargetLabel

LocatedTarget = tuple[int, int, int, int, str, int, str, tuple[TargetLabel, ...]]
"""A target in a stored sentence: sentence id, start, end, word id, source id, shuffle key, split
and labels.
"""
MatchedInstance = tuple[int, str, tuple[TargetLabel, ...]]
"""A stored instance's id, with the split (or "") and the labels that the files give it."""


class InstanceWriter:
    """Inserts or updates the instances of an import, with their labels, in short transactions."""

    def __init__(self, context: ImportContext, lexicon: ImportLexicon) -> None:
        self._context, self._lexicon = context, lexicon
        self._label_writer = ImportedLabelWriter(context, lexicon)
        self._matched_count = 0
        self._moved_counts_by_split: Counter[str] = Counter()
        self._added_counts_by_split: Counter[str] = Counter()
        self.insert_instances = context.make_step_writer(self._insert_instances)
        self.upsert_instances = context.make_step_writer(self._upsert_instances)
        self.update_instances = context.make_step_writer(self._update_instances)

    def add_report_notes(self) -> None:
        """Add notes on matched instances, split changes and label conflicts to the report."""
        report = self._context.report
        report.added.update({"instance": 0, "gold label": 0})
        if self._matched_count:
            note = _(
                "The project already had {amount}.",
                amount=count_messages.format_instance_count(self._matched_count),
            )
            report.notes.append(note)
        for split, count in self._moved_counts_by_split.items():
            formatted_count = count_messages.format_instance_count(count)
            report.notes.append(
                _('Moved {instances} to "{split}".', instances=formatted_count, split=split)
            )
        split_counts = self._added_counts_by_split + self._moved_counts_by_split
        report.notes += describe_unused_splits(split_counts)
        self._label_writer.add_report_notes()

    def _insert_instances(self, targets: list[LocatedTarget]) -> None:
        ids, saved_word_ids = reserve_ids(Instance, len(targets)), self._lexicon.saved_word_ids
        resolutions = self._label_writer.resolve_labels([target[7] for target in targets])
        rows = [
            (
                pk,
                sentence,
                start,
                end,
                saved_word_ids.get(word, word),
                source_id,
                shuffle_key,
                split or "train",
                state,
            )
            for pk, (sentence, start, end, word, source_id, shuffle_key, split, _), (
                state,
                *_,
            ) in zip(ids, targets, resolutions, strict=True)
        ]
        columns = "id sentence start end word source_id shuffle_key split state"
        insert_rows(
            Instance,
            columns,
            rows,
            project=self._context.project,
            source_import=self._context.source_import,
        )
        self._context.report.added["instance"] += len(rows)
        self._added_counts_by_split.update(row[7] for row in rows)
        self._label_writer.store_for_new_instances(ids, resolutions)

    def _upsert_instances(self, targets: list[LocatedTarget]) -> None:
        candidates = Instance.objects.filter(sentence__in={target[0] for target in targets})
        columns = ("sentence", "start", "end", "word", "source_id", "pk")
        stored_ids = {row[:5]: row[5] for row in candidates.values_list(*columns)}
        new_targets, matches, new_source_ids = [], [], {}
        for target in targets:
            key_without_source_id = (*target[:4], "")
            if target[:5] not in stored_ids and key_without_source_id in stored_ids:
                # An instance extracted from an article has no source id yet, and takes the file's.
                pk = stored_ids[target[:5]] = stored_ids.pop(key_without_source_id)
                new_source_ids[pk] = target[4]
            if target[:5] in stored_ids:
                matches.append((stored_ids[target[:5]], *target[6:]))
            else:
                new_targets.append(target)
        self._update_instances(matches, new_source_ids)
        if new_targets:
            self._insert_instances(new_targets)

    def _update_instances(
        self, matches: list[MatchedInstance], new_source_ids: dict[int, str] | None = None
    ) -> None:
        locked_instances = Instance.objects.select_for_update().filter(
            pk__in=[match[0] for match in matches]
        )
        splits = dict(locked_instances.order_by("pk").values_list("pk", "split"))
        # An instance may have been deleted since the files were read.
        matches = [match for match in matches if match[0] in splits]
        self._matched_count += len(splits)
        self._context.journal.snapshot_rows(Instance, new_source_ids or ())
        for pk, source_id in (new_source_ids or {}).items():
            Instance.objects.filter(pk=pk).update(source_id=source_id)
        self._update_splits(
            (pk, split) for pk, split, _ in matches if split and split != splits[pk]
        )
        self._label_writer.store_for_existing_instances(
            [(pk, labels) for pk, _, labels in matches if labels]
        )

    def _update_splits(self, moves: Iterable[tuple[int, str]]) -> None:
        ids_by_split = defaultdict(list)
        for pk, split in moves:
            ids_by_split[split].append(pk)
        for split, instance_ids in ids_by_split.items():
            self._context.journal.snapshot_rows(Instance, instance_ids)
            self._moved_counts_by_split[split] += Instance.objects.filter(
                pk__in=instance_ids
            ).update(split=split)
