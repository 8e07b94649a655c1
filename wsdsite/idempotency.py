"""Make every form idempotent, so that a double click or a reload applies it only once.

Django masks the CSRF token differently in each page that it renders, so that token identifies one
copy of a form. The session records the latest successful submission with each token.
"""

from collections.abc import Callable
from hashlib import file_digest
from http import HTTPStatus
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from annotation.core.i18n import make_message as _
from annotation.db.locks import acquire_named_lock
from wsdsite.authentication import SessionStore

MAX_RECORDED_SUBMISSIONS = 10
"""Kept small, because every request decodes the session."""
_SESSION_KEY = "submissions"
_MASKED_TOKEN_LENGTH = 64

type _View = Callable[..., HttpResponseBase]


class _Submission(NamedTuple):
    """A successful submission. The session stores it as a JSON array."""

    token_digest: str
    content_digest: str
    result_url: str


class IdempotentFormMiddleware:
    """Redirect a repeated submission to the result of the first one, without calling the view.

    A view reports success by a redirect without an error message, or by status 201. This must be
    the last middleware, because it calls the view itself.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self._get_response(request)

    def process_view(
        self, request: HttpRequest, view: _View, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> HttpResponseBase | None:
        if not (token := _get_form_token(request, view)):
            return None
        digests = _compute_hmac(token), _compute_content_digest(request)
        assert request.resolver_match is not None
        # The second request of a double click waits here until the first one is recorded.
        with acquire_named_lock("form", request.user.pk, request.resolver_match.view_name):
            for submission in _get_submissions(_reload_session(request)):
                if (submission.token_digest, submission.content_digest) == digests:
                    message = _(
                        "This form was already sent, so it was not applied again. To repeat it, "
                        "reload the form first."
                    )
                    messages.info(request, str(message))
                    return HttpResponseRedirect(submission.result_url)
            response = view(request, *args, **kwargs)
            if result_url := _get_result_url(request, response):
                _record_submission(request, _Submission(*digests, result_url))
            return response


def _get_form_token(request: HttpRequest, view: _View) -> str | None:
    """Return the masked CSRF token, if `request` is a form submission by a logged-in user.

    A script that sends the unmasked cookie value instead gets None: it is the same in every form.
    """
    if request.method != "POST" or getattr(view, "csrf_exempt", False):
        return None
    token = request.POST.get("csrfmiddlewaretoken", "")
    return token if len(token) == _MASKED_TOKEN_LENGTH and request.user.is_authenticated else None


def _compute_hmac(*parts: object) -> str:
    """Hash `parts` with the secret key, because a field may hold a password."""
    return salted_hmac("senseloom.forms", repr(parts), algorithm="sha256").hexdigest()[:20]


def _compute_content_digest(request: HttpRequest) -> str:
    files = [
        (name, upload.name, _compute_upload_digest(upload))
        for name in request.FILES
        for upload in request.FILES.getlist(name)
    ]
    return _compute_hmac(request.get_full_path(), list(request.POST.lists()), files)


def _compute_upload_digest(upload: UploadedFile[Any]) -> str:
    file: Any = upload.file
    digest = file_digest(file, "sha256").hexdigest()
    upload.seek(0)
    return digest


def _reload_session(request: HttpRequest) -> SessionStore:
    """Return a new copy of the session. `request.session` was loaded before the lock was held."""
    return SessionStore(request.session.session_key)


def _get_submissions(session: SessionStore) -> list[_Submission]:
    return [_Submission(*values) for values in session.get(_SESSION_KEY, ())]


def _get_result_url(request: HttpRequest, response: HttpResponseBase) -> str | None:
    """Return the URL to which a repeated `request` is redirected, or None if it must run again.

    A response with a cookie is not recorded, because a browser discards the first response of a
    double click.
    """
    if response.cookies:
        return None
    if response.status_code == HTTPStatus.CREATED:
        return request.get_full_path()
    if isinstance(response, HttpResponseRedirect) and not _has_error_message(request):
        return response.url
    return None


def _has_error_message(request: HttpRequest) -> bool:
    pending_messages = list(messages.get_messages(request))
    # Iteration consumes the messages. Add them again, which also translates them when stored.
    for message in pending_messages:
        messages.add_message(request, message.level, message.message, message.extra_tags or "")
    return any(message.level >= messages.ERROR for message in pending_messages)


def _record_submission(request: HttpRequest, submission: _Submission) -> None:
    session = _reload_session(request)
    others = [
        other
        for other in _get_submissions(session)
        if other.token_digest != submission.token_digest
    ]
    # There is no key after a logout, and saving would create a new session.
    if session.session_key:
        session[_SESSION_KEY] = [*others, submission][-MAX_RECORDED_SUBMISSIONS:]
        session.save()
