"""Server side of static/js/outbox.js: validate and apply a batch of queued operations."""

from collections.abc import Callable, Sequence
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse, JsonResponse

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.operations import OperationForm

MAX_OPERATIONS = 200

Operation = dict[str, Any]
OperationHandler = Callable[[list[Operation]], Sequence[Refusal | None]]
"""Saves a list of operations, and returns for each its `Refusal`, or None if it was saved."""


def apply_operations(
    request: HttpRequest, form_class: type[OperationForm], handler: OperationHandler
) -> HttpResponse:
    """Validate the request's operations with `form_class`, and pass the valid ones to `handler`.

    Status 200 means that every operation not listed in `refused` is committed.
    """
    try:
        body = orjson.loads(request.body)
        sender_id, operations = body["user"], body["operations"]
        is_valid = len(operations) <= MAX_OPERATIONS and all(
            isinstance(operation, dict) for operation in operations
        )
    except ValueError, LookupError, TypeError:
        is_valid = False
    if not is_valid:
        message = _(
            "Send a user and a list of at most {most_operations} operations.",
            most_operations=MAX_OPERATIONS,
        )
        return JsonResponse({"error": str(message)}, status=400)
    if sender_id != request.user.pk:
        return JsonResponse({"error": str(_("These answers are another user's."))}, status=403)
    valid_operations: dict[int, Operation] = {}
    refusals: dict[int, Refusal | None] = {}
    for index, operation in enumerate(operations):
        try:
            valid_operations[index] = _clean_operation(form_class, operation)
        except Refusal as refusal:
            refusals[index] = refusal
    refusals |= zip(valid_operations, handler(list(valid_operations.values())), strict=True)
    refused = [
        {"id": operation.get("id"), "reason": str(refusals[index])}
        for index, operation in enumerate(operations)
        if refusals[index]
    ]
    return JsonResponse({"refused": refused})


def _clean_operation(form_class: type[OperationForm], operation: Operation) -> Operation:
    """Return `operation` as cleaned by `form_class`, or raise `Refusal`."""
    bound_form = form_class(operation)
    if not bound_form.is_valid():
        raise Refusal(_("Not understood: {errors}.", errors=list(bound_form.errors)))
    return bound_form.cleaned_data
