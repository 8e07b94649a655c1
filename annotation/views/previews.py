"""The page that previews an action and asks for confirmation."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def is_confirmed(request: HttpRequest) -> bool:
    """Return whether `request` was posted from the page of `render_preview`."""
    return "confirmed" in request.POST


def render_preview(
    request: HttpRequest, summary: str, effects: Sequence[str], cancel_url: str
) -> HttpResponse:
    """Render `summary` and `effects` in a form that repeats `request` as confirmed."""
    fields = [item for item in request.POST.items() if item[0] != "csrfmiddlewaretoken"]
    context = {"summary": summary, "effects": effects, "fields": fields, "cancel_url": cancel_url}
    return render(request, "team/preview.html", context)
