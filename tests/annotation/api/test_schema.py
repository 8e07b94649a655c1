"""Validate responses to schemathesis-generated requests against the OpenAPI schema."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from annotation.services.accounts.api_tokens import create_token
from tests.support.files import make_instance_row
from wsdsite.api import api

MAX_EXAMPLES = 8
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def api_schema(project, importer, settings):
    settings.ALLOWED_HOSTS = ["localhost"]
    importer(
        "instances",
        [make_instance_row("工地缺少[材料]", "stuff"), make_instance_row("整理[材料]", "papers")],
    )
    # Like Django's test client, keep these signals from closing the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


OPERATIONS = [
    (method, path)
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in methods
]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_responses_conform_to_the_schema(api_schema, project, owner, method, path, mode):
    headers = {"Authorization": f"Bearer {create_token(owner, 'test')}"}
    existing_ids = {
        "project_id": project.pk,
        "instance_id": project.instances.first().pk,
        "word_id": project.words.first().pk,
    }

    @settings(
        max_examples=MAX_EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(api_schema[path][method].as_strategy(generation_mode=mode))
    def check_case(case):
        for name in existing_ids.keys() & (case.path_parameters or {}).keys():
            case.path_parameters[name] = existing_ids[name]
        case.call_and_validate(headers=headers, checks=CHECKS)

    check_case()
