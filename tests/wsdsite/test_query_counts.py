"""List views use a constant number of queries, within the limits in `MAX_QUERY_COUNTS`."""

from uuid import uuid4

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.models import Member, Project
from annotation.services.accounts.api_tokens import create_token
from annotation.services.assignments import plans
from annotation.services.collocations.judgements import add_entry
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.instances.extraction import find_instances
from annotation.services.inventory.editing import set_guidelines
from annotation.services.labels.submission import add_comment, save_label
from annotation.services.projects import members
from annotation.services.projects.creation import create_project
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.models import ClusterMember, LabelIssue
from disambig.services.runs.execution import run_method
from disambig.services.runs.snapshot import create_snapshot
from disambig.services.runs.studies import StudyRequest, run_study
from tests.support.files import make_instance_row
from tests.support.tagging import create_member
from wsdsite.api import api

PROJECT_PATH, API_PATH = "/p/{project}", "/api/v1/projects/{project}"
MAX_QUERY_COUNTS = {
    "/": 4,
    "/tokens/": 3,
    "/accounts/": 4,
    "/deleted/": 3,
    f"{PROJECT_PATH}/": 16,
    f"{PROJECT_PATH}/articles/": 7,
    f"{PROJECT_PATH}/articles/{{article}}/": 13,
    f"{PROJECT_PATH}/words/": 9,
    f"{PROJECT_PATH}/words/{{word}}/": 12,
    f"{PROJECT_PATH}/words/{{word}}/overview/": 28,
    f"{PROJECT_PATH}/words/?q=打": 12,
    f"{PROJECT_PATH}/words/{{word}}/edit/": 8,
    f"{PROJECT_PATH}/words/{{word}}/discover/": 9,
    f"{PROJECT_PATH}/senses/{{sense}}/": 8,
    f"{PROJECT_PATH}/tag/": 24,
    f"{PROJECT_PATH}/concordance/{{word}}/": 21,
    f"{PROJECT_PATH}/concordance/{{word}}/lines/?order=left": 15,
    f"{PROJECT_PATH}/concordance/{{word}}/lines/?order=suggestion": 15,
    f"{PROJECT_PATH}/instances/{{instance}}/": 18,
    f"{PROJECT_PATH}/review/": 8,
    f"{PROJECT_PATH}/agreement/": 15,
    f"{PROJECT_PATH}/doubts/": 8,
    f"{PROJECT_PATH}/team/": 21,
    f"{PROJECT_PATH}/collocations/": 16,
    f"{PROJECT_PATH}/collocations/dictionary/": 16,
    f"{PROJECT_PATH}/collocations/{{word}}/entry/": 17,
    f"{PROJECT_PATH}/collocations/precision/": 7,
    f"{PROJECT_PATH}/collocations/{{word}}/candidates/": 12,
    f"{PROJECT_PATH}/collocations/{{word}}/standing/": 16,
    f"{PROJECT_PATH}/import/": 4,
    f"{PROJECT_PATH}/export/": 4,
    f"{PROJECT_PATH}/runs/": 12,
    f"{PROJECT_PATH}/runs/{{run}}/": 12,
    f"{PROJECT_PATH}/runs/{{run}}/lines/": 9,
    f"{PROJECT_PATH}/runs/{{run}}/lines/?word={{word}}": 11,
    f"{PROJECT_PATH}/runs/compare/?a={{run}}&b={{other_run}}": 10,
    f"{PROJECT_PATH}/runs/studies/": 7,
    "/api/v1/projects": 5,
    "/api/v1/deleted-projects": 5,
    f"{API_PATH}/words": 7,
    f"{API_PATH}/imports": 6,
    f"{API_PATH}/articles": 7,
    f"{API_PATH}/instances": 9,
    f"{API_PATH}/labels": 8,
    f"{API_PATH}/collocations?lemma=打": 7,
    f"{API_PATH}/compounds?lemma=打": 6,
    f"{PROJECT_PATH}/words/compounds/?lemma=打": 10,
    f"{API_PATH}/dictionary": 6,
    f"{API_PATH}/search?text=打": 8,
    f"{API_PATH}/search/breakdown?text=打&by=right": 7,
    f"{PROJECT_PATH}/search/?q=打": 13,
    f"{PROJECT_PATH}/frequencies/": 11,
    f"{API_PATH}/frequencies": 10,
    f"{API_PATH}/keywords?where=id=打*": 10,
    f"{PROJECT_PATH}/words/{{word}}/distribution/": 6,
    f"{API_PATH}/entries": 15,
    f"{API_PATH}/runs": 6,
    f"{API_PATH}/runs/{{run}}/predictions": 8,
    f"{API_PATH}/jobs": 7,
}


