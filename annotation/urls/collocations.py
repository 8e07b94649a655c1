"""URL patterns for collocation curation and the dictionary."""

from django.urls import path

from annotation.views import collocations, curation, dictionary, sketches

urlpatterns = [
    path("collocations/", collocations.list_collocation_words, name="collocations"),
    path("collocations/decisions/", curation.submit_decisions, name="decisions"),
    path("collocations/test-split/", collocations.submit_test_split, name="test_split"),
    path("collocations/dictionary/", dictionary.show_dictionary, name="dictionary"),
    path(
        "collocations/dictionary.<format>",
        dictionary.download_dictionary,
        name="dictionary_download",
    ),
    path("collocations/sketch/", sketches.show_sketch, name="sketch"),
    path("collocations/sketch/lines/", sketches.list_collocation_lines, name="collocation_lines"),
    path("collocations/similar/", sketches.list_similar_words, name="similar_words"),
    path("collocations/precision/", dictionary.show_precision, name="collocation_precision"),
    path(
        "collocations/<int:word_id>/", collocations.show_word_collocations, name="word_collocations"
    ),
    path("collocations/<int:word_id>/senses/", curation.create_sense, name="curation_senses"),
    path("collocations/<int:word_id>/candidates/", curation.list_candidates, name="candidates"),
    path(
        "collocations/<int:word_id>/standing/",
        curation.get_dictionary_status,
        name="collocation_standing",
    ),
    path(
        "collocations/<int:word_id>/evidence/",
        curation.get_collocation_evidence,
        name="collocation_evidence",
    ),
    path(
        "collocations/<int:word_id>/typed/",
        curation.parse_typed_collocation,
        name="typed_collocation",
    ),
]
