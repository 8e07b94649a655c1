"""Print macro-average precision on the public data sets: benchmarks/accuracy.py DATA_DIRECTORY"""

from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean
from typing import Any

from in_process import add_vectors_option, link_vector_cache
from installation import BenchmarkInstallation, create_temporary_installation
from public_data import load_data_set

from annotation.core.hashing import compute_shuffle_key

_UNSUPERVISED = ("random", "first-sense", "lesk", "orig-disam", "colla-disam")
_SUPERVISED = (
    "mfs",
    "svm",
    "dictionary-svm dictionary=training",
    "dictionary-svm dictionary=training pos=all",
    "features",
)
_AUTO_WITHOUT_ENCODER = "auto model=none"
RUNS = {
    "zh/semeval2007": ("random", *_SUPERVISED, _AUTO_WITHOUT_ENCODER),
    "zh/micls": ("random", "first-sense", "lesk", _AUTO_WITHOUT_ENCODER),
    "ja/idioms": ("random", *_SUPERVISED, _AUTO_WITHOUT_ENCODER),
    "en/all-words": (*_UNSUPERVISED, _AUTO_WITHOUT_ENCODER),
    "ja/jsemcor": (*_UNSUPERVISED, *_SUPERVISED, _AUTO_WITHOUT_ENCODER),
}
NEURAL_RUNS = {
    "zh/semeval2007": ("encoder", "auto"),
    "zh/micls": ("gloss", "auto"),
    "ja/idioms": ("encoder", "auto"),
    "en/all-words": ("gloss", "gloss neighbours=2", "auto"),
}


def _compute_held_out_macro(per_word: list[dict[str, Any]]) -> float:
    """Average precision over `per_word`, without the fifth of MiCLS used to tune `gloss`."""
    return fmean(word["precision"] for word in per_word if compute_shuffle_key(word["lemma"]) % 5)


def print_report(
    installation: BenchmarkInstallation, data_set_name: str, data_directory: Path, neural: bool
) -> None:
    print(f"\n## {data_set_name}\n")
    for added, seconds in load_data_set(installation, data_set_name, data_directory):
        counts = ", ".join(f"{count:,} {noun}" for noun, count in added.items() if count)
        print(f"- Imported {counts} in {seconds:.1f} s")
    print(
        "\n| Method | Macro | Micro | Coverage | Instances | Words | Above 0.95: share, right "
        "| Counted | Seconds |\n|---|---|---|---|---|---|---|---|---|"
    )
    for run in (*RUNS[data_set_name], *(NEURAL_RUNS.get(data_set_name, ()) if neural else ())):
        method, *settings = run.split()
        result, seconds = installation.run_command(
            "evaluate",
            data_set_name,
            "--method",
            method,
            *(f"--set={setting}" for setting in settings),
        )
        macro = f"{result['macro']:.3f}"
        if data_set_name == "zh/micls":
            macro = f"{_compute_held_out_macro(result['per_word']):.3f} (all words: {macro})"
        confident_bands = (band for band in result["calibration"] if band["threshold"] == 0.95)
        cells = (
            f"`{run}`",
            macro,
            *(f"{result[key]:.3f}" for key in ("micro", "coverage")),
            *(f"{result[key]:,}" for key in ("instances", "words")),
            "".join(f"{band['share']:.3f}, {band['precision']:.3f}" for band in confident_bands),
            ", ".join(f"{key} {count:,}" for key, count in result["tallies"].items() if count),
            f"{seconds:.1f}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIRECTORY",
        help="the data directory (see docs/benchmarks.md)",
    )
    parser.add_argument("--only", action="append", choices=RUNS, help="one data set; repeatable")
    parser.add_argument("--neural", action="store_true", help="also run the encoders")
    add_vectors_option(parser)
    options = parser.parse_args()
    with create_temporary_installation() as installation:
        link_vector_cache(installation, options.vectors)
        for name in options.only or RUNS:
            print_report(installation, name, options.data, options.neural)


if __name__ == "__main__":
    main()
