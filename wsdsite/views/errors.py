"""The 500 handler, which turns expected exceptions into explanatory responses."""

import logging
import sys

from django.db import DataError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from annotation.core.i18n import make_message as _
from annotation.db.operational_errors import describe_operational_error
from annotation.errors import Refusal

_SQLSTATE_PROGRAM_LIMIT_EXCEEDED = "54000"
_UNSTORABLE_VALUE_MESSAGE = _("This holds a value that cannot be stored, such as a NUL character.")


def handle_server_error(request: HttpRequest) -> HttpResponse:
    """Build the response for the exception being handled. Must not access the database."""
    if not (explanation := _explain_error(sys.exception())):
        return defaults.server_error(request)
    message, status = explanation
    if request.path.startswith("/api/") or not _should_render_html(request):
        return JsonResponse({"detail": str(message)}, status=status)
    return HttpResponse(render_to_string("unavailable.html", {"message": message}), status=status)


def _should_render_html(request: HttpRequest) -> bool:
    """Return whether `request` accepts HTML or is an upload, whose script parses the page.

    Other scripts request no particular content type, and get JSON.
    """
    is_upload = request.content_type == "multipart/form-data"
    return is_upload or "text/html" in request.headers.get("Accept", "")


def _explain_error(error: BaseException | None) -> tuple[str, int] | None:
    """Return a message and an HTTP status for `error`, or None if it is a bug."""
    if description := describe_operational_error(error):
        return description, 503
    if isinstance(error, Refusal):
        return error.message, 409
    exceeds_limit = (
        error and getattr(error.__cause__, "sqlstate", "") == _SQLSTATE_PROGRAM_LIMIT_EXCEEDED
    )
    return (
        (_UNSTORABLE_VALUE_MESSAGE, 400) if exceeds_limit or isinstance(error, DataError) else None
    )


def _strip_expected_traceback(record: logging.LogRecord) -> bool:
    """Replace the traceback of an expected error in `record` with a one-line cause.

    An operational error fails every request, and would flood the log.
    """
    if record.exc_info and (explanation := _explain_error(error := record.exc_info[1])):
        record.msg, record.args = f"{record.getMessage()}: {explanation[0]} ({error})", ()
        record.exc_info = None
    return True


logging.getLogger("django.request").addFilter(_strip_expected_traceback)
