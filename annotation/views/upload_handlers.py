"""The upload size limit, shared by the pages and the API."""

from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import TemporaryFileUploadHandler

from annotation.core.i18n import make_message as _

MAX_UPLOAD_BYTES = 2 << 30
UPLOAD_TOO_LARGE_MESSAGE = _("An upload takes up to 2 GiB. Zip the files, or send them in parts.")


class SizeLimitedUploadHandler(TemporaryFileUploadHandler):
    """Streams uploads to temporary files, and rejects requests over `MAX_UPLOAD_BYTES`."""

    def handle_raw_input(self, input_data: Any, META: Any, content_length: int, *_: Any) -> None:
        if content_length > MAX_UPLOAD_BYTES:
            raise RequestDataTooBig(UPLOAD_TOO_LARGE_MESSAGE)
