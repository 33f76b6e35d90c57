"""`report.html`: a whole batch in one file that needs no other."""

import base64
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import IO, Any, TypeAlias
from urllib.parse import quote

from ..base.drafts import draft_folder
from ..base.errors import FileError
from ..base.files import digest_of_file, read_bytes
from ..base.version import FORMAT, VERSION
from .names import OVERVIEW_FILE, PAGE_FILE, REPORT_FILE, thumbnail_name
from .report_file import Report, ReportedSlot, read_report_file

_MAX_THUMBNAIL_BYTES = 2**16
_MAX_ASSET_BYTES = 2**20
_BLOCK_BYTES = 2**16
_MOST_REFUSALS = 12
_LONGEST_TEXT = 2000


Clips: TypeAlias = Mapping[str, Mapping[str, Any]]
"""A scene's rows of the table of clips, by their folders' names."""


def write_batch_page(
    out: Path, rows: Iterable[Mapping[str, Any]], clips_in: Callable[[str], Clips] | None = None
) -> Path:
    """Write the page for the rows of a batch's summary, with the details from each scene's folder under `out`.

    It holds one scene in memory at a time. The thumbnails come last, so that a browser shows the rest without them.
    """
    path = Path(out) / PAGE_FILE
    head, middle, tail = _asset("page.html").split("<!-- cut -->")
    made = datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z")
    batch = {"format": FORMAT, "version": VERSION, "name": Path(os.path.realpath(out)).name, "made": made}
    with draft_folder(path) as draft:
        with (draft / PAGE_FILE).open("wb") as page, tempfile.TemporaryFile(dir=draft) as pictures:
            page.write(head.replace("/* page.css */", _asset("page.css")).encode())
            _write_block(page, 'id="batch"', batch)
            for number, row in enumerate(rows):
                scene, thumbnails = _scene(Path(out), row, clips_in)
                _write_block(page, 'class="scene-data"', scene)
                if any(thumbnails):
                    _write_block(pictures, f'id="pictures-{number}"', thumbnails)
            page.write(middle.replace("/* page.js */", _asset("page.js")).encode())
            pictures.seek(0)
            shutil.copyfileobj(pictures, page)
            page.write(tail.encode())
        seal = _seal(digest_of_file(draft / PAGE_FILE))
        with (draft / PAGE_FILE).open("ab") as page:
            page.write(seal)
        (draft / PAGE_FILE).replace(path)
    return path


def is_page_as_written(path: Path) -> bool:
    """A page ends in the digest of all before it."""
    digest = hashlib.sha256()
    left = path.stat().st_size - len(_seal(digest.hexdigest()))
    with path.open("rb") as page:
        while left > 0 and (block := page.read(min(left, _BLOCK_BYTES))):
            digest.update(block)
            left -= len(block)
        return page.read() == _seal(digest.hexdigest())


def _seal(digest: str) -> bytes:
    return f"<!-- sha256 {digest} -->\n".encode()


def _asset(name: str) -> str:
    return read_bytes(Path(__file__).with_name(name), _MAX_ASSET_BYTES).decode()


def _write_block(page: IO[bytes], attribute: str, content: Any) -> None:
    """With no `<` left in it, no name can end the block or open a comment."""
    text = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    page.write(f'<script type="application/json" {attribute}>{text}</script>\n'.encode())


def _scene(
    out: Path, row: Mapping[str, Any], clips_in: Callable[[str], Clips] | None
) -> tuple[dict[str, Any], list[str]]:
    scene: dict[str, Any] = {key: _text(row.get(key)) for key in ("scene", "folder", "status", "error", "failure")}
    scene |= {key: round(row.get(key, 0), 2) for key in ("accepted", "rejected", "seconds")}
    scene["warnings"] = [_text(warning) for warning in row.get("warnings", ())]
    thumbnails: list[str] = []
    if scene["status"] != "failed":
        folder = out / scene["folder"]
        try:
            report = read_report_file(folder / REPORT_FILE)
        except FileError as error:
            scene["unread"] = _text(error).replace(f"{out}{os.sep}", "", 1)
            scene["reasons"] = row.get("reasons")
        else:
            scene |= _details(report, clips_in(row["folder"]) if clips_in else {})
            thumbnails = [_thumbnail(folder / thumbnail_name(index)) for index in range(len(report.primitives))]
        scene["link"] = _link(scene["folder"])
    return {key: value for key, value in scene.items() if value}, thumbnails


def _details(report: Report, clips: Clips) -> dict[str, Any]:
    details: dict[str, Any] = {
        "slots": [_slot(slot, clips.get(slot.folder)) for slot in report.primitives],
        "overview": OVERVIEW_FILE in (report.files or ()),
    }
    if not any(slot.accepted for slot in report.primitives):
        refusals = list(report.objects_without_sockets.items())
        details["refusals"] = [[_text(name), _text(why)] for name, why in refusals[:_MOST_REFUSALS]]
        details["refused"] = len(refusals)
    return details


def _slot(slot: ReportedSlot, clip: Mapping[str, Any] | None) -> list[Any]:
    """A list, since there may be tens of thousands. `readSlot` in page.js names its items."""
    return [
        _text(slot.action),
        _text(slot.object),
        _text(slot.id).rpartition(":")[2],
        int(slot.accepted),
        _link(_text(slot.folder)),
        _text(slot.first_reason.code),
        _text(slot.first_reason.suggestion),
        [_text(reason.sentence) for reason in slot.reasons],
        _text(slot.kind),
        *([] if clip is None or clip["status"] == "exported" else [_motion(clip)]),
    ]


def _motion(clip: Mapping[str, Any]) -> list[Any]:
    """`readMotion` in page.js names its items."""
    words = (clip["reason"] or clip["error"], clip["suggestion"])
    return [clip["status"], int(clip["repaired"]), list(clip["reasons"]), *map(_text, words)]


def _thumbnail(path: Path) -> str:
    try:
        return base64.b64encode(read_bytes(path, _MAX_THUMBNAIL_BYTES)).decode()
    except FileError:
        return ""


def _link(name: str) -> str:
    try:
        return quote(os.fsencode(name))
    except UnicodeEncodeError:
        return ""


def _text(value: Any) -> str:
    return "" if value is None else str(value)[:_LONGEST_TEXT]
