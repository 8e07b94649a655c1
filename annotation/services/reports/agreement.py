"""Inter-annotator agreement of a project: overall, per word and per pair of annotators.

It is computed from each member's last label from before they could see the others. Gold is not a
label, so adjudication has no effect.
Per-word statistics are stored, and recomputed only for words whose labels have changed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache, cached_property
from itertools import combinations
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Avg, Exists, F, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.db.bulk import iter_chunks
from annotation.models import Label, Project, Sense, Word
from annotation.models.counters import ProjectAgreement, StaleAgreement, WordAgreement
from annotation.models.fields import pack_senses, unpack_senses
from annotation.models.labels import BlindLabel
from annotation.services.corpus.coarse_senses import CoarseSenses
from annotation.stats.agreement import (
    AgreementMeasures,
    AgreementSums,
    compute_agreement_measures,
    compute_agreement_sums,
    compute_pairwise_measures,
)

_MAX_CONFUSIONS = 20
_WORD_BATCH_SIZE = 100
_MEASURE_NAMES = [field.name for field in fields(AgreementMeasures)]

AnswersByMember = dict[int, str]
"""One instance's answers by member id, each as packed senses followed by the special tag.

Answers are compared as whole sets: {1, 2} differs from {1}.
"""


class AnswerConfusion(NamedTuple):
    """Two answers that annotators gave for the same instances, and the instance count."""

    word: Word
    answers: list[tuple[list[Sense], str]]
    """The two answers, each as (senses, special tag)."""
    instances: int


@dataclass(frozen=True, kw_only=True)
class AgreementReport(AgreementMeasures):
    """A project's overall agreement measures. Breakdowns are queried lazily."""

    project: Project
    sums: AgreementSums

    @property
    def _word_agreements(self) -> QuerySet[WordAgreement]:
        return WordAgreement.objects.filter(project=self.project)

    @cached_property
    def mean_word_kappa(self) -> float | None:
        """The mean of the per-word Fleiss' kappas. Pooling words understates chance agreement."""
        return self._word_agreements.aggregate(mean=Avg("fleiss_kappa"))["mean"]  # type: ignore[no-any-return]

    @cached_property
    def coarse(self) -> AgreementMeasures | None:
        """The overall measures over coarse-grained senses, or None if no word has a hierarchy."""
        if not self.instances:
            return None
        senses = CoarseSenses(self.project, self._word_agreements.values_list("word", flat=True))
        sums = self.sums.copy()

        @cache
        def coarsen_answer(packed_answer: str) -> object:
            sense_ids, special = _unpack_answer(packed_answer)
            return frozenset(map(senses.by_pk.get, sense_ids)), special

        for word_ids in iter_chunks(senses.grouped_word_ids, _WORD_BATCH_SIZE):
            fine_sums = WordAgreement.objects.filter(pk__in=word_ids).values_list("sums", flat=True)
            sums.subtract(_aggregate_packed_sums(fine_sums))
            for items in _load_answers_by_word(word_ids).values():
                coarse_items = (
                    {member: coarsen_answer(answer) for member, answer in item.items()}
                    for item in items
                )
                sums.update(compute_agreement_sums(coarse_items))
        return compute_agreement_measures(+sums) if senses.grouped_word_ids else None

    @cached_property
    def pairs(self) -> list[tuple[str, str, AgreementMeasures]]:
        names = dict(self.project.members.values_list("pk", "name"))
        return [
            (names[a], names[b], measures)
            for (a, b), measures in compute_pairwise_measures(self.sums).items()
        ]

    @cached_property
    def words(self) -> list[tuple[Word, AgreementMeasures]]:
        return _load_word_measures(self._word_agreements.order_by("word__key", "word__pos"))

    def get_word_ids_by_agreement(self) -> QuerySet[WordAgreement, int]:
        """Return word ids in ascending order of observed agreement."""
        return self._word_agreements.order_by("observed", "word_id").values_list(
            "word_id", flat=True
        )

    def get_word_measures(self, word_ids: Iterable[int]) -> list[tuple[Word, AgreementMeasures]]:
        """Return the measures of `word_ids` in ascending order of observed agreement."""
        rows = WordAgreement.objects.filter(pk__in=list(word_ids))
        return _load_word_measures(rows.order_by("observed", "word_id"))

    @cached_property
    def confusions(self) -> list[AnswerConfusion]:
        # The top confusions overall belong to the words with the highest `most_confused`.
        words = self._word_agreements.filter(most_confused__gt=0).order_by(
            "-most_confused", "word_id"
        )
        rows = [
            (count, row.word, [_unpack_answer(packed_answer) for packed_answer in pair])
            for row in words.select_related("word").defer("sums")[:_MAX_CONFUSIONS]
            for count, *pair in row.confusions
        ]
        top_rows = sorted(rows, key=lambda row: (-row[0], row[1].pk))[:_MAX_CONFUSIONS]
        senses = Sense.objects.in_bulk(
            {pk for *_, pair in top_rows for ids, _ in pair for pk in ids}
        )
        return [
            AnswerConfusion(word, [([senses[pk] for pk in ids], tag) for ids, tag in pair], count)
            for count, word, pair in top_rows
        ]

    def to_table(self) -> tuple[list[str], list[list[object]]]:
        """Return column names and rows: overall, per pair, per word, and the mean word kappa."""
        scopes: list[tuple[Sequence[object], AgreementMeasures]] = [
            (["overall", "", "", ""], self),
            *([(["coarse", "", "", ""], self.coarse)] if self.coarse else ()),
            *(
                (["pair", [first_name, second_name], "", ""], measures)
                for first_name, second_name, measures in self.pairs
            ),
            *((["word", "", *word.to_text_model()], measures) for word, measures in self.words),
        ]
        rows = [
            [*scope, *(getattr(measures, name) for name in _MEASURE_NAMES)]
            for scope, measures in scopes
        ]
        mean = {"fleiss_kappa": self.mean_word_kappa}
        rows.append(["mean of words", "", "", "", *map(mean.get, _MEASURE_NAMES)])
        return ["scope", "annotators", "lemma", "pos", *_MEASURE_NAMES], rows

    def to_json(self) -> dict[str, Any]:
        return _serialise_measures(self) | {
            "coarse": self.coarse and _serialise_measures(self.coarse),
            "mean_word_kappa": self.mean_word_kappa,
            "per_word": [
                word.to_text_model()._asdict() | _serialise_measures(measures)
                for word, measures in self.words
            ],
            "per_pair": [
                {"annotators": [a, b]} | _serialise_measures(measures)
                for a, b, measures in self.pairs
            ],
            "confusions": [
                word.to_text_model()._asdict()
                | {
                    "answers": [tag or "|".join(map(str, senses)) for senses, tag in answers],
                    "instances": instances,
                }
                for word, answers, instances in self.confusions
            ],
        }


