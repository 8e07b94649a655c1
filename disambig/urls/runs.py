"""URL patterns for the dashboard, runs, predictions and studies."""

from django.urls import path

from disambig.views import compare, dashboard, new_run, prediction, run, studies

urlpatterns = [
    path("runs/", dashboard.show_dashboard, name="dashboard"),
    path("runs/ceiling/", dashboard.show_agreement_row, name="agreement_row"),
    path("runs/new/", new_run.create_run, name="new_run"),
    path("runs/upload/", new_run.upload_answers, name="upload_answers"),
    path("runs/again/<int:run_id>/", new_run.rerun_methods, name="run_again"),
    path("runs/compare/", compare.compare_runs, name="compare"),
    path("runs/<int:run_id>/", run.show_run, name="run"),
    path("runs/<int:run_id>/delete/", run.submit_run_deletion, name="delete_run"),
    path("runs/<int:run_id>/lines/", run.list_run_predictions, name="run_lines"),
    path(
        "runs/<int:run_id>/lines/<int:instance_id>/", prediction.show_prediction, name="prediction"
    ),
    path("runs/studies/", studies.list_studies, name="studies"),
    path("runs/studies/new/<slug:kind>/", studies.create_study, name="new_study"),
    path("runs/studies/<int:study_id>/", studies.show_study, name="study"),
]
