"""Time the requests of the curation page in this process, for counting.py."""

import statistics
import time
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

KINDS = ("sketch", "adjacent", "window", "grammar", "phrase")
ENTRY_COUNT = 50
TABLE_HEADER = (
    "| Word | Occurrences | Open instances | Kind | Candidates "
    "| Candidates, ms: first / again | Lines, ms: first / again |\n|---|--:|--:|---|--:|--:|--:|"
)


def measure_curation_page(project_name: str, lemmas: tuple[str, ...]) -> Iterator[str]:
    """Yield Markdown rows with the curation page's request times for each of `lemmas`."""
    from django.contrib.auth.models import User
    from django.test import Client

    from annotation.models import Member, Project
    from annotation.services.corpus.loading import load_corpus
    from annotation.services.instances.extraction import find_instances

    project, user = Project.objects.get(name=project_name), User.objects.create_user(project_name)
    member = project.members.create(user=user, name=project_name, role=Member.Role.CURATOR)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    start_time = time.perf_counter()
    corpus = load_corpus(project)
    corpus.frequency.sum()
    corpus_summary = (
        f"{corpus.token_count:,} tokens, opened in {time.perf_counter() - start_time:.2f} s"
    )
    yield f"| **{corpus_summary}** | | | | | | |"
    words = [project.words.get(lemma=lemma) for lemma in lemmas]
    # A warm-up request, which imports the code as a server's first request does.
    _send_request(client, words[-1], "collocation_standing", {})
    for word in words:
        _add_entries(member, word)
        corpus.caches.clear()
        yield from _measure_word(client, word)
    # The default order is most expensive when there are many open instances.
    find_instances(project, [words[0].lemma])
    corpus.caches.clear()
    yield from _measure_word(client, words[0])


def _add_entries(member: Any, word: Any) -> None:
    """Add entries for the most frequent pairs of `word`, to exercise ranking and rule overlap."""
    from django.db import transaction

    from annotation.services.collocations.extraction import extract_candidates
    from annotation.services.collocations.judgements import CurationSession
    from annotation.stats.entries import Collocation, ExtractionOptions

    sense, extraction = word.senses.first().pk, ExtractionOptions(measure="count")
    with transaction.atomic():
        curation = CurationSession(member, word.pk)
        for row in extract_candidates(member.project, [word.lemma], extraction, ENTRY_COUNT):
            curation.save_judgement(
                uuid4(), Collocation(row["collocate"], row["side"]), "sense", sense
            )


def _measure_word(client: Any, word: Any) -> Iterator[str]:
    for kind in KINDS:
        listing, candidate_timing = time_request(
            client, word, "candidates", {"kind": kind, "pos": "all"}
        )
        evidence_timing = "-"
        if listing["items"]:
            most_frequent_item = max(listing["items"], key=lambda item: item["count"])
            query = {name: most_frequent_item[name] for name in ("collocate", "side", "pattern")}
            evidence_timing = time_request(client, word, "collocation_evidence", query)[1]
        summary = _send_request(client, word, "collocation_standing", {}).json()["worth"]
        sizes = f"{summary['occurrences']:,} | {summary['open']:,}"
        timings = f"{candidate_timing} | {evidence_timing}"
        yield f"| {word.lemma} | {sizes} | {kind} | {listing['total']:,} | {timings} |"


def time_request(client: Any, word: Any, route: str, query: dict[str, Any]) -> tuple[Any, str]:
    milliseconds = []
    for _ in range(4):
        start_time = time.perf_counter()
        response = _send_request(client, word, route, query)
        milliseconds.append(1000 * (time.perf_counter() - start_time))
    return response.json(), f"{milliseconds[0]:.0f} / {statistics.median(milliseconds[1:]):.0f}"


def _send_request(client: Any, word: Any, route: str, query: dict[str, Any]) -> Any:
    from django.urls import reverse

    response = client.get(reverse(f"annotation:{route}", args=[word.project_id, word.pk]), query)
    assert response.status_code == 200, response.content
    return response
