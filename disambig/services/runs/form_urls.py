"""Build the URLs of the run, upload and study forms, initialised with earlier values."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse


def build_run_form_query(
    methods: Sequence[tuple[str, Mapping[str, Any]]], protocol: Mapping[str, Any]
) -> str:
    """Return the run form's query string for `methods`, (name, settings) pairs, and `protocol`."""
    query: dict[str, Any] = {"methods": [name for name, _ in methods]}
    for name, settings in methods:
        query |= {f"{name}.{key}": value for key, value in settings.items() if value is not None}
    return urlencode(query | _drop_empty_values(protocol), doseq=True)


def build_run_form_url(project_id: int, arguments: Mapping[str, Any]) -> str:
    """Return the URL of the run form for the `arguments` of an evaluation job."""
    return f"{reverse('disambig:new_run', args=[project_id])}?{build_run_form_query(**arguments)}"


def build_upload_form_url(project_id: int, arguments: Mapping[str, Any]) -> str:
    """Return the URL of the answer file form for the `arguments` of a scoring job."""
    protocol = arguments["protocol"]
    query = {
        "system": arguments["system"],
        "all_gold": bool(protocol.get("folds")),
        "include_monosemous": protocol.get("include_monosemous"),
    }
    return reverse("disambig:upload_answers", args=[project_id], query=_drop_empty_values(query))


def build_study_form_url(project_id: int, arguments: Mapping[str, Any]) -> str:
    """Return the URL of the study form for the `arguments` of a study job."""
    request = arguments["request"]
    query = {name: request[name] for name in ("methods", "training_only")} | request["protocol"]
    for name in request["methods"]:
        query |= {f"{name}.{key}": ", ".join(values) for key, values in request["grid"].items()}
    return reverse(
        "disambig:new_study", args=[project_id, request["kind"]], query=_drop_empty_values(query)
    )


def _drop_empty_values(query: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in query.items() if value}
