"""API operations for collocation candidates and dictionary entries."""

from typing import Any, Literal
from uuid import UUID, uuid4

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from annotation.api.common import (
    Id,
    Page,
    Paging,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_member,
)
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.collocations import sketches
from annotation.services.collocations.entries import get_entries
from annotation.services.collocations.extraction import extract_candidates
from annotation.services.collocations.judgements import save_judgement
from annotation.services.corpus.sense_queries import resolve_sense_ids
from annotation.stats.entries import ADJACENT, Collocation, ExtractionOptions
from annotation.stats.sketch_options import SKETCH, SketchOptions

router = Router(tags=["collocations"])


class CollocationOut(Schema):
    lemma: str
    pos: str
    collocate: str
    side: str
    pattern: str


class CandidateOut(CollocationOut):
    count: int
    pmi: float
    log_dice: float
    t_score: float
    log_likelihood: float
    written: str | None = Field(None, description="In a sketch: the commonest form in the text.")


class RelationOut(Schema):
    pattern: str
    side: str
    title: str
    total: int = Field(description="The number of collocates that reach `min_count`.")
    collocations: list[CandidateOut]


class SketchOut(Schema):
    lemma: str
    pos: str
    sense: str | None
    occurrences: int
    gold_instances: int
    predicted_instances: int
    min_count: int
    parsed_share: float
    basis: str
    relations: list[RelationOut]


class SketchIn(Schema):
    lemma: Text
    sense: Text = Field(default="", description="The id of the sense to limit the sketch to.")
    min_count: int | None = None
    limit: int = Field(default=SketchOptions.limit, description="The number of rows in each table.")


class EntryOut(CollocationOut):
    word_id: int
    status: str
    sense: str | None
    conflict: bool
    note: str
    examples: list[str]


class ExtractionIn(Schema):
    """The options of the `collocations` command."""

    kind: Text = ExtractionOptions.kind
    window: int = ExtractionOptions.window
    min_pmi: float = ExtractionOptions.min_pmi
    min_count: int | None = None
    pos: Text = ExtractionOptions.pos
    measure: Text = ExtractionOptions.measure


class JudgementIn(Schema):
    collocate: Text
    side: Literal["left", "right", "either"]
    pattern: Text = ADJACENT
    status: Literal["sense", "several", "rejected", ""] = Field("sense", description='"" withdraws')
    sense: Text = ""
    operation: UUID | None = Field(None, description="Choose one to make a retry harmless.")


@router.get(
    "/projects/{project_id}/collocations",
    operation_id="annotation_api_collocations_list_candidates",
    summary="List Candidates",
    response=build_responses(Page[CandidateOut]),
    exclude_none=True,
)
def list_candidates(
    request: HttpRequest,
    project_id: Id,
    lemma: Text,
    options: Query[ExtractionIn],
    paging: Query[Paging],
) -> dict[str, Any]:
    """List the collocation candidates of `lemma`, by descending association score."""
    member = require_member(request, project_id)
    if options.kind == SKETCH:
        query = SketchIn(lemma=lemma, min_count=options.min_count)
        return paging.paginate_rows(sketches.list_sketch_rows(_load_sketches(member, query)))
    _validate_lemma(lemma)
    extraction = ExtractionOptions(**options.model_dump(exclude_none=True))
    return paging.paginate_rows(extract_candidates(member.project, [lemma], extraction))


@router.get(
    "/projects/{project_id}/sketch",
    operation_id="annotation_api_collocations_list_sketches",
    summary="List Sketches",
    response=build_responses(list[SketchOut]),
)
def list_sketches(
    request: HttpRequest, project_id: Id, query: Query[SketchIn]
) -> list[dict[str, Any]]:
    """Return the word sketch of `lemma`: one for each of its parts of speech in the inventory."""
    return _load_sketches(require_member(request, project_id), query)


def _load_sketches(member: Member, query: SketchIn) -> list[dict[str, Any]]:
    _validate_lemma(query.lemma)
    options = SketchOptions(query.min_count, query.limit)
    results = sketches.load_lemma_sketches(
        member.project, member, query.lemma, query.sense, options
    )
    return list(map(sketches.serialise_sketch, results))


def _validate_lemma(lemma: str) -> None:
    if not lemma.strip():
        raise Refusal("Name a lemma.")


@router.get(
    "/projects/{project_id}/dictionary",
    operation_id="annotation_api_collocations_list_entries",
    summary="List Entries",
    response=build_responses(Page[EntryOut]),
)
def list_entries(
    request: HttpRequest, project_id: Id, paging: Query[Paging], lemma: Text = ""
) -> dict[str, Any]:
    page = paging.paginate_rows(get_entries(require_member(request, project_id), lemma))
    return page | {
        "items": [
            vars(entry)
            | entry.word.to_text_model()._asdict()
            | {"sense": entry.sense and str(entry.sense)}
            for entry in page["items"]
        ]
    }


@router.put(
    "/projects/{project_id}/words/{word_id}/collocation",
    operation_id="annotation_api_collocations_judge_collocation",
    summary="Judge Collocation",
    response=build_responses(None, 204),
)
def judge_collocation(
    request: HttpRequest, project_id: Id, word_id: Id, body: JudgementIn
) -> Status[None]:
    """Set the caller's judgement of one collocation."""
    member = require_member(request, project_id, Role.ANNOTATOR)
    word = get_row_or_404(member.project.words, word_id)
    sense = resolve_sense_ids(word, [body.sense])[0] if body.sense else None
    collocation = Collocation(body.collocate, body.side, body.pattern)
    save_judgement(member, body.operation or uuid4(), word.pk, collocation, body.status, sense)
    return Status(204, None)
