"""Finding the open scene in a batch's summary."""

import json

import pytest

from smart_sockets.addon.reading.batch_reports import report_for
from smart_sockets.core.base.errors import FileError


def write_batch(folder, scenes, tail=b""):
    """`scenes` has each scene's path by the name of its folder."""
    rows = [{"scene": scene, "folder": name, "status": "accepted"} for name, scene in scenes.items()]
    for name in scenes:
        (folder / name).mkdir()
        (folder / name / "report.json").write_text("{}")
    lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
    (folder / "summary.jsonl").write_bytes(lines.encode() + tail)


def test_a_scene_is_found_by_its_name_past_half_a_line(tmp_path):
    write_batch(tmp_path, {"a": "C:\\rooms\\café.glb", "b": "/rooms/hall.glb"}, tail=b'{"scene": "/rooms/ca')
    assert report_for(tmp_path, ["/home/café.blend"]) == tmp_path / "a" / "report.json"


def test_namesakes_are_told_apart_by_their_folders_or_else_refused(tmp_path):
    write_batch(tmp_path, {"a": "/batch/one/room.blend", "b": "/batch/two/room.blend"})
    assert report_for(tmp_path, ["/home/two/room.blend"]) == tmp_path / "b" / "report.json"
    with pytest.raises(FileError, match=r"2 of its scenes are named like room\.blend"):
        report_for(tmp_path, ["/home/three/room.blend"])
