"""Fixtures and markers shared by the whole test suite."""

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import translation
from hypothesis import settings

from annotation.models import Member
from annotation.services.projects.creation import create_project
from tests.support.files import FileImporter
from tests.support.templates import record_missing_attributes

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that `make test` runs a second time, on PostgreSQL.

    Browser tests run once, because other tests cover their queries.
    """
    for item in items:
        directories = item.path.relative_to(item.config.rootpath).parts
        if "browser" in directories or item.get_closest_marker("one_database"):
            continue
        if (
            "system" in directories
            or hasattr(item.module, "Installation")
            or item.get_closest_marker("django_db")
            or {"db", "transactional_db"} & set(item.fixturenames)
        ):
            item.add_marker("database")


@pytest.fixture(autouse=True)
def check_template_attributes():
    """Fail any test in which a template reads an attribute that its object does not have."""
    with record_missing_attributes() as missing_attributes:
        yield
    assert not missing_attributes, f"Templates read missing attributes: {missing_attributes}"


@pytest.fixture(autouse=True)
def reset_language():
    """The test client leaves the language of its last request active in this thread."""
    yield
    translation.deactivate()


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner")


@pytest.fixture
def project(owner):
    """An empty Chinese project."""
    return create_project("test", "zh", owner)


@pytest.fixture
def member(project, owner):
    return project.members.get(user=owner)


@pytest.fixture
def importer(project, tmp_path):
    """`importer("inventory", rows)` imports `rows` as JSONL, or a string, into `project`."""
    return FileImporter(project.name, tmp_path)


@pytest.fixture
def client_factory(project):
    """`client_factory(role)` returns a client logged in as a new member with `role`.

    If `role` is None, the user is not a member.
    """

    def make_client(role, name=None):
        user = User.objects.create_user(name or f"user{User.objects.count()}")
        client = Client()
        client.user = user
        if role:
            client.member = Member.objects.create(
                project=project, user=user, name=user.username, role=role
            )
        client.force_login(user)
        return client

    return make_client


@pytest.fixture
def owner_client(client, owner, member):
    client.user, client.member = owner, member
    client.force_login(owner)
    return client


@pytest.fixture
def demo_project(owner):
    """The Chinese demo project with its runs, owned by `owner`."""
    from wsdsite.demo import create_demo

    created = create_demo("zh")
    created.members.create(user=owner, name="owner", role=Member.Role.OWNER)
    return created
