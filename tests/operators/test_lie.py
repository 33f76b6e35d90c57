"""Lying down, through the operators."""

import numpy as np
import pytest
from played import played_joints

from smart_sockets.addon.motion import verdicts
from smart_sockets.addon.session import get_session
from support import bed, blender_thing


def solved(bpy):
    bpy.ops.smart_sockets.solve()
    return get_session().live.shown


def test_a_bed_is_found_and_its_socket_dragged_restyled_previewed_and_checked(blender):
    blender_thing(blender, "Cube", bed(width=1.1))
    blender.context.scene.smart_sockets.action = "lie"
    blender.ops.smart_sockets.find()
    assert solved(blender).accepted
    blender.ops.smart_sockets.drag(handle="seat", location=(0.1, 0.05, 0.55))
    blender.ops.smart_sockets.set_style(style="knee_up")
    blender.ops.smart_sockets.set_side(side="right")
    result = solved(blender)
    assert result.accepted and result.binding.findings["edge"] == "right"
    np.testing.assert_allclose(result.pose.root_position[:2], (0.1, 0.05), atol=0.06)
    assert abs(result.pose.at("LeftShin")[2] - result.pose.at("RightShin")[2]) > 0.15
    blender.ops.smart_sockets.preview()
    assert played_joints(blender, result.timeline.frame_count) == pytest.approx(result.pose.positions, abs=0.01)
    blender.ops.smart_sockets.check_motion()
    assert verdicts.verdict(blender.context.scene)["faults"] == []
