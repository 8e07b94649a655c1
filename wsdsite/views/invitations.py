"""Accept an invitation to a project, with a new or an existing account."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotation.errors import Refusal
from annotation.services.projects import members
from annotation.views.decorators import get_authenticated_user
from wsdsite.services.accounts import join_project
from wsdsite.views.passwords import complete_login


@never_cache
@login_not_required
def submit_invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Add the user to the project of invitation `token`, creating an account if needed."""
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    is_authenticated = request.user.is_authenticated
    try:
        invitation = members.get_invitation_by_token(token)
        if request.method != "POST" or not (is_authenticated or form.is_valid()):
            return render(request, "team/join.html", {"form": form, "invitation": invitation})
        # Hash the password outside the transaction, because hashing is slow.
        user = get_authenticated_user(request) if is_authenticated else form.save(commit=False)
        join_project(invitation, user)
    except Refusal:
        return render(request, "accounts/link_closed.html", status=404)
    if is_authenticated:
        return redirect("home", invitation.project_id)
    login(request, user)
    return complete_login(request, redirect("home", invitation.project_id), "Created an account")
