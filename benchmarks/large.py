"""Time every page, API read and light command, on the demo and on a large project.

python benchmarks/large.py [--times 10] [--keep DIRECTORY]

At 1x the project has 100,000 instances of 5,000 words, and 20 annotators. The server starts cold,
and each page is requested once per round, as the owner and as an annotator. Before each round a
label is saved for the largest word, which invalidates the cached statistics.
"""

import argparse
import math
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import httpx
from in_process import configure_django
from installation import MANAGE_SCRIPT, BenchmarkInstallation, create_temporary_installation

if TYPE_CHECKING:
    from annotation.models import Project

INSTANCES_AT_1X = 100_000
TARGET_MS = 200
DEMO_PROJECT_NAME = "demo-zh"
USERNAMES_BY_ROLE = {"owner": "owner", "annotator": "annotator0"}
LABELLER_USERNAME = "annotator1"

Timings = dict[tuple[str, str], list[float]]
"""Durations in milliseconds, in the order measured, keyed by request and role."""


def prepare_projects(instance_count: int) -> list[Project]:
    """Return the demo and the large project, building them unless the data directory has them."""
    from django.contrib.auth.models import User
    from large_project import PROJECT_NAME, build_large_project

    from annotation.models import Member, Project
    from disambig.services.runs.studies import StudyRequest, run_study
    from wsdsite.db.startup import prepare_database
    from wsdsite.demo import create_demo

    prepare_database()
    if not Project.objects.filter(name=PROJECT_NAME).exists():
        start_time = time.perf_counter()
        owner, demo = User.objects.create_superuser(USERNAMES_BY_ROLE["owner"]), create_demo("zh")
        study = run_study(demo, StudyRequest("sweep", ["mfs"]))
        study.pk, study.project = None, build_large_project(instance_count, owner)
        study.save()
        demo.members.create(user=owner, name=owner.username, role=Member.Role.OWNER)
        for user in User.objects.filter(
            username__in=(USERNAMES_BY_ROLE["annotator"], LABELLER_USERNAME)
        ):
            demo.members.create(user=user, name=user.username, role=Member.Role.ANNOTATOR)
        print(f"Built in {time.perf_counter() - start_time:.0f} s.", file=sys.stderr)
    return [Project.objects.get(name=name) for name in (DEMO_PROJECT_NAME, PROJECT_NAME)]


def create_client(username: str, url: str) -> httpx.Client:
    """Return a client for `username`, with a session for the pages and a token for the API."""
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    from annotation.services.accounts.api_tokens import create_token

    user, session, csrf = User.objects.get(username=username), Client(), "x" * 32
    session.force_login(user)
    cookies = {name: morsel.value for name, morsel in session.cookies.items()}
    return httpx.Client(
        base_url=url,
        cookies=cookies | {settings.CSRF_COOKIE_NAME: csrf},
        headers={"Authorization": f"Bearer {create_token(user, 'large')}", "X-CSRFToken": csrf},
        timeout=300,
        trust_env=False,
    )


def time_reads(
    project: Project, url: str, round_count: int, path_pattern: str
) -> tuple[Timings, Timings]:
    """Return the timings of the pages and of the downloads whose paths match `path_pattern`."""
    from django.contrib.auth.models import User
    from large_reads import ReadRequests, find_uncovered_routes

    clients = {role: create_client(name, url) for role, name in USERNAMES_BY_ROLE.items()}
    reads, labeller = ReadRequests(project, clients["owner"]), create_client(LABELLER_USERNAME, url)
    pages = reads.list_page_urls()
    labels = reads.iter_label_requests(User.objects.get(username=LABELLER_USERNAME))
    if missing := find_uncovered_routes(pages + reads.list_download_urls()):
        sys.exit("Neither timed nor listed as a write:\n" + "\n".join(missing))

    def time_request(path: str, role: str, timings: Timings) -> None:
        method = "POST" if path.endswith("/queue/") else "GET"
        start_time = time.perf_counter()
        response = clients[role].request(method, path, follow_redirects=path.startswith("/reset/"))
        if role == "owner" or response.status_code not in (403, 404):
            if response.status_code != 200:
                sys.exit(f"{path} returned status {response.status_code} for the {role}.")
            timings[path, role].append(1000 * (time.perf_counter() - start_time))

    timings: Timings = defaultdict(list)
    requests = [(path, role) for path in pages for role in clients if re.search(path_pattern, path)]
    for _ in range(round_count):
        path, body = next(labels)
        labeller.put(path, json=body).raise_for_status()
        for path, role in requests:
            time_request(path, role, timings)
        requests = list(timings)
    downloads: Timings = defaultdict(list)
    for path in reads.list_download_urls():
        if re.search(path_pattern, path):
            time_request(path, "owner", downloads)
    return timings, downloads


