"""Time both papers' studies, `score`, the dashboard over 100 runs, and the significance tests.

usage: python benchmarks/scores.py DATA_DIRECTORY
"""

import os
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
from installation import MANAGE_SCRIPT, BenchmarkInstallation, create_temporary_installation
from public_data import load_data_set
from scipy import stats

RUN_COUNT, INSTANCE_COUNT, REQUEST_COUNT = 100, 25_000, 9

TimingRow = tuple[str, float, str]
"""A task's title, its duration in seconds, and the target or baseline to compare it with."""


def time_call(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def time_commands(installation: BenchmarkInstallation, data_directory: Path) -> Iterator[TimingRow]:
    for name, study, target_seconds in (
        ("en/all-words", "neighbours", 60),
        ("zh/semeval2007", "collocations", 15),
    ):
        load_data_set(installation, name, data_directory)
        report, seconds = installation.run_command("study", name, study)
        trial_count = len(report["trials"])
        yield (
            f"`study {study}`, {name}, {trial_count} settings",
            seconds,
            f"target {target_seconds} s",
        )
    task = data_directory / "en/senseval2-scoring"
    score, seconds = installation.run_command("score", task / "UNED-LS-U.answers", task / "key")
    yield f"`score`, {score['total']:,} instances", seconds, ""


def time_pages(project_name: str) -> Iterator[TimingRow]:
    """Yield the server-side time of each page, including middleware but not the network."""
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from disambig.models import Run

    runs = list(Run.objects.filter(project__name=project_name).order_by("pk"))
    run, query_string = runs[0], f"?a={runs[0].pk}&b={runs[1].pk}"
    # The dashboard reads no predictions, so a copied `Run` row costs it as much as a real run.
    copy = Run.objects.get(pk=run.pk)
    for number in range(len(runs), RUN_COUNT):
        copy.pk, copy.parameters = None, {"c": number}
        copy.save()
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("benchmark"))

    def time_page(url: str) -> float:
        if (status := client.get(url).status_code) != 200:
            sys.exit(f"GET {url} returned status {status}.")
        return median(time_call(lambda: client.get(url)) for _ in range(REQUEST_COUNT))

    size = f"{run.instances:,} instances"
    dashboard, compare = (
        reverse(f"disambig:{name}", args=[run.project_id]) for name in ("dashboard", "compare")
    )
    yield f"Dashboard, {RUN_COUNT} runs of {size}", time_page(dashboard), "target 0.3 s"
    yield f"Comparing two runs of {size}", time_page(compare + query_string), ""


def time_significance_tests() -> Iterator[TimingRow]:
    """Time the significance tests against SciPy, with the same statistic and resample counts."""
    from disambig.evaluation.significance import (
        PERMUTATION_COUNT,
        RESAMPLE_COUNT,
        compute_difference,
        compute_macro_weights,
    )

    rng = np.random.default_rng(0)
    weights = np.array(compute_macro_weights(rng.zipf(1.3, INSTANCE_COUNT).tolist()))
    gains = rng.choice((-1.0, 0.0, 1.0), INSTANCE_COUNT, p=(0.1, 0.79, 0.11))
    weighted = gains * weights

    def run_scipy_tests() -> None:
        stats.bootstrap(
            (weighted, weights),
            lambda numerator, denominator, axis: numerator.sum(axis) / denominator.sum(axis),
            paired=True,
            method="percentile",
            n_resamples=RESAMPLE_COUNT,
            batch=100,
        )
        # Pass only the instances that differ, which is SciPy's fastest case.
        differing = (weighted[gains != 0],)
        stats.permutation_test(
            differing, np.sum, permutation_type="samples", n_resamples=PERMUTATION_COUNT, batch=100
        )

    senseloom_seconds = time_call(lambda: compute_difference(gains.tolist(), weights.tolist()))
    yield (
        f"Interval and paired test, {INSTANCE_COUNT:,} instances",
        senseloom_seconds,
        f"SciPy {time_call(run_scipy_tests):.2f} s",
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIRECTORY",
        help="the data directory (see docs/benchmarks.md)",
    )
    data_directory = parser.parse_args().data.resolve()
    with create_temporary_installation() as installation:
        rows = list(time_commands(installation, data_directory))
        load_data_set(installation, "ja/jsemcor", data_directory)
        installation.run_command("evaluate", "ja/jsemcor", "--method", "orig-disam")
        sys.path.insert(0, str(MANAGE_SCRIPT.parent))
        os.environ.update(installation.environment, DJANGO_SETTINGS_MODULE="wsdsite.settings")
        import django

        django.setup()
        rows += [*time_pages("ja/jsemcor"), *time_significance_tests()]
    print("| Task | Seconds | Against |\n|---|---:|---|")
    for task, seconds, reference in rows:
        print(f"| {task} | {seconds:.3f} | {reference} |")


if __name__ == "__main__":
    main()
