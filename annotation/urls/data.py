"""URL patterns for imports, exports and jobs."""

from django.urls import path

from annotation.views import analysers, exports, imports, jobs

urlpatterns = [
    path("import/", imports.upload_files, name="upload"),
    path("import/<uuid:upload_id>/", imports.preview_import, name="preview"),
    path("import/<int:import_id>/undo/", imports.undo_import, name="undo_import"),
    path("analyser/", analysers.choose_analyser, name="analyser"),
    path("export/", exports.export_data, name="export"),
    path("jobs/<int:job_id>/", jobs.show_job, name="job"),
    path("jobs/<int:job_id>/status/", jobs.get_job_status, name="job_status"),
]
