"""What users' scripts and keymaps rely on. A name may be added to these lists, but never changed or taken out."""

import re

import pytest

import smart_sockets
from smart_sockets.core.commands.options import COMMANDS
from support import ROOT

NAMES = """
KeyframeTarget KimodoType Mesh ObjectSocket Overrides Pose Ranking ReadOptions Reason Review Scene SceneObject
SceneResult Settings Shot ShotActor ShotBody ShotStep Simulation Slot SlotResult SmartSocketsError __version__
bake_motion check_motions clip_from_targets find_slots plan_scene preview_clip read_joints read_kimodo_folder
read_scene read_shot read_slots register repair_motion scene_from_blender simulate_clip unregister use_interactions
write_kimodo_folder write_scene write_shot
"""
OPERATORS = """
accept_anyway add add_actor add_figure add_mannequin add_step bake bake_shot check_motion check_pose
clear_loaded_settings clear_override clear_playback close_report copy_to_similar discard_damaged discard_pose drag
drag_joint drag_spot drop_override edit_pose export export_to_engine fill_shot filter_candidates find find_bones flip
generate go_to_fault hide_candidate ignore_obstacle import_kimodo import_model import_motion import_sage load_settings
load_shot look_at loosen_limit mirror_style move_step open_report open_sample override_sockets play_shot pose_figure
preview rank_motions reload_interactions remove remove_actor remove_step repair_motion reset save_interaction
save_settings save_shot scale_selection separate_leaves set_firmness set_joint set_joint_axis set_load set_riders
set_side set_step_slot set_style show_generated show_take shuffle simulate solve stop_generating use_pose
write_kimodo
"""
LISTED_COMMANDS = "bake check convert doctor export generate preview repair settings simulate train variants"


def test_the_public_names():
    assert sorted(smart_sockets.__all__) == NAMES.split()
    with pytest.raises(AttributeError):
        _ = smart_sockets.read_brief


def test_every_public_name_resolves(blender):
    assert all(getattr(smart_sockets, name) is not None for name in smart_sockets.__all__)


def test_the_manual_lists_the_public_names():
    table = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8").partition("| Name | Use |")[2]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", table, re.MULTILINE)))
    assert sorted([*listed, "__version__"]) == NAMES.split()


def test_the_operators(blender):
    assert sorted(dir(blender.ops.smart_sockets)) == OPERATORS.split()


def test_the_commands():
    assert sorted(name for name, command in COMMANDS.items() if command.summary) == LISTED_COMMANDS.split()
