"""Smart Sockets: seat a person on any furniture, and export Kimodo constraints and MuJoCo scenes.

    scene = smart_sockets.read_scene("room.glb")
    result = smart_sockets.plan_scene(scene, smart_sockets.Settings(seed=1))
    smart_sockets.write_scene(result, "out/room")

The names in `__all__` are the public API, and all else may change. They load on first use, so importing
the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.base.version import VERSION as __version__

if TYPE_CHECKING:
    from .addon.character.studio import bake_motion
    from .addon.reading.scene_reader import scene_from_blender
    from .core.api import *  # noqa: F403
    from .core.clip_api import Ranking, Review, Simulation, check_motions, preview_clip, repair_motion, simulate_clip

__all__ = [  # noqa: F405
    "KeyframeTarget",
    "KimodoType",
    "Mesh",
    "ObjectSocket",
    "Overrides",
    "Pose",
    "Ranking",
    "ReadOptions",
    "Reason",
    "Review",
    "Scene",
    "SceneObject",
    "SceneResult",
    "Settings",
    "Shot",
    "ShotActor",
    "ShotBody",
    "ShotStep",
    "Simulation",
    "Slot",
    "SlotResult",
    "SmartSocketsError",
    "__version__",
    "bake_motion",
    "check_motions",
    "clip_from_targets",
    "find_slots",
    "plan_scene",
    "preview_clip",
    "read_joints",
    "read_kimodo_folder",
    "read_scene",
    "read_shot",
    "read_slots",
    "register",
    "repair_motion",
    "scene_from_blender",
    "simulate_clip",
    "unregister",
    "use_interactions",
    "write_kimodo_folder",
    "write_scene",
    "write_shot",
]
# The first that has a name serves, so a script that only exports loads neither the motion tools nor Blender.
_HOMES = (".core.api", ".core.clip_api", ".addon.character.studio", ".addon.reading.scene_reader")


def register() -> None:
    """Called by Blender when the extension is enabled."""
    import_module(".addon.registration", __name__).register()


def unregister() -> None:
    import_module(".addon.registration", __name__).unregister()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(home, __name__) for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))
