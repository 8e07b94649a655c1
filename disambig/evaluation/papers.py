"""The experiments of Huang et al. and Sasaki et al., as predefined sweeps."""

from collections.abc import Sequence
from statistics import fmean

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress, scale_progress
from annotation.errors import Refusal
from annotation.text.model import Word
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.evaluate import evaluate_method
from disambig.evaluation.metrics import ScoredPrediction
from disambig.evaluation.report import Cell, Report, Table
from disambig.evaluation.splits import Protocol
from disambig.evaluation.sweep import Sweep
from disambig.evaluation.sweep_report import (
    build_curves_table,
    build_sweep_report,
    describe_difference,
)
from disambig.methods.contract import Method, find_top_senses
from disambig.methods.dictionary_svm import DictionarySvm
from disambig.methods.graph import CollaDisam, OrigDisam
from disambig.methods.svm import Svm

_NEIGHBOUR_COUNTS, _WINDOW_SIZES, _PMI_THRESHOLDS = range(6), range(1, 7), range(1, 6)


def run_neighbours_study(
    dataset: Dataset, protocol: Protocol, progress: Progress = ignore_progress
) -> Report:
    """Reproduce Table 1 and Figures 1 to 3 of Huang et al."""
    original, proposed = _make_graph_method(0, 1, 1), _make_graph_method(2, 1, 1)
    progress(0, _("Finding neighbour sentences"))
    main_evaluations = [
        evaluate_method(method, dataset, protocol) for method in (original, proposed)
    ]
    if not main_evaluations[1].scores.coverage:
        raise Refusal(join_sentences(*main_evaluations[1].notes))
    if not (with_neighbours_count := main_evaluations[1].evidence_counts["neighbours"]):
        raise Refusal(
            _(
                "No scored instance has a neighbour sentence. This study needs gold labels in "
                "whole articles in which a word stands more than once, and text to count "
                "associations in."
            )
        )
    by_window = {
        _("window {width}", width=n): [_make_graph_method(k, n, n) for k in _NEIGHBOUR_COUNTS]
        for n in _WINDOW_SIZES
    }
    by_cross = {
        f"k = {k}": [_make_graph_method(k, 1, n) for n in _WINDOW_SIZES]
        for k in _NEIGHBOUR_COUNTS[1:]
    }
    by_within = {
        f"k = {k}": [_make_graph_method(k, n, 1) for n in _WINDOW_SIZES] for k in _NEIGHBOUR_COUNTS
    }
    figures = (
        (_("Both windows equal"), _("Neighbour sentences k"), _NEIGHBOUR_COUNTS, by_window),
        (_("Within-sentence window 1"), _("Cross-sentence window"), _WINDOW_SIZES, by_cross),
        (_("Cross-sentence window 1"), _("Within-sentence window"), _WINDOW_SIZES, by_within),
    )
    methods = [
        method
        for *_, series in figures
        for series_methods in series.values()
        for method in series_methods
    ]
    sweep = Sweep(methods, dataset, protocol, scale_progress(progress, 0.05, 1))
    comparison = sweep.compare_methods(original, proposed)
    gain = comparison.compute_macro_difference()
    rows: list[list[Cell]] = [
        [_("Average precision"), *(evaluation.scores.macro for evaluation in main_evaluations)],
        [_("Improvement (points)"), None, f"{100 * gain.value:+z.2f}"],
        ["p", None, gain.p],
        [_("Micro precision"), *(evaluation.scores.micro for evaluation in main_evaluations)],
        [
            _("Ties for the top score"),
            *(evaluation.evidence_counts["tie"] for evaluation in main_evaluations),
        ],
        [
            _("Average precision, expected over ties"),
            *(_compute_expected_macro(e.outcomes) for e in main_evaluations),
        ],
    ]
    note = _("Both windows are 1, and CollaDisam has 2 neighbours. Ties are settled by lot.")
    tables = [
        Table("table-1", _("Table 1. WSD performance"), ["", "OrigDisam", "CollaDisam"], rows, note)
    ]
    for n, (title, x_label, x_values, series) in enumerate(figures, 1):
        tables.append(
            build_curves_table(
                sweep,
                f"figure-{n}",
                _("Figure {number}. {title}", number=n, title=title),
                x_label,
                x_values,
                series,
            )
        )
    increased, unchanged, decreased = comparison.count_word_changes()
    findings = [
        _(
            "{with_neighbours:,} of them had a neighbour sentence.",
            with_neighbours=with_neighbours_count,
        ),
        describe_difference("OrigDisam", "CollaDisam", gain),
        _(
            "Precision rose for {rose:,} words, stayed for {stayed:,} and fell for {fell:,}.",
            rose=increased,
            stayed=unchanged,
            fell=decreased,
        ),
    ]
    title = _("Neighbour sentences (Huang et al.)")
    varied_parameters = ("neighbours", "window", "cross_window")
    return build_sweep_report(sweep, title, findings, tables, original, varied_parameters)


