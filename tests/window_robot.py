"""Works a real Blender window with simulated events. It runs inside Blender, which has no pytest.

A script is a generator that `run` advances from a timer, so that Blender handles events and draws between its steps.
"""

import os
import subprocess
import sys
import time
import traceback
from importlib import import_module

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

PACKAGE = "bl_ext.user_default.smart_sockets"
longest_pause = 0.0


def run(script):
    bpy.context.preferences.system.viewport_aa = "OFF"  # software OpenGL is slow enough without it
    last = time.monotonic()

    def step():
        global longest_pause
        nonlocal last
        longest_pause = max(longest_pause, time.monotonic() - last)
        try:
            next(script)
        except StopIteration:
            leave(0)
        except BaseException:
            traceback.print_exc()
            leave(1)
        last = time.monotonic()
        return 0.02

    bpy.app.timers.register(step, first_interval=0.5, persistent=True)


def leave(status):
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def module(name):
    return import_module(f"{PACKAGE}.{name}")


def session():
    return module("addon.session").get_session()


def live():
    return session().live


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == "WINDOW")


def call(operator, *arguments, **properties):
    """As a click in the viewport would, with an undo step."""
    area, region = viewport()
    with bpy.context.temp_override(window=window(), area=area, region=region):
        return operator(*(arguments or ("EXEC_DEFAULT",)), True, **properties)


def look_at(point, distance, pitch=1.1, yaw=0.5):
    view = viewport()[0].spaces.active.region_3d
    view.view_location, view.view_distance, view.view_rotation = point, distance, Euler((pitch, 0, yaw)).to_quaternion()
    yield from pause()


def pause(steps=4):
    for _ in range(steps):
        yield


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"timed out; the panel says: {session().problem}"
        yield


def settled(seconds=60):
    yield from pause()
    yield from until(
        lambda: live() and not (session().changes.scene or live().results.stale or window().modal_operators),
        seconds,
    )
    yield from pause()
    assert session().problem is None, session().problem


def pixel_of(point):
    region = viewport()[1]
    return location_3d_to_region_2d(region, region.data, Vector(point)) + Vector((region.x, region.y))


def send(kind, value="NOTHING", pixel=(600, 500), **modifiers):
    window().event_simulate(kind, value, x=round(pixel[0]), y=round(pixel[1]), **modifiers)
    yield from pause(2)


def press(key, pixel=(600, 500), **modifiers):
    yield from send("MOUSEMOVE", pixel=pixel)
    yield from send(key, "PRESS", pixel, **modifiers)
    yield from send(key, "RELEASE", pixel, **modifiers)


def sidebar():
    return next(region for region in viewport()[0].regions if region.type == "UI")


def open_only(*names):
    """A panel's open state is kept by its id, so each is registered again under a new one."""
    for panel in module("panels").CLASSES:
        if issubclass(panel, bpy.types.Panel):
            bpy.utils.unregister_class(panel)
            panel.bl_options = set() if panel.__name__.rpartition("_")[2] in names else {"DEFAULT_CLOSED"}
            panel.bl_idname = f"{panel.__name__}_{'_'.join(name[:3] for name in names)}"
            bpy.utils.register_class(panel)
    yield from pause()
    next(region for region in viewport()[0].regions if region.type == "UI").active_panel_category = "Sockets"
    viewport()[0].tag_redraw()


def button(wanted, across=0.25):
    """The pixel of the sidebar's first button whose operator or property has a name. It looks by hovering."""
    region = sidebar()
    for y in range(region.y + region.height - 10, region.y, -16):
        pixel = region.x + across * region.width, y
        yield from send("MOUSEMOVE", pixel=pixel)
        with bpy.context.temp_override(window=window(), area=viewport()[0], region=region):
            for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
                if copy.poll() and copy() == {"FINISHED"} and wanted in bpy.context.window_manager.clipboard:
                    return pixel
    raise AssertionError(f"the sidebar shows no {wanted}")


def grab_and_move(point, to_point, steps=6):
    start, end = pixel_of(point), pixel_of(to_point)
    yield from send("MOUSEMOVE", pixel=start + Vector((2, 0)))
    yield from send("MOUSEMOVE", pixel=start)
    yield from send("LEFTMOUSE", "PRESS", start)
    for step in range(1, steps + 1):
        yield from send("MOUSEMOVE", pixel=start.lerp(end, step / steps))


def release(point):
    yield from send("LEFTMOUSE", "RELEASE", pixel_of(point))


def screenshot(path):
    yield from pause(8)
    subprocess.run(["import", "-window", "root", str(path)], check=True)
