"""Check every page and API operation against the permission matrix."""

import io
import re
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson
import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import resolve

from annotation.models import Member, Project, Suggestion
from annotation.models.counters import Derived
from annotation.models.projects import Invitation
from annotation.services.accounts.api_tokens import create_token
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.exporting.registry import Export
from annotation.services.projects.creation import create_project
from annotation.services.projects.soft_deletion import delete_project
from tests.access import permission_matrix
from tests.access.permission_matrix import ALL_RULES, API_RULES, MEMBERS, PAGE_RULES, AccessRule
from tests.access.routes import iter_routes
from tests.access.sample_project import build_sample_project
from tests.support.server import PASSWORD
from wsdsite.api import api
from wsdsite.services.setup_token import get_setup_path

pytestmark = pytest.mark.one_database

PROJECT_MARKER, OTHER_PROJECT_MARKER = "oursecret", "theirsecret"
_OPAQUE_ID_NAMESPACES = {
    "instance": "instance",
    "added_instance": "instance",
    "decided": "instance",
    "document": "document",
    "sentence": "sentence",
}
EXPECTED_CSP = {
    "default-src 'self'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "img-src 'self' data:",
    "object-src 'none'",
}


class RequestResult(NamedTuple):
    status: int
    text: str
    has_changed_data: bool
    succeeded: bool


class AccessTestSite:
    """Two projects and their users. Every request is rolled back."""

    def __init__(self, directory):
        setup_token = get_setup_path().split("/")[2]
        usernames = sorted(permission_matrix.USERS)
        self.users = {name: User.objects.create_user(name, password=PASSWORD) for name in usernames}
        User.objects.filter(username="admin").update(is_superuser=True)
        self.ids = self._build_projects("owner", directory, PROJECT_MARKER) | {"setup": setup_token}
        self.other_project_ids = self._build_projects("outsider", directory, OTHER_PROJECT_MARKER)
        for name in MEMBERS - {"owner"}:
            for project in ("project", "deleted"):
                role, user = Member.Role[name.upper()], self.users[name]
                Member.objects.create(project_id=self.ids[project], user=user, name=name, role=role)
        self.ids["link"] = Invitation.objects.get(pk=self.ids["invitation"]).token
        self.ids["account"] = self.users["viewer"].pk
        self.archive = io.BytesIO()
        empty_project = create_project("empty", "zh", self.users["owner"])
        Export(empty_project, "project", "archive", empty_project.members.get()).write(self.archive)
        self.sessions, self.tokens = {}, {}
        for name, user in self.users.items():
            (client := Client()).force_login(user)
            self.sessions[name] = client.session.session_key
            self.tokens[name] = create_token(user, "test")
        self.users["owner"].api_tokens.model.objects.update(used_on=empty_project.created_at.date())
        # A GET request may recompute derived rows and suggestions, so they are not tracked.
        tracked_models = (m for m in apps.get_models() if not issubclass(m, Derived | Suggestion))
        self.initial_rows = {
            model._meta.db_table: fetch_table_rows(model._meta.db_table) for model in tracked_models
        }
        self.client = Client()

    def _build_projects(self, name, directory, marker):
        deleted = create_project(f"old{marker}", "zh", self.users[name])
        delete_project(deleted, None)
        return build_sample_project(self.users[name], directory, marker) | {"deleted": deleted.pk}

    def send_request(self, rule, username, **ids):
        ids = self.ids | {"user": self.users[username].pk if username in self.users else 0} | ids
        if username == "annotator":
            ids |= {
                name: OpaqueIdCodec(namespace).encode_id(ids[name])
                for name, namespace in _OPAQUE_ID_NAMESPACES.items()
            }
        url, headers = rule.url.format(**ids), {}
        self.client.cookies.clear()
        if username in self.users and url.startswith("/api/"):
            headers["Authorization"] = f"Bearer {self.tokens[username]}"
        elif username in self.users:
            self.client.cookies["senseloom_session"] = self.sessions[username]
        statements = []

        def record_statement(execute, sql, *arguments):
            statements.append(sql)
            return execute(sql, *arguments)

        with transaction.atomic(), connection.execute_wrapper(record_statement):
            if rule.form is not None:
                response = self.client.post(
                    url, self._fill_placeholders(rule.form, ids), headers=headers
                )
            else:
                body = (
                    b""
                    if rule.json is None
                    else orjson.dumps(self._fill_placeholders(rule.json, ids))
                )
                response = self.client.generic(
                    rule.method, url, body, "application/json", headers=headers
                )
            text = response.getvalue().decode(errors="replace")
            write_sql = " ".join(sql for sql in statements if not sql.startswith("SELECT"))
            # Bulk writes bypass the execute wrapper, but always add events.
            written_tables = {"annotation_event", *re.findall(r"\w+", write_sql)} & set(
                self.initial_rows
            )
            changed = any(
                fetch_table_rows(name) != self.initial_rows[name] for name in written_tables
            )
            transaction.set_rollback(True)
        assert set(response["Content-Security-Policy"].split("; ")) == EXPECTED_CSP, url
        status, location = response.status_code, response.get("Location", "")
        is_accepted = status < 300 or (
            status == 302 and rule.method != "GET" and "login" not in location
        )
        # Without a worker, the health check responds with 503.
        is_accepted |= url == "/health/" and status == 503
        return RequestResult(status, text, changed, changed if rule.writes else is_accepted)

    def _fill_placeholders(self, value, ids):
        if isinstance(value, dict):
            return {key: self._fill_placeholders(item, ids) for key, item in value.items()}
        if isinstance(value, list):
            return [self._fill_placeholders(item, ids) for item in value]
        if value is permission_matrix.TEXT_FILE:
            return SimpleUploadedFile("a.txt", "他打电话。".encode())
        if value is permission_matrix.ARCHIVE_FILE:
            return SimpleUploadedFile("a.zip", self.archive.getvalue())
        placeholder = re.fullmatch(r"{(\w+)}", value) if isinstance(value, str) else None
        return ids[placeholder[1]] if placeholder else value


