"""Build the URL of the import form, initialised with earlier values."""

from collections.abc import Mapping
from typing import Any

from django.urls import reverse


def build_import_form_url(project_id: int, arguments: Mapping[str, Any]) -> str:
    """Return the URL of the upload form for the `arguments` of a preview or import job."""
    query = {"kind": arguments["options"]["kind"]}
    return reverse("annotation:upload", args=[project_id], query=query)
