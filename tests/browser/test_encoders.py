"""The download of an encoder from the Encoders page, with the real worker and a real model."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.assistance import SMALL_MODEL, model_directory

__all__ = ["model_directory"]
# `model_directory` skips these tests where the model cannot be downloaded.
pytestmark = pytest.mark.usefixtures("model_directory")


@pytest.fixture
def hub_cache(tmp_path):
    return tmp_path / "hub"


@pytest.fixture
def server(demo_installation, tmp_path, hub_cache, request):
    """The demo, with an empty model cache and `SMALL_MODEL` as the Chinese default, not yet added.

    An indirect parameter holds further environment variables.
    """
    installation = demo_installation.copy_to(tmp_path / "home")
    installation.environment |= {"HF_HUB_CACHE": str(hub_cache), **getattr(request, "param", {})}
    index_path = installation.data_directory / "encoders" / "models.json"
    index_path.parent.mkdir(exist_ok=True)
    index_path.write_text(json.dumps({"folders": {}, "chosen": {"zh": SMALL_MODEL}}))
    yield installation.start()
    installation.stop()
    assert "Traceback" not in installation.log, installation.log


def test_downloaded_encoder_tags_pasted_text(page, hub_cache):
    paste_url = f"{page.url}disambiguate/"
    page.goto(paste_url)
    page.get_by_role("link", name="How to get one").click()
    expect(page.get_by_role("heading", name=SMALL_MODEL)).to_be_visible()
    page.get_by_role("button", name="Download it").click()
    expect(page.get_by_text("Ready. Suggestions")).to_be_visible(timeout=180_000)
    assert len(list(hub_cache.glob("*/snapshots/*/model.safetensors"))) == 1
    page.goto(paste_url)
    expect(page.get_by_role("link", name="How to get one")).to_have_count(0)
    page.get_by_label("Text", exact=True).fill("工地缺少材料。")
    page.get_by_role("button", name="Tag the text").click()
    expect(page.locator(".explanations")).to_contain_text("by encoder", timeout=180_000)


@pytest.mark.parametrize("server", [{"HF_HUB_OFFLINE": "1"}], indirect=True)
def test_failed_download_shows_its_cause_and_adds_no_encoder(page):
    page.goto(f"{page.url}disambiguate/")
    page.get_by_role("link", name="How to get one").click()
    page.wait_for_url("**/encoders/")
    encoders_url = page.url
    page.get_by_role("button", name="Download it").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be downloaded from Hugging Face")
    page.goto(encoders_url)
    expect(page.get_by_role("button", name="Download it")).to_be_visible()
