"""Time frequency and keyword lists on a project: `python -m benchmarks.frequencies PROJECT WHERE`.

`WHERE` is a condition that selects part of its documents.
"""

import os
import sys
import time

import django


def main(project_name: str, condition: str) -> None:
    """Print the duration of the first page of each list: once as new, and once repeated."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wsdsite.settings")
    django.setup()
    from annotation.services.projects.creation import get_project_by_name
    from annotation.services.search.frequencies import ProjectFrequencies
    from annotation.stats.frequency_request import FrequencyRequest

    project = get_project_by_name(project_name)
    requests = {
        "all words": FrequencyRequest(),
        "verbs with a substring": FrequencyRequest("VERB", "打"),
        "some documents": FrequencyRequest(where=(condition,)),
        "keywords": FrequencyRequest(where=(condition,), keyness="log-likelihood"),
    }
    for name, request in requests.items():
        for run in "first", "repeated":
            start_time = time.perf_counter()
            result = ProjectFrequencies(project, None, request).to_json(0, 100)
            seconds = time.perf_counter() - start_time
            print(f"{name}, {run}: {seconds:.3f} s, {result['tokens']:,} tokens")


if __name__ == "__main__":
    main(*sys.argv[1:])
