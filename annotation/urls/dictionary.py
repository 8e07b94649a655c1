"""URL patterns for the entry editor."""

from django.urls import path

from annotation.views import entry_editor

urlpatterns = [
    path("collocations/<int:word_id>/entry/", entry_editor.show_entry, name="entry"),
    path("collocations/<int:word_id>/entry/save/", entry_editor.save_entry),
    path("collocations/<int:word_id>/entry/preview/", entry_editor.preview_entry),
    path("collocations/<int:word_id>/entry/draft/", entry_editor.draft_entry),
    path("collocations/<int:word_id>/entry/comments/", entry_editor.add_comment),
    path("collocations/<int:word_id>/entry/examples/", entry_editor.list_examples),
]
