"""URL patterns for corpus search."""

from django.urls import path

from annotation.views import frequencies, search

urlpatterns = [
    path("frequencies/", frequencies.list_frequencies, name="frequencies"),
    path("search/", search.show_search, name="search"),
    path("search/lines.<format>", search.download_search, name="search_download"),
    path("search/act/", search.submit_search_action, name="search_action"),
]
