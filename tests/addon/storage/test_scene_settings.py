"""The panel and the command line share one settings file."""

import json
from dataclasses import replace

import pytest

import smart_sockets
from smart_sockets.core.commands.cli import main
from smart_sockets.core.settings import Settings
from smart_sockets.core.settings_file import limits_in_full, read_settings, with_changes
from support import blender_thing, chair, load

ODD = {
    "skeleton": "smpl",
    "body_model": "models/körper.npz",
    "betas": [0.5] * 16,
    "start": [1.5, -2],
    "seed": 2**31 - 1,
    "sit": {"sink": 0.011, "mid_key": True},
    "prompts": {"turn": "一个人转身"},
    "limits": {"penetration": 0.05, "penetration:left_shin": 0.01, "spacing": 99},
}


def shown():
    return smart_sockets.scene_from_blender().settings


def load_into_panel(bpy, path, document):
    path.write_text(json.dumps(document))
    return bpy.ops.smart_sockets.load_settings(filepath=str(path))


def test_the_panels_file_gives_the_panels_export_on_the_command_line(blender, tmp_path):
    def clip(folder):
        (constraints,) = (tmp_path / folder).rglob("constraints.json")
        return load(constraints), load(constraints.with_name("meta.json"))

    blender_thing(blender, "Chair", chair())
    blender.ops.smart_sockets.find()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plain.blend"), copy=True)
    stored = blender.context.scene.smart_sockets
    stored.seed, stored.keyframe, stored.prompts.sit = 5, "limbs", "Une personne s'assoit là."
    stored.sit.stance_width, stored.timing.walk_speed, stored.limits.penetration_shin = 0.37, 0.7, 0.013
    blender.ops.smart_sockets.export(directory=str(tmp_path / "panel"))
    blender.ops.smart_sockets.save_settings(filepath=str(tmp_path / "s.json"))
    command = ["export", str(tmp_path / "plain.blend"), "--quiet", "--out"]
    assert main([*command, str(tmp_path / "file"), "--settings", str(tmp_path / "s.json")]) == 0
    assert main([*command, str(tmp_path / "plain")]) == 0
    assert clip("file") == clip("panel") != clip("plain")


@pytest.mark.parametrize(
    "document", [ODD, {"skeleton": "smplx", "rest_joints": [["pelvis", [0, 1, 0]]]}, {"limits": {"heading": 0.5}}]
)
def test_a_loaded_file_means_what_it_does_on_the_command_line(blender, tmp_path, document):
    load_into_panel(blender, tmp_path / "s.json", document)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    wanted = with_changes(Settings(), read_settings(tmp_path / "s.json"))
    assert replace(shown(), limits=wanted.limits) == wanted
    assert limits_in_full(shown().limits) == limits_in_full(wanted.limits)


def test_loading_keeps_what_the_file_leaves_out_and_can_be_undone(blender, tmp_path):
    blender.context.scene.smart_sockets.timing.sit_time = 3
    before = shown()
    blender.ops.ed.undo_push(message="Before")
    load_into_panel(blender, tmp_path / "s.json", ODD | {"device": "cuda"})
    blender.ops.ed.undo_push(message="Loaded")
    stored = blender.context.scene.smart_sockets
    assert (stored.timing.sit_time, stored.sit.mid_key, shown().device) == (3, True, "cpu")
    assert json.loads(stored.beside_json).keys() == {"betas", "start", "limits"}
    stored.skeleton = "soma"
    assert (shown().betas, shown().start) == ((), (1.5, -2))
    blender.ops.smart_sockets.clear_loaded_settings()
    assert shown().start is None
    blender.ops.ed.undo()
    assert shown() == before


def test_a_file_with_a_mistake_changes_nothing(blender, tmp_path):
    with pytest.raises(RuntimeError, match=r's\.json: no setting is named "sit\.snik"; did you mean "sink"'):
        load_into_panel(blender, tmp_path / "s.json", {"seed": 3, "sit": {"snik": 0}})
    with pytest.raises(RuntimeError, match="cannot be written"):
        blender.ops.smart_sockets.save_settings(filepath=str(tmp_path / "s.json" / "under_a_file.json"))
    assert shown() == Settings()
