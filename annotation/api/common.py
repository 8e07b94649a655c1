"""Token authentication, role checks, pagination and error responses for all API operations."""

from collections.abc import Sequence
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Manager, Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Schema
from ninja.errors import HttpError
from ninja.security import HttpBearer

from annotation.models import Member
from annotation.services.accounts.api_tokens import get_user_by_token
from annotation.services.permissions import can_view_all_gold
from annotation.services.projects.creation import find_membership

Role = Member.Role
Id = Annotated[int, Field(ge=1, le=2**53)]
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
_FILE_RESPONSE_SCHEMA = {
    "description": "The file",
    "content": {"*/*": {"schema": {"type": "string", "format": "binary"}}},
}
FILE_RESPONSE_OPENAPI = {"responses": {200: _FILE_RESPONSE_SCHEMA}}


class TokenAuth(HttpBearer):
    """Authenticates a request by a personal bearer token."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := get_user_by_token(token):
            request.user = user
        return user


class Problem(Schema):
    detail: str


def build_responses(schema: object, status: int = 200) -> dict[Any, Any]:
    """Return an operation's `response` mapping: `schema` for `status`, plus the common errors."""
    return {status: schema, frozenset({400, 401, 403, 404, 422}): Problem}


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=2**31)

    def paginate_rows(self, rows: QuerySet[Any, Any] | Sequence[Any]) -> dict[str, Any]:
        """Return the total count of `rows` and the items that `offset` and `limit` select."""
        count = Paginator(rows, self.limit).count
        return {"count": count, "items": list(rows[self.offset : self.offset + self.limit])}


class Page[T](Schema):
    count: int
    items: list[T]


def require_member(request: HttpRequest, project_id: int, min_role: Role = Role.VIEWER) -> Member:
    """Return the caller's membership, or raise 403 if its role is below `min_role`.

    A non-member gets 404, as on the pages, so that the project's existence is not revealed.
    """
    assert isinstance(request.user, User)
    if (member := find_membership(request.user, project_id)) is None:
        raise HttpError(404, "There is no such project.")
    if member.role < min_role:
        raise HttpError(403, f"This needs the role {min_role.label.lower()} or higher.")
    return member


def require_gold_access(request: HttpRequest, project_id: int) -> Member:
    """Return the caller's membership, or raise 403 if they may not see all gold."""
    if not can_view_all_gold(member := require_member(request, project_id)):
        raise HttpError(403, "This would give gold away, which annotators do not see.")
    return member


def get_row_or_404[M: Model](rows: QuerySet[M] | Manager[M], pk: int) -> M:
    """Return the row of `rows` with `pk`, or raise a 404 that names its model."""
    try:
        return get_object_or_404(rows, pk=pk)
    except Http404:
        raise HttpError(404, f"There is no such {rows.model._meta.verbose_name}.") from None
