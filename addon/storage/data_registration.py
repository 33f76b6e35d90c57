"""Registering only what it takes to read sockets and settings from a file."""

import atexit
import sys

import bpy
from bpy.props import PointerProperty

from . import properties, scene_settings, shot_properties

_DATA_CLASSES = (*properties.CLASSES, *shot_properties.CLASSES, *scene_settings.CLASSES)


def register_data() -> None:
    if not properties.ObjectSockets.is_registered:
        for kind in _DATA_CLASSES:
            bpy.utils.register_class(kind)
        bpy.types.Object.smart_sockets = PointerProperty(type=properties.ObjectSockets, **properties.OVERRIDABLE)
        bpy.types.Scene.smart_sockets = PointerProperty(type=scene_settings.SceneSettings)
        if not bpy.app.binary_path:
            atexit.register(unregister_data)
            atexit.register(_have_modules_emptied)


def unregister_data() -> None:
    if properties.ObjectSockets.is_registered:
        atexit.unregister(unregister_data)
        del bpy.types.Scene.smart_sockets, bpy.types.Object.smart_sockets
        for kind in reversed(_DATA_CLASSES):
            bpy.utils.unregister_class(kind)


def _have_modules_emptied() -> None:
    """As a module, bpy hangs on exit while anything refers to it.

    Libraries' caches keep some of our functions, and so their globals. Python empties those only if their module is
    still there, so each is made to hold its own.
    """
    ours = __name__.partition(".addon.")[0]
    for name, module in list(sys.modules.items()):
        if name.startswith(ours):
            vars(module)["_itself"] = module
