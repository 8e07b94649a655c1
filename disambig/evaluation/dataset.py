"""The immutable input of an evaluation run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from annotation.stats.entries import DictionaryEntry
from annotation.text.model import Sense, Word
from disambig.methods.contract import Example, Resources

if TYPE_CHECKING:
    from annotation.stats.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Dataset:
    """Gold examples by split, with the inventory, corpus and dictionary that methods may use."""

    splits: Mapping[str, Sequence[Example]]
    inventory: Mapping[Word, Sequence[Sense]]
    corpus: Corpus
    dictionary: Mapping[Word, Sequence[DictionaryEntry]] = field(default_factory=dict)
    counts_key: str = ""
    """A hash of the corpus's content."""

    @property
    def examples(self) -> list[Example]:
        return [example for examples in self.splits.values() for example in examples]

    def resources(self, training: Iterable[Example], seed: int) -> Resources:
        """Return the resources visible to a method that is trained on `training`.

        A sense that the inventory does not list is included only if a training label uses it. Such
        senses are sorted by id, because their order of creation would leak the answers.
        """
        training_senses = {
            (instance.word, sense) for instance, senses in training for sense in senses
        }
        inventory = {}
        for word, senses in self.inventory.items():
            unlisted = [s for s in senses if not s.listed and (word, s.id) in training_senses]
            inventory[word] = [s for s in senses if s.listed] + sorted(unlisted, key=lambda s: s.id)
        return Resources(inventory, self.corpus, self.dictionary, seed)
