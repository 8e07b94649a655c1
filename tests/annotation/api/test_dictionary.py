"""Tests of the API operations for headword entries."""

from annotation.models import Member
from tests.support.curation import import_curation_data


def test_entry_is_edited_with_its_version(api_client_factory, importer, project):
    import_curation_data(importer)
    curator, annotator = map(api_client_factory, (Member.Role.CURATOR, Member.Role.ANNOTATOR))
    project_url = f"/api/v1/projects/{project.pk}"
    url = f"{project_url}/words/{project.words.get().pk}/entry"
    body = curator.get(url).json()
    body["entry"]["status"] = "published"
    body["entry"]["senses"].append({"id": "", "definition": "to knit"})

    saved = curator.put(url, body, "application/json").json()
    assert [sense["id"] for sense in saved["entry"]["senses"]] == ["call", "play", "打.3"]
    assert curator.put(url, body, "application/json").status_code == 409
    assert curator.put(url, saved, "application/json").json() == saved
    assert ["Status", "Draft", "Published"] in curator.get(f"{url}/history").json()[0]["changes"]
    assert curator.post(f"{url}/draft").json()["examples"] > 0
    curator.post(f"{url}/comments", {"text": "Check it."}, "application/json")
    assert curator.get(f"{url}/comments").json()[0]["text"] == "Check it."

    (item,) = annotator.get(f"{project_url}/entries?status=published&q=knit").json()["items"]
    assert [(s["share"], s["examples"]) for s in item["entry"]["senses"]] == [(None, [])] * 3
    export = curator.get(f"{project_url}/export?what=dictionary&format=dmlex&status=draft")
    assert b'"entries": []' in export.getvalue()
