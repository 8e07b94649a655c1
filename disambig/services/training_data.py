"""Load instances, gold and senses for suggestions and inference. Evaluation uses snapshots."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet

from annotation.db.bulk import iter_chunks
from annotation.models import Gold, Instance, Project, Sense, Sentence
from annotation.services.corpus.loading import load_corpus, load_documents
from annotation.stats.entries import make_instance_key
from annotation.text import model as text
from disambig.methods.contract import Example, Resources


@dataclass(frozen=True)
class TrainingData:
    """The examples and resources for fitting a method, and the primary keys of the senses."""

    examples: dict[int, Example]
    """By instance id. Excludes the test split."""
    resources: Resources
    sense_ids: dict[tuple[text.Word, str], int]


def load_training_data(
    project: Project, word_ids: Collection[int], whole_documents: bool = False
) -> TrainingData:
    """Load the active senses and the gold outside the test split for `word_ids`."""
    inventory: dict[text.Word, list[text.Sense]] = defaultdict(list)
    sense_ids, source_ids = {}, {}
    examples = {}
    for ids in iter_chunks(word_ids):
        for sense in Sense.objects.filter(word__in=ids, retired=False).select_related("word"):
            inventory[sense.word.to_text_model()].append(sense.to_text_model())
            sense_ids[sense.word.to_text_model(), sense.source_id] = sense.pk
            source_ids[sense.pk] = sense.source_id
        training_instances = Instance.objects.filter(word__in=ids, gold__isnull=False).exclude(
            split="test"
        )
        gold_by_id = dict(
            Gold.objects.filter(instance__in=training_instances).values_list("pk", "senses")
        )
        for pk, instance in load_instances(training_instances, whole_documents).items():
            if gold_senses := sorted(
                source_ids[sense] for sense in gold_by_id.get(pk, ()) if sense in source_ids
            ):
                examples[pk] = Example(instance, tuple(gold_senses))
    return TrainingData(examples, Resources(dict(inventory), load_corpus(project)), sense_ids)


def load_instances(
    instances: QuerySet[Instance], whole_documents: bool = False
) -> dict[int, text.Instance]:
    """Load `instances` as text-model objects, by primary key.

    Unless `whole_documents`, each document holds only the instance's sentence and the adjacent
    ones.
    """
    rows: list[Any] = list(
        instances.values_list(
            "pk", "shuffle_key", "word__lemma", "word__pos", "start", "end", "sentence",
            "sentence__position", "sentence__document", "sentence__document__key",
            named=True,
        )
    )  # fmt: skip
    if whole_documents:
        documents = load_documents({row.sentence__document for row in rows})
        locations = [(documents[row.sentence__document], row.sentence__position) for row in rows]
    else:
        locations = _load_excerpts(rows)
    instances_by_id = {}
    for row, (document, position) in zip(rows, locations, strict=True):
        word = text.Word(row.word__lemma, row.word__pos)
        key = make_instance_key(row.shuffle_key, word)
        instances_by_id[row.pk] = text.Instance(key, word, document, position, row.start, row.end)
    return instances_by_id


def _load_excerpts(rows: list[Any]) -> list[tuple[text.Document, int]]:
    sentences, target_position = {}, F("document__sentences__position")
    for ids in iter_chunks({row.sentence for row in rows}):
        stored = Sentence.objects.filter(
            document__sentences__in=ids, position__range=(target_position - 1, target_position + 1)
        )
        columns = ("document", "position", "text", "tokens")
        for document, position, content, tokens in stored.order_by().values_list(*columns):
            if (document, position) not in sentences:
                sentences[document, position] = text.Sentence(
                    content, text.Tokens.from_bytes(tokens)
                )
    locations = []
    for row in rows:
        document, position = row.sentence__document, row.sentence__position
        positions = [
            nearby_position
            for nearby_position in (position - 1, position, position + 1)
            if (document, nearby_position) in sentences
        ]
        excerpt = [sentences[document, nearby_position] for nearby_position in positions]
        locations.append(
            (text.Document(row.sentence__document__key, excerpt), positions.index(position))
        )
    return locations
