"""Registering only what it takes to read sockets and settings from a file."""

import atexit

import bpy
from bpy.props import PointerProperty

from . import properties, scene_settings

_DATA_CLASSES = (*properties.CLASSES, *scene_settings.CLASSES)


def register_data() -> None:
    if not properties.ObjectSockets.is_registered:
        for kind in _DATA_CLASSES:
            bpy.utils.register_class(kind)
        bpy.types.Object.smart_sockets = PointerProperty(type=properties.ObjectSockets, **properties.OVERRIDABLE)
        bpy.types.Scene.smart_sockets = PointerProperty(type=scene_settings.SceneSettings)
        if not bpy.app.binary_path:
            atexit.register(unregister_data)


def unregister_data() -> None:
    if properties.ObjectSockets.is_registered:
        atexit.unregister(unregister_data)
        del bpy.types.Scene.smart_sockets, bpy.types.Object.smart_sockets
        for kind in reversed(_DATA_CLASSES):
            bpy.utils.unregister_class(kind)
