"""URL patterns of this application, relative to a project's URL."""

from disambig.urls import assist, runs

app_name = "disambig"
urlpatterns = [*runs.urlpatterns, *assist.urlpatterns]
