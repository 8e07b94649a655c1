"""The one-time setup page, which creates the first superuser."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from wsdsite.services.setup_token import is_setup_token_valid, redeem_setup_token
from wsdsite.views.passwords import complete_login


@login_not_required
def create_first_superuser(request: HttpRequest, token: str) -> HttpResponse:
    """Create and log in the first superuser, if `token` is valid."""
    if is_setup_token_valid(token):
        form: UserCreationForm[User] = UserCreationForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/setup.html", {"form": form})
        user = form.save(commit=False)
        if redeem_setup_token(token, user):
            login(request, user)
            return complete_login(request, redirect("projects"), "Created the owner's account")
    return render(request, "accounts/link_closed.html", status=404)