def add_sample_rows(owner, annotator, importer, lemmas):
    """Add rows to every list for each of `lemmas`, and return the ids that the URLs need."""
    project, user = owner.project, owner.user
    for lemma in lemmas:
        name = f"{lemma}{uuid4().hex[:6]}"
        importer("inventory", [{"lemma": lemma, "sense": f"{lemma}{n}"} for n in (1, 2)])
        # A word's first sense is the wrong one, so that the two runs differ.
        gold = [
            make_instance_row(f"{name}{n}人[{target}]球。", f"{target}2", split=split)
            for target in {"打", lemma}
            for n, split in enumerate(("train", "train", "test"))
        ]
        importer("instances", gold)
        importer(
            "articles",
            f"{name}/x 人/n 打/v 球/n ，/w 人/n {lemma}/v 球/n 。/w\n" * 3,
            f"{name}.txt",
        )
        colleague = create_member(project, name)
        find_instances(project, ["打", lemma])
        plans.create_plan(owner, [], None, 2)
        word = project.words.get(lemma=lemma)
        senses = list(word.senses.all())
        open_instance = word.instances.filter(state="open", labels=None).first()
        for labeller, sense in zip((annotator, colleague), senses, strict=True):
            save_label(labeller, uuid4(), open_instance.pk, [sense.pk], "single")
        first_word = project.words.get(lemma="打")
        instance = first_word.instances.filter(state="conflict").order_by("pk").first()
        add_comment(colleague, uuid4(), instance.pk, name)
        add_entry(owner, word, "球", "right", senses[0])
        add_entry(owner, first_word, name, "left", first_word.senses.first())
        set_guidelines(owner, first_word, name)
        suspect_instance = word.instances.filter(state="gold").first()
        LabelIssue.objects.create(
            instance=suspect_instance,
            kind="gold",
            sense=senses[0],
            score=1,
            detected_at=timezone.now(),
        )
        clustered = first_word.instances.order_by("pk").last()
        ClusterMember.objects.create(instance=clustered, cluster=clustered.pk, typicality=1)
        project.jobs.create(user=user, title=name, state="done")
        members.create_invitation(project, Member.Role.VIEWER)
        create_token(user, name)
        create_project(name, "zh", user)
        deleted = create_project(f"{name} deleted", "zh", user)
        Project.objects.filter(pk=deleted.pk).update(purge_at=timezone.now())
        run_study(project, StudyRequest("sweep", ["mfs"]))
        snapshot = create_snapshot(project)
        runs = [run_method(snapshot, method_named(m)(), Protocol()) for m in ("mfs", "first-sense")]
    return {
        "project": project.pk,
        "article": OpaqueIdCodec("document").encode_id(open_instance.sentence.document_id),
        "word": first_word.pk,
        "sense": first_word.senses.first().pk,
        "instance": OpaqueIdCodec().encode_id(instance.pk),
        "run": runs[0].pk,
        "other_run": runs[1].pk,
    }


def count_queries(client, ids, allow_forbidden):
    headers = {"Authorization": f"Bearer {create_token(client.user, 'counts')}"}
    query_counts = {}
    for url_template in MAX_QUERY_COUNTS:
        # The first request recomputes and caches stale data.
        status = client.get(url_template.format(**ids), headers=headers).status_code
        assert status == 200 or (allow_forbidden and status == 403), url_template
        with CaptureQueriesContext(connection) as queries:
            client.get(url_template.format(**ids), headers=headers)
        query_counts[url_template] = len(queries)
    return query_counts


def test_query_counts_do_not_grow_with_row_count(member, owner_client, client_factory, importer):
    member.user.is_superuser = True
    member.user.save()
    annotator = client_factory(Member.Role.ANNOTATOR)
    small_counts, large_counts = (
        [count_queries(owner_client, ids, False), count_queries(annotator, ids, True)]
        for lemmas in ("打花", "开走看")
        for ids in [add_sample_rows(member, annotator.member, importer, lemmas)]
    )
    for before, after in zip(small_counts, large_counts, strict=True):
        assert dict(after.items() - before.items()) == {}
    max_counts = {
        url_template: max(query_counts[url_template] for query_counts in large_counts)
        for url_template in MAX_QUERY_COUNTS
    }
    assert {
        url_template: n
        for url_template, n in max_counts.items()
        if n > MAX_QUERY_COUNTS[url_template]
    } == {}


def test_every_paginated_api_operation_has_a_query_limit():
    paginated_paths = {
        path.replace("_id}", "}")
        for path, methods in api.get_openapi_schema()["paths"].items()
        if any(
            parameter["name"] == "offset"
            for parameter in methods.get("get", {}).get("parameters", ())
        )
    }
    assert len(paginated_paths) > 10
    assert paginated_paths <= {url_template.partition("?")[0] for url_template in MAX_QUERY_COUNTS}
