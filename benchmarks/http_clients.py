"""Simulated users, who send a running server the same HTTP requests as its pages do."""

import re
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import uuid4

import httpx

_PASSWORD = "loom-and-shuttle"
_ANNOTATOR_ROLE = 2
# The interval at which the competitors' benchmark scripts poll a job.
_POLL_INTERVAL_SECONDS = 0.1


class UserClient:
    """An HTTP session of one user."""

    def __init__(self, url: str, link: str, name: str) -> None:
        """Create the account `name` through `link`, which is a setup link or an invitation."""
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=600, trust_env=False)
        self.get(link)
        self.post(link, data={"username": name, "password1": _PASSWORD, "password2": _PASSWORD})
        self.id = int(re.findall(r'data-user="(\d+)"', self.get("/").text)[0])

    def get(self, path: str, **options: Any) -> httpx.Response:
        return self.http.get(path, **options).raise_for_status()

    def post(self, path: str, **options: Any) -> httpx.Response:
        csrf = {"X-CSRFToken": self.http.cookies["senseloom_csrf"]}
        response = self.http.post(path, headers=csrf, **options)
        if response.is_error:
            raise RuntimeError(f"{path}: {response.status_code} {response.text[:300]}")
        return response

    def add_api_token(self) -> Self:
        [token] = re.findall(r"sl_[\w-]{40,}", self.post("/tokens/", data={"name": "speed"}).text)
        self.http.headers["Authorization"] = f"Bearer {token}"
        return self

    def create_project(self, name: str) -> int:
        return int(
            self.post("/api/v1/projects", json={"name": name, "language": "zh"}).json()["id"]
        )

    def invite_annotator(self, project_id: int, name: str) -> UserClient:
        self.post(
            f"/p/{project_id}/team/people/", data={"action": "invite", "role": _ANNOTATOR_ROLE}
        )
        link = re.findall(r'http[^"]+/join/[^"]+', self.get(f"/p/{project_id}/team/").text)[-1]
        return UserClient(self.url, link, name)

    def import_file(self, project_id: int, kind: str, content: bytes) -> float:
        """Import `content`, and return the seconds taken by the upload and the job."""
        start_time = time.perf_counter()
        upload = {"data": {"kind": kind}, "files": {"files": ("rows.jsonl", content)}}
        self.wait_for_job(
            project_id, self.post(f"/api/v1/projects/{project_id}/imports", **upload).json()["id"]
        )
        return time.perf_counter() - start_time

    def wait_for_job(self, project_id: int, job_id: int) -> None:
        path = f"/api/v1/projects/{project_id}/jobs/{job_id}"
        while not (status := self.get(path).json())["finished"]:
            time.sleep(_POLL_INTERVAL_SECONDS)
        if status["state"] != "done":
            raise RuntimeError(status["message"])

    def export_labels(self, project_id: int) -> tuple[float, bytes]:
        start_time = time.perf_counter()
        file = self.get(f"/api/v1/projects/{project_id}/export", params={"what": "labels"}).content
        return time.perf_counter() - start_time, file


@dataclass
class AnnotatorClient:
    """Simulates the tagging page, with no think time and one label per request."""

    user_client: UserClient
    project_id: int
    labelled_ids: list[int] = field(default_factory=list)
    _items: deque[dict[str, Any]] = field(default_factory=deque)
    _words: dict[str, Any] = field(default_factory=dict)

    def label_next_item(self, prefetch: bool) -> tuple[float, float]:
        """Label one item, and return the seconds taken to fetch it and to save its label.

        With `prefetch`, each batch is used up before the next is requested, as on the page.
        Otherwise the queue is requested before every label.
        """
        start_time = time.perf_counter()
        if not (prefetch and self._items):
            form_data = {"words": ",".join(self._words)}
            batch = self.user_client.post(f"/p/{self.project_id}/tag/queue/", data=form_data).json()
            self._items = deque(batch["items"])
            self._words |= batch["words"]
        item, fetch_end_time = self._items.popleft(), time.perf_counter()
        senses = self._words[str(item["word"])]["senses"]
        label = {"id": uuid4().hex, "instance": item["id"], "view": "single", "seconds": 1}
        label["senses"] = [senses[item["id"] % len(senses)]["id"]]
        body = {"user": self.user_client.id, "operations": [label]}
        response = self.user_client.post(f"/p/{self.project_id}/labels/", json=body)
        if refused := response.json()["refused"]:
            raise RuntimeError(refused)
        self.labelled_ids.append(item["id"])
        return fetch_end_time - start_time, time.perf_counter() - fetch_end_time
