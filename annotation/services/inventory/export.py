"""Read a project's inventory for an export."""

from collections.abc import Iterator
from typing import Any

from annotation.formats.records import InventoryEntry
from annotation.models import Project, Sense
from annotation.text import model as text

COLUMNS = (
    "lemma", "pos", "sense", "gloss", "synonyms", "examples", "related", "parent", "aliases",
    "classes",
)  # fmt: skip


def iter_entries(project: Project) -> Iterator[InventoryEntry]:
    """Yield an entry for each sense of `project` that is not retired."""
    for lemma, pos, source_id, *cells in iter_table_rows(project):
        fields: dict[str, Any] = {
            name: tuple(cell) if isinstance(cell, list) else cell or ""
            for name, cell in zip(COLUMNS[3:], cells, strict=True)
        }
        yield InventoryEntry(text.Word(lemma, pos), text.Sense(source_id, **fields))


def iter_table_rows(project: Project) -> Iterator[tuple[Any, ...]]:
    """Yield the cells of `COLUMNS` for each sense of `project` that is not retired."""
    senses = Sense.objects.filter(word__project=project, retired=False)
    lookups = {
        "lemma": "word__lemma",
        "pos": "word__pos",
        "sense": "source_id",
        "parent": "parent__source_id",
    }
    return senses.values_list(*(lookups.get(name, name) for name in COLUMNS)).iterator()
