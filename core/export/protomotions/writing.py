"""A clip as a folder for ProtoMotions, in the frame that Kimodo's motion has once it is converted."""

import json
from pathlib import Path

from ...base.coordinates import inverted, kimodo_to_protomotions
from ...base.extras import where_installed
from ...base.files import inside, write_bytes, write_json
from ...base.version import FORMAT
from ...plan.stage import FPS
from ..clip import ClipFolder
from ..compiled import CompiledClip
from ..plans import plan_in
from ..stored_simulations import expectations_in
from .humanoid import humanoid_mjcf
from .scene import moves_from, saved_by_torch, things_of, write_library
from .task import ActionWriter

_SCENES = "scenes"  # SceneLib looks for meshes from the folder above its file's


def write_protomotions(clip: ClipFolder, folder: Path) -> None:
    """Fill a new folder."""
    plan = plan_in(clip, with_scene=False)
    skeleton = clip.skeleton
    expectations = expectations_in(clip, plan)
    # Props only ever join a clip, so its last scenario has them all.
    last = expectations[-1]
    source = CompiledClip(inside(clip.path, clip.path / last.file, clip.path))
    world_to_protomotions = kimodo_to_protomotions(skeleton.name) @ inverted(plan.actor.kimodo_to_world)
    moves = {last.names.props[prop.name]: moves_from(plan.objects[prop.name], last.frame) for prop in last.props}
    things = things_of(source, moves, world_to_protomotions)
    writer = ActionWriter(clip.path, plan.settings, things, world_to_protomotions)
    task = {
        "format": FORMAT,
        "skeleton": skeleton.name,
        "fps": float(FPS),
        "frame_count": plan.frame_count,
        "world_to_protomotions": (world_to_protomotions + 0.0).tolist(),
        "scene_objects": [thing.name for thing in things],
        "actions": [writer.action(one) for one in expectations if one.scenario.phase is one.scenario.task.key_phase],
    }
    library = write_library(things, float(FPS), folder)
    saved = where_installed("torch", saved_by_torch, text=json.dumps(library))
    write_bytes(folder / _SCENES / "scene.pt", saved["content"].tobytes())
    write_json(folder / _SCENES / "scene.json", library)
    write_json(folder / "task.json", task)
    write_bytes(folder / "humanoid.xml", humanoid_mjcf(skeleton).encode())
