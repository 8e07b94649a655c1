"""Parameter sweeps, the papers' studies and learning curves."""

import random
from collections import Counter

import pytest

from annotation.errors import Refusal
from annotation.text.model import Sense, Word
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.evaluate import evaluate_method
from disambig.evaluation.learning_curves import compute_learning_curves, sample_training_labels
from disambig.evaluation.papers import run_collocations_study, run_neighbours_study
from disambig.evaluation.splits import Protocol, plan_rounds
from disambig.evaluation.sweep import Sweep, expand_grid, parse_values, sort_outcomes
from disambig.evaluation.sweep_report import run_grid_sweep
from disambig.methods import METHODS, svm
from disambig.methods.contract import Example
from tests.support.texts import build_corpus, make_instance

TOPICS = {"money": ["loan", "cash", "debt", "fee"], "river": ["mud", "fish", "reed", "boat"]}
INVENTORY = {Word("bank"): [Sense(name, synonyms=(words[0],)) for name, words in TOPICS.items()]}


@pytest.fixture
def dataset(tmp_path):
    """Documents with mostly one sense of "bank", noisy enough for parameters to matter."""
    rng = random.Random(0)

    def generate_sentence(topic, target="bank"):
        words = rng.choices(TOPICS[topic] * 2 + TOPICS["money"] + TOPICS["river"], k=6)
        return " ".join([*words[:3], target, *words[3:]])

    examples = [
        Example(
            make_instance(
                generate_sentence(t, "[bank]"), *(generate_sentence(t) for _ in range(n % 5))
            ),
            (t,),
        )
        for n, t in enumerate(rng.choices(list(TOPICS), k=40))
    ]
    background = [generate_sentence(topic) for topic in TOPICS for _ in range(30)]
    return Dataset({"train": examples}, INVENTORY, build_corpus(tmp_path, background))


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        (
            "colla-disam",
            {"neighbours": (0, 1, 3), "window": (0, 1, 3), "cross_window": (1, 2)}
            | {"pmi_window": (1, 5), "threshold": (0, 0.1), "ties": ("first", "random")},
        ),
        ("dictionary-svm", {"dictionary": ["training"], "min_pmi": (-5, 0.2), "c": (0.001, 10)}),
    ],
)
def test_sweep_results_match_individual_evaluations(dataset, name, grid):
    methods = expand_grid(METHODS[name], grid)
    sweep = Sweep(methods, dataset, Protocol())
    assert len({trial.macro for trial in sweep.trials}) > 1
    for method in methods:
        evaluation = evaluate_method(method, dataset, Protocol())
        assert sweep[method].credits == [
            outcome.credit for outcome in sort_outcomes(evaluation.outcomes)
        ]
        assert sweep[method].evidence_counts == evaluation.evidence_counts


def test_collocations_study_trains_one_svm_per_fold(dataset, monkeypatch):
    trained, train = [], svm.WordSvm._fit_weights
    monkeypatch.setattr(
        svm.WordSvm, "_fit_weights", lambda *arguments: trained.append(train(*arguments))
    )
    run_collocations_study(dataset, Protocol())
    assert len(trained) == 5


def test_tables_two_and_three_count_words_against_the_svm(tmp_path):
    def make_example(text, sense, key):
        return Example(make_instance(text, key=key), (sense,))

    # The SVM sees no adjective, so only the dictionary of all words knows "steep bank".
    train = [make_example("loan x [bank]", "money", str(n)) for n in range(3)]
    train += [make_example("steep/ADJ [bank] x mud", "river", "r")]
    test = [
        make_example("loan x steep/ADJ [bank]", "river", "a"),
        make_example("loan x [bank]", "money", "b"),
    ]
    # Of 12 tokens, "steep bank" is the only use of both: its PMI is log2(12) = 3.6.
    background = build_corpus(tmp_path, ["steep/ADJ bank", "a b c d e f g h i j"])
    report = run_collocations_study(
        Dataset({"train": train, "test": test}, INVENTORY, background), Protocol()
    )
    nouns, all_words = report.tables[:2]
    assert nouns.rows[0] == ["Ave. Prec.", *[0.5] * 6]
    assert all_words.rows[:4] == [
        ["Ave. Prec.", 0.5, 1, 1, 1, 0.5, 0.5],
        ["Increase", None, 1, 1, 1, 0, 0],
        ["Equal", None, 0, 0, 0, 1, 1],
        ["Decrease", None, 0, 0, 0, 0, 0],
    ]
    assert "picked on test data" in report.findings[-1]