def compute_agreement_report(project: Project) -> AgreementReport:
    """Recompute the stale words of `project`, then return its agreement report."""
    recompute_stale_agreement(project)
    sums = _aggregate_packed_sums(
        ProjectAgreement.objects.filter(pk=project.pk).values_list("sums", flat=True)
    )
    return AgreementReport(**asdict(compute_agreement_measures(sums)), project=project, sums=sums)


def _serialise_measures(measures: AgreementMeasures) -> dict[str, Any]:
    return {name: getattr(measures, name) for name in (*_MEASURE_NAMES, "reason")}


def _load_word_measures(rows: QuerySet[WordAgreement]) -> list[tuple[Word, AgreementMeasures]]:
    return [
        (Word(pk=pk, lemma=lemma, pos=pos), AgreementMeasures(*measures))
        for pk, lemma, pos, *measures in rows.values_list(
            "word", "word__lemma", "word__pos", *_MEASURE_NAMES
        )
    ]


def _unpack_answer(packed_answer: str) -> tuple[tuple[int, ...], str]:
    senses, _, special = packed_answer.rpartition("|")
    return unpack_senses(senses), special


def _pack_sums(sums: AgreementSums) -> list[list[object]]:
    return [[*key, value] for key, value in sums.items() if value]


def _aggregate_packed_sums(packed_sums: Iterable[Any]) -> AgreementSums:
    """Unpack each item of `packed_sums` and return their total."""
    sums = AgreementSums()
    for packed in packed_sums:
        for name, first, second, value in packed:
            sums[name, first, second] += value
    return sums


def recompute_stale_agreement(project: Project, max_words: int | None = None) -> bool:
    """Recompute agreement for up to `max_words` stale words. Return whether more remain."""
    stale_word_ids = (
        StaleAgreement.objects.filter(project=project).values_list("word", flat=True).distinct()
    )
    word_ids = list(stale_word_ids.order_by("word_id")[: max_words and max_words + 1])
    for offset in range(0, len(word_ids[:max_words]), _WORD_BATCH_SIZE):
        while not _try_update_agreement(project, word_ids[offset : offset + _WORD_BATCH_SIZE]):
            pass
    return len(word_ids) > len(word_ids[:max_words])


