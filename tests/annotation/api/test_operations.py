"""Authentication, permissions and results of the API operations."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django_tasks_db.models import DBTaskResult

from annotation.models import Instance, Member
from annotation.models.accounts import ApiToken
from annotation.tasks import run_job
from annotation.views import upload_handlers
from tests.support.files import make_instance_row
from wsdsite.api import api

Role = Member.Role
JSON = "application/json"


@pytest.fixture
def base_url(project, importer):
    rows = [
        make_instance_row("工地缺少[材料]", "stuff"),
        make_instance_row("整理[材料]", "papers", annotator="ann"),
    ]
    importer("instances", rows)
    return f"/api/v1/projects/{project.pk}"


def iter_operations(project):
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items():
        url = re.sub(r"{\w+}", "1", path.replace("{project_id}", str(project.pk)))
        yield from ((method.upper(), url) for method in methods)


def test_every_operation_requires_a_token_even_with_a_session(owner_client, project):
    for method, url in iter_operations(project):
        for token in ("", "Bearer wrong"):
            response = owner_client.generic(method, url, headers={"Authorization": token})
            assert response.status_code == 401, url


def test_a_token_is_shown_once_and_can_be_revoked(owner_client, client_factory):
    secret = re.search(r"sl_[\w-]+", owner_client.post("/tokens/", {"name": "nb"}).text)[0]
    token, headers = ApiToken.objects.get(), {"Authorization": f"Bearer {secret}"}
    assert secret not in owner_client.get("/tokens/").text + str(vars(token))
    client_factory(None).post("/tokens/", {"revoke": token.pk})
    assert owner_client.get("/api/v1/projects", headers=headers).json()["count"] == 1
    owner_client.post("/tokens/", {"revoke": token.pk})
    assert owner_client.get("/api/v1/projects", headers=headers).status_code == 401


def test_annotators_see_neither_gold_nor_others_labels(api_client_factory, base_url):
    curator, annotator = api_client_factory(Role.CURATOR), api_client_factory(Role.ANNOTATOR)
    page = curator.get(f"{base_url}/instances?limit=1&offset=1").json()
    assert (page["count"], page["items"][0]["gold"]["senses"]) == (2, ["papers"])
    assert curator.get(f"{base_url}/labels").json()["items"][0]["annotator"] == "ann"
    annotator_items = annotator.get(f"{base_url}/instances").json()["items"]
    assert [(item["gold"], item["state"]) for item in annotator_items] == [(None, None)] * 2
    assert annotator.get(f"{base_url}/labels").json()["count"] == 0
    assert b"stuff" not in annotator.get(f"{base_url}/export?what=instances").getvalue()
    for path in ("instances?state=gold", "imports", "runs/1", "runs/1/predictions"):
        assert annotator.get(f"{base_url}/{path}").status_code == 403, path
    assert annotator.post(f"{base_url}/disambiguate", {"text": "材料"}, JSON).status_code == 403


def test_a_label_is_set_and_withdrawn(api_client_factory, base_url):
    url = f"{base_url}/instances/{Instance.objects.first().pk}/label"
    annotator = api_client_factory(Role.ANNOTATOR)
    assert api_client_factory(Role.VIEWER).put(url, {"senses": ["stuff"]}, JSON).status_code == 403
    assert 'no sense "x"' in annotator.put(url, {"senses": ["x"]}, JSON).json()["detail"]
    assert annotator.put(url, {"senses": ["stuff"]}, JSON).status_code == 204
    assert annotator.get(f"{base_url}/labels").json()["items"][0]["senses"] == ["stuff"]
    annotator.put(url, {}, JSON)
    assert annotator.get(f"{base_url}/labels").json()["count"] == 0


def test_a_collocation_is_listed_judged_and_found_in_the_dictionary(
    api_client_factory, base_url, importer
):
    importer("background", "环保 材料很贵。他们买了环保 材料。今天天气很好，我们去公园。")
    curator = api_client_factory(Role.CURATOR)
    first = curator.get(f"{base_url}/collocations?lemma=材料&pos=all").json()["items"][0]
    word = curator.get(f"{base_url}/words?lemma=材料").json()["items"][0]
    assert [sense["id"] for sense in word["senses"]] == ["stuff", "papers"]
    judgement = {"collocate": first["collocate"], "side": first["side"], "sense": "stuff"}
    assert (
        curator.put(f"{base_url}/words/{word['id']}/collocation", judgement, JSON).status_code
        == 204
    )
    (entry,) = curator.get(f"{base_url}/dictionary").json()["items"]
    assert judgement.items() <= entry.items()


def test_text_is_disambiguated_with_offsets_into_it(api_client_factory, base_url):
    body = {"text": "😀你好。他在整理材料。", "method": "svm"}
    (tagged,) = api_client_factory(Role.VIEWER).post(f"{base_url}/disambiguate", body, JSON).json()
    assert (tagged["start"], tagged["end"], tagged["sense"]) == (8, 10, "papers")


def test_disambiguation_job_output_is_private_to_its_owner(api_client_factory, base_url):
    def upload_file(client):
        files = SimpleUploadedFile("news.txt", "他在整理材料。工地缺少材料。".encode())
        return client.post(f"{base_url}/disambiguations", {"method": "svm", "files": files})

    assert [
        upload_file(api_client_factory(role)).status_code for role in (None, Role.ANNOTATOR)
    ] == [404, 403]
    viewer = api_client_factory(Role.VIEWER)
    url = f"{base_url}/disambiguations/{upload_file(viewer).json()['id']}"
    assert viewer.get(url).status_code == 400

    run_job.call(*DBTaskResult.objects.get(task_path__endswith="run_job").args_kwargs["args"])

    rows = map(json.loads, viewer.get(url).getvalue().splitlines())
    assert [(row["start"], row["sense"]) for row in rows] == [(4, "papers"), (4, "stuff")]
    assert api_client_factory(Role.CURATOR).get(url).status_code == 404


def test_upload_requires_a_curator_and_has_a_size_limit(api_client_factory, base_url, monkeypatch):
    def upload_file(role):
        form = {"kind": "articles", "files": SimpleUploadedFile("a.txt", b"x" * 2000)}
        return api_client_factory(role).post(f"{base_url}/imports", form)

    assert [upload_file(role).status_code for role in (None, Role.ANNOTATOR, Role.CURATOR)] == [
        404,
        403,
        202,
    ]
    monkeypatch.setattr(upload_handlers, "MAX_UPLOAD_BYTES", 1000)
    assert "An upload takes up to" in upload_file(Role.CURATOR).json()["detail"]
