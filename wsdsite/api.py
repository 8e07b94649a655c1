"""The root of the HTTP API: routers, exception handlers and the reference page."""

from functools import cached_property
from typing import Any

import orjson
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.errors import ValidationError
from ninja.openapi.docs import DocsBase
from ninja.openapi.schema import OpenAPISchema
from ninja.parser import Parser

from annotation.api import (
    analysers,
    articles,
    collocations,
    compounds,
    dictionary,
    frequencies,
    imports,
    instances,
    jobs,
    projects,
    search,
    similarity,
)
from annotation.api.common import TokenAuth
from annotation.errors import Refusal
from annotation.version import VERSION
from disambig.api import runs, sense_distribution, tagging


class _LocalSwaggerDocs(DocsBase):
    """Swagger UI served from django-ninja's static files. The default page loads a CDN."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        return render(request, "accounts/api.html")


class _StrictJSONParser(Parser):
    """Parse with orjson, which rejects NaN and lone surrogates. No database stores them."""

    def parse_body(self, request: HttpRequest) -> Any:
        return orjson.loads(request.body)


class _CachedSchemaAPI(NinjaAPI):
    @cached_property
    def _schema(self) -> OpenAPISchema:
        return super().get_openapi_schema()

    def get_openapi_schema(self, **_: Any) -> OpenAPISchema:
        """Return the cached schema. django-ninja would rebuild it for every request."""
        return self._schema


api = _CachedSchemaAPI(
    title="Senseloom",
    version=VERSION,
    description="Create a token on the page /tokens/. A call may do what its holder's role may.",
    urls_namespace="api",
    auth=TokenAuth(),
    docs=_LocalSwaggerDocs(),
    parser=_StrictJSONParser(),
)
for module in (
    projects,
    analysers,
    articles,
    imports,
    instances,
    collocations,
    similarity,
    compounds,
    dictionary,
    search,
    frequencies,
    sense_distribution,
    runs,
    tagging,
    jobs,
):
    api.add_router("", module.router)


def _handle_bad_request(request: HttpRequest, error: Any) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


def _handle_validation_error(request: HttpRequest, error: Any) -> HttpResponse:
    details = (
        f"{'.'.join(map(str, field_error['loc']))}: {field_error['msg']}"
        for field_error in error.errors
    )
    return api.create_response(request, {"detail": "; ".join(details)}, status=422)


for exception_class in (Refusal, SuspiciousOperation, MultiPartParserError):
    api.add_exception_handler(exception_class, _handle_bad_request)
api.add_exception_handler(ValidationError, _handle_validation_error)


def get_api_urls() -> Any:
    """Return the API's URLconf, exempt from `LoginRequiredMiddleware` as it uses tokens."""
    patterns, app, namespace = api.urls
    for pattern in patterns:
        if pattern.callback:
            login_not_required(pattern.callback)
    return patterns, app, namespace
