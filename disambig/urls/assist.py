"""URL patterns for disambiguation, sense induction and distribution, label issues and encoders."""

from django.urls import path

from disambig.views import encoders, label_issues, sense_distribution, sense_induction, text_input

urlpatterns = [
    path("disambiguate/", text_input.disambiguate_pasted_text, name="disambiguate"),
    path("disambiguate/<int:job_id>/", text_input.download_tagged_file, name="tagged_file"),
    path("words/<int:word_id>/discover/", sense_induction.show_sense_induction, name="discover"),
    path(
        "words/<int:word_id>/distribution/",
        sense_distribution.show_sense_distribution,
        name="sense_distribution",
    ),
    path("doubts/", label_issues.list_label_issues, name="doubts"),
    path("encoders/", encoders.list_encoders, name="encoders"),
]
