"""An interaction that the add-on knows only from its data file works in every operator."""

import numpy as np
import pytest
from played import played_joints

from smart_sockets.addon.motion import verdicts
from smart_sockets.addon.session import get_session
from smart_sockets.core.interactions.catalogue import interaction_named
from support import blender_thing, load

WALL, COUNTER = "Cube", "Cube.001"
SPOTS = {WALL: (0.3, 2.0, 1.2), COUNTER: (0.3, -0.3, 1.0)}


@pytest.fixture
def kitchen(blender):
    blender_thing(blender, WALL, [((-2, 2.0, 0), (2, 2.15, 2.6))])
    blender_thing(blender, COUNTER, [((-1, -0.3, 0), (1, 0.5, 1.0))])
    blender.context.scene.smart_sockets.action = "lean"
    return blender


def solved(bpy):
    bpy.ops.smart_sockets.solve()
    return get_session().live.shown


def added(bpy, name):
    bpy.ops.smart_sockets.add(object_name=name, location=SPOTS[name], front=(0, -1, 0))
    return solved(bpy)


def test_it_is_found_listed_and_exported(kitchen, tmp_path):
    kitchen.ops.smart_sockets.find()
    kitchen.ops.smart_sockets.solve()
    rows = kitchen.context.window_manager.smart_sockets.slots
    prefix = interaction_named("lean").row_prefix
    assert {row.label.partition(" · ")[0] for row in rows} == {prefix + WALL, prefix + COUNTER}
    kitchen.ops.smart_sockets.export(directory=str(tmp_path))
    entries = load(tmp_path / "untitled" / "report.json")["primitives"]
    accepted = [entry for entry in entries if entry["status"] == "accepted"]
    assert {entry["object"] for entry in accepted} == {WALL, COUNTER}
    assert {entry["id"] for entry in accepted} == {row.name for row in rows if row.icon == "CHECKMARK"}


@pytest.mark.parametrize("name", SPOTS)
def test_it_is_added_previewed_checked_and_simulated(kitchen, name):
    result = added(kitchen, name)
    assert result.accepted
    assert 0.05 < SPOTS[name][1] - result.pose.root_position[1] < 0.35
    live = get_session().live
    assert {"seat", "facing", "approach_radius", "start", "pelvis", "left_hand"} <= set(live.handles)
    assert "floor_radius" not in live.handles
    kitchen.ops.smart_sockets.preview()
    last = result.timeline.frame_count
    assert played_joints(kitchen, last) == pytest.approx(result.pose.positions, abs=0.01)
    kitchen.ops.smart_sockets.check_motion()
    assert verdicts.verdict(kitchen.context.scene)["faults"] == []
    kitchen.ops.smart_sockets.simulate()
    assert [simulation.reasons for simulation in live.simulations] == [()]


def test_the_person_goes_round_the_corner_with_the_anchor(kitchen):
    added(kitchen, COUNTER)
    kitchen.ops.smart_sockets.drag(handle="seat", location=(1, 0.1, 1))
    result = solved(kitchen)
    assert result.accepted and result.pose.root_position[0] > 1
    np.testing.assert_allclose(result.pose.front, (1, 0, 0), atol=0.15)


def test_a_flipped_socket_faces_the_counter_also_round_a_corner(kitchen):
    added(kitchen, COUNTER)
    kitchen.ops.smart_sockets.flip()
    result = solved(kitchen)
    assert result.accepted and result.pose.root_position[1] < -0.3
    np.testing.assert_allclose(result.pose.front, (0, 1, 0), atol=0.15)
    kitchen.ops.smart_sockets.drag(handle="seat", location=(1, 0.1, 1))
    result = solved(kitchen)
    assert result.accepted and result.pose.root_position[0] > 1
    np.testing.assert_allclose(result.pose.front, (-1, 0, 0), atol=0.15)


def test_its_region_is_sized_and_a_foot_is_pinned(kitchen):
    added(kitchen, WALL)
    live = get_session().live
    foot = live.handles["left_foot"] + np.array([0.06, 0, 0])
    kitchen.ops.smart_sockets.drag(handle="left_foot", location=foot)
    np.testing.assert_allclose(solved(kitchen).pose.at("LeftFoot"), foot, atol=0.02)
    rim = live.handles["approach_radius"] + np.array([0.1, 0, 0])
    kitchen.ops.smart_sockets.drag(handle="approach_radius", location=rim)
    assert solved(kitchen).accepted
    np.testing.assert_allclose(live.handles["approach_radius"], rim, atol=0.02)
