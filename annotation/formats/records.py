"""The record types that readers yield in addition to passages."""

from dataclasses import dataclass, field

from annotation.text.dictionary import HeadwordEntry
from annotation.text.model import Sense, Word
from annotation.text.passage import Passage
from annotation.text.synsets import SynsetDescription
from annotation.text.user_dictionary import DictionaryWord


@dataclass(slots=True)
class InventoryEntry:
    word: Word
    sense: Sense
    line: int = field(default=0, compare=False)


@dataclass(slots=True)
class CollocationRow:
    word: Word
    collocate: str
    side: str
    status: str
    sense: str
    note: str
    line: int
    pattern: str = ""
    examples: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    model_labelled: bool = False
    gloss: str = ""
    """The gloss of the sense, used if the inventory lacks that sense."""
    written_form: str = ""
    checksum: str = ""
    """Identifies the editable cells as they were downloaded."""


@dataclass(slots=True)
class HeadwordRecord:
    entry: HeadwordEntry
    line: int


@dataclass(slots=True)
class PairCounts:
    """Precomputed co-occurrence counts, as parallel lists."""

    firsts: list[str]
    seconds: list[str]
    counts: list[int]


@dataclass(slots=True)
class CoarseSense:
    """A line of a sense map, which applies to any word that has the sense `sense_id`."""

    sense_id: str
    coarse_id: str


Record = (
    Passage
    | InventoryEntry
    | CoarseSense
    | CollocationRow
    | HeadwordRecord
    | PairCounts
    | SynsetDescription
    | Word
    | DictionaryWord
)
