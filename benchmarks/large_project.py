"""Build the large project for large.py. Import this only after Django is set up.

Synthetic Chinese text, its inventory and its dictionary go through the real import. Instances,
labels, gold, suggestions and runs are inserted directly.
"""

import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotation.core.garbage_collection import disable_gc
from annotation.db import triggers
from annotation.db.bulk import dump_json, insert_rows
from annotation.models import (
    Event,
    Gold,
    Instance,
    Label,
    Member,
    Project,
    Sense,
    Sentence,
    Suggestion,
)
from annotation.models.fields import pack_senses
from annotation.models.labels import Assignment
from annotation.services.collocations.statistics import build_precision_table, get_word_statistics
from annotation.services.collocations.suggestions import refresh_word_suggestions
from annotation.services.corpus.word_queries import get_words_with_entries
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.labels.gold import recompute_gold
from annotation.services.projects.creation import create_project
from annotation.services.reports.agreement import recompute_stale_agreement
from disambig.models import LabelIssue, Prediction, Refresh, Run
from disambig.services.runs.snapshot import get_gold_version
from disambig.services.suggestions.scheduling import scan_stale_words

PROJECT_NAME = "large"
ANNOTATOR_COUNT, LABELS_PER_INSTANCE = 20, 3
_INSTANCES_PER_WORD, _INSTANCES_PER_SENTENCE, _SENTENCES_PER_ARTICLE = 20, 5, 20
_FRACTION_WITH_ENTRIES, _ENTRIES_PER_WORD = 0.02, 10
# Bounds on an instance's shuffle key modulo 100, which determine its state.
_LABELLED_BELOW = 10
_STARTED_BELOW = 11
_PLANNED_BELOW = 50
_IMPORTED_GOLD_FROM = 90
_SUGGESTED_BELOW = 70
_PRECISION_BY_METHOD = {"mfs": 0.6, "first-sense": 0.5, "svm": 0.8, "colla-disam": 0.7}


class GeneratedInstance(NamedTuple):
    pk: int
    word: int
    shuffle_key: int


def build_large_project(instance_count: int, owner: User) -> Project:
    """Create a project of `instance_count` instances that belongs to `owner`."""
    rng = random.Random(0)
    project = create_project(PROJECT_NAME, "zh", owner)
    targets = _import_text(instance_count, rng)
    senses = defaultdict(list)
    for pk, word in Sense.objects.filter(word__project=project).values_list("pk", "word"):
        senses[word].append(pk)
    with _disable_indexes_and_triggers():
        instances = _add_instances(project, targets, rng)
        _add_labels(
            project,
            [instance for instance in instances if instance.shuffle_key % 100 < _STARTED_BELOW],
            senses,
            rng,
        )
        _add_gold(
            [
                instance
                for instance in instances
                if instance.shuffle_key % 100 >= _IMPORTED_GOLD_FROM
            ],
            senses,
            rng,
        )
        _add_suggestions(
            [
                instance
                for instance in instances
                if _LABELLED_BELOW <= instance.shuffle_key % 100 < _SUGGESTED_BELOW
            ],
            senses,
            rng,
        )
    for method, precision in _PRECISION_BY_METHOD.items():
        _add_run(project, method, precision, senses, rng)
    # Run the tasks that the worker runs after an import.
    for word_with_entries in list(get_words_with_entries(project)):
        refresh_word_suggestions(word_with_entries)
        get_word_statistics(project, [word_with_entries.pk])
    recompute_stale_agreement(project)
    build_precision_table(project)
    scan_stale_words(project.pk)
    Refresh.objects.update(urgency=Refresh.Urgency.NONE)
    DBTaskResult.objects.all().delete()
    return project


@contextmanager
def _disable_indexes_and_triggers() -> Iterator[None]:
    """Drop indexes and counter triggers during the block. Rebuilding them afterwards is faster."""
    indexes = [(model, index) for model in (Instance, Gold) for index in model._meta.indexes]
    with connection.schema_editor(atomic=False) as editor:
        triggers.drop_triggers()
        for model, index in indexes:
            editor.remove_index(model, index)
        with transaction.atomic(), disable_gc():
            yield
        for model, index in indexes:
            editor.add_index(model, index)
        triggers.install_triggers()


