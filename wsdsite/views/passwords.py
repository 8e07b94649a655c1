"""Views for login, password change and password reset."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse_lazy

from annotation.core.i18n import make_message as _
from annotation.services.accounts.login_throttling import (
    make_device_cookie,
)
from annotation.views.decorators import get_authenticated_user
from wsdsite.forms import DEVICE_COOKIE_NAME, ThrottledLoginForm, ThrottledPasswordChangeForm
from wsdsite.proxy import get_client_ip
from wsdsite.services.accounts import find_account
from wsdsite.services.api_tokens import revoke_all_api_tokens

logger = logging.getLogger(__name__)


def complete_login(request: HttpRequest, response: HttpResponse, event: str) -> HttpResponse:
    """Log the authentication `event`, and set the device cookie on `response`.

    Login throttling uses the cookie to recognise a known browser.
    """
    user = get_authenticated_user(request)
    logger.info("%s: user %r, from %s", event, user.username, get_client_ip(request))
    response.set_cookie(
        DEVICE_COOKIE_NAME,
        make_device_cookie(user),
        max_age=timedelta(days=365),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


class ThrottledLoginView(auth.LoginView):
    """The login page, which responds with status 429 after too many failed attempts."""

    template_name = "accounts/login.html"
    form_class = ThrottledLoginForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return complete_login(self.request, super().form_valid(form), "Logged in")

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        is_throttled = form.has_error("__all__", "limited")
        username = form.cleaned_data.get("username", "")
        logger.warning(
            "Login %s: user %s, from %s",
            "limited" if is_throttled else "failed",
            # An unknown username may be a password typed into the wrong field.
            repr(username) if find_account(username) else "unknown",
            get_client_ip(self.request),
        )
        response = super().form_invalid(form)
        response.status_code = 429 if is_throttled else 200
        return response


class ChangePasswordView(auth.PasswordChangeView):
    """Change the user's password. Attempts at the old password are throttled."""

    template_name = "accounts/password.html"
    form_class = ThrottledPasswordChangeForm
    success_url = reverse_lazy("projects")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def form_valid(self, form: Any) -> HttpResponse:
        messages.info(self.request, str(_("Your password is changed.")))
        return complete_login(self.request, super().form_valid(form), "Changed their password")


class ResetPasswordView(auth.PasswordResetConfirmView):
    """Set a new password through a reset link, and revoke the user's API tokens."""

    template_name = "accounts/reset.html"
    post_reset_login = True
    success_url = reverse_lazy("projects")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        # Anyone who knew the old password may have created API tokens.
        revoke_all_api_tokens(form.user)
        return complete_login(self.request, super().form_valid(form), "Reset their password")

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        if not self.validlink:
            return render(self.request, "accounts/link_closed.html", status=404)
        return super().render_to_response(context, **options)