def time_commands(installation: BenchmarkInstallation, project: Project) -> Timings:
    lemma = project.words.values_list("lemma", flat=True)[0]
    timings: Timings = defaultdict(list)
    for command in (
        ["--help"],
        ["encoders"],
        ["undo_import", project.name],
        ["collocations", project.name, "--lemma", lemma],
        ["agreement", project.name],
    ):
        start_time = time.perf_counter()
        arguments = [sys.executable, str(MANAGE_SCRIPT), *command]
        subprocess.run(
            arguments, env=installation.environment, stdout=subprocess.DEVNULL, check=True
        )
        timings[" ".join(command), "owner"].append(1000 * (time.perf_counter() - start_time))
    return timings


def compute_percentile(values: list[float], fraction: float) -> float:
    return sorted(values)[math.ceil(fraction * len(values)) - 1]


def print_report(timings: Timings, single_timings: Timings, row_count: int) -> None:
    """Print the `row_count` slowest requests, and then `single_timings`.

    The first request is included in the percentiles, and also has its own column.
    """
    print("| Request, in ms | As | First | p50 | p95 |\n|---|---|--:|--:|--:|")
    slowest = sorted(timings.items(), key=lambda row: -compute_percentile(row[1], 0.95))
    for (path, role), values in slowest[:row_count]:
        cells = (values[0], compute_percentile(values, 0.5), compute_percentile(values, 0.95))
        print(f"| `{path}` | {role} | {' | '.join(f'{value:.0f}' for value in cells)} |")
    slow_count = sum(compute_percentile(values, 0.95) >= TARGET_MS for values in timings.values())
    slow_first_requests = {
        path: values[0] for (path, _), values in reversed(slowest) if values[0] >= TARGET_MS
    }
    print(f"\n{slow_count} of {len(timings)} requests take {TARGET_MS} ms or more at p95.", end=" ")
    print(
        "Slow at first:",
        ", ".join(f"`{path}` {ms:.0f}" for path, ms in slow_first_requests.items()) or "none",
    )
    print("\n| Download or command, once | ms |\n|---|--:|")
    for (name, _), (value,) in sorted(single_timings.items(), key=lambda row: -row[1][0]):
        print(f"| `{name}` | {value:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=float, default=10, help="the scale factor; default: 10")
    parser.add_argument("--keep", type=Path, help="a data directory to build in, or to reuse")
    parser.add_argument("--rounds", type=int, default=20, help="default: 20; 0 only builds")
    parser.add_argument("--rows", type=int, default=15, help="how many of the slowest to print")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only the matching URLs")
    options = parser.parse_args()
    persistent_installation = options.keep and nullcontext(
        BenchmarkInstallation(options.keep.resolve())
    )
    with persistent_installation or create_temporary_installation() as installation:
        configure_django(installation)
        projects = prepare_projects(round(options.times * INSTANCES_AT_1X))
        for project in projects if options.rounds else ():
            instance_count, word_count = project.instances.count(), project.words.count()
            print(f"\n### {project.name}: {instance_count:,} instances of {word_count:,} words\n")
            with installation.run_server() as server:
                timings, single_timings = time_reads(
                    project, server.url, options.rounds, options.only
                )
                memory = server.measure_memory_mib()
            if not options.only:
                single_timings |= time_commands(installation, project)
            print_report(timings, single_timings, options.rows)
            print(f"\nAll of the server's processes then held {memory:,.0f} MiB (PSS).", flush=True)


if __name__ == "__main__":
    main()
