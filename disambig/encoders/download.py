"""Download a model's data files into the Hugging Face cache. Model code is never downloaded."""

import io
from functools import cache
from pathlib import Path
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.errors import Refusal

_METADATA_FILE_PATTERNS = [
    "config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
]
MAX_TIMEOUT_SECONDS = 24 * 3600


def download_model(name: str, progress: Progress) -> Path:
    """Download the model `name` and return the directory of its files.

    A model that is already in the Hugging Face cache is found offline too. Raises `Refusal` if the
    download fails or the model has no model.safetensors.
    """
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError
    from tqdm import tqdm

    class SilentProgressBar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO()})

    class ReportingProgressBar(SilentProgressBar):
        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.total:
                step = _(
                    "Downloading {name}: {done:,.0f} of {total:,.0f} MB",
                    name=name,
                    done=self.n / 1e6,
                    total=self.total / 1e6,
                )
                progress(self.n / self.total, step)

    _limit_hub_timeouts()
    progress(0, _("Downloading {name}", name=name))
    try:
        directory = Path(
            snapshot_download(
                name, allow_patterns=_METADATA_FILE_PATTERNS, tqdm_class=SilentProgressBar
            )
        )
        # The older pytorch_model.bin is a pickle, which is never loaded.
        hf_hub_download(
            name, "model.safetensors", revision=directory.name, tqdm_class=ReportingProgressBar
        )
    except RemoteEntryNotFoundError:
        cause = _("{name} has no model.safetensors, and no other weights are read.", name=name)
        raise Refusal(cause) from None
    except (HTTPError, OSError, HFValidationError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Refusal(
            _(
                '"{name}" is not a folder, and could not be downloaded from Hugging Face '
                "({cause}). On a server with no internet, copy the model's folder over and add "
                "that.",
                name=name,
                cause=cause,
            )
        ) from None
    return directory


@cache
def _limit_hub_timeouts() -> None:
    """Cap every timeout of huggingface_hub's HTTP client at `MAX_TIMEOUT_SECONDS`.

    Some mirrors have their users set HF_HUB_ETAG_TIMEOUT to 1500000000, which overflows poll().
    That variable overrides the `etag_timeout` argument and is read on import, so the cap is applied
    to each request instead.
    """
    from httpx2 import Client, Request
    from huggingface_hub import get_session, set_client_factory

    def limit_timeouts(request: Request) -> None:
        request.extensions["timeout"] = {
            phase: seconds and min(seconds, MAX_TIMEOUT_SECONDS)
            for phase, seconds in request.extensions.get("timeout", {}).items()
        }

    # The default client's hooks implement offline mode. The library replaces its client after a
    # connection error, so the new hook belongs in the factory.
    default_client = get_session()
    hooks = default_client.event_hooks
    set_client_factory(
        lambda: Client(
            event_hooks=hooks | {"request": [*hooks["request"], limit_timeouts]},
            follow_redirects=default_client.follow_redirects,
            timeout=default_client.timeout,
        )
    )
