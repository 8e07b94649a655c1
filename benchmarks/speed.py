"""Measure Senseloom through its server and API, and then the competing tools, in one run.

python benchmarks/speed.py DATA_DIRECTORY [--rivals DIRECTORY]

DIRECTORY holds bench_doccano.py and bench_label_studio.py, and $PEERS holds their environments.
Without it, only Senseloom is measured. Linux only, because memory is read from /proc.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

from http_clients import AnnotatorClient, UserClient
from installation import create_temporary_installation

INSTANCE_COUNT, EXPORTED_LABEL_COUNT, ANNOTATOR_COUNT = 100_000, 10_000, 8
WORDS, SENSES_PER_WORD = "打开出上下发看走长高深道点头面家会要老大", 4
REPEAT_COUNT, STEP_COUNT, ROUND_SECONDS, IDLE_SECONDS = 3, 300, 5, 10
# Real annotators pause. Without a think time, the clients would leave no core for a job.
THINK_TIME_SECONDS = 0.1

Measurements = dict[str, float]


def generate_instance_rows(data_directory: Path) -> Iterator[dict[str, Any]]:
    """Yield unique rows, each joining the start of one real sentence to the end of another."""
    contexts_by_word = defaultdict(list)
    text = (data_directory / "zh/peoples-daily/199801.txt").read_text("gb18030")
    for sentence in re.findall(r"[^。！？\n]+[。！？]", re.sub(r"^\S+|\[", "", text, flags=re.M)):
        words = re.sub(r"/\S+", "", sentence).split()
        for index, word in enumerate(words):
            if len(word) == 1 and word in WORDS and 12 <= len("".join(words)) <= 90:
                contexts_by_word[word].append(("".join(words[:index]), "".join(words[index + 1 :])))
    rng, seen = random.Random(0), set()
    while True:
        word = rng.choice(WORDS)
        parts = (rng.choice(contexts_by_word[word])[0], word, rng.choice(contexts_by_word[word])[1])
        if parts not in seen:
            seen.add(parts)
            yield {"lemma": word, "left": parts[0], "target": word, "right": parts[2]}


def encode_jsonl(rows: Iterator[dict[str, Any]], count: int) -> bytes:
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in islice(rows, count)).encode()


def create_project_with_senses(owner: UserClient, name: str) -> int:
    project_id = owner.create_project(name)
    senses = (
        {"lemma": word, "sense": f"{word}{n}", "gloss": "义"}
        for word in WORDS
        for n in range(SENSES_PER_WORD)
    )
    owner.import_file(project_id, "inventory", encode_jsonl(senses, len(WORDS) * SENSES_PER_WORD))
    return project_id


def compute_percentile_ms(durations: list[float], percentile: int) -> float:
    return 1000 * statistics.quantiles(durations, n=100, method="inclusive")[percentile - 1]


def measure_step_latency(annotator: AnnotatorClient, prefetch: bool) -> float:
    return compute_percentile_ms(
        [sum(annotator.label_next_item(prefetch)) for _ in range(STEP_COUNT)], 50
    )


def measure_label_throughput(annotators: list[AnnotatorClient], prefetch: bool) -> float:
    def label_until_deadline(annotator: AnnotatorClient) -> int:
        initial_count = len(annotator.labelled_ids)
        while time.perf_counter() < start_time + ROUND_SECONDS:
            annotator.label_next_item(prefetch)
        return len(annotator.labelled_ids) - initial_count

    start_time = time.perf_counter()
    with ThreadPoolExecutor(len(annotators)) as pool:
        return sum(pool.map(label_until_deadline, annotators)) / (time.perf_counter() - start_time)


def measure_save_latency_during(
    job: Callable[[], object], annotators: list[AnnotatorClient], name: str
) -> Measurements:
    def label_until_job_ends(annotator: AnnotatorClient) -> list[float]:
        save_durations = []
        while not job_future.done():
            save_durations.append(annotator.label_next_item(prefetch=True)[1])
            time.sleep(THINK_TIME_SECONDS)
        return save_durations

    with ThreadPoolExecutor(len(annotators) + 1) as pool:
        job_future = pool.submit(job)
        save_durations = [
            seconds
            for durations in pool.map(label_until_job_ends, annotators)
            for seconds in durations
        ]
    job_future.result()
    return {
        f"{name} p95": compute_percentile_ms(save_durations, 95),
        f"{name} worst": 1000 * max(save_durations),
    }


def run_sweep(owner: UserClient, project_id: int) -> None:
    job_url = owner.post(f"/p/{project_id}/runs/studies/new/collocations/").headers["Location"]
    owner.wait_for_job(project_id, int(re.findall(r"\d+", job_url)[-1]))


def check_labels(owner: UserClient, project_id: int, annotators: list[AnnotatorClient]) -> None:
    acknowledged_ids = [pk for annotator in annotators for pk in annotator.labelled_ids]
    stored_count = len(owner.export_labels(project_id)[1].splitlines())
    print(
        f"{len(acknowledged_ids):,} labels acknowledged, {stored_count:,} stored.", file=sys.stderr
    )
    if not len(acknowledged_ids) == len(set(acknowledged_ids)) == stored_count:
        sys.exit("A label was lost or doubled.")


def measure_senseloom(data_directory: Path) -> Measurements:
    rows, measurements = generate_instance_rows(data_directory), {}
    first_file, second_file = encode_jsonl(rows, INSTANCE_COUNT), encode_jsonl(rows, INSTANCE_COUNT)
    labelled_rows = (
        {"sense": f"{row['lemma']}{len(row['left']) % SENSES_PER_WORD}", **row} for row in rows
    )
    labelled_file = encode_jsonl(
        (row | {"annotator": "ann"} for row in labelled_rows), EXPORTED_LABEL_COUNT
    )
    start_time = time.perf_counter()
    with create_temporary_installation() as installation, installation.run_server() as server:
        owner = UserClient(server.url, server.setup_link, "owner")
        measurements["start"] = time.perf_counter() - start_time
        time.sleep(IDLE_SECONDS)
        measurements["memory"] = server.measure_memory_mib()

        project_id = create_project_with_senses(owner.add_api_token(), "tagging")
        measurements["import"] = owner.import_file(project_id, "instances", first_file)
        single_annotator = AnnotatorClient(owner, project_id)
        measurements["step"] = measure_step_latency(single_annotator, True)
        measurements["step asking"] = measure_step_latency(single_annotator, False)

        team = [
            AnnotatorClient(owner.invite_annotator(project_id, f"ann{n}"), project_id)
            for n in range(ANNOTATOR_COUNT)
        ]
        for name, prefetch in (("rate", True), ("rate asking", False)):
            measurements[name] = statistics.median(
                measure_label_throughput(team, prefetch) for _ in range(REPEAT_COUNT)
            )

        labelled_project_id = create_project_with_senses(owner, "labelled")
        owner.import_file(labelled_project_id, "instances", labelled_file)
        exports = [owner.export_labels(labelled_project_id) for _ in range(REPEAT_COUNT)]
        assert len(exports[0][1].splitlines()) == EXPORTED_LABEL_COUNT
        measurements["export"] = statistics.median(seconds for seconds, _ in exports)

        measurements |= measure_save_latency_during(
            lambda: run_sweep(owner, labelled_project_id), team, "sweep"
        )
        measurements |= measure_save_latency_during(
            lambda: owner.import_file(project_id, "instances", second_file), team, "load"
        )
        check_labels(owner, project_id, [single_annotator, *team])
        time.sleep(IDLE_SECONDS)
        measurements["memory after"] = server.measure_memory_mib()
    return measurements


def measure_competitor(script: Path) -> Measurements:
    python = Path(os.environ["PEERS"], "tools", "bin", "python")
    results = json.loads(subprocess.check_output([python, "-B", script, "--repeats", "1"]))
    single_annotator_results = results["one_annotator_100k"]
    step = single_annotator_results["next_ms"]["p50"] + single_annotator_results["save_ms"]["p50"]
    rate = results["eight_annotators"]["median_labels_per_s"]
    return {
        "step": step,
        "step asking": step,
        "rate": rate,
        "rate asking": rate,
        "import": results["import_100k_s"],
        "export": results["export_10k_labelled_s"]["median"],
        "start": results["first_start_s"],
        "memory": results["idle_memory"]["pss_mib"],
    }


ROW_TITLES = {
    "step": "Save a label and get the next item, 100,000 items, p50, ms",
    "step asking": "The same, asking the server for the next items each time",
    "rate": "Labels a second, 8 annotators, one label a request",
    "rate asking": "The same, asking the server for the next items each time",
    "import": "Import 100,000 instances, s",
    "export": "Export 10,000 labels, s",
    "start": "First start to first page, s",
    "memory": "Idle memory of all processes, MiB",
    "memory after": "Memory at the end, while the worker still prepares suggestions",
    "load p95": "Save a label while 100,000 instances are imported, p95, ms",
    "load worst": "The slowest of those",
    "sweep p95": "Save a label while a sweep runs, p95, ms",
    "sweep worst": "The slowest of those",
}


def format_value(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def print_report(measurements: Measurements, competitors: dict[str, Measurements]) -> None:
    print("| Work | " + " | ".join(["Senseloom", *competitors, "Against the better rival"]) + " |")
    print("|---|" + "--:|" * (len(competitors) + 2))
    for key, title in ROW_TITLES.items():
        competitor_values = [results[key] for results in competitors.values() if key in results]
        ratios = [
            measurements[key] / value if key.startswith("rate") else value / measurements[key]
            for value in competitor_values
        ]
        cells = [format_value(value) for value in competitor_values] or [""] * len(competitors)
        ratio = f"{min(ratios):.1f}x" if ratios else ""
        print(f"| {title} | " + " | ".join([format_value(measurements[key]), *cells, ratio]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    parser.add_argument("--rivals", type=Path, metavar="DIRECTORY")
    options = parser.parse_args()
    measurements = measure_senseloom(options.data)
    scripts = {"doccano": "bench_doccano.py", "Label Studio": "bench_label_studio.py"}
    print_report(
        measurements,
        {
            name: measure_competitor(options.rivals / script)
            for name, script in scripts.items()
            if options.rivals
        },
    )


if __name__ == "__main__":
    main()
