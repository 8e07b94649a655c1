"""An annotator's responses do not depend on other members' labels or on gold."""

import re
from io import BytesIO
from uuid import uuid4
from zipfile import ZipFile

import pytest

from annotation.models import Gold, Instance, Label, Member, Suggestion
from annotation.services.accounts.api_tokens import create_token
from annotation.services.assignments.plans import create_plan
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.exporting.registry import FORMATS
from annotation.services.labels.adjudication import adjudicate_instance
from annotation.services.labels.gold import recompute_gold
from annotation.services.labels.submission import add_comment
from disambig.evaluation.splits import Protocol
from disambig.services.runs.execution import run_with_baselines
from tests.access.routes import iter_routes
from tests.support.tagging import create_instances, create_member, get_sense_id, label_instance

VOLATILE_CONTENT = rb'name="(csrfmiddlewaretoken|operation)" value="[^"]*"|(now|[^>]* ago)<'


def fetch_all_responses(client, project, token):
    """Request every page, export and API route, so that new routes are covered automatically."""
    urls = set()
    for instance in Instance.objects.all():
        ids = {
            "instance": OpaqueIdCodec().encode_id(instance.pk),
            "word": instance.word_id,
            "document": OpaqueIdCodec("document").encode_id(instance.sentence.document_id),
        }
        ids |= {"project": project.pk, "run": project.runs.earliest("pk").pk}
        for route in filter(re.compile("p/|api/v1/projects").match, iter_routes()):
            for name, pk in ids.items():
                route = re.sub(f"<(int:)?{name}_id>", str(pk), route)
            urls.add(f"/{route}")
    queries = [f"sense={get_sense_id(name)}" for name in ("hit", "call")]
    queries += ["state=gold", "state=conflict", "state=todo", "order=suggestion", "order=uncertain"]
    urls |= {f"/p/{project.pk}/concordance/{instance.word_id}/lines/?{query}" for query in queries}
    urls |= {
        f"/p/{project.pk}/export/?file={export_kind}.{format_}"
        for export_kind, formats in FORMATS.items()
        for format_ in formats
    }
    bearer = {"Authorization": f"Bearer {token}"}
    return {
        url: normalise_response(client.get(url, headers=bearer, follow=True))
        for url in sorted(urls)
    }


def normalise_response(response):
    body = response.getvalue()
    if body.startswith(b"PK"):
        archive = ZipFile(BytesIO(body))
        body = b"".join(archive.read(n) for n in archive.namelist() if "docProps" not in n)
    return response.status_code, re.sub(VOLATILE_CONTENT, b"", body)


@pytest.mark.parametrize("has_plan", [False, True])
def test_responses_are_independent_of_other_labels_and_gold(
    project, member, importer, client_factory, has_plan
):
    [imported] = create_instances(importer, 1, "hit", split="test")
    answered, unanswered = create_instances(importer, 2)
    client, wang = client_factory(Member.Role.ANNOTATOR), create_member(project, "wang")
    token = create_token(client.user, "test")
    create_instances(importer, 1, "hit")
    run_with_baselines(project, [], Protocol())
    if has_plan:
        create_plan(member, [], None, 3)
        label_instance(client.member, answered, "hit")
    label_instance(client.member, imported, "hit")

    def fetch_responses_for_sense(name):
        label_instance(wang, answered, name)
        label_instance(wang, unanswered, name)
        add_comment(wang, uuid4(), unanswered, name)
        Gold.objects.filter(pk=imported).update(senses=[get_sense_id(name)])
        recompute_gold([imported])
        Suggestion.objects.all().delete()
        for gold in Gold.objects.all():
            Suggestion.objects.create(instance_id=gold.pk, sense_id=gold.senses[0], confidence=1)
        return fetch_all_responses(client, project, token)

    hit_responses = fetch_responses_for_sense("hit")
    call_responses = fetch_responses_for_sense("call")
    assert hit_responses[f"/api/v1/projects/{project.pk}/labels"][0] == 200
    assert [path for path in hit_responses if hit_responses[path] != call_responses[path]] == []


def test_adjudicated_conflict_is_visible_to_its_annotators(project, member, importer):
    [instance_id] = create_instances(importer, 1)
    create_plan(member, [], None, 2)
    li, wang, chen = (create_member(project, name) for name in ("li", "wang", "chen"))
    viewer = create_member(project, "viewer", Member.Role.VIEWER)
    label_instance(li, instance_id, "hit")
    assert not Label.objects.filter_visible(wang).exists()
    label_instance(wang, instance_id, "call")
    adjudicate_instance(member, instance_id, [get_sense_id("hit")])
    visible_counts = [
        (Label.objects.filter_visible(m).count(), Gold.objects.filter_visible(m).count())
        for m in (li, chen, viewer, member)
    ]
    assert visible_counts == [(2, 1), (0, 0), (0, 1), (2, 1)]


def test_owner_settings_control_suggestion_visibility(project, importer, owner_client):
    for instance_id in create_instances(importer, 1) + create_instances(importer, 1, split="test"):
        Suggestion.objects.create(
            instance_id=instance_id, sense_id=get_sense_id("hit"), confidence=1
        )
    create_member(project, "li")

    def count_visible_suggestions(**settings):
        owner_client.post(f"/p/{project.pk}/team/settings/", {"check_every": 0} | settings)
        return Suggestion.objects.filter_visible(Member.objects.get(name="li")).count()

    assert count_visible_suggestions(show_suggestions="on") == 1
    assert count_visible_suggestions(show_suggestions="on", suggest_on_test="on") == 2
    assert (
        count_visible_suggestions(show_suggestions="on", check_every=10)
        == count_visible_suggestions()
        == 0
    )
