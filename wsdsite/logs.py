"""Log formatting with secret redaction, and logging of refused and slow requests."""

import logging
import re
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from wsdsite.proxy import get_client_ip

logger = logging.getLogger(__name__)

SLOW_REQUEST_SECONDS = 1.0
_MAX_MESSAGE_LENGTH = 2000
_SECRET_PATTERN = re.compile(
    r"((?:/|%2F)(?:setup|join|reset)(?:/|%2F)|sl_(?=[\w-]{40}))[\w/%-]+"  # links and tokens
    r"|(://[^\s:/]*:)[^\s/]+(?=@)"  # a password in a URL
)


class RedactingFormatter(logging.Formatter):
    """Redact secrets, escape control characters and indent tracebacks.

    Only a record starts in column 0, so user input cannot forge one.
    """

    def format(self, record: logging.LogRecord) -> str:
        timestamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        message = record.getMessage()[:_MAX_MESSAGE_LENGTH]
        lines = [f"{timestamp} {record.levelname} {record.name}: {message}"]
        # A `SuspiciousOperation` is a client error, so omit its traceback.
        if record.exc_info and not record.name.startswith("django.security"):
            lines += [f"    {line}" for line in self.formatException(record.exc_info).split("\n")]
        return "\n".join(
            _escape_unprintable(_SECRET_PATTERN.sub(r"\1\2[hidden]", line)) for line in lines
        )


def _escape_unprintable(text: str) -> str:
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1] for character in text
    )


class RequestLogMiddleware:
    """Log refused and slow requests. Other requests incur no database query."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        start_time = time.monotonic()
        response = self._get_response(request)
        elapsed_seconds, status = time.monotonic() - start_time, response.status_code
        is_routed = request.resolver_match is not None
        is_refused = is_routed and status in (401, 403, 404)
        if is_refused or elapsed_seconds > SLOW_REQUEST_SECONDS:
            # After a server error, the database may be unable to load the user.
            username = request.user.get_username() if is_routed and status < 500 else ""
            logger.warning(
                "%s: %s %s, status %d, %.2f s, user %r, from %s",
                *("Refused" if is_refused else "Slow", request.method, request.path[:200]),
                *(status, elapsed_seconds, username, get_client_ip(request)),
            )
        return response
