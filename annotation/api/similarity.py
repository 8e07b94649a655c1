"""API operations for similar words and for comparing two words."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import Id, Text, build_responses, require_member
from annotation.services.collocations import similarity
from annotation.stats.sketch_options import SketchOptions
from annotation.text.model import Word

router = Router(tags=["collocations"])


class SimilarWordOut(Schema):
    lemma: str
    score: float = Field(description="From 0 to 1.")
    frequency: int
    shared_count: int = Field(description="The number of collocations that both words have.")


class SimilarWordsOut(Schema):
    similar_words: list[SimilarWordOut]


class ComparedCollocationOut(Schema):
    collocate: str
    side: str
    pattern: str
    count: int
    log_dice: float
    written: str


class ComparedRelationOut(Schema):
    title: str
    first_only: list[ComparedCollocationOut]
    shared: list[list[ComparedCollocationOut]] = Field(description="Pairs, one item for each word.")
    second_only: list[ComparedCollocationOut]


class ComparisonIn(Schema):
    lemma: Text = Field(min_length=1)
    other: Text = Field(min_length=1)
    min_count: int | None = None
    limit: int = SketchOptions.limit


@router.get(
    "/projects/{project_id}/similar_words",
    operation_id="annotation_api_similarity_list_similar_words",
    summary="List Similar Words",
    response=build_responses(SimilarWordsOut),
)
def list_similar_words(
    request: HttpRequest, project_id: Id, lemma: Text, limit: int = similarity.DEFAULT_WORD_COUNT
) -> dict[str, Any]:
    """List the words that share most collocations with `lemma`."""
    project = require_member(request, project_id).project
    return {"similar_words": similarity.list_similar_words(project, Word(lemma.strip()), limit)}


@router.get(
    "/projects/{project_id}/sketch/comparison",
    operation_id="annotation_api_similarity_compare_words",
    summary="Compare Words",
    response=build_responses(list[ComparedRelationOut]),
)
def compare_words(
    request: HttpRequest, project_id: Id, query: Query[ComparisonIn]
) -> list[dict[str, Any]]:
    """List, by relation, the collocates of only `lemma`, of both words, and of only `other`."""
    project = require_member(request, project_id).project
    options = SketchOptions(query.min_count, query.limit)
    tables = similarity.compare_words(project, Word(query.lemma), Word(query.other), options)
    return similarity.serialise_comparison(tables)
