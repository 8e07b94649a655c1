"""Read DMLex JSON: everything that `dmlex` writes, and the same parts of other dictionaries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import orjson

from annotation.core.i18n import make_message as _
from annotation.formats.cells import split_values
from annotation.formats.dictionary import dmlex
from annotation.formats.dictionary.dmlex import JsonObject
from annotation.formats.dictionary.reading import make_record, parse_share, report_skipped_parts
from annotation.formats.records import HeadwordRecord
from annotation.formats.source import Source
from annotation.text.dictionary import (
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    Translation,
)
from annotation.text.tags import parse_pos

_RESOURCE_START = re.compile(r'\s*\{(?=.*?"(?:langCode|headword)"\s*:).*?"entries"\s*:\s*\[', re.S)
_UNUSED_PROPERTIES = {"etymologies", "headwordExplanations", "placeholderMarkers"}


def can_read(source: Source) -> bool:
    return _RESOURCE_START.match(source.head) is not None


def read_entries(source: Source) -> Iterator[HeadwordRecord]:
    try:
        resource = orjson.loads(source.text)
    except orjson.JSONDecodeError as error:
        cause = _("the JSON is broken: {cause}.", cause=error.msg)
        raise source.make_error(error.lineno, cause) from None
    try:
        reader = _ResourceReader(resource)
        with source.locate_errors(0):
            entries = list(reader.iter_entries())
        records = [make_record(source, entry, 0) for entry in entries]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = _("this does not follow the DMLex schema ({cause}).", cause=repr(error)[:100])
        raise source.make_error(None, cause) from None
    report_skipped_parts(source, reader.skipped_parts)
    yield from records


class _ResourceReader:
    def __init__(self, resource: JsonObject) -> None:
        self.skipped_parts: Counter[str] = Counter()
        self._entries: list[JsonObject] = resource["entries"]
        self._default_language = next(iter(resource.get("translationLanguages", ())), "und")
        self._parent_ids: dict[str, str] = {}
        self._collocations: dict[str, list[EntryCollocation]] = defaultdict(list)
        self._collocation_ids: set[str] = set()
        entries_by_id = {entry.get("id"): entry for entry in self._entries}
        for relation in resource.get("relations", ()):
            container_id, *member_ids = (member["ref"] for member in relation["members"])
            for member_id in member_ids:
                self._add_relation(relation["type"], container_id, member_id, entries_by_id)

    def iter_entries(self) -> Iterator[HeadwordEntry]:
        for entry in self._entries:
            if entry.get("id") not in self._collocation_ids:
                yield self._read_entry(entry)

    def _add_relation(
        self, relation: str, container_id: str, member_id: str, entries: dict[object, JsonObject]
    ) -> None:
        if relation in (dmlex.SUBSENSE_RELATION, "subsensing"):
            self._parent_ids[member_id] = container_id
        elif "collocate" in _parse_labels(entries.get(member_id, {}))[1]:
            self._collocations[container_id].append(self._read_collocation(entries[member_id]))
            self._collocation_ids.add(member_id)
        else:
            self.skipped_parts[relation] += 1

    def _read_entry(self, stored: JsonObject) -> HeadwordEntry:
        values, pronunciations = _parse_labels(stored)[1], stored.get("pronunciations", ())
        pos_name = "".join(stored.get("partsOfSpeech", ())[:1])
        entry = HeadwordEntry(
            stored["headword"],
            pos := parse_pos(pos_name) or "",
            values.get("pos", "" if pos else pos_name),
            ", ".join(t["text"] for item in pronunciations for t in item.get("transcriptions", ())),
            any(dmlex.MODEL_LABELLED in item.get("labels", ()) for item in pronunciations),
            status=values.get("status", ""),
        )
        for form in stored.get("inflectedForms", ()):
            if form.get("tag") == "variant":
                entry.variants.append(form["text"])
            else:
                self.skipped_parts["inflectedForms"] += 1
        senses_by_id: dict[object, EntrySense] = {}
        for stored_sense in stored.get("senses", ()):
            sense, sense_id = self._read_sense(stored_sense), stored_sense.get("id", "")
            if "id:" in stored_sense.get("labels", ()):
                entry.examples += sense.examples
                continue
            # Only an earlier sense can be a parent, so relations cannot form a cycle.
            parent = senses_by_id.get(self._parent_ids.get(sense_id))
            (parent.subsenses if parent else entry.senses).append(sense)
            senses_by_id[sense_id] = sense
            self.skipped_parts.update(stored_sense.keys() & _UNUSED_PROPERTIES)
        self.skipped_parts.update(stored.keys() & _UNUSED_PROPERTIES)
        return entry

    def _read_sense(self, stored: JsonObject) -> EntrySense:
        labels, values = _parse_labels(stored)
        sense = EntrySense(
            values.get("id", ""),
            reading=values.get("reading", ""),
            labels=labels,
            translations=self._read_translations(stored.get("headwordTranslations", [])),
            collocations=self._collocations.get(stored.get("id", ""), []),
            share=parse_share(values["share"]) if "share" in values else None,
        )
        definitions = []
        for definition in stored.get("definitions", ()):
            if (kind := definition.get("definitionType")) in ("synonyms", "related"):
                setattr(sense, kind, split_values(definition["text"]))
            else:
                definitions.append(definition["text"])
        sense.definition = "; ".join(definitions) or stored.get("indicator", "")
        for example in stored.get("examples", ()):
            if dmlex.INVENTORY_EXAMPLE in example.get("labels", ()):
                sense.inventory_examples.append(example["text"])
            else:
                sense.examples.append(self._read_example(example))
        return sense

    def _read_collocation(self, stored: JsonObject) -> EntryCollocation:
        values = _parse_labels(stored)[1]
        sense = self._read_sense(next(iter(stored.get("senses", ())), {}))
        return EntryCollocation(
            values["collocate"],
            values["side"],
            values["pattern"],
            stored["headword"],
            sense.definition,
            sense.translations,
            sense.examples,
            dmlex.MODEL_LABELLED in stored["labels"],
            values.get("seen", "").split(),
        )

    def _read_example(self, stored: JsonObject) -> Example:
        markers = (*stored.get("headwordMarkers", ()), *stored.get("collocateMarkers", ()))
        labels = stored.get("labels", ())
        return Example(
            stored["text"],
            [(int(marker["startIndex"]), int(marker["endIndex"])) for marker in markers],
            " ".join(stored.get(name, "") for name in ("sourceIdentity", "sourceElaboration")),
            self._read_translations(stored.get("exampleTranslations", [])),
            dmlex.MODEL_LABELLED in labels,
            dmlex.REVEALS_GOLD in labels,
        )

    def _read_translations(self, stored: list[JsonObject]) -> list[Translation]:
        return [
            Translation(item.get("langCode", self._default_language), item["text"])
            for item in stored
        ]


def _parse_labels(stored: JsonObject) -> tuple[list[str], dict[str, str]]:
    """Return the usage labels of `stored`, and the values of its other labels by type."""
    usage_labels, values = [], {}
    for label in stored.get("labels", ()):
        label_type, separator, value = label.partition(":")
        if not separator or label_type not in dmlex.LABEL_TYPES:
            usage_labels.append(label)
        elif label_type == "usage":
            usage_labels.append(value)
        else:
            values[label_type] = value
    return usage_labels, values
