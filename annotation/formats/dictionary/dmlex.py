"""Write DMLex 1.0 as JSON.

A collocation is an entry of its own, which a relation embeds in its sense. A value for which DMLex
has no property is a label of the form `type:value`.
"""

from collections.abc import Iterator
from typing import IO, Any

import orjson

from annotation.formats.cells import join_values
from annotation.text.dictionary import (
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    PublishedDictionary,
    Translation,
)

type JsonObject = dict[str, Any]

MODEL_LABELLED, REVEALS_GOLD = "provenance:model-labelled", "provenance:gold"
INVENTORY_EXAMPLE = "provenance:inventory"
SUBSENSE_RELATION, COLLOCATION_RELATION = "subsense", "collocation"
LABEL_TYPES = {
    "status": "The editorial status of an entry",
    "pos": "The part of speech as it is printed",
    "id": "The id of a sense in the inventory",
    "reading": "The reading of the headword in one sense",
    "share": "The fraction of the tagged corpus that has a sense",
    "usage": "A usage label",
    "collocate": "The lemma of a collocate",
    "side": "The side of the headword on which a collocate stands",
    "pattern": "The relation between a headword and a collocate",
    "seen": "Hashes of the instances on which a collocation is not scored",
    "provenance": "Where a part comes from",
}
_TRANSCRIPTION_SCHEMES = {"zh": "zh-Latn-pinyin", "ja": "ja-Hrkt"}


def write_dictionary(dictionary: PublishedDictionary, file: IO[bytes]) -> None:
    builder = _ResourceBuilder(dictionary.language)
    for number, entry in enumerate(dictionary.entries, 1):
        builder.add_entry(entry, f"e{number}")
    resource = {
        "title": dictionary.title,
        "langCode": dictionary.language,
        # The schema requires a language even if nothing is translated.
        "translationLanguages": dictionary.list_translation_languages() or [dictionary.language],
        "entries": builder.entries,
        "relations": builder.relations,
        "relationTypes": [
            _describe_relation(SUBSENSE_RELATION, "sense", "sameEntry"),
            _describe_relation(COLLOCATION_RELATION, "entry", "sameResource"),
        ],
        "labelTypeTags": [{"tag": tag, "description": text} for tag, text in LABEL_TYPES.items()],
    }
    file.write(orjson.dumps(resource, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


class _ResourceBuilder:
    def __init__(self, language: str) -> None:
        self.entries: list[JsonObject] = []
        self.relations: list[JsonObject] = []
        self._scheme = _TRANSCRIPTION_SCHEMES.get(language, "")

    def add_entry(self, entry: HeadwordEntry, entry_id: str) -> None:
        """Add `entry`, followed by an entry for each of its collocations."""
        sense_ids = {sense.id: f"{entry_id}.s{number}" for number, sense, __ in entry.iter_senses()}
        senses = [_build_sense(sense, sense_ids[sense.id]) for sense in entry.list_senses()]
        if entry.examples:
            # DMLex has examples only under senses.
            examples = list(map(_build_example, entry.examples))
            senses.append({"labels": ["id:"], "examples": examples})
        pronunciation = _make_object(
            transcriptions=[_make_object(text=entry.reading, scheme=self._scheme)],
            labels=[MODEL_LABELLED] * entry.reading_is_drafted,
        )
        self.entries.append(
            _make_object(
                id=entry_id,
                headword=entry.lemma,
                partsOfSpeech=[entry.pos] if entry.pos else [],
                labels=list(_iter_labels(status=entry.status, pos=entry.pos_label)),
                pronunciations=[pronunciation] if entry.reading else [],
                inflectedForms=[{"tag": "variant", "text": text} for text in entry.variants],
                senses=senses,
            )
        )
        for __, sense, parent in entry.iter_senses():
            if parent:
                self._add_relation(SUBSENSE_RELATION, sense_ids[parent.id], sense_ids[sense.id])
        for number, (sense, collocation) in enumerate(entry.iter_collocations(), 1):
            self.entries.append(_build_collocation(collocation, f"{entry_id}.c{number}"))
            self._add_relation(COLLOCATION_RELATION, sense_ids[sense.id], f"{entry_id}.c{number}")

    def _add_relation(self, relation: str, container_id: str, member_id: str) -> None:
        members = [{"ref": container_id, "role": "container"}, {"ref": member_id, "role": relation}]
        self.relations.append({"type": relation, "members": members})


def _describe_relation(relation: str, member_type: str, scope: str) -> JsonObject:
    container = {"role": "container", "type": "sense", "min": 1, "max": 1, "hint": "navigate"}
    member = container | {"role": relation, "type": member_type, "hint": "embed"}
    return {"type": relation, "scopeRestriction": scope, "memberTypes": [container, member]}


def _build_sense(sense: EntrySense, sense_id: str) -> JsonObject:
    texts = {
        "": sense.definition,
        "synonyms": join_values(sense.synonyms),
        "related": join_values(sense.related),
    }
    share = "" if sense.share is None else str(sense.share)
    return _make_object(
        id=sense_id,
        labels=[
            *(f"usage:{label}" if ":" in label else label for label in sense.labels),
            *_iter_labels(id=sense.id, reading=sense.reading, share=share),
        ],
        definitions=[
            _make_object(text=text, definitionType=kind) for kind, text in texts.items() if text
        ],
        headwordTranslations=_build_translations(sense.translations),
        examples=[
            *({"text": text, "labels": [INVENTORY_EXAMPLE]} for text in sense.inventory_examples),
            *map(_build_example, sense.examples),
        ],
    )


def _build_collocation(collocation: EntryCollocation, entry_id: str) -> JsonObject:
    sense = _make_object(
        definitions=collocation.note and [{"text": collocation.note, "definitionType": "note"}],
        headwordTranslations=_build_translations(collocation.translations),
        examples=list(map(_build_example, collocation.examples)),
    )
    labels = _iter_labels(
        collocate=collocation.collocate,
        side=collocation.side,
        pattern=collocation.pattern,
        seen=" ".join(collocation.seen),
    )
    return _make_object(
        id=entry_id,
        headword=collocation.written_form,
        labels=[*labels, *[MODEL_LABELLED] * collocation.model_labelled],
        senses=[sense] if sense else [],
    )


def _build_example(example: Example) -> JsonObject:
    return _make_object(
        text=example.text,
        collocateMarkers=[
            {"startIndex": start, "endIndex": end} for start, end in example.highlights
        ],
        sourceElaboration=example.source,
        labels=[MODEL_LABELLED] * example.model_labelled + [REVEALS_GOLD] * example.reveals_gold,
        exampleTranslations=_build_translations(example.translations),
    )


def _build_translations(translations: list[Translation]) -> list[JsonObject]:
    return [{"langCode": item.language, "text": item.text} for item in translations]


def _iter_labels(**values: str) -> Iterator[str]:
    return (f"{label_type}:{value}" for label_type, value in values.items() if value)


def _make_object(**properties: object) -> JsonObject:
    """Return the non-empty `properties`, since the schema allows no empty text."""
    return {name: value for name, value in properties.items() if value}
