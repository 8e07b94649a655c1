"""Time `auto` without an encoder on Chinese: benchmarks/tagger_speed.py DATA_DIRECTORY

It is trained on SemEval-2007's training split, and tags those 40 words in the People's Daily.
"""

import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from in_process import configure_django
from installation import create_temporary_installation
from public_data import load_data_set

DATA_SET_NAME = "zh/semeval2007"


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
        load_data_set(installation, DATA_SET_NAME, data_directory)
        news_directory = data_directory / "zh/peoples-daily"
        output_path = Path(installation.environment["SENSELOOM_HOME"], "o.csv")
        result, command_seconds = installation.run_command(
            "disambiguate", DATA_SET_NAME, news_directory, "--out", output_path
        )
        installation.run_command(
            "import_data", DATA_SET_NAME, output_path, "--as", "instances", "--split", "test"
        )
        configure_django(installation)
        from annotation.services.projects.creation import get_project_by_name
        from disambig.methods.auto import Auto
        from disambig.services.method_context import attach_method_context
        from disambig.services.runs.snapshot import create_snapshot

        snapshot = create_snapshot(get_project_by_name(DATA_SET_NAME))
        training = snapshot.dataset.splits["train"]
        instances = [example.instance for example in snapshot.dataset.splits["test"]]
        method = attach_method_context(Auto(model="none"), snapshot.project)
        start_time = time.perf_counter()
        method.fit(training, snapshot.dataset.resources(training, 0))
        # A word's model is trained lazily, on its first prediction.
        method.predict(list({instance.word: instance for instance in instances}.values()))
        fit_seconds, predict_durations = time.perf_counter() - start_time, []
        for _ in range(5):
            start_time = time.perf_counter()
            method.predict(instances)
            predict_durations.append(time.perf_counter() - start_time)
        print("| Step | Instances | Seconds | Instances a second |\n|---|---|---|---|")
        for step, count, seconds in (
            ("Fitting, with word vectors from the background", len(training), fit_seconds),
            (
                "Predicting once fitted, with evidence (median of 5)",
                len(instances),
                median(predict_durations),
            ),
            ("The whole `disambiguate` command", result["instances"], command_seconds),
        ):
            print(f"| {step} | {count:,} | {seconds:.2f} | {count / seconds:,.0f} |")


if __name__ == "__main__":
    main()
