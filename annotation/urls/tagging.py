"""URL patterns for labelling, review and team management."""

from django.urls import path

from annotation.views import articles, concordance, review, tagging, team

urlpatterns = [
    path("labels/", tagging.submit_labels, name="labels"),
    path("tag/queue/", tagging.fetch_queue_items, name="queue"),
    path("tag/", tagging.show_tagging_page, name="tag"),
    path("articles/", articles.list_articles, name="articles"),
    path("articles/<int:document_id>/", articles.show_article, name="article"),
    path("articles/<int:document_id>/find/", articles.find_in_article, name="find_in_article"),
    path("articles/<int:document_id>/span/", articles.save_span, name="save_span"),
    path("concordance/<int:word_id>/", concordance.show_concordance, name="concordance"),
    path(
        "concordance/<int:word_id>/lines/",
        concordance.list_concordance_lines,
        name="concordance_lines",
    ),
    path("instances/<int:instance_id>/", review.show_instance, name="instance"),
    path("instances/<int:instance_id>/act/", review.submit_instance_action, name="instance_action"),
    path(
        "instances/<int:instance_id>/context/",
        tagging.get_instance_context,
        name="instance_context",
    ),
    path(
        "instances/<int:instance_id>/remove/",
        articles.submit_instance_removal,
        name="remove_instance",
    ),
    path("review/", review.show_review_queue, name="review"),
    path("review/items/", review.list_review_items, name="review_items"),
    path("review/decisions/", review.submit_decisions, name="review_decisions"),
    path("agreement/", review.show_agreement, name="agreement"),
    path("team/", team.show_team, name="team"),
    path("team/plan/", team.submit_plan, name="plan"),
    path("team/people/", team.submit_member_action, name="people"),
    path("team/settings/", team.update_settings, name="team_settings"),
]
