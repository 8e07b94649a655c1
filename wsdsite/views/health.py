"""The health-check endpoint."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from wsdsite.services.health import run_health_checks


@login_not_required
@never_cache
@require_safe
def check_health(request: HttpRequest) -> JsonResponse:
    """Return the result of each check as JSON, with status 503 if any failed."""
    results = run_health_checks()
    return JsonResponse(results, status=200 if all(results.values()) else 503)
