"""Change a project's settings for suggestions and check items."""

from annotation.models import Project


def update_project_settings(
    project: Project, show_suggestions: bool, suggest_on_test: bool, check_every: int
) -> None:
    """Save only these settings, so that a concurrent plan or rename is not overwritten."""
    project.show_suggestions = show_suggestions
    project.suggest_on_test = suggest_on_test
    project.check_every = check_every
    project.save(update_fields=["show_suggestions", "suggest_on_test", "check_every"])
