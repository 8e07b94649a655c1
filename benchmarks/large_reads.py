"""List every page and API read of a project, for large.py.

Import this only after Django is set up.
"""

import time
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx
from django.contrib.auth.models import User
from django.db.models import Count
from django.urls import URLResolver, get_resolver, resolve

from annotation.models import Member, Project
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.projects.members import create_invitation
from disambig.models.runs import Study
from wsdsite.services.accounts import make_password_reset_path

WRITE_ROUTE_NAMES = {
    "logout", "setup", "set_language", "restore_project", "delete_project",
    "annotation:decisions", "annotation:test_split", "annotation:change_sense",
    "annotation:find_in_article", "annotation:save_span", "annotation:labels",
    "annotation:remove_instance", "annotation:curation_senses",
    "annotation:include_compounds", "api:change_compounds",
    "annotation:instance_action", "annotation:plan", "annotation:people",
    "annotation:review_decisions",
    "annotation:search_action", "api:apply_search_action",
    "annotation:team_settings", "disambig:run_again", "disambig:delete_run",
    "api:api-root", "api:undo_import", "api:set_label", "api:judge_collocation",
    "api:restore_project", "api:cancel_job", "api:disambiguate_text", "api:disambiguate_files",
}  # fmt: skip
"""The names of the URL patterns that render nothing. Every other pattern must be timed."""


def _iter_routes(
    patterns: Iterable[Any], route: str = "", namespace: str = ""
) -> Iterator[tuple[str, str]]:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner_namespace = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from _iter_routes(
                pattern.url_patterns, route + str(pattern.pattern), inner_namespace
            )
        else:
            yield route + str(pattern.pattern), f"{namespace}{pattern.name}"


def find_uncovered_routes(urls: Iterable[str]) -> list[str]:
    """Return the URL patterns that neither match one of `urls` nor are in `WRITE_ROUTE_NAMES`."""
    routes = list(_iter_routes(get_resolver().url_patterns))
    covered_routes = {resolve(urlsplit(url).path).route for url in urls}
    covered_routes |= {route for route, name in routes if name in WRITE_ROUTE_NAMES}
    return sorted({f"{route} ({name})" for route, name in routes if route not in covered_routes})


