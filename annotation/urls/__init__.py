"""URL patterns of the pages under one project."""

from annotation.urls import collocations, data, dictionary, inventory, search, tagging

app_name = "annotation"
urlpatterns = [
    *tagging.urlpatterns,
    *collocations.urlpatterns,
    *dictionary.urlpatterns,
    *data.urlpatterns,
    *inventory.urlpatterns,
    *search.urlpatterns,
]