def _add_instances(
    project: Project, targets: list[str], rng: random.Random
) -> list[GeneratedInstance]:
    words = dict(project.words.values_list("lemma", "pk"))
    sentences = list(
        Sentence.objects.filter(document__project=project).values_list("pk", flat=True)
    )
    rows = []
    for index, lemma in enumerate(targets):
        sentence, slot = divmod(index, _INSTANCES_PER_SENTENCE)
        start, shuffle_key = 8 * slot + 3, rng.getrandbits(48)
        split = "train" if sentence // _SENTENCES_PER_ARTICLE % 5 else "test"
        planned = shuffle_key % 100 < _PLANNED_BELOW
        state = "gold" if shuffle_key % 100 >= _IMPORTED_GOLD_FROM else "open"
        span = (sentences[sentence], words[lemma], start, start + 2)
        rows.append((*span, shuffle_key, split, state, planned, LABELS_PER_INSTANCE * planned))
    columns = "sentence word start end shuffle_key split state planned required"
    insert_rows(Instance, columns, rows, project=project)
    return [
        GeneratedInstance(*row)
        for row in project.instances.order_by("pk").values_list(*GeneratedInstance._fields)
    ]


def _compute_zipf_weights(count: int) -> list[float]:
    """Return `count` cumulative Zipf weights. Of 50,000 words, the first has probability 1/30."""
    return list(accumulate(1 / (rank + 3) for rank in range(count)))


def _generate_words(count: int, length: int, rng: random.Random) -> list[str]:
    codes = (bytes((row, cell)) for row in range(176, 215) for cell in range(161, 255))
    common_characters = [code.decode("gb2312") for code in codes]
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(rng.choices(common_characters, k=length))] = None
    return list(words)


