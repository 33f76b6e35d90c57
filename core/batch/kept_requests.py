"""`requests.json`: what the exports into an output were asked for, so that a later stage can plan a scene again."""

import os
from dataclasses import asdict, replace
from pathlib import Path

from ..base.codec import decode, require_format
from ..base.errors import FieldError, FileError
from ..base.files import read_json, write_json
from ..base.version import FORMAT
from ..reporting.names import REQUESTS_FILE
from .freshness import settings_digest
from .request import ExportRequest


def keep_request(out: Path, request: ExportRequest) -> None:
    """Under the digest that each scene's report has of it. A file of that name that is not ours is left alone."""
    known = kept_requests(out)
    if known or not os.path.lexists(out / REQUESTS_FILE):
        own = known | {settings_digest(request): replace(request, out="", force=False)}
        if own != known:
            write_json(out / REQUESTS_FILE, {"format": FORMAT, "requests": {key: asdict(own[key]) for key in own}})


def kept_requests(out: Path) -> dict[str, ExportRequest]:
    try:
        document = read_json(out / REQUESTS_FILE)
        require_format(document, FORMAT)
        return decode(dict[str, ExportRequest], document.get("requests"))
    except (FileError, FieldError):
        return {}
