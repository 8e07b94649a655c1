"""Inter-annotator agreement on nominal categories."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations, product

from annotation.core.i18n import make_message as _

AgreementSums = Counter[tuple[str, int, int]]
"""Integer sufficient statistics, keyed by name and by two label counts or annotator ids.

The sums of items that share no category, such as the items of two words, are additive.
"""
_PAIR_SUM_NAMES = ("pair", "pair agrees", "pair chance")

NO_OVERLAP = _("No instance has labels from two people.")
ONE_CATEGORY = _("Every label gives the same answer, so chance alone explains the agreement.")
CONSTANT_PAIRS = _("Each pair of people gave one and the same answer throughout.")


@dataclass(frozen=True)
class AgreementMeasures:
    """Agreement coefficients. An undefined value is None, and `reason` explains it."""

    instances: int
    observed: float | None = None
    fleiss_kappa: float | None = None
    alpha: float | None = None
    cohen_kappa: float | None = None
    """The mean over the annotator pairs for which it is defined, weighted by shared instances."""

    @property
    def reason(self) -> str:
        if not self.instances:
            return NO_OVERLAP
        if self.fleiss_kappa is None:
            return ONE_CATEGORY
        return CONSTANT_PAIRS if self.cohen_kappa is None else ""


def compute_agreement_sums[Category: Hashable](
    items: Iterable[Mapping[int, Category]],
) -> AgreementSums:
    """Compute the sums of `items`, each of which maps annotator ids to one instance's labels.

    Items with a single label are skipped.
    """
    sums = AgreementSums()
    category_counts: dict[Category, Counter[int]] = defaultdict(Counter)
    pairs = Counter[tuple[tuple[int, Category], tuple[int, Category]]]()
    multiply_labelled = [sorted(item.items()) for item in items if len(item) > 1]
    pairs.update(chain.from_iterable(combinations(item, 2) for item in multiply_labelled))
    for answers, frequency in Counter(
        tuple([answer for __, answer in item]) for item in multiply_labelled
    ).items():
        size = len(answers)
        sums["items", size, 0] += frequency
        for category in set(answers):
            count = answers.count(category)
            category_counts[category][size] += frequency * count
            sums["matches", size, 0] += frequency * count * (count - 1)
    for by_size in category_counts.values():
        for (size, count), (other_size, other_count) in product(by_size.items(), repeat=2):
            sums["squares", size, other_size] += count * other_count
    margins: dict[tuple[int, int, Category], list[int]] = defaultdict(lambda: [0, 0])
    for ((a, first), (b, second)), frequency in pairs.items():
        sums["pair", a, b] += frequency
        sums["pair agrees", a, b] += frequency * (first == second)
        margins[a, b, first][0] += frequency
        margins[a, b, second][1] += frequency
    for (a, b, __), (first_count, second_count) in margins.items():
        sums["pair chance", a, b] += first_count * second_count
        sums["pair squares", a, b] += (first_count + second_count) ** 2
    return +sums


def compute_agreement_measures(sums: AgreementSums) -> AgreementMeasures:
    """Compute the agreement coefficients from `sums`.

    If the label count varies, Fleiss' kappa weights all items equally, both in observed agreement
    and in category proportions. Krippendorff's alpha weights all labels equally.
    """
    sizes = {size: count for (name, size, _), count in sums.items() if name == "items"}
    if not (total := sum(sizes.values())):
        return AgreementMeasures(0)
    observed = sum(Fraction(sums["matches", n, 0], n * (n - 1)) for n in sizes) / total
    label_count = sum(size * count for size, count in sizes.items())
    squares = {(n, m): sums["squares", n, m] for n, m in product(sizes, repeat=2)}
    if sum(squares.values()) == label_count**2:
        return AgreementMeasures(total, float(observed))
    chance_agreement = sum(Fraction(square, n * m * total**2) for (n, m), square in squares.items())
    disagreement = label_count - sum(Fraction(sums["matches", n, 0], n - 1) for n in sizes)
    expected = Fraction(label_count**2 - sum(squares.values()), label_count - 1)
    return AgreementMeasures(
        total,
        float(observed),
        float((observed - chance_agreement) / (1 - chance_agreement)),
        float(1 - disagreement / expected),
        _compute_mean_cohen_kappa(sums),
    )


def _compute_mean_cohen_kappa(sums: AgreementSums) -> float | None:
    """Average the pairs' defined kappas, each weighted by the pair's count of shared items."""
    weighted_sum, total_size = Fraction(), 0
    for (name, a, b), size in sums.items():
        if name == "pair" and (chance := sums["pair chance", a, b]) != size**2:
            kappa = Fraction(size * sums["pair agrees", a, b] - chance, size**2 - chance)
            weighted_sum += size * kappa
            total_size += size
    return float(weighted_sum / total_size) if total_size else None


def compute_pairwise_measures(sums: AgreementSums) -> dict[tuple[int, int], AgreementMeasures]:
    """Return the measures for each annotator pair, over the items that both labelled."""
    measures_by_pair = {}
    for a, b in sorted(key[1:] for key in sums if key[0] == "pair"):
        pair_sums = AgreementSums({(name, a, b): sums[name, a, b] for name in _PAIR_SUM_NAMES})
        pair_sums["items", 2, 0], pair_sums["matches", 2, 0] = (
            pair_sums["pair", a, b],
            2 * pair_sums["pair agrees", a, b],
        )
        pair_sums["squares", 2, 2] = sums["pair squares", a, b]
        measures_by_pair[a, b] = compute_agreement_measures(pair_sums)
    return measures_by_pair
