"""Disambiguation inside the real server's request threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.files import write_file
from tests.system.deployments import generate_instance_rows


@pytest.mark.one_database
def test_fitting_a_large_word_does_not_overflow_a_request_threads_stack(deployment):
    """OpenBLAS inverts a matrix of this size recursively, with large stack frames."""
    path = write_file(
        deployment.data_directory / "more.jsonl", generate_instance_rows(1500, "more")
    )
    assert deployment.run_command("import_data", "lab", path, "--as", "instances").returncode == 0
    deployment.start("--no-worker")

    def request_senses(method_name):
        with deployment.make_client() as owner:
            body = {"text": "工地缺少建筑材料。", "method": method_name}
            response = owner.post("/api/v1/projects/1/disambiguate", json=body)
        return [(answer["lemma"], sorted(answer["scores"])) for answer in response.json()]

    with ThreadPoolExecutor(4) as executor:
        results = list(executor.map(request_senses, ["auto", "features"] * 10))
    assert results == [[("材料", ["papers", "stuff"])]] * 20
