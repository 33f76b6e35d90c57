"""Simulating and playing motions in real bpy."""

import numpy as np
import pytest
from played import census, played_joints

import smart_sockets
from smart_sockets.addon.session import get_session
from support import blender_thing, chair, table

BOX = [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))]


@pytest.fixture
def room(blender):
    blender_thing(blender, "Chair", chair(), location=(1, 2, 0), rotation_euler=(0, 0, 1)).select_set(True)
    blender.ops.smart_sockets.find()
    return blender


def test_a_simulation_plays_back_and_leaves_nothing_once_cleared(room):
    before, names = census(room), [item.name for item in smart_sockets.scene_from_blender().objects]
    assert room.ops.smart_sockets.simulate() == {"FINISHED"}
    once = census(room)
    room.ops.smart_sockets.simulate()
    (simulation,) = get_session().live.simulations
    assert (census(room), simulation.reasons) == (once, ())
    assert played_joints(room, 1) == pytest.approx(get_session().live.shown.pose.positions, abs=1e-4)
    assert played_joints(room, 61) == pytest.approx(simulation.poses.positions[60], abs=1e-4)
    assert [item.name for item in smart_sockets.scene_from_blender().objects] == names
    room.ops.smart_sockets.clear_playback()
    assert (census(room), room.context.scene.use_preview_range) == (before, False)


def test_a_failed_simulation_rejects_the_socket_until_its_limit_is_raised(room):
    room.context.scene.smart_sockets.limits.drift = 0.0
    room.ops.smart_sockets.simulate()
    assert (get_session().live.shown.accepted, get_session().live.shown.reasons[0].code) == (False, "drift")
    room.context.scene.smart_sockets.limits.drift = 0.03
    room.ops.smart_sockets.simulate()
    assert get_session().live.shown.accepted


def test_a_moved_object_is_played_by_a_stand_in(blender):
    blender.context.scene.unit_settings.scale_length = 0.01
    box = blender_thing(blender, "Box", np.array(BOX) * 100, location=(0, -200, 0))
    blender_thing(blender, "Table", np.array(table()) * 100, location=(250, 0, 0))
    blender.context.scene.smart_sockets.steps = "pickup:Box,place:Table"
    blender.context.scene.smart_sockets.physics.hold_time = 0.5
    blender.ops.smart_sockets.solve()
    get_session().live.activate("steps")
    blender.ops.smart_sockets.simulate()
    last = blender.context.scene.frame_preview_end * 30 / 24
    assert played_joints(blender, last) == pytest.approx(100 * get_session().live.shown.pose.positions, abs=0.01)
    assert blender.data.objects["Box (moving)"].matrix_world.translation.z == pytest.approx(90, abs=0.5)
    assert (box.animation_data, box.location[:]) == (None, (0, -200, 0))
    blender.ops.smart_sockets.clear_playback()
    assert box.display_type == "TEXTURED"