def _make_graph_method(neighbours: int, window: int, cross_window: int) -> Method:
    if not neighbours:
        return OrigDisam(window=window)
    return CollaDisam(neighbours=neighbours, window=window, cross_window=cross_window)


def _compute_expected_macro(outcomes: list[ScoredPrediction]) -> float:
    """Return macro precision in expectation over random tie-breaking.

    A tie scores the fraction of the tied senses that are correct.
    """
    expected_credits: dict[Word, list[float]] = {}
    for (instance, gold), prediction in outcomes:
        top_matches = [sense in gold for sense in find_top_senses(prediction.scores)]
        expected_credits.setdefault(instance.word, []).append(fmean(top_matches or [0]))
    return fmean(map(fmean, expected_credits.values()))


def run_collocations_study(
    dataset: Dataset, protocol: Protocol, progress: Progress = ignore_progress
) -> Report:
    """Reproduce Tables II and III of Sasaki et al., also for the curated dictionary if any."""
    if protocol.folds is None and "test" in dataset.splits and not dataset.splits.get("train"):
        raise Refusal(_("This study trains an SVM, and the split “train” has no gold labels."))
    has_curated_entries = any(dataset.dictionary.get(word) for word in dataset.inventory)
    series = {
        (source, pos): [
            DictionarySvm(dictionary=source, pos=pos, min_pmi=k) for k in _PMI_THRESHOLDS
        ]
        for source in (("curated", "training") if has_curated_entries else ("training",))
        for pos in ("noun", "all")
    }
    svm = Svm()
    methods = [svm, *(method for series_methods in series.values() for method in series_methods)]
    sweep = Sweep(methods, dataset, protocol, progress)
    tables = [
        _build_svm_comparison_table(sweep, svm, *key, series_methods, has_curated_entries)
        for key, series_methods in series.items()
    ]
    findings = [
        describe_difference(
            _("the SVM"),
            _("At PMI ≥ 1, the {dictionary}", dictionary=_describe_dictionary(*key)),
            sweep.compare_methods(svm, series_methods[0]).compute_macro_difference(),
        )
        for key, series_methods in series.items()
    ]
    chart_series = {"SVM": [svm] * len(_PMI_THRESHOLDS)} | {
        _describe_dictionary(*k): series_methods for k, series_methods in series.items()
    }
    title = _("Precision by threshold")
    tables.append(
        build_curves_table(
            sweep, "thresholds", title, _("Least PMI"), _PMI_THRESHOLDS, chart_series
        )
    )
    title = _("Collocation dictionary (Sasaki et al.)")
    varied_parameters = ("dictionary", "pos", "min_pmi")
    return build_sweep_report(sweep, title, findings, tables, svm, varied_parameters)


def _describe_dictionary(source: str, pos: str) -> str:
    return {
        ("curated", "noun"): _("curated dictionary of nouns"),
        ("curated", "all"): _("curated dictionary of all words"),
        ("training", "noun"): _("dictionary of nouns from training labels"),
        ("training", "all"): _("dictionary of all words from training labels"),
    }[source, pos]


def _build_svm_comparison_table(
    sweep: Sweep,
    svm: Svm,
    source: str,
    pos: str,
    series_methods: Sequence[Method],
    has_two_sources: bool,
) -> Table:
    comparisons = [sweep.compare_methods(svm, method) for method in series_methods]
    change_counts = zip(
        *(comparison.count_word_changes() for comparison in comparisons), strict=True
    )
    rows: list[list[Cell]] = [
        [_("Ave. Prec."), *(sweep[method].macro for method in (svm, *series_methods))]
    ]
    for name, counts in zip((_("Increase"), _("Equal"), _("Decrease")), change_counts, strict=True):
        rows.append([name, None, *counts])
    rows.append(
        [
            _("Instances decided by an entry"),
            None,
            *(sweep[m].evidence_counts["entry"] for m in series_methods),
        ]
    )
    rows.append(
        ["p", None, *(comparison.compute_macro_difference().p for comparison in comparisons)]
    )
    number, numeral = (2, "II") if pos == "noun" else (3, "III")
    if has_two_sources:
        numeral += "a" if source == "curated" else "b"
    return Table(
        f"table-{number}" + ("-curated" if source == "curated" else ""),
        _(
            "Table {numeral}. The {dictionary}",
            numeral=numeral,
            dictionary=_describe_dictionary(source, pos),
        ),
        ["", "SVM", *(f"PMI={k}" for k in _PMI_THRESHOLDS)],
        rows,
        _("Increase, Equal and Decrease count words, against the SVM."),
    )
