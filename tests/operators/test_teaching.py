"""Save as Interaction, from our figure and from an artist's rig, and a .blend on a machine without the file."""

import shutil

import numpy as np
import pytest
from taught_poses import POSES, block

from smart_sockets import Settings, plan_scene, scene_from_blender
from smart_sockets.addon.character import figure_to_pose, mannequin
from smart_sockets.addon.live import teaching
from smart_sockets.addon.session import get_session
from smart_sockets.core.interactions.catalogue import interactions
from support import SHARED, blender_thing, load, needs_shared, slab


@pytest.fixture
def figure(blender):
    """It kneels at a chest."""
    posed, bounds, _ = POSES["one_knee"]
    blender_thing(blender, "Floor", slab())
    chest = blender_thing(blender, "Chest", bounds)
    chest.select_set(True)
    blender.context.view_layer.objects.active = chest
    blender.ops.smart_sockets.pose_figure()
    rig = figure_to_pose.find(blender.context.scene)
    assert rig.mode == "POSE" and rig.location[:2] == pytest.approx((0.0, -0.55), abs=0.01)
    figure_to_pose.put_in(blender.context, rig, posed.pose(), 1.0)
    return rig


def save(blender, folder, **more):
    return blender.ops.smart_sockets.save_interaction(name="Tie Lace", prompt="A person.", folder=str(folder), **more)


def test_a_handle_takes_its_hand_along_and_the_feet_stay(blender, figure):
    from mathutils import Matrix, Vector

    made = POSES["one_knee"][0].pose()
    assert np.abs(mannequin.pose_of(blender.context, figure, 1.0).positions - made.positions).max() < 0.01
    for name, move in (("Right Hand Handle", (0.0, -0.1, 0.2)), ("Hips", (0.0, -0.04, -0.02))):
        bone = figure.pose.bones[name]
        bone.matrix = Matrix.Translation(figure.matrix_world.inverted().to_3x3() @ Vector(move)) @ bone.matrix
    pose = mannequin.pose_of(blender.context, figure, 1.0)
    assert pose.at("RightHand") - made.at("RightHand") == pytest.approx((0.0, -0.1, 0.2), abs=0.005)
    assert pose.at("LeftFoot") == pytest.approx(made.at("LeftFoot"), abs=0.005)


def test_saving_gives_a_file_an_action_and_a_socket_that_passes(blender, figure, tmp_path):
    ticks = [{"name": part, "label": "", "is_ticked": True} for part in ("left_foot", "right_foot", "right_shin")]
    save(blender, tmp_path, contacts=[*ticks, {"name": "right_hand", "label": "", "is_ticked": False}])
    assert len(load(tmp_path / "tie_lace.json")["phases"][0]["styles"][0]["contacts"]) == 3
    blender.ops.smart_sockets.pose_figure()
    with pytest.raises(RuntimeError, match="already exists"):
        save(blender, tmp_path)
    save(blender, tmp_path, replace=True)
    assert len(interactions()["tie_lace"].contacts) == 4 and blender.context.scene.smart_sockets.action == "tie_lace"
    blender_thing(blender, "Trunk", block(1.1, 0.72, 0.55), location=(2.5, 0, 0), rotation_euler=(0, 0, 1))
    blender.ops.object.select_all(action="DESELECT")
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.solve()
    results = get_session().live.results.latest
    assert {key: one.accepted for key, one in results.items()} == {
        "tie_lace:Chest:slot0": True,
        "tie_lace:Trunk:slot0": True,
    }


def test_sockets_outlive_a_machine_that_lacks_their_file(blender, figure, tmp_path):
    folder = tmp_path / "mine"
    save(blender, folder)
    (before,) = scene_from_blender().slots
    blend = str(tmp_path / "room.blend")
    blender.ops.wm.save_as_mainfile(filepath=blend)
    away = shutil.move(folder / "tie_lace.json", tmp_path)
    (folder / "other.json").write_text((tmp_path / "tie_lace.json").read_text().replace("tie_lace", "other"))
    (folder / "broken.json").write_text("{")
    blender.ops.smart_sockets.reload_interactions()
    blender.ops.wm.open_mainfile(filepath=blend)
    scene = scene_from_blender()
    assert scene.slots == () and "The sockets of 'tie_lace' are kept but not used" in scene.warnings[0]
    assert "broken.json: invalid JSON" in get_session().own_folder.faults[0]
    stored = blender.context.scene.smart_sockets
    assert stored.action == "tie_lace"
    with pytest.raises(RuntimeError, match="No action is named 'tie_lace'"):
        blender.ops.smart_sockets.find()
    stored.action = "other"
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.reset()
    blender.ops.wm.save_as_mainfile(filepath=blend)

    shutil.move(away, folder)
    blender.ops.wm.open_mainfile(filepath=blend)
    blender.ops.smart_sockets.reload_interactions()
    assert scene_from_blender().slots == (before,)


@needs_shared
@pytest.mark.parametrize("is_picked", [True, False])
def test_an_artists_rig_gives_the_pose_that_its_bones_have(blender, tmp_path, is_picked):
    blender.ops.import_scene.gltf(filepath=str(SHARED / "characters" / "cesium_man.glb"))
    rig = next(item for item in blender.data.objects if item.type == "ARMATURE")
    for item in [item for item in blender.data.objects if item.type == "MESH" and item.parent is None]:
        blender.data.objects.remove(item)
    blender_thing(blender, "Floor", slab())
    blender_thing(blender, "Chest", block(0.9, 0.62, 0.42), location=(2, 1, 0), rotation_euler=(0, 0, 0.8))
    stored = blender.context.scene.smart_sockets
    stored.character = rig
    stored.action = "kneel_at_cupboard"
    blender.ops.object.select_all(action="DESELECT")
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.solve()
    live = get_session().live
    solved = live.shown.pose
    if not is_picked:
        stored.character = stored.posed_character = None
    blender.context.view_layer.objects.active = rig
    seen = teaching.sense(blender.context, get_session().refreshed_live(blender.context))
    assert seen.piece.owner.name == "Chest" and np.abs(seen.pose.positions - solved.positions).max() < 0.005
    if is_picked:
        save(blender, tmp_path)
        (adult,) = plan_scene(live.reading.geometry, Settings(), action="tie_lace").slots
        assert adult.accepted and len(adult.binding.contacts) == 6
