"""The API operations of corpus search."""

from annotation.models import Member


def test_lines_are_found_grouped_and_made_instances(api_client_factory, importer, project):
    importer(
        "background", [{"id": "b1", "text": "天黑了。他在打球。她打了电话。", "date": "1998-01-02"}]
    )
    client, url = api_client_factory(Member.Role.CURATOR), f"/api/v1/projects/{project.pk}/search"
    result = client.get(url, {"text": "打", "limit": 1, "offset": 1, "paragraphs": True}).json()
    (line,) = result["lines"]
    assert (result["count"], line["left"], line["document"]) == (2, "她", "b1")
    assert line["paragraph"] == {"left": "天黑了。他在打球。她", "match": "打", "right": "了电话。"}
    (group,) = client.get(f"{url}/breakdown", {"text": "打", "by": "month"}).json()["groups"]
    assert (group["value"], group["count"]) == ("1998-01", 2)
    assert group["per_million"] == 2e6 / group["tokens"]
    body = {"text": "打", "action": "instances", "lines": [line["id"]]}
    assert client.post(f"{url}/actions", body, "application/json").json()["added"] == 1
    assert project.instances.get().line == ("她", "打", "了电话。")
    response = client.get(url, {"cql": "[lemma=打]"})
    assert response.status_code == 400
    assert response.json()["detail"].startswith("Query error at position 8")
