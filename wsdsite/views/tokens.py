"""The page for a user's API tokens."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotation.services.accounts.api_tokens import create_token
from annotation.views.decorators import get_authenticated_user
from wsdsite.forms import RevokeTokenForm, TokenForm
from wsdsite.services.api_tokens import list_api_tokens, revoke_api_token


@never_cache
def handle_api_tokens_page(request: HttpRequest) -> HttpResponse:
    """List, create and revoke the user's API tokens. A new secret is shown only once."""
    user = get_authenticated_user(request)
    if (revoke_form := RevokeTokenForm(request.POST)).is_valid():
        revoke_api_token(user, revoke_form.cleaned_data["revoke"])
        return redirect("tokens")
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        secret = create_token(user, form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": list_api_tokens(user)}
    status = HTTPStatus.CREATED if secret else HTTPStatus.OK
    return render(request, "accounts/tokens.html", context, status=status)
