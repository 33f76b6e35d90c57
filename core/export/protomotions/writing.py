"""A clip as a folder for ProtoMotions, in the frame that Kimodo's motion has once it is converted."""

import json
from pathlib import Path

from ...base.coordinates import inverted, kimodo_to_protomotions
from ...base.extras import where_installed
from ...base.files import blaming, inside, write_bytes, write_json
from ...base.version import FORMAT
from ...kimodo.folder import PRIMITIVE_FILE
from ..clip import ClipFolder
from ..compiled import Compiled
from .humanoid import humanoid_mjcf
from .scene import moves_from, saved_by_torch, things_of, write_library
from .task import Task

_SCENES = "scenes"  # SceneLib looks for meshes from the folder above its file's


def write_protomotions(clip: ClipFolder, folder: Path) -> None:
    """Fill a new folder."""
    document, skeleton = clip.document, clip.skeleton
    # Props only ever join a clip, so its last moment has them all.
    last = clip.expectations[-1]
    source = Compiled(inside(clip.path, clip.path / last.file, clip.path))
    with blaming(clip.path / PRIMITIVE_FILE):
        kimodo_to_world = document.matrix("kimodo_to_world")
        world_to_protomotions = kimodo_to_protomotions(skeleton.name) @ inverted(kimodo_to_world)
        fps, moves = document.number("fps"), {}
        frame_count = sum(stage.integer("frame_count") for stage in document.items("stages"))
        for prop in last.props:
            path = document.child("object_trajectory").matrices(prop.object, frame_count)
            moves[prop.body] = moves_from(path, min(last.frame, len(path) - 1))
        things = things_of(source, moves, world_to_protomotions)
        task = {
            "format": FORMAT,
            "skeleton": skeleton.name,
            "fps": fps,
            "frame_count": frame_count,
            "world_to_protomotions": (world_to_protomotions + 0.0).tolist(),
            "scene_objects": [thing.name for thing in things],
            "actions": Task(clip, things, world_to_protomotions).actions(),
        }
    library = write_library(things, fps, folder)
    saved = where_installed("torch", saved_by_torch, text=json.dumps(library))
    write_bytes(folder / _SCENES / "scene.pt", saved["content"].tobytes())
    write_json(folder / _SCENES / "scene.json", library)
    write_json(folder / "task.json", task)
    write_bytes(folder / "humanoid.xml", humanoid_mjcf(skeleton).encode())
