"""A clip as a folder for ProtoMotions, in the frame that Kimodo's motion has once it is converted."""

import json
from pathlib import Path

import numpy as np

from ...base.codec import decode
from ...base.coordinates import inverted, kimodo_to_protomotions
from ...base.extras import where_installed
from ...base.files import blaming, inside, read_json, write_bytes, write_json
from ...base.version import FORMAT
from ...kimodo.folder import PRIMITIVE_FILE
from ..clip import ClipFolder
from ..compiled import Compiled
from .humanoid import humanoid_mjcf
from .scene import moves_from, saved_by_torch, things_of, write_library
from .stored_clip import StoredClip
from .task import Task

_SCENES = "scenes"  # SceneLib looks for meshes from the folder above its file's


def write_protomotions(clip: ClipFolder, folder: Path) -> None:
    """Fill a new folder."""
    skeleton = clip.skeleton
    # Props only ever join a clip, so its last moment has them all.
    last = clip.expectations[-1]
    source = Compiled(inside(clip.path, clip.path / last.file, clip.path))
    with blaming(clip.path / PRIMITIVE_FILE):
        stored = decode(StoredClip, read_json(clip.path / PRIMITIVE_FILE))
        world_to_protomotions = kimodo_to_protomotions(skeleton.name) @ inverted(np.array(stored.kimodo_to_world))
        moves = {}
        for prop in last.props:
            path = stored.trajectory_of(prop.object)
            moves[prop.body] = moves_from(path, min(last.frame, len(path) - 1))
        things = things_of(source, moves, world_to_protomotions)
        task = {
            "format": FORMAT,
            "skeleton": skeleton.name,
            "fps": stored.fps,
            "frame_count": stored.frame_count,
            "world_to_protomotions": (world_to_protomotions + 0.0).tolist(),
            "scene_objects": [thing.name for thing in things],
            "actions": Task(clip, things, world_to_protomotions).actions(stored),
        }
    library = write_library(things, stored.fps, folder)
    saved = where_installed("torch", saved_by_torch, text=json.dumps(library))
    write_bytes(folder / _SCENES / "scene.pt", saved["content"].tobytes())
    write_json(folder / _SCENES / "scene.json", library)
    write_json(folder / "task.json", task)
    write_bytes(folder / "humanoid.xml", humanoid_mjcf(skeleton).encode())
