"""Entries that use every field, and the schemas of the dictionary formats."""

import os
from copy import deepcopy
from pathlib import Path

from annotation.services.dictionary.editing import save_entry
from annotation.services.dictionary.loading import load_headword_entry
from annotation.text.dictionary import EntryCollocation, EntrySense, Example, Translation


def get_schema_path(name):
    """Return the schema `name` in the directory SENSELOOM_SCHEMAS, or None if that is not set."""
    directory = os.environ.get("SENSELOOM_SCHEMAS")
    return directory and Path(directory, name)


def edit_entry(member, word, change, base=None, resolutions=None):
    """Apply `change` to a copy of `base`, by default the stored entry, and save it."""
    base = base or load_headword_entry(word)
    change(edited := deepcopy(base))
    return save_entry(member, word, edited, deepcopy(base), resolutions)


def fill_entry(entry):
    """Set every editable field of the entry of 打, with text that needs escaping."""
    entry.reading, entry.variants, entry.pos_label = "dǎ, dá", ["扌丁"], "v. <tr>"
    entry.status, entry.examples = "published", [Example("他在打。")]
    call, play = entry.senses
    call.reading, call.labels, call.synonyms = "dǎ", ["informal", "id:1"], ["拨", "a|b"]
    call.translations = [Translation("en", 'to "call" & ring'), Translation("ja", "かける")]
    call.inventory_examples, call.examples = ["打给我"], [Example("他打电话来。", [(1, 2)])]
    example = Example("𠮷田打了<电话>。", [(2, 3), (5, 7)], "A & B · 1998", model_labelled=True)
    example.translations = [Translation("en", "Yoshida called.")]
    phone = EntryCollocation("电话", "right", "object", "打(个)电话", "line 1\nline 2")
    phone.examples, phone.translations = [example], [Translation("en", "to phone")]
    call.collocations = [phone, EntryCollocation("他 ~ 篮球", "left", "phrase")]
    basketball = EntryCollocation("篮球", "right")
    play.subsenses = [EntrySense("", "ball games", collocations=[basketball])]
