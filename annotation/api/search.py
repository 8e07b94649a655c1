"""API operations for corpus search."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import (
    Id,
    Paging,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_member,
)
from annotation.services.corpus.sense_queries import get_project_senses
from annotation.stats.search.request import MAX_LINE_COUNT, MAX_QUERY_LENGTH, SearchRequest

router = Router(tags=["search"])

_QueryText = Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]


class SearchIn(Schema):
    """The options of the `search` command. Give either `text` or `cql`."""

    text: _QueryText = ""
    cql: _QueryText = ""
    whole_words: bool = False
    where: list[Text] = Field([], description="KEY=VALUE conditions on documents")
    only: list[Text] = Field([], description="GROUPING=VALUE rows of a breakdown")
    sort: Literal["corpus", "left", "right", "match", "examples"] = "corpus"
    sample: int | None = Field(None, ge=1, le=MAX_LINE_COUNT)
    seed: int = Field(0, ge=0, le=2**32)

    def build_request(self) -> SearchRequest:
        values = self.model_dump(include=set(SearchIn.model_fields))
        values.update(where=tuple(self.where), only=tuple(self.only))
        return SearchRequest(**values)


class ContextOut(Schema):
    left: str
    match: str
    right: str


class LineOut(ContextOut):
    id: str
    document: str
    metadata: dict[str, str]
    article_id: int | None
    paragraph: ContextOut | None = None


class SearchOut(Schema):
    count: int
    lines: list[LineOut]


class GroupOut(Schema):
    value: str
    count: int
    tokens: int
    per_million: float


class BreakdownOut(Schema):
    group_count: int
    groups: list[GroupOut]


class SearchActionIn(SearchIn):
    action: Literal["instances", "examples", "collocations"]
    lines: list[Text] = Field([], description="Line ids of one page. Instances default to all.")
    lemma: Text = Field("", description="The headword. By default, each match's own.")
    sense_id: Id | None = Field(None, description="The sense, which also sets the headword.")


class SearchActionOut(Schema):
    added: int
    summary: str


@router.get(
    "/projects/{project_id}/search",
    operation_id="search_corpus",
    response=build_responses(SearchOut),
)
def search_corpus(
    request: HttpRequest,
    project_id: Id,
    options: Query[SearchIn],
    paging: Query[Paging],
    paragraphs: bool = False,
) -> dict[str, Any]:
    """Count the matches of a query, and list a page of them, optionally with their paragraphs."""
    from annotation.services.search.results import ProjectSearch

    member = require_member(request, project_id)
    search = ProjectSearch(member.project, member, options.build_request())
    result = search.find_lines(paging.offset, paging.limit)
    data = result.to_json()
    for row, item in zip(data["lines"], result.lines, strict=True) if paragraphs else ():
        row["paragraph"] = dict(zip(ContextOut.model_fields, item.line.paragraph, strict=True))
    return data


@router.get(
    "/projects/{project_id}/search/breakdown",
    operation_id="break_down_search",
    response=build_responses(BreakdownOut),
)
def break_down_search(
    request: HttpRequest,
    project_id: Id,
    by: Text,
    options: Query[SearchIn],
    paging: Query[Paging],
) -> dict[str, Any]:
    """Count the matches by form, lemma, pos, left, right, year, month or doc.FIELD."""
    from annotation.services.search.results import ProjectSearch

    member = require_member(request, project_id)
    search = ProjectSearch(member.project, member, options.build_request())
    breakdown = search.compute_breakdown(by, paging.offset + paging.limit)
    return breakdown._replace(groups=breakdown.groups[paging.offset :]).to_json()


@router.post(
    "/projects/{project_id}/search/actions",
    operation_id="use_search_lines",
    response=build_responses(SearchActionOut),
)
def apply_search_action(
    request: HttpRequest, project_id: Id, body: SearchActionIn
) -> dict[str, Any]:
    """Make lines of a search instances, keep them as examples, or add them as collocations."""
    from annotation.services.search.actions import use_search_lines
    from annotation.services.search.headwords import HeadwordChoice

    role = Role.CURATOR if body.action == "instances" else Role.ANNOTATOR
    member = require_member(request, project_id, role)
    senses = get_project_senses(member.project)
    choice = HeadwordChoice(
        body.lemma, get_row_or_404(senses, body.sense_id) if body.sense_id else None
    )
    report = use_search_lines(member, body.build_request(), body.action, body.lines, choice)
    return {"added": report.added, "summary": report.summary}
