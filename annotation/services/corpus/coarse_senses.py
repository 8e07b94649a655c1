"""Map a project's senses to coarse-grained ones, by subsenses, sense maps and CiLin's classes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from annotation.db.bulk import iter_chunks
from annotation.models import Project, Sense
from annotation.models.inventory import SenseMap
from annotation.text.sense_tree import find_coarse_id, list_ancestors


class CoarseSenses:
    """The coarse-grained sense of each sense of the words `word_ids`, as `project` has it now.

    A coarse-grained sense is identified by a string, which is unique within one word.
    """

    def __init__(self, project: Project, word_ids: Iterable[int]) -> None:
        self._sense_map: dict[str, str] = {}
        for sense_map in SenseMap.objects.filter(project=project).order_by("pk"):
            self._sense_map |= sense_map.coarse_ids
        self.by_pk: dict[int, str] = {}
        self._by_source_id: dict[int, dict[str, str]] = defaultdict(dict)
        subsenses = Sense.objects.filter(parent__isnull=False, word__project=project)
        if self._sense_map or project.language == "zh" or subsenses.exists():
            for ids in iter_chunks(word_ids):
                self._load_words(ids)
        self.grouped_word_ids = [
            word_id
            for word_id, coarse_ids in self._by_source_id.items()
            if len(set(coarse_ids.values())) < len(coarse_ids)
        ]
        """The words of which several senses share one coarse-grained sense."""

    def _load_words(self, word_ids: list[int]) -> None:
        senses = Sense.objects.filter(word__in=word_ids).order_by()
        columns = ["pk", "word", "parent", "source_id", *["aliases"] * bool(self._sense_map)]
        rows = {row[0]: row for row in senses.values_list(*columns)}
        parents = {pk: row[2] for pk, row in rows.items() if row[2]}
        for pk, word_id, __, source_id, *__ in rows.values():
            root = rows[(list_ancestors(parents, pk) or [pk])[-1]]
            names = (root[3], *root[4]) if self._sense_map else ()
            name = next((name for name in names if name in self._mapped_ids), root[3])
            coarse_id = find_coarse_id(name, self._sense_map)
            self.by_pk[pk] = self._by_source_id[word_id][source_id] = coarse_id

    @cached_property
    def _mapped_ids(self) -> set[str]:
        return {*self._sense_map, *self._sense_map.values()}

    @property
    def has_hierarchy(self) -> bool:
        """Whether coarse-grained figures can differ from fine-grained ones."""
        return bool(self.grouped_word_ids or self._sense_map)

    def get_coarse_id(self, word_id: int, source_id: str) -> str:
        """Return the coarse-grained sense of `source_id`, which the word need not have."""
        stored_id = self._by_source_id.get(word_id, {}).get(source_id)
        return stored_id or find_coarse_id(source_id, self._sense_map)