def _try_update_agreement(project: Project, word_ids: list[int]) -> bool:
    """Recompute and store the agreement of `word_ids`, with optimistic locking.

    Reads before taking the write lock. Returns False, and writes nothing, if another writer has
    changed the project's revision meanwhile.
    """
    project_agreement, _ = ProjectAgreement.objects.get_or_create(project=project)
    # Read the markers before the labels, so that a concurrent label leaves its word stale.
    stale_rows = StaleAgreement.objects.filter(project=project, word__in=word_ids)
    initial_markers = set(stale_rows.values_list("pk", "changes", "word"))
    if not (word_ids := list({word for *_, word in initial_markers})):
        return True
    old_rows = WordAgreement.objects.filter(pk__in=word_ids)
    new_rows = [
        _build_word_agreement(project, word, items)
        for word, items in _load_answers_by_word(word_ids).items()
    ]
    sums = _aggregate_packed_sums([project_agreement.sums, *(row.sums for row in new_rows)])
    sums.subtract(_aggregate_packed_sums(old_rows.values_list("sums", flat=True)))
    with transaction.atomic():
        unchanged = ProjectAgreement.objects.filter(
            pk=project.pk, revision=project_agreement.revision
        )
        if not unchanged.update(sums=_pack_sums(sums), revision=project_agreement.revision + 1):
            return False
        old_rows.delete()
        WordAgreement.objects.bulk_create(new_rows)
        current_markers = stale_rows.select_for_update().values_list("pk", "changes", "word")
        StaleAgreement.objects.filter(
            pk__in=[pk for pk, *_ in initial_markers.intersection(current_markers)]
        ).delete()
    return True


def _load_answers_by_word(word_ids: list[int]) -> dict[int, list[AnswersByMember]]:
    """Return, by word id, the answers of each instance that has at least two labels."""
    items: dict[tuple[int, int], AnswersByMember] = defaultdict(dict)
    labels = Label.objects.filter(instance__word__in=word_ids)
    for word, instance, member, senses, special in labels.values_list(
        "instance__word", "instance", "member", Cast("senses", TextField()), "special"
    ):
        items[word, instance][member] = senses + special
    for word, instance, member, answer in _iter_superseded_answers(word_ids):
        if answer:
            items[word, instance][member] = answer
        else:
            items[word, instance].pop(member, None)
    by_word = defaultdict(list)
    for (word, _), item in items.items():
        if len(item) > 1:
            by_word[word].append(item)
    return by_word


def _iter_superseded_answers(word_ids: list[int]) -> Iterator[tuple[int, int, int, str | None]]:
    """Yield the word, instance, member and blind answer of each revised or withdrawn label.

    Merged senses are resolved. The answer is None if one of its senses no longer exists.
    """
    unrevised_labels = Label.objects.filter(
        instance=OuterRef("instance"), member=OuterRef("member"), revised=False
    )
    blind_labels = BlindLabel.objects.filter(
        ~Exists(unrevised_labels), word__in=word_ids, instance__word=F("word")
    )
    if not (rows := blind_labels.values_list("word", "instance", "member", "senses", "special")):
        return
    merge_targets = dict(Sense.objects.filter(word__in=word_ids).values_list("pk", "merged_into"))
    for word, instance, member, senses, special in rows:
        answer = None
        if all(pk in merge_targets for pk in senses):
            answer = pack_senses(merge_targets[pk] or pk for pk in senses) + special
        yield word, instance, member, answer


def _build_word_agreement(
    project: Project, word_id: int, items: list[AnswersByMember]
) -> WordAgreement:
    sums, confusion_counts = compute_agreement_sums(items), Counter[tuple[str, str]]()
    for answers, count in Counter(frozenset(item.values()) for item in items).items():
        confusion_counts.update(
            dict.fromkeys(combinations(sorted(answers, key=_unpack_answer), 2), count)
        )
    ranked_pairs = sorted(
        confusion_counts, key=lambda pair: (-confusion_counts[pair], *map(_unpack_answer, pair))
    )
    return WordAgreement(
        project=project,
        word_id=word_id,
        **asdict(compute_agreement_measures(sums)),
        most_confused=max(confusion_counts.values(), default=0),
        confusions=[(confusion_counts[pair], *pair) for pair in ranked_pairs[:_MAX_CONFUSIONS]],
        sums=_pack_sums(sums),
    )
