"""Merge the note, examples and written form of an imported collocation into the stored one."""

from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from annotation.models import Entry
from annotation.services.collocations.export import EditableCells
from annotation.text.dictionary import Example


class MergeOutcome(NamedTuple):
    has_replaced: bool
    """Whether a stored text was replaced or deleted."""
    has_retained: bool
    """Whether a text that differs from the file's was kept, because it is newer."""


def merge_texts(entry: Entry, imported: Entry, default_form: str, checksum: str) -> MergeOutcome:
    """Apply the texts of `imported` to `entry`, whose written form defaults to `default_form`.

    `checksum` identifies the cells as they were downloaded. With it, an emptied cell deletes its
    text, and a text that was changed in the project after the download is kept.
    """
    stored = EditableCells.from_entry(entry, entry.written_form or default_form)
    incoming = EditableCells.from_entry(imported, imported.written_form)
    base_digests = dict(zip(EditableCells._fields, checksum.split("-"), strict=False))
    has_replaced = has_retained = False
    for name, old, new in zip(EditableCells._fields, stored, incoming, strict=True):
        base_digest = base_digests.get(name)
        if old == new or not (new or base_digest):
            continue
        if old and base_digest and base_digest != EditableCells.compute_cell_digest(old):
            has_retained = True
            continue
        has_replaced |= bool(old)
        if name == "examples":
            entry.set_examples(_revise_examples(entry, imported, keeps_hidden=not base_digest))
        else:
            setattr(entry, name, "" if (name, new) == ("written_form", default_form) else new)
    if imported.example_details and stored.examples == incoming.examples:
        entry.set_examples(imported.get_examples())
    entry.translations = imported.translations or entry.translations
    return MergeOutcome(has_replaced, has_retained)


def _revise_examples(entry: Entry, imported: Entry, keeps_hidden: bool) -> list[Example]:
    """Return the examples of `imported`. A corrected text keeps its source and translations.

    With `keeps_hidden`, stored examples that reveal gold stay: an annotator's file lacks them.
    """
    examples = imported.get_examples()
    unmatched = {example.text: example for example in entry.get_examples()}
    identical = {item.text: unmatched.pop(item.text) for item in examples if item.text in unmatched}
    if not imported.example_details:
        for index, example in enumerate(examples):
            if example.text in identical:
                examples[index] = identical[example.text]
            elif similar_texts := get_close_matches(example.text, unmatched, 1):
                original = unmatched.pop(similar_texts[0])
                examples[index] = replace(
                    original, text=example.text, highlights=[], model_labelled=False
                )
    return examples + [item for item in unmatched.values() if keeps_hidden and item.reveals_gold]
