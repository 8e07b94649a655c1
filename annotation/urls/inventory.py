"""URL patterns for words and senses."""

from django.urls import path

from annotation.views import compounds, inventory, word_pages, words

urlpatterns = [
    path("words/", words.list_words, name="words"),
    path("words/find/", words.start_instance_search, name="find"),
    path("words/compounds/", compounds.show_compounds, name="compounds"),
    path("words/compounds/include/", compounds.submit_compounds, name="include_compounds"),
    path("words/<int:word_id>/", words.show_word, name="word"),
    path("words/<int:word_id>/overview/", word_pages.show_word_overview, name="word_overview"),
    path("words/page/", word_pages.show_word_page, name="word_page"),
    path("words/new/", inventory.create_word, name="new_word"),
    path("words/<int:word_id>/edit/", inventory.edit_word, name="edit_word"),
    path("senses/<int:sense_id>/", inventory.edit_sense, name="edit_sense"),
    path("senses/<int:sense_id>/change/", inventory.submit_sense_action, name="change_sense"),
]
