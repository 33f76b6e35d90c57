"""Enabling and disabling the extension. It compiles nothing and loads no heavy library."""

import atexit
import signal
from importlib import import_module
from pathlib import Path

import bpy
from bpy.props import PointerProperty

from . import kernels, preferences, watch
from .engines import exporters
from .session import begin_session, end_session, get_session, has_session
from .storage.data_registration import register_data, unregister_data
from .viewport import gizmos, lists, overlay

# These two are layers above this one, so they are looked up by name when Blender calls.
_INTERFACE = (".operators", ".panels")


def register() -> None:
    if has_session():
        return
    session = begin_session()
    register_data()
    for kind in _interface_classes():
        bpy.utils.register_class(kind)
    bpy.types.WindowManager.smart_sockets = PointerProperty(type=lists.Lists)
    bpy.types.TOPBAR_MT_file_import.append(_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)
    session.command = bpy.utils.register_cli_command("smart_sockets", _run_command)
    preferences.apply(preferences.preferences_in(bpy.context))
    session.own_folder.catch_up(bpy.context)
    overlay.register(session)
    watch.register()
    exporters.register()
    if not bpy.app.binary_path:  # as a module, bpy hangs on exit while any class is still registered
        atexit.register(unregister)


def unregister() -> None:
    if has_session():
        session = get_session()
        atexit.unregister(unregister)
        exporters.unregister()
        watch.unregister()
        overlay.unregister(session)
        bpy.utils.unregister_cli_command(session.command)
        bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
        bpy.types.TOPBAR_MT_file_import.remove(_import_entry)
        del bpy.types.WindowManager.smart_sockets
        for kind in reversed(_interface_classes()):
            bpy.utils.unregister_class(kind)
        end_session()
    unregister_data()


def _interface_classes() -> list[type]:
    above = [kind for name in _INTERFACE for kind in import_module(name, kernels.PACKAGE).CLASSES]
    return [preferences.Preferences, *lists.CLASSES, *above, *gizmos.CLASSES]


def _import_entry(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator("smart_sockets.import_kimodo", text="Kimodo Folder (constraints.json)")
    menu.layout.operator("smart_sockets.import_motion", text="Motion (Kimodo .npz, .bvh, .csv)")
    menu.layout.operator("smart_sockets.import_sage", text="SAGE Layout (.json, .zip, folder)")
    menu.layout.operator("smart_sockets.import_model", text="URDF or MJCF with Joints (.urdf, .xml)")


def _export_entry(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator("smart_sockets.export", text="Smart Sockets (Kimodo, MJCF)").choose_folder = True
    menu.layout.operator("smart_sockets.export_to_engine", text="Smart Sockets (Unreal, Unity, Godot)")


def _run_command(arguments: list[str]) -> int:
    from ..core.commands import cli
    from ..core.commands.host import Host
    from .character.studio import BlenderStudio
    from .reading.file_readers import BLENDER_READERS

    open_file = Path(bpy.data.filepath) if bpy.data.filepath else None
    program = "blender -b [FILE.blend] --command smart_sockets"
    again = (bpy.app.binary_path, "-b", "--command", "smart_sockets")
    folder = get_session().own_folder.folder(bpy.context)
    host = Host(
        program=program,
        readers=BLENDER_READERS,
        studio=BlenderStudio(),
        default_scene=open_file,
        kernel_cache=kernels.cache_folder(),
        interactions=str(folder) if folder is not None and folder.is_dir() else None,
        command=again,
    )
    # Blender's own handler of Ctrl+C only sets a flag for renders, so the command would run on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return cli.main(arguments, host)
