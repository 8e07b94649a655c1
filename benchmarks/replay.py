"""Count the keystrokes of tagging with suggestions: benchmarks/replay.py DATA_DIRECTORY

A simulated annotator knows the gold of SemEval-2007's Chinese task, and labels all of it in a
project that starts without gold. Instances are served in the product's own order, which is
independent of file order. The workflow is that of docs/suggestions.md. Suggestions are refreshed
only after the next instances have been fetched, as when an annotator types faster than the worker
trains.
"""

from argparse import ArgumentParser
from collections import Counter, deque
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from in_process import add_vectors_option, configure_django, link_vector_cache
from installation import BenchmarkInstallation, create_temporary_installation
from public_data import load_data_set

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from annotation.models import Member, Word

DATA_SET_NAME = "zh/semeval2007"
INITIAL_LABELS_PER_WORD = 5
# Keystrokes to open each stage: Alt+t, "/" for the order, two arrows and Enter; then the same with
# one arrow; then "%".
_KEYS_TO_REPRESENTATIVES, _KEYS_TO_UNCERTAIN, _KEYS_TO_GROUPS = 5, 4, 1
_CONFIDENCE_THRESHOLD = 0.5


class SimulatedAnnotator:
    """Labels instances with their gold senses, and counts keystrokes and labels by stage."""

    def __init__(self, member: Member, gold: dict[int, tuple[int, ...]]) -> None:
        self.member, self.gold = member, gold
        self.key_counts, self.label_counts = Counter[str](), Counter[str]()
        self._stale_word_ids: set[int] = set()

    def label_instance(self, pk: int, stage: str, sense: int | None = None) -> None:
        from annotation.services.labels.submission import save_label

        save_label(self.member, uuid4(), pk, [sense or self.gold[pk][0]], "single")
        self.label_counts[stage] += 1
        self._stale_word_ids.add(self.member.project.instances.get(pk=pk).word_id)

    def refresh_stale_words(self) -> None:
        from disambig.services.suggestions.generation import refresh_word_suggestions

        for word in self.member.project.words.filter(pk__in=self._stale_word_ids):
            refresh_word_suggestions(word)
        self._stale_word_ids.clear()

    def get_suggestions(self, ids: list[int]) -> dict[int, tuple[int, float]]:
        from annotation.models import Suggestion

        rows = Suggestion.objects.filter_visible(self.member).filter(instance__in=ids).reverse()
        return {row.instance_id: (row.sense_id, row.confidence) for row in rows}

    def label_in_single_view(self, order: str, stage: str) -> None:
        """Label in `order`, prefetching as static/js/single.js does. Each label takes one key."""
        from annotation.services.assignments.allocation import assign_instances
        from annotation.services.assignments.availability import QueueFilter

        queue: deque[tuple[int, float]] = deque()
        prefetch_size = 0
        while True:
            if len(queue) <= prefetch_size:
                ids = assign_instances(
                    self.member, QueueFilter(order=order), [pk for pk, _ in queue]
                )
                suggestions = self.get_suggestions(ids)
                queue += [(pk, suggestions[pk][1] if pk in suggestions else 0) for pk in ids]
                prefetch_size = prefetch_size or len(ids)
                self.refresh_stale_words()
            if not queue or (order == "uncertain" and queue[0][1] >= _CONFIDENCE_THRESHOLD):
                return self.refresh_stale_words()
            self.label_instance(queue.popleft()[0], stage)
            self.key_counts[stage] += 1

    def label_in_grouped_view(self, word: Word, stage: str) -> None:
        """Label the pages of `word`. A correction takes two keys, and Enter accepts the page."""
        from annotation.services.assignments.ordering import GROUPED_PAGE_SIZE
        from annotation.services.instances.concordance import (
            ConcordanceFilter,
            list_concordance_ids,
        )

        while page := list_concordance_ids(self.member, word, ConcordanceFilter("suggestion"))[
            :GROUPED_PAGE_SIZE
        ]:
            suggestions = self.get_suggestions(page)
            self.refresh_stale_words()
            for pk in page:
                is_correct = pk in suggestions and suggestions[pk][0] in self.gold[pk]
                self.label_instance(pk, stage, suggestions[pk][0] if is_correct else None)
                self.key_counts[stage] += 0 if is_correct else 2
            self.key_counts[stage] += 1


def replay_annotation(installation: BenchmarkInstallation) -> None:
    from django.contrib.auth.models import User

    from annotation.models import Gold, Instance, Member, RepresentativeInstance
    from annotation.services.projects.creation import get_project_by_name
    from disambig.services.suggestions.generation import refresh_word_suggestions

    project = get_project_by_name(DATA_SET_NAME)
    user = User.objects.create_user("replay")
    member = project.members.create(user=user, name="replay", role=Member.Role.OWNER)
    gold = dict(Gold.objects.values_list("pk", "senses"))
    words = list(project.words.all())

    def clear_gold(instances: QuerySet[Instance]) -> None:
        Gold.objects.filter(instance__in=instances).delete()
        instances.update(state=Instance.State.OPEN)
        for word in words:
            refresh_word_suggestions(word)

    clear_gold(project.instances.exclude(split="test"))
    initial_ids = RepresentativeInstance.objects.filter(
        rank__lte=INITIAL_LABELS_PER_WORD
    ).values_list("pk", flat=True)
    Gold.objects.bulk_create(Gold(pk=pk, senses=gold[pk], source="imported") for pk in initial_ids)
    result, _ = installation.run_command("evaluate", DATA_SET_NAME, "--method", "auto")
    description = (
        f"the first {INITIAL_LABELS_PER_WORD} picks of each word ({len(initial_ids)} labels)"
    )
    print(f"Macro-average precision on the test split from {description}: {result['macro']:.3f}\n")

    project.instances.update(split="train")
    clear_gold(project.instances.all())
    annotator = SimulatedAnnotator(member, gold)
    annotator.label_in_single_view("picks", "Picks")
    annotator.label_in_single_view("uncertain", "Least certain first")
    for word in words:
        annotator.label_in_grouped_view(word, "Grouped pages")
    # "}" moves to the next word. The grouped view may open on any word, so allow as many "{"
    # presses to move back.
    annotator.key_counts["Navigation"] = (
        _KEYS_TO_REPRESENTATIVES + _KEYS_TO_UNCERTAIN + _KEYS_TO_GROUPS + 2 * (len(words) - 1)
    )
    final_gold = dict(Gold.objects.values_list("pk", "senses"))
    if error_count := sum(final_gold.get(pk, (0,))[0] not in senses for pk, senses in gold.items()):
        raise SystemExit(f"The replay left {error_count} instances untagged or wrong.")
    print("| Stage | Labels | Keys | Keys a label |\n|---|---|---|---|")
    for stage, key_count in annotator.key_counts.items():
        print(f"| {stage} | {annotator.label_counts[stage]:,} | {key_count:,} | |")
    key_count, label_count = annotator.key_counts.total(), annotator.label_counts.total()
    print(f"| All | {label_count:,} | {key_count:,} | {key_count / label_count:.3f} |")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIRECTORY",
        help="the data directory (see docs/benchmarks.md)",
    )
    parser.add_argument("--no-encoder", action="store_true", help="run without the `neural` extra")
    add_vectors_option(parser)
    options = parser.parse_args()
    with create_temporary_installation() as installation:
        link_vector_cache(installation, options.vectors)
        load_data_set(installation, DATA_SET_NAME, options.data)
        if not options.no_encoder:
            installation.run_command("encoders", "add", "zh")
        configure_django(installation)
        replay_annotation(installation)


if __name__ == "__main__":
    main()
