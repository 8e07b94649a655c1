"""The built wheel runs outside the checkout."""

import re
import subprocess
import sys
import urllib.request

import pytest

from tests.support.server import ROOT, Installation


@pytest.mark.one_database
def test_the_wheel_serves_pages_and_the_demo_outside_the_checkout(tmp_path):
    """Only the dependencies come from the test environment."""
    target = tmp_path / "installed"
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    server = Installation(tmp_path / "home", program=[target / "bin" / "senseloom"])
    server.environment["PYTHONPATH"] = str(target)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    server.start("--demo")
    try:
        page = opener.open(server.setup_link).read().decode()
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert {opener.open(server.url + asset).status for asset in assets} == {200}
    finally:
        server.stop()
    assert server.run_json_command("evaluate", "demo-ja", "--method", "svm")["words"] == 4
