"""Views, API operations and commands call services: they build no queries and define no forms."""

import ast
from pathlib import Path

import pytest
from django.apps import apps

ROOT = Path(__file__).parents[1]
APPS = ("annotation", "disambig", "wsdsite")
ENTRY_POINT_PACKAGES = ("views", "api", "management")

MANAGER_NAMES = {"objects", "with_deleted", "_default_manager", "_base_manager"}
ORM_METHODS = {
    "aggregate", "alias", "annotate", "atomic", "bulk_create", "bulk_update", "defer", "distinct",
    "earliest", "exclude", "filter", "first", "get_or_create", "in_bulk", "last", "latest", "only",
    "order_by", "prefetch_related", "raw", "refresh_from_db", "select_for_update", "select_related",
    "update_or_create", "values_list",
}  # fmt: skip
# Dictionaries, paths and forms have these methods too, so only calls on a related manager count.
RELATED_MANAGER_METHODS = {"all", "count", "create", "delete", "exists", "get", "update", "values"}
RELATED_MANAGER_NAMES = {
    relation.get_accessor_name()
    for model in apps.get_models()
    for relation in model._meta.related_objects
    if relation.multiple
}
ORM_TYPES = {"Manager", "Model", "QuerySet"}
FORM_BASE_SUFFIXES = ("Form", "FormSet")


def is_query_import(node):
    """Return whether `node` imports a query expression or `transaction`, and not just a type."""
    if not isinstance(node, ast.ImportFrom):
        return False
    names = {alias.name for alias in node.names}
    if node.module == "django.db":
        return bool(names & {"models", "transaction"})
    return (node.module or "").startswith("django.db.models") and bool(names - ORM_TYPES)


def is_query_call(node):
    match node:
        case ast.Call(func=ast.Attribute(attr=method)) if method in ORM_METHODS:
            return True
        case ast.Call(func=ast.Attribute(attr=method, value=ast.Attribute(attr=manager))):
            if method == "values" and not node.args:
                return False
            return method in RELATED_MANAGER_METHODS and manager in RELATED_MANAGER_NAMES
        case ast.Call(func=ast.Attribute(attr="count"), args=[]):
            return True
    return False


def find_query_lines(source):
    """Return the numbers of the lines of `source` that use the ORM."""
    nodes = list(ast.walk(ast.parse(source)))
    # `Model.objects.filter_visible(member)` is the permission check of a look-up.
    permitted_managers = {
        node.value
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr == "filter_visible"
    }
    manager_nodes = {
        node for node in nodes if isinstance(node, ast.Attribute) and node.attr in MANAGER_NAMES
    }
    query_nodes = {node for node in nodes if is_query_import(node) or is_query_call(node)}
    return sorted({node.lineno for node in query_nodes | (manager_nodes - permitted_managers)})


def find_form_lines(source):
    """Return the numbers of the lines of `source` that start a form class."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ClassDef)
        and any(
            ast.unparse(base).partition("[")[0].endswith(FORM_BASE_SUFFIXES) for base in node.bases
        )
    ]


def list_violations(app, find_lines):
    paths = [
        path for package in ENTRY_POINT_PACKAGES for path in (ROOT / app / package).rglob("*.py")
    ]
    assert paths
    return [
        f"{path.relative_to(ROOT)}:{line_number}"
        for path in sorted(paths)
        for line_number in find_lines(path.read_text(encoding="utf-8"))
    ]


@pytest.mark.parametrize("app", APPS)
def test_entry_points_build_no_queries(app):
    assert list_violations(app, find_query_lines) == []


@pytest.mark.parametrize("app", APPS)
def test_entry_points_define_no_forms(app):
    assert list_violations(app, find_form_lines) == []


@pytest.mark.parametrize(
    "source",
    [
        "Word.objects",
        "words.filter(key=key)",
        "Job.objects.filter_visible(member).order_by('pk')",
        "project.members.exists()",
        "word.senses.all()",
        "word.entries.values('pk')",
        "get_review_queue(member).count()",
        "from django.db import transaction",
        "from django.db.models import Q, QuerySet",
    ],
)
def test_query_is_detected(source):
    assert find_query_lines(source) == [1]


@pytest.mark.parametrize(
    "source",
    [
        "get_object_or_404(member.project.words, pk=pk)",
        "get_object_or_404(Job.objects.filter_visible(member), pk=pk)",
        "path.exists()",
        "text.count(',')",
        "snapshot.words.values()",
        "from django.db.models import QuerySet",
    ],
)
def test_lookups_and_similar_method_names_are_not_queries(source):
    assert find_query_lines(source) == []


@pytest.mark.parametrize(
    ("base", "expected"),
    [("forms.Form", [1]), ("ModelForm[Project]", [1]), ("OperationForm", [1]), ("FormView", [])],
)
def test_form_is_detected_by_its_base_class(base, expected):
    assert find_form_lines(f"class Example({base}): pass") == expected
