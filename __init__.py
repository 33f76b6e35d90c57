"""Smart Sockets: seat a person on any furniture, and export Kimodo constraints and MuJoCo scenes.

    scene = smart_sockets.read_scene("room.glb")
    result = smart_sockets.plan_scene(scene, smart_sockets.Settings(seed=1))
    smart_sockets.write_scene(result, "out/room")

The names in `__all__` are the public API. They load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.version import VERSION as __version__

if TYPE_CHECKING:
    from .addon.scene_reader import scene_from_blender
    from .core.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "KeyframeTarget",
    "KimodoType",
    "Mesh",
    "ObjectSocket",
    "Overrides",
    "Pose",
    "ReadOptions",
    "Reason",
    "Scene",
    "SceneObject",
    "SceneResult",
    "Settings",
    "Slot",
    "SlotResult",
    "SmartSocketsError",
    "__version__",
    "clip_from_targets",
    "find_slots",
    "plan_scene",
    "read_kimodo_folder",
    "read_scene",
    "read_slots",
    "register",
    "scene_from_blender",
    "unregister",
    "write_kimodo_folder",
    "write_scene",
]


def register() -> None:
    """Called by Blender when the extension is enabled."""
    import_module(".addon.registration", __name__).register()


def unregister() -> None:
    import_module(".addon.registration", __name__).unregister()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(".addon.scene_reader" if name == "scene_from_blender" else ".core.api", __name__), name
    )