def test_neighbours_study_cells_match_their_settings(dataset):
    def compute_macro(**settings):
        return evaluate_method(METHODS["colla-disam"](**settings), dataset, Protocol()).scores.macro

    table, first, second, third, settings = run_neighbours_study(dataset, Protocol()).tables
    assert table.rows[0][1:] == [compute_macro(neighbours=0), compute_macro()]
    assert first.rows[3][2] == compute_macro(neighbours=3, window=2, cross_window=2)
    assert second.rows[2][1] == compute_macro(neighbours=1, window=1, cross_window=3)
    assert third.rows[1][5] == compute_macro(neighbours=4, window=2, cross_window=1)
    assert len(settings.rows) == 86
    (best,) = (row for row in settings.rows if "best, picked on the scored data" in row[-1])
    assert best[1] == max(row[1] for row in settings.rows)


def test_neighbours_study_refuses_data_without_neighbours(dataset):
    isolated_examples = [e for e in dataset.examples if len(e.instance.document.sentences) == 1]
    with pytest.raises(Refusal, match="No scored instance has a neighbour"):
        run_neighbours_study(
            Dataset({"train": isolated_examples}, INVENTORY, dataset.corpus), Protocol()
        )


def test_sweep_baseline_uses_defaults_with_the_fixed_parameters(dataset):
    methods = expand_grid(METHODS["colla-disam"], {"neighbours": [1], "window": [2, 3, 3]})
    curves, settings = run_grid_sweep(methods, dataset, Protocol()).tables
    assert [row[0] for row in curves.rows] == ["2", "3"]
    default = evaluate_method(
        METHODS["colla-disam"](neighbours=1), dataset, Protocol()
    ).scores.macro
    assert settings.rows[-1][:2] == ["colla-disam window=1", default]
    assert settings.rows[0][3] == pytest.approx(settings.rows[0][1] - default)


def test_sweep_values_parse_as_lists_and_bounded_ranges():
    assert parse_values("0 .. 2, 5 0.5") == ["0", "1", "2", "5", "0.5"]
    for text in ("3..1", "1..999999999"):
        with pytest.raises(Refusal, match="must count upwards"):
            parse_values(text)
    with pytest.raises(Refusal, match="8,000 settings"):
        expand_grid(METHODS["colla-disam"], dict.fromkeys(("neighbours", "window", "c"), range(20)))


def test_learning_curve_subsamples_only_training_labels(dataset):
    plan = plan_rounds(dataset, Protocol(), learns=True)
    small, large = (sample_training_labels(plan, size, draw=0) for size in (2, 5))
    for full_round, small_round, large_round in zip(
        plan.rounds, small.rounds, large.rounds, strict=True
    ):
        assert Counter(e.instance.word for e in small_round.training) == {Word("bank"): 2}
        assert set(small_round.training) < set(large_round.training) < set(full_round.training)
        assert small_round.scored == full_round.scored


def test_learning_curve_ends_at_the_full_evaluation_score(dataset):
    (table,) = compute_learning_curves([METHODS["svm"]()], dataset, Protocol()).tables
    assert [row[0] for row in table.rows] == [1, 2, 5, 10, 20, "all"]
    final_scores = [
        evaluate_method(METHODS[name](), dataset, Protocol()).scores.macro
        for name in ("svm", "mfs")
    ]
    assert table.rows[-1][1:] == final_scores
    # With one label, both methods always predict its sense.
    assert table.rows[0][1] == table.rows[0][2]
    with pytest.raises(Refusal, match="lesk does not learn"):
        compute_learning_curves([METHODS["lesk"]()], dataset, Protocol())
