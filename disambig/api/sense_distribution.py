"""The API operation for a word's senses across the corpus."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import Id, Text, build_responses, get_row_or_404, require_gold_access
from disambig.services.sense_distribution import compute_word_distribution

router = Router(tags=["search"])


class DistributionIn(Schema):
    by: Text = Field("", description="year, month, a field's name, or all. Default: chosen.")
    method: Text = Field("", description="Use this method's predictions instead of gold.")
    where: list[Text] = Field([], max_length=50, description="KEY=VALUE conditions on documents")


class SenseShareOut(Schema):
    sense: str
    count: float = Field(description="An answer with several senses is divided among them.")
    share: float
    low: float
    high: float


class SenseGroupOut(Schema):
    value: str
    occurrences: int
    answers: int
    senses: list[SenseShareOut]


class DistributionOut(Schema):
    lemma: str
    pos: str
    basis: Literal["gold", "predictions"]
    method: str | None
    description: str
    by: str
    group_count: int
    groups: list[SenseGroupOut]


@router.get(
    "/projects/{project_id}/words/{word_id}/distribution",
    operation_id="get_sense_distribution",
    response=build_responses(DistributionOut),
)
def get_sense_distribution(
    request: HttpRequest, project_id: Id, word_id: Id, options: Query[DistributionIn]
) -> dict[str, Any]:
    """Give the shares of a word's senses by date or another field, with 95% intervals."""
    word = get_row_or_404(require_gold_access(request, project_id).project.words, word_id)
    return compute_word_distribution(word, options.by, options.method, options.where).to_json()
