"""The page that lists the installation's encoders and installs the default one."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Member
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from disambig.encoders.registry import DEFAULT_ENCODERS, is_neural_extra_installed
from disambig.services.encoders import start_encoder_install_job
from disambig.services.method_context import describe_missing_encoder, get_encoder_registry


@require_project_role(Role.VIEWER)
def list_encoders(request: HttpRequest, member: Member) -> HttpResponse:
    """List the encoders. A superuser's POST installs the default for the project's language."""
    project = member.project
    if request.method == "POST":
        user = get_authenticated_user(request)
        # Requires a superuser, not a project owner: a model uses server-wide disk and CPU.
        if not user.is_superuser:
            raise PermissionDenied
        return redirect("annotation:job", project.pk, start_encoder_install_job(project, user).pk)
    model_name = get_encoder_registry().get_default_name(project.language)
    default = DEFAULT_ENCODERS[project.language]
    context = {
        "wanted": model_name,
        "megabytes": default.megabytes if model_name == default.name else None,
        "extra": is_neural_extra_installed(),
        "ready": not describe_missing_encoder(project),
        "others": [name for name in get_encoder_registry().names if name != model_name],
    }
    return render(request, "assist/encoders.html", context)
