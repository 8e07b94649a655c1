"""Membership and role checks for project views."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import orjson
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse

from annotation.core.i18n import make_message as _
from annotation.models import Member
from annotation.services.corpus.opaque_ids import MemberIdCodec
from annotation.services.projects.creation import find_membership, find_removed_member

ViewFunction = Callable[..., HttpResponseBase]
Role = Member.Role


def get_authenticated_user(request: HttpRequest) -> User:
    """Return `request.user`, typed as `User`. The middleware has rejected anonymous requests."""
    return cast(User, request.user)


def require_project_role(min_role: Role) -> Callable[[ViewFunction], ViewFunction]:
    """Return a decorator that calls `view(request, member, ...)` for members with `min_role`.

    Non-members get 404 and lower roles 403. The outbox of a removed or demoted member gets a
    permanent error. The view must fetch objects only through `member.project`. The URL parameter
    `instance_id` is decoded to a primary key.
    """

    def wrap_view(view: ViewFunction) -> ViewFunction:
        @wraps(view)
        def authorise_request(
            request: HttpRequest, project_id: int, **arguments: Any
        ) -> HttpResponseBase:
            user = get_authenticated_user(request)
            member = find_membership(user, project_id)
            if member is None:
                if _is_own_outbox_request(request) and find_removed_member(user, project_id):
                    return _make_permanent_error(
                        _("You were removed from this project, so these answers cannot be saved.")
                    )
                raise Http404
            vars(request)["member"] = member
            if member.role < min_role:
                if _is_own_outbox_request(request):
                    return _make_permanent_error(
                        _("Your role in this project no longer lets you save these answers.")
                    )
                raise PermissionDenied
            if "instance_id" in arguments:
                arguments["instance_id"] = MemberIdCodec(member).decode_id(arguments["instance_id"])
            return view(request, member, **arguments)

        return authorise_request

    return wrap_view


def _is_own_outbox_request(request: HttpRequest) -> bool:
    """Return whether `request` holds operations that the logged-in user queued.

    Another user's operations may still be saved once that user logs in again.
    """
    if request.content_type != "application/json":
        return False
    try:
        body = orjson.loads(request.body)
    except ValueError:
        return False
    return isinstance(body, dict) and "operations" in body and body.get("user") == request.user.pk


def _make_permanent_error(message: str) -> JsonResponse:
    return JsonResponse({"error": str(message), "permanent": True}, status=403)


def get_project_context(request: HttpRequest) -> dict[str, object]:
    """Context processor that exposes the request's `member` and `project` to templates."""
    member = getattr(request, "member", None)
    return {"member": member, "project": member.project} if member else {}
