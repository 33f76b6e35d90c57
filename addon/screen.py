"""Asking Blender to draw again, and what a timer shows of an error."""

import traceback

import bpy


def told_as_a_bug(error: Exception) -> str:
    """A sentence for the panel. The traceback goes to the terminal."""
    traceback.print_exception(error)
    return f"Unexpected {type(error).__name__}, which is a bug in Smart Sockets: {error}"


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "DOPESHEET_EDITOR"):
                area.tag_redraw()


def redraw_sidebars() -> None:
    """This spares the viewports, since a heavy scene is slow to draw."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()
