"""Forms of the site-wide pages: projects, accounts, API tokens and passwords."""

from contextlib import AbstractContextManager
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from annotation.core.i18n import make_message as _
from annotation.services.accounts.login_throttling import TooManyAttempts, limit_password_attempts
from annotation.services.projects.names import MAX_NAME_LENGTH
from annotation.text.languages import LANGUAGES
from wsdsite.proxy import get_client_ip

DEVICE_COOKIE_NAME = "senseloom_browser"


class ProjectForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)
    language = forms.ChoiceField(
        label=_("Language"), choices={code: kind.title for code, kind in LANGUAGES.items()}
    )


class ProjectRenameForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)


class AccountActionForm(forms.Form):
    account = forms.IntegerField()
    action = forms.ChoiceField(choices=[(name, name) for name in ("reset", "close", "reopen")])


class TokenForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        widget=forms.TextInput({"placeholder": _("My notebook")}),
    )


class RevokeTokenForm(forms.Form):
    revoke = forms.IntegerField()


def _limit_password_attempt(request: HttpRequest, username: str) -> AbstractContextManager[None]:
    device_cookie = request.COOKIES.get(DEVICE_COOKIE_NAME, "")
    return limit_password_attempts(username, get_client_ip(request), device_cookie)


class ThrottledLoginForm(AuthenticationForm):
    """Fails with the error code "limited" after too many wrong passwords."""

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        try:
            with _limit_password_attempt(self.request, self.cleaned_data["username"]):
                return super().clean()
        except TooManyAttempts as refusal:
            raise ValidationError(str(refusal), code="limited") from None


class ThrottledPasswordChangeForm(PasswordChangeForm):
    """Counts a wrong old password towards the same limits as a failed login."""

    def __init__(self, request: HttpRequest, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._request = request

    def clean_old_password(self) -> str:
        try:
            with _limit_password_attempt(self._request, self.user.get_username()):
                return super().clean_old_password()
        except TooManyAttempts as refusal:
            raise ValidationError(str(refusal)) from None
