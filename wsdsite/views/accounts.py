"""The account administration page, for superusers."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotation.errors import Refusal
from annotation.views.decorators import get_authenticated_user
from annotation.views.params import paginate_items
from wsdsite.forms import AccountActionForm
from wsdsite.services.accounts import (
    list_other_accounts,
    make_password_reset_path,
    set_account_active,
)


@never_cache
def handle_accounts_page(request: HttpRequest) -> HttpResponse:
    """List the other accounts, and deactivate, reactivate or make a reset link for one."""
    user = get_authenticated_user(request)
    if not user.is_superuser:
        raise PermissionDenied
    other_users = list_other_accounts(user)
    context: dict[str, object] = {"page": paginate_items(request, other_users)}
    if (form := AccountActionForm(request.POST)).is_valid():
        account = get_object_or_404(other_users, pk=form.cleaned_data["account"])
        if (action := form.cleaned_data["action"]) != "reset":
            set_account_active(account, action == "reopen")
            return redirect(request.get_full_path())
        try:
            context |= {
                "account": account,
                "link": request.build_absolute_uri(make_password_reset_path(account)),
            }
        except Refusal as refusal:
            messages.error(request, str(refusal))
    return render(request, "accounts/list.html", context)
