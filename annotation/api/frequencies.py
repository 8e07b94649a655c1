"""API operations for frequency lists and keywords."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import Id, Paging, Text, build_responses, require_member
from annotation.stats.frequency_request import FrequencyRequest

router = Router(tags=["search"])


class FrequenciesIn(Schema):
    """The options of the `frequencies` command."""

    pos: Text = ""
    contains: Text = ""
    where: list[Text] = Field([], max_length=50, description="KEY=VALUE conditions on documents")
    min_count: int = Field(1, ge=1, le=2**53)
    without: Literal["", "senses", "entry"] = ""


class FrequencyOut(Schema):
    lemma: str
    pos: str
    count: int
    per_million: float
    word_id: int | None = Field(description="Null if the inventory lacks the word.")
    senses: int
    instances: int
    tagged: int
    entry: str = Field(description="The status of its dictionary entry. Empty if it has none.")


class FrequenciesOut(Schema):
    count: int
    tokens: int
    frequencies: list[FrequencyOut]


class KeywordOut(FrequencyOut):
    reference_count: int
    reference_per_million: float
    score: float


class KeywordsOut(Schema):
    count: int
    tokens: int
    reference_tokens: int
    keywords: list[KeywordOut]


def _load_page(
    request: HttpRequest, project_id: int, options: FrequenciesIn, paging: Paging, keyness: str
) -> dict[str, Any]:
    from annotation.services.search.frequencies import ProjectFrequencies

    member = require_member(request, project_id)
    selection = FrequencyRequest(
        options.pos, options.contains, tuple(options.where), options.min_count, keyness
    )
    frequencies = ProjectFrequencies(member.project, member, selection, options.without)
    return frequencies.to_json(paging.offset, paging.limit)


@router.get(
    "/projects/{project_id}/frequencies",
    operation_id="list_frequencies",
    response=build_responses(FrequenciesOut),
)
def list_frequencies(
    request: HttpRequest, project_id: Id, options: Query[FrequenciesIn], paging: Query[Paging]
) -> dict[str, Any]:
    """List the words of the corpus by frequency, with their senses, labels and entries."""
    return _load_page(request, project_id, options, paging, "")


@router.get(
    "/projects/{project_id}/keywords",
    operation_id="list_keywords",
    response=build_responses(KeywordsOut),
)
def list_keywords(
    request: HttpRequest,
    project_id: Id,
    options: Query[FrequenciesIn],
    paging: Query[Paging],
    measure: Literal["log-likelihood", "simple-maths"] = "log-likelihood",
) -> dict[str, Any]:
    """Rank the words of the documents that `where` selects against the other documents."""
    return _load_page(request, project_id, options, paging, measure)