def fetch_table_rows(table_name):
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT * FROM "{table_name}" ORDER BY 1')
        return cursor.fetchall()


@pytest.fixture(scope="module")
def module_site(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock(), transaction.atomic():
        yield AccessTestSite(tmp_path_factory.mktemp("world"))
        transaction.set_rollback(True)


@pytest.fixture
def site(module_site, db):
    return module_site


def resolve_route(rule, site):
    return resolve(urlsplit(rule.url.format(**site.ids)).path).route


def test_matrix_covers_every_route_and_api_operation(site):
    assert {resolve_route(rule, site) for rule in ALL_RULES} == set(iter_routes())
    operations = {
        (method.upper(), path.replace("{", "<").replace("}", ">")[1:])
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert operations <= {(rule.method, resolve_route(rule, site)) for rule in API_RULES}


def test_each_request_succeeds_only_for_its_allowed_users(site):
    violations = []
    for rule in ALL_RULES:
        for username in sorted(permission_matrix.ANYONE):
            result = site.send_request(rule, username)
            # An invitation shows its project's name, and the account list shows usernames.
            may_show_markers = "{link}" in rule.url or (rule.url, username) == (
                "/accounts/",
                "admin",
            )
            forbidden_markers = [PROJECT_MARKER] * (username not in MEMBERS) + [
                OTHER_PROJECT_MARKER
            ] * (username != "outsider")
            if (
                result.succeeded != (username in rule.allowed)
                or (result.has_changed_data and not result.succeeded)
                or (
                    not may_show_markers
                    and any(marker in result.text for marker in forbidden_markers)
                )
            ):
                violations.append(
                    (
                        rule.method,
                        rule.url,
                        rule.form,
                        username,
                        result.status,
                        result.has_changed_data,
                    )
                )
    assert not violations, "\n".join(map(str, violations))


def test_unlisted_http_methods_change_no_data_and_grant_no_access(site):
    by_route = {}
    for rule in ALL_RULES:
        by_route.setdefault(resolve_route(rule, site), []).append(rule)
    violations = []
    for rules in by_route.values():
        allowed_users = set().union(*(rule.allowed for rule in rules))
        denied_users = sorted(
            permission_matrix.ANYONE - allowed_users,
            key=lambda username: (username not in MEMBERS, username),
        )[:1]
        for method in {"GET", "POST", "DELETE"} - {rule.method for rule in rules}:
            for username in ("owner", *denied_users):
                result = site.send_request(
                    AccessRule(method, rules[0].url, allowed_users), username
                )
                # The tagging page leases instances with any HTTP method.
                changed = result.has_changed_data and not rules[0].url.endswith("/tag/")
                if changed or (result.succeeded and username not in allowed_users):
                    violations.append((method, rules[0].url, username, result.status))
    assert not violations, "\n".join(map(str, violations))


def test_ids_from_another_project_grant_no_access(site):
    violations = []
    for rule in ALL_RULES:
        placeholders = set(re.findall(r"{(\w+)}", repr(rule))) & set(site.other_project_ids) - {
            "project",
            "entry",  # a request body, not an id
        }
        for swapped in {frozenset([name]) for name in placeholders} | (
            {frozenset(placeholders)} - {frozenset()}
        ):
            result = site.send_request(
                rule, "owner", **{name: site.other_project_ids[name] for name in swapped}
            )
            in_path = any(f"{{{name}}}" in urlsplit(rule.url).path for name in swapped)
            if (
                result.has_changed_data
                or OTHER_PROJECT_MARKER in result.text
                or (in_path and result.status < 300)
            ):
                violations.append((rule.method, rule.url, rule.form, set(swapped), result.status))
    assert not violations, "\n".join(map(str, violations))


def test_project_returns_404_to_non_members_and_after_deletion(site):
    project_rules = [rule for rule in (*PAGE_RULES, *API_RULES) if "{project}" in rule.url]
    assert {site.send_request(rule, "outsider").status for rule in project_rules} == {404}
    delete_project(Project.objects.get(pk=site.ids["project"]), None)
    assert {site.send_request(rule, "owner").status for rule in project_rules} == {404}
    for rule in ALL_RULES:
        if rule.method == "GET" and "deleted" not in rule.url and rule.url != "/tokens/":
            assert f"news{PROJECT_MARKER}" not in site.send_request(rule, "owner").text, rule.url
