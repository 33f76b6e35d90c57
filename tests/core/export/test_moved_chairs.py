"""A chair that is pulled out, through the command line and back from the files."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

from smart_sockets import simulate_clip
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.inspection import read_report
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from support import chair, load, placed, scene_of, slab, table, thing, write_glb


def export(folder, rule, *flags, **others):
    chairs = [thing(name, chair(), placed(x=x, y=-0.45, yaw=np.pi)) for name, x in (("Near", -0.4), ("Far", 0.4))]
    path = write_glb(scene_of(*chairs, Table=table(1.8), Floor=slab(), **others), folder / "room.glb")
    main(["export", str(path), "--out", str(folder / "out"), "--chairs", rule, "--jobs", "0", "--quiet", *flags])
    return folder / "out" / "room"


def previewed(clip):
    return finish(preview_stepwise(read_plan(clip)))


@pytest.fixture(scope="module", params=["pull", "ready"])
def exported(request, tmp_path_factory):
    folder = export(tmp_path_factory.mktemp(request.param), request.param)
    entry = load(folder / "report.json")["primitives"][0]
    return request.param, entry, folder / entry["folder"]


def test_the_path_begins_where_the_scene_or_the_report_has_the_chair(exported):
    rule, entry, clip = exported
    places = entry["way_in"]["chair"]
    (name, path), *others = load(clip / "primitive_constraints.json")["object_trajectory"].items()
    assert (name, others) == ("Near", [])
    np.testing.assert_allclose(path[0], places["put_at" if rule == "ready" else "found_at"][name], atol=1e-5)
    np.testing.assert_allclose(path[-1], places["ends_at"][name], atol=1e-5)
    assert entry["way_in"]["pulled_out_by"] > 0.4


def test_the_physics_scene_has_the_chair_under_the_sitter_and_the_other_where_it_was(exported):
    _, entry, clip = exported
    model = ElementTree.parse(clip / "scene.xml")
    near, far = (
        np.fromstring(model.find(f".//body[@name='object:{name}']").get("pos"), sep=" ") for name in ("Near", "Far")
    )
    places = entry["way_in"]["chair"]
    moved = np.subtract(places["ends_at"]["Near"], places["found_at"]["Near"])[:3, 3]
    np.testing.assert_allclose(near - far, moved - (0.8, 0, 0), atol=1e-3)
    marks = [site for site in model.iter("site") if site.get("name", "").startswith("path_Near_")]
    assert len(marks) > 5
    (simulation,) = simulate_clip(clip)
    assert simulation.reasons == ()


def test_the_preview_from_the_files_passes_the_check(exported):
    _, _, clip = exported
    assert review_motion(read_plan(clip), previewed(clip)).faults == ()


def test_an_edit_of_the_last_pose_keeps_the_way_in(exported, tmp_path):
    _, _, clip = exported
    copy = shutil.copytree(clip.parent, tmp_path / "room") / clip.name
    constraints = load(copy / "constraints.json")
    whole = next(entry for entry in constraints if entry["type"] == "fullbody")
    whole["local_joints_rot"][-1][6] = [0.0, 0.4, 0.0]  # the head turns
    (copy / "constraints.json").write_text(json.dumps(constraints))
    first, *_, last = read_plan(copy).actor.phases
    assert last.track is None
    before, after = (previewed(folder).poses for folder in (clip, copy))
    way_in = slice(first.first_frame, last.first_frame)
    np.testing.assert_allclose(after.positions[way_in], before.positions[way_in], atol=1e-4)
    assert np.abs(after.local_rotations[-1] - before.local_rotations[-1]).max() > 0.2


def test_failed_ways_in_are_read_back_from_a_report(tmp_path):
    walls = [((x, -1.6, 0), (x + 0.05, -0.42, 2)) for x in (-0.72, -0.025, 0.67)]
    folder = export(tmp_path, "pull", "--object", "Near", Stalls=walls)
    entry = load(folder / "report.json")["primitives"][0]
    assert entry["status"] == "rejected"
    _, (inspection, *_) = read_report(folder / "report.json")
    stops = [miss for miss in inspection.misses if miss.way]
    assert len(stops) == len(entry["failed_ways_in"]) > 0
    assert stops[0].reasons[0].sentence == entry["reason"]