class ReadRequests:
    """Builds URLs for the most expensive object of each kind, such as the largest word."""

    def __init__(self, project: Project, owner: httpx.Client) -> None:
        self._project, self._owner = project, owner
        self._project_path, self._api_path = f"/p/{project.pk}", f"/api/v1/projects/{project.pk}"
        instance_counts = (
            project.instances.values_list("word").annotate(size=Count("*")).order_by("-size")
        )
        self.word = project.words.get(pk=instance_counts[0][0])
        self._collocate = self.word.entries.values_list("collocate", flat=True).first() or "的"
        # Two pages exist only after a job has run: an import preview and a tagged file.
        file = [("text.txt", f"{self.word.lemma}。".encode())]
        response = owner.post(
            f"{self._project_path}/import/", data={"kind": "articles"}, files={"sources": file[0]}
        )
        self._preview_job_id = self._wait_for_job(int(response.headers["location"].split("/")[-2]))
        self._tagging_job_id = self._wait_for_job(
            owner.post(
                f"{self._api_path}/disambiguations",
                data={"method": "first-sense"},
                files={"files": file[0]},
            ).json()["id"]
        )

    def _wait_for_job(self, job_id: int) -> int:
        while not (state := self._owner.get(f"{self._api_path}/jobs/{job_id}").json())["finished"]:
            time.sleep(0.2)
        assert state["state"] == "done", state
        return job_id

    def list_page_urls(self) -> list[str]:
        project, word, last_page = self._project, self.word, "?page=1000000"
        instance = word.instances.order_by("state", "pk")[0]  # a conflict, if there is one
        article = project.documents.filter(kind="article").values_list("pk", flat=True)[0]
        sense, import_id = word.senses.all()[0].pk, project.imports.order_by("pk")[0].pk
        run_id, other_run_id = project.runs.order_by("-pk").values_list("pk", flat=True)[:2]
        predicted_instance_id = project.runs.get(pk=run_id).predictions.values_list(
            "instance", flat=True
        )[0]
        public_id = OpaqueIdCodec().encode_id(instance.pk)
        study = Study.objects.filter(project=project)[0].pk
        pair = f"collocate={self._collocate}&side=left&pattern=adjacent"
        word_page_number = project.words.filter(key__lt=word.key).count() // 100 + 1
        selections = (
            "order=left", "order=right", "order=suggestion", "order=uncertain", "state=todo",
            "state=mine", f"sense={sense}", f"collocate={self._collocate}",
            f"text={self._collocate}",
        )  # fmt: skip
        project_paths = [
            "", "articles/", f"articles/{last_page}", "articles/?q=001", f"articles/{article}/",
            "words/", f"words/?page={word_page_number}", f"words/{last_page}",
            f"words/?q={word.lemma[0]}",
            f"words/{word.pk}/", f"words/{word.pk}/{last_page}", f"words/{word.pk}/edit/",
            f"words/{word.pk}/discover/", "words/find/", "words/new/", f"senses/{sense}/",
            f"words/compounds/?lemma={word.lemma}", f"words/{word.pk}/overview/",
            f"words/page/?lemma={self._collocate}",
            "tag/", f"tag/?word={word.pk}", "tag/?order=uncertain", "tag/?order=picks",
            "tag/queue/", f"concordance/{word.pk}/",
            *(f"concordance/{word.pk}/lines/?{selection}" for selection in selections),
            f"instances/{public_id}/", f"instances/{public_id}/context/",
            "review/", f"review/{last_page}", "agreement/", f"agreement/{last_page}", "doubts/",
            f"review/items/?after={instance.pk}",
            "team/", f"team/?page={word_page_number}",
            "collocations/", f"collocations/{last_page}", f"collocations/?q={word.lemma}",
            "collocations/dictionary/", f"collocations/dictionary/?q={self._collocate}",
            f"collocations/{word.pk}/entry/", f"collocations/{word.pk}/entry/examples/?{pair}",
            "collocations/precision/", f"collocations/{word.pk}/",
            f"collocations/{word.pk}/candidates/", f"collocations/{word.pk}/standing/",
            f"collocations/{word.pk}/candidates/?kind=sketch",
            f"collocations/sketch/?lemma={word.lemma}", f"collocations/similar/?lemma={word.lemma}",
            f"collocations/sketch/lines/?lemma={word.lemma}&{pair}",
            f"collocations/{word.pk}/evidence/?{pair}",
            f"collocations/{word.pk}/typed/?text={self._collocate}{word.lemma}",
            "frequencies/", f"words/{word.pk}/distribution/",
            "search/", f"search/?q={word.lemma}", f"search/?q={word.lemma}&sort=left&by=right",
            f"search/lines.csv?q={word.lemma}&sample=100",
            "import/", f"import/{import_id}/undo/", "export/",
            f"jobs/{self._tagging_job_id}/", f"jobs/{self._tagging_job_id}/status/",
            "runs/", "runs/ceiling/", "runs/new/", "runs/upload/",
            f"runs/compare/?a={run_id}&b={other_run_id}",
            f"runs/{run_id}/", f"runs/{run_id}/lines/",
            f"runs/{run_id}/lines/?word={word.pk}",
            f"runs/{run_id}/lines/{predicted_instance_id}/",
            "runs/studies/", "runs/studies/new/sweep/", f"runs/studies/{study}/",
            "disambiguate/", f"disambiguate/{self._tagging_job_id}/",
            "encoders/", "analyser/", "rename/",
        ]  # fmt: skip
        reset_user = User.objects.get(username="annotator2")
        last_offset_query = f"?offset={max(project.instances.count() - 100, 0)}"
        api_paths = [
            "", "/words", f"/words?lemma={word.lemma}", "/imports", "/instances",
            f"/instances{last_offset_query}", f"/instances?lemma={word.lemma}",
            f"/compounds?lemma={word.lemma}",
            "/instances?state=conflict", "/analyser", "/articles", "/articles?where=id=*001",
            "/instances?split=test", f"/instances/{public_id}", "/labels",
            f"/labels?instance_id={public_id}", f"/collocations?lemma={word.lemma}",
            f"/sketch?lemma={word.lemma}", f"/similar_words?lemma={word.lemma}",
            f"/sketch/comparison?lemma={word.lemma}&other={self._collocate}",
            "/frequencies", "/keywords?where=id=*1", f"/words/{word.pk}/distribution",
            f"/search?text={word.lemma}", f"/search/breakdown?text={word.lemma}&by=right",
            "/dictionary", "/runs", f"/runs/{run_id}", f"/runs/{run_id}/predictions", "/jobs",
            f"/jobs/{self._preview_job_id}", f"/disambiguations/{self._tagging_job_id}",
        ]  # fmt: skip
        return [
            "/", "/login/", "/tokens/", "/import-project/", "/password/",
            make_password_reset_path(reset_user),
            "/accounts/", "/deleted/", "/health/", "/api/v1/deleted-projects",
            f"/join/{create_invitation(project, Member.Role.VIEWER).token}/",
            project.jobs.get(pk=self._preview_job_id).next_url,
            *(f"{self._project_path}/{path}" for path in project_paths),
            "/api/v1/docs", "/api/v1/openapi.json", "/api/v1/projects", "/api/v1/methods",
            *(self._api_path + path for path in api_paths),
        ]  # fmt: skip

    def list_download_urls(self) -> list[str]:
        """Return the URLs of whole-file downloads, whose time is proportional to their size."""
        return [
            f"{self._project_path}/collocations/dictionary.csv",
            f"{self._api_path}/export?what=inventory",
        ]

    def iter_label_requests(self, labeller: User) -> Iterator[tuple[str, dict[str, list[str]]]]:
        """Yield an infinite sequence of (path, body) API calls that relabel the largest word."""
        instances = self.word.instances.exclude(labels__member__user=labeller).exclude(state="gold")
        ids = [*instances.filter(labels__isnull=False).values_list("pk", flat=True)[:100]]
        ids = ids or [*self.word.instances.values_list("pk", flat=True)[:100]]
        while True:
            for sense in self.word.senses.values_list("source_id", flat=True):
                yield from (
                    (f"{self._api_path}/instances/{pk}/label", {"senses": [sense]}) for pk in ids
                )
