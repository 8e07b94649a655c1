"""Measure time and peak memory of importing and exporting Chinese instances at 1x and 10x.

python benchmarks/transfer.py DATA_DIRECTORY [--all]

Each measurement covers a whole command with its worker processes. Linux only, because memory is
read as PSS.
"""

import csv
import resource
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil
from installation import BenchmarkInstallation, create_temporary_installation
from speed import SENSES_PER_WORD, generate_instance_rows

_COLUMNS = ("id", "lemma", "left", "target", "right", "sense", "annotator")
_SAMPLE_INTERVAL_SECONDS = 0.2

_CommandsByTitle = dict[str, tuple[object, ...]]


def write_sample(data_directory: Path, row_count: int, path: Path, labelled: bool) -> None:
    """Write `row_count` unique instances to `path` as CSV, each with a label if `labelled`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS)
        writer.writeheader()
        for number, row in zip(
            range(row_count), generate_instance_rows(data_directory), strict=False
        ):
            label = (
                {"sense": len(row["left"]) % SENSES_PER_WORD, "annotator": "ann"}
                if labelled
                else {}
            )
            writer.writerow(row | label | {"id": number})


def measure_command(installation: BenchmarkInstallation, arguments: tuple[object, ...]) -> str:
    """Run a command, and return the table cells for its seconds, CPU seconds and peak MiB."""
    initial_cpu_seconds, peak_bytes = _get_child_cpu_seconds(), 0
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(installation.run_command, *arguments)
        while not wait([future], _SAMPLE_INTERVAL_SECONDS).done:
            with suppress(psutil.Error):
                processes = psutil.Process().children(recursive=True)
                peak_bytes = max(
                    peak_bytes, sum(process.memory_full_info().pss for process in processes)
                )
    cpu_seconds = _get_child_cpu_seconds() - initial_cpu_seconds
    return f"{future.result()[1]:.1f} | {cpu_seconds:.1f} | {peak_bytes / 2**20:.0f}"


def _get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build_commands(sample: Path, include_all: bool) -> _CommandsByTitle:
    import_command = ("import_data", "p", sample, "--as", "instances", "--lang", "zh")
    export_command, archive = ("export_data", "p", "--what"), sample.with_name("project.zip")
    table_export_command = (*export_command, "labels" if include_all else "instances", "--out")
    default_commands: _CommandsByTitle = {
        "Import CSV, with analysis and counts": import_command,
        "Export as JSONL": (*table_export_command, sample.with_name("out.jsonl")),
        "Export as CSV": (*table_export_command, sample.with_name("out.csv")),
    }
    extra_commands: _CommandsByTitle = {
        "Import it again": import_command,
        "Undo that": ("undo_import", "p", 3),
        "Write the archive": (*export_command, "project", "--out", archive),
        "Read the archive": ("import_project", "copy", archive),
        "Undo the import": ("undo_import", "p", 2),
    }
    return default_commands | extra_commands if include_all else default_commands


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIRECTORY",
        help="the data directory (see docs/benchmarks.md)",
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument(
        "--all", action="store_true", help="give each instance a label; also archives and undo"
    )
    options = parser.parse_args()
    noun = "Labelled instances" if options.all else "Instances"
    print(f"| {noun} | Job | Seconds | CPU seconds | Peak MiB |\n|---|---|---|---|---|")
    for size in options.sizes:
        with (
            create_temporary_installation() as installation,
            tempfile.TemporaryDirectory() as temporary_directory,
        ):
            sample = Path(temporary_directory, "sample.csv")
            write_sample(options.data, 1, sample, options.all)
            installation.run_command(
                "import_data", "warm-up", sample, "--as", "instances", "--lang", "zh"
            )
            write_sample(options.data, size, sample, options.all)
            for title, arguments in build_commands(sample, options.all).items():
                print(
                    f"| {size:,} | {title} | {measure_command(installation, arguments)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
