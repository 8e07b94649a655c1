"""Fixtures that provide populated deployments for the system tests."""

import os

import pytest

from tests.support.server import Installation
from tests.system.deployments import Deployment, populate_installation


def skip_or_fail(requirement):
    """Skip the test because `requirement` is unavailable, or fail it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This needs {requirement}")


@pytest.fixture(scope="session")
def template_installation(tmp_path_factory):
    if os.name != "posix":
        skip_or_fail("process groups")
    return populate_installation(Installation(tmp_path_factory.mktemp("lab")))


@pytest.fixture
def deployment_factory():
    """Create deployments. Teardown kills their processes and checks logs for tracebacks."""
    deployments = []

    def make_deployment(data_directory, database=None):
        deployments.append(Deployment(data_directory, database=database))
        return deployments[-1]

    yield make_deployment
    for created in deployments:
        created.close()
    for created in deployments:
        assert not created.log_file.exists() or "Traceback" not in created.log, created.log


@pytest.fixture
def deployment(template_installation, deployment_factory, tmp_path):
    return deployment_factory(template_installation.copy_to(tmp_path / "lab").data_directory)