def _import_text(instance_count: int, rng: random.Random) -> list[str]:
    """Import the inventory, articles and entries, and return the target lemmas in text order."""
    words = _generate_words(instance_count // _INSTANCES_PER_WORD, 2, rng)
    context_words = _generate_words(len(words), 3, rng)
    targets = words + rng.choices(
        words, cum_weights=_compute_zipf_weights(len(words)), k=instance_count - len(words)
    )
    rng.shuffle(targets)
    inventory = [
        {"lemma": word, "sense": f"{word}.{n}", "gloss": "".join(rng.choices(context_words, k=5))}
        | {"synonyms": "|".join(rng.choices(context_words, k=3))}
        for word in words
        for n in range(1, rng.choice((3, 3, 4, 4, 5, 7)))
    ]
    entries = [
        {"lemma": word, "collocate": collocate, "side": "left", "sense": f"{word}.{1 + n % 2}"}
        for word in words[: int(len(words) * _FRACTION_WITH_ENTRIES)]
        for n, collocate in enumerate(rng.sample(context_words[:100], _ENTRIES_PER_WORD))
    ]
    files = {
        ("inventory", "inventory.jsonl"): map(json.dumps, inventory),
        ("articles", "articles.txt"): _generate_tagged_sentences(targets, context_words, rng),
        ("collocations", "entries.jsonl"): map(json.dumps, entries),
    }
    with tempfile.TemporaryDirectory() as directory:
        for (kind, name), lines in files.items():
            (path := Path(directory, name)).write_text("\n".join(lines), encoding="utf-8")
            import_files(PROJECT_NAME, ImportRequest(kind, [path]))
    return targets


def _generate_tagged_sentences(
    targets: list[str], context_words: list[str], rng: random.Random
) -> Iterator[str]:
    """Yield a line for each sentence, in the format of the People's Daily corpus."""
    neighbours = iter(
        rng.choices(
            context_words, cum_weights=_compute_zipf_weights(len(context_words)), k=2 * len(targets)
        )
    )
    for number, first_index in enumerate(range(0, len(targets), _INSTANCES_PER_SENTENCE)):
        article, position = divmod(number, _SENTENCES_PER_ARTICLE)
        sentence_targets = targets[first_index : first_index + _INSTANCES_PER_SENTENCE]
        tokens = " ".join(
            f"{next(neighbours)}/n {word}/n {next(neighbours)}/v" for word in sentence_targets
        )
        yield f"{article:08}-01-001-{position:03}/m {tokens} 。/w"


def _add_labels(
    project: Project,
    instances: Sequence[GeneratedInstance],
    senses: dict[int, list[int]],
    rng: random.Random,
) -> None:
    """Label `instances`: `LABELS_PER_INSTANCE` times below `_LABELLED_BELOW`, otherwise once.

    Each label is a random sense, instead of the true one, with probability 0.1.
    """
    member_ids = [
        project.members.create(
            user=User.objects.get_or_create(username=name)[0], name=name, role=Member.Role.ANNOTATOR
        ).pk
        for name in (f"annotator{number}" for number in range(ANNOTATOR_COUNT))
    ]
    project.labels_required = LABELS_PER_INSTANCE
    project.save()
    label_choices = []
    for instance in instances:
        true_sense = rng.choice(senses[instance.word])
        for member_id in rng.sample(
            member_ids, LABELS_PER_INSTANCE if instance.shuffle_key % 100 < _LABELLED_BELOW else 1
        ):
            sense = true_sense if rng.random() < 0.9 else rng.choice(senses[instance.word])
            label_choices.append((instance.pk, member_id, sense))
    labels = (
        (pk, member_id, pack_senses([sense]), rng.uniform(1, 9))
        for pk, member_id, sense in label_choices
    )
    insert_rows(Label, "instance member senses seconds", labels, view=Label.View.SINGLE)
    insert_rows(Assignment, "instance member", (row[:2] for row in label_choices), state="done")
    events = (
        (pk, member_id, dump_json({"senses": [sense], "view": "single"}))
        for pk, member_id, sense in label_choices
    )
    insert_rows(Event, "instance member detail", events, project=project, action="label")
    recompute_gold(dict.fromkeys(pk for pk, _, _ in label_choices))


def _add_gold(
    instances: Sequence[GeneratedInstance], senses: dict[int, list[int]], rng: random.Random
) -> None:
    gold = (
        (instance.pk, pack_senses([rng.choice(senses[instance.word])])) for instance in instances
    )
    insert_rows(Gold, "instance senses", gold, source=Gold.Source.IMPORTED)
    label_issues = (
        (instance.pk, senses[instance.word][0], rng.random()) for instance in instances[::20]
    )
    insert_rows(
        LabelIssue, "instance sense score", label_issues, kind="gold", detected_at=timezone.now()
    )


def _add_suggestions(
    instances: Sequence[GeneratedInstance], senses: dict[int, list[int]], rng: random.Random
) -> None:
    rows = (
        (instance.pk, rng.choice(senses[instance.word]), rng.random()) for instance in instances
    )
    insert_rows(Suggestion, "instance sense confidence", rows, source=Suggestion.Source.METHOD)


def _add_run(
    project: Project,
    method: str,
    precision: float,
    senses: dict[int, list[int]],
    rng: random.Random,
) -> None:
    """Add a run on the test split whose predictions are correct with probability `precision`."""
    test_instances = project.instances.filter(split="test", gold__isnull=False)
    rows, instance_counts, correct_counts = [], Counter[int](), Counter[int]()
    for pk, word, (gold,) in test_instances.values_list("pk", "word", "gold__senses"):
        is_correct = rng.random() < precision
        predicted_sense = (
            gold if is_correct else next(other for other in senses[word] if other != gold)
        )
        rows.append(
            (pk, predicted_sense, pack_senses([gold]), is_correct, float(is_correct), rng.random())
        )
        instance_counts[word] += 1
        correct_counts[word] += is_correct
    per_word = [
        {
            "id": pk,
            "lemma": lemma,
            "pos": pos,
            "senses": len(senses[pk]),
            "labels": 4 * instance_count,
        }
        | {
            "instances": instance_count,
            "attempted": instance_count,
            "correct": correct_counts[pk],
            "precision": correct_counts[pk] / instance_count,
        }
        for pk, lemma, pos in project.words.order_by("lemma").values_list("pk", "lemma", "pos")
        if (instance_count := instance_counts[pk])
    ]
    run = Run.objects.create(
        project=project,
        method=method,
        scored_on="test split",
        comparison_key=PROJECT_NAME,
        gold_version=get_gold_version(project),
        macro=sum(
            correct_counts[pk] / instance_count for pk, instance_count in instance_counts.items()
        )
        / len(instance_counts),
        micro=correct_counts.total() / len(rows),
        coverage=1,
        intervals={"macro": (precision - 0.01, precision + 0.01)},
        instances=len(rows),
        words=len(instance_counts),
        left_out_words=0,
        left_out_instances=0,
        per_word=per_word,
        seconds=0,
    )
    insert_rows(Prediction, "instance sense gold correct credit confidence", rows, run=run)
