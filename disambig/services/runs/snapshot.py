"""Take a consistent snapshot of a project's gold, inventory, dictionary and counts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from annotation.core.garbage_collection import disable_gc
from annotation.core.hashing import compute_digest
from annotation.db.bulk import iter_chunks
from annotation.db.transactions import open_read_snapshot
from annotation.models import Gold, Label, Project, Sense, Word
from annotation.services.collocations.entries import load_dictionary
from annotation.services.corpus.loading import compute_corpus_key, load_corpus, load_documents
from annotation.services.counters import get_gold_summary
from annotation.stats.entries import make_instance_key
from annotation.text import model as text
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.splits import EvaluationPlan
from disambig.methods.contract import Example


@dataclass(frozen=True)
class Snapshot:
    """A dataset, with mappings from its objects to their primary keys."""

    project: Project
    dataset: Dataset
    gold_version: str
    instance_ids: dict[text.Instance, int]
    word_ids: dict[text.Word, int]
    sense_ids: dict[tuple[text.Word, str], int]
    unusable_counts: Counter[tuple[str, str]]
    """Counts of gold without an active sense, by cause ("special" or "retired") and split."""
    origins: dict[text.Instance, str]
    """The origin of machine-influenced gold: "assisted" by a suggestion, or a "model" label."""

    def count_gold_categories(self, plan: EvaluationPlan) -> dict[str, int]:
        """Count the gold that `plan` cannot score, and the machine-influenced gold it scores."""
        scored = (example.instance for round_ in plan.rounds for example in round_.scored)
        counts = Counter(self.origins[instance] for instance in scored if instance in self.origins)
        for (cause, split), count in self.unusable_counts.items():
            if split == "test" or not plan.held_out:
                counts[cause] += count
        return dict(counts)


def get_gold_version(project: Project) -> str:
    """Return a hash of the state of the gold in `project`.

    It changes when gold is added, changed, removed or moved to or from the test split, and when a
    sense is retired.
    """
    # Filter by project in Python: the SQL join would scan every word of the project.
    retired = Sense.objects.filter(retired=True).order_by().values_list("pk", "word__project")
    return compute_digest(
        get_gold_summary(project),
        sorted(pk for pk, project_id in retired if project_id == project.pk),
    )


@disable_gc()
def create_snapshot(project: Project) -> Snapshot:
    """Load the gold examples of `project`, with their inventory, the dictionary and the corpus."""
    # Read mutable data in one transaction. Document text is immutable, and is loaded afterwards.
    with open_read_snapshot():
        version = get_gold_version(project)
        rows: list[Any] = list(
            project.instances.filter(gold__isnull=False).values_list(
                "pk", "shuffle_key", "word", "sentence__document", "sentence__position",
                "start", "end", "split", "gold__senses", "gold__source",
                named=True,
            )
        )  # fmt: skip
        assisted_labels = Label.objects.filter(member__project=project, suggestion_shown=True)
        assisted_ids = set(assisted_labels.values_list("instance", flat=True))
        words, senses = _load_words_and_senses({row.word for row in rows})
        dictionary = load_dictionary(project)
        corpus, counts = load_corpus(project), compute_corpus_key(project)

    documents = load_documents({row.sentence__document for row in rows})
    splits: dict[str, list[Example]] = defaultdict(list)
    instance_ids, origins = {}, {}
    unusable_counts: Counter[tuple[str, str]] = Counter()
    for row in sorted(rows, key=lambda row: row.shuffle_key):
        gold_senses = sorted(
            senses[pk].source_id for pk in row.gold__senses if not senses[pk].retired
        )
        if not gold_senses:
            unusable_counts["retired" if row.gold__senses else "special", row.split] += 1
            continue
        word, document = words[row.word], documents[row.sentence__document]
        instance = text.Instance(
            make_instance_key(row.shuffle_key, word),
            word,
            document,
            row.sentence__position,
            row.start,
            row.end,
        )
        instance_ids[instance] = row.pk
        splits[row.split].append(Example(instance, tuple(gold_senses)))
        if row.gold__source == Gold.Source.MODEL:
            origins[instance] = "model"
        elif row.pk in assisted_ids and row.gold__source != Gold.Source.IMPORTED:
            origins[instance] = "assisted"
    return Snapshot(
        project,
        Dataset(dict(splits), _build_inventory(words, senses), corpus, dictionary, counts),
        version,
        instance_ids,
        word_ids={word: pk for pk, word in words.items()},
        sense_ids={(words[s.word_id], s.source_id): pk for pk, s in senses.items()},
        unusable_counts=unusable_counts,
        origins=origins,
    )


def load_gold_inventory(project: Project) -> dict[text.Word, list[text.Sense]]:
    """Return the inventory that a snapshot of `project` would have, without loading its text."""
    word_ids = (
        project.instances.filter(gold__isnull=False).order_by().values_list("word", flat=True)
    )
    return _build_inventory(*_load_words_and_senses(set(word_ids.distinct())))


def _build_inventory(
    words: dict[int, text.Word], senses: dict[int, Sense]
) -> dict[text.Word, list[text.Sense]]:
    inventory = defaultdict(list)
    for sense in senses.values():
        if not sense.retired:
            inventory[words[sense.word_id]].append(sense.to_text_model())
    return dict(inventory)


def _load_words_and_senses(word_ids: set[int]) -> tuple[dict[int, text.Word], dict[int, Sense]]:
    words = {}
    senses: dict[int, Sense] = {}
    for ids in iter_chunks(word_ids):
        for pk, lemma, pos in Word.objects.filter(pk__in=ids).values_list("pk", "lemma", "pos"):
            words[pk] = text.Word(lemma, pos)
        senses |= {sense.pk: sense for sense in Sense.objects.filter(word__in=ids)}
    return words, senses
