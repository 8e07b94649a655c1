"""The root URLconf."""

from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from annotation.views import exports
from wsdsite.api import get_api_urls
from wsdsite.views import (
    accounts,
    errors,
    health,
    invitations,
    passwords,
    project_lifecycle,
    projects,
    setup,
    tokens,
)

urlpatterns = [
    # Patterns are tried in order, so the frequently used tagging routes come first.
    path("p/<int:project_id>/", include("annotation.urls")),
    path("", projects.list_projects, name="projects"),
    path("setup/<str:token>/", setup.create_first_superuser, name="setup"),
    path("join/<str:token>/", invitations.submit_invitation, name="join"),
    path("login/", passwords.ThrottledLoginView.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("password/", passwords.ChangePasswordView.as_view(), name="change_password"),
    path("reset/<uidb64>/<token>/", passwords.ResetPasswordView.as_view(), name="reset_password"),
    path("accounts/", accounts.handle_accounts_page, name="accounts"),
    path("tokens/", tokens.handle_api_tokens_page, name="tokens"),
    path("import-project/", exports.import_project, name="import_project"),
    path("deleted/", project_lifecycle.show_deleted_projects, name="deleted_projects"),
    path(
        "deleted/<int:project_id>/restore/",
        project_lifecycle.submit_project_restore,
        name="restore_project",
    ),
    path("health/", health.check_health, name="health"),
    path("api/v1/", get_api_urls()),
    path("p/<int:project_id>/", projects.show_project_home, name="home"),
    path("p/<int:project_id>/rename/", project_lifecycle.edit_project_name, name="rename_project"),
    path(
        "p/<int:project_id>/delete/",
        project_lifecycle.submit_project_deletion,
        name="delete_project",
    ),
    path("p/<int:project_id>/", include("disambig.urls")),
]
handler500 = errors.handle_server_error
