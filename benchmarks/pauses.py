"""How long each operator, and the timer after it, holds Blender's window. It runs in Blender, with the zip installed.

    blender --python benchmarks/pauses.py -- CHARACTERS ROOM.glb SAGE_LAYOUT [sample] [dinner] [room]

A hold is one whole turn of Blender's event loop, with the undo step and the evaluation of the scene. It is given in
the main thread's CPU time, and then by the clock, which also counts other programs and waiting for another thread.
Drawing depends on the graphics card, so the viewport is closed. The exit status is 1 if a hold is over the limit.
"""

import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
import window_robot as robot  # noqa: E402
from window_robot import live, session  # noqa: E402

LIMIT_SECONDS = 0.2
CAST = {
    "Ada": "valid_female.glb",
    "Ben": "quaternius_male_unreal.glb",
    "Cleo": "gdquest_mannequiny.glb",
    "Dev": "quaternius_mannequin_def.glb",
}
CUPBOARD = """<mujoco><worldbody><geom type="box" size="2 2 .05" pos="0 0 -.05"/><body name="Cupboard" pos="0 0 .9">
<geom type="box" size=".3 .01 .9" pos="0 .2 0"/>
<geom type="box" size=".01 .2 .9" pos="-.29 0 0"/><geom type="box" size=".01 .2 .9" pos=".29 0 0"/>
<geom type="box" size=".3 .2 .01" pos="0 0 -.89"/><geom type="box" size=".3 .2 .01" pos="0 0 .89"/>
<body name="Leaf" pos="-.3 -.21 0"><joint axis="0 0 -1" range="0 90"/>
<geom type="box" size=".3 .01 .9" pos=".3 0 0"/><geom type="box" size=".01 .015 .07" pos=".53 -.025 .1"/></body>
</body></worldbody></mujoco>"""
CHARACTERS, ROOM, LAYOUT, *PARTS = sys.argv[sys.argv.index("--") + 1 :]
SCRATCH = Path(tempfile.mkdtemp())
Turns = Iterator[str | None]
"""A script yields once a turn, with the name that the turn counts under, or None for its own preparations."""

holds: dict[tuple[str, str], tuple[float, float]] = {}
finished: set[str] = set()


def settle(name: str) -> Turns:
    """Until the timer has nothing left to do."""
    quiet_since = time.monotonic()
    while time.monotonic() < quiet_since + 0.3:
        yield name
        results = live() and bpy.context.scene.smart_sockets.live and live().results.stale
        has_gallery = bpy.context.window_manager.smart_sockets.shows_gallery and not live().gallery.is_complete
        is_unread = session().activity or session().is_operating or (live() and session().changes.scene)
        if (results or has_gallery or is_unread) and not session().problem:
            quiet_since = time.monotonic()


def click(name: str, how: str = "INVOKE_DEFAULT", /, **properties: Any) -> Turns:
    """An operator that would open a dialog is run as its OK button does, by `EXEC_DEFAULT`."""
    window = robot.window()
    try:
        with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
            outcome = getattr(bpy.ops.smart_sockets, name)(how, True, **properties)
        finished.update([name] if outcome != {"CANCELLED"} else [])
    except RuntimeError as error:
        print(f"{name} was refused: {str(error).strip()}")
    yield name
    while window.modal_operators:
        yield name
    if window.screen.is_animation_playing:
        with bpy.context.temp_override(window=window):
            bpy.ops.screen.animation_cancel(restore_frame=False)
    yield from settle(f"timer after {name}")


def confirm(name: str, /, **properties: Any) -> Turns:
    return click(name, "EXEC_DEFAULT", **properties)


def drag(name: str) -> Turns:
    """The first update sets up the solver, and the release stores the socket."""
    anchor = robot.module("addon.handles.kinds").Handle.ANCHOR
    spot = robot.module("addon.handles.picking").Spot(live().handles[anchor] + (0.01, 0, 0))
    live().drag(bpy.context, live().grip(anchor).moved_to(spot))
    live().sketch(bpy.context)
    yield name
    live().end_drag()
    yield from confirm("drag", handle=anchor.value, location=spot.point)


def select(*names: str) -> None:
    for item in bpy.context.view_layer.objects:
        item.select_set(item.name in names)
    bpy.context.view_layer.objects.active = bpy.data.objects[names[0]] if names else None


def activate(slot_id: str) -> Turns:
    lists = bpy.context.window_manager.smart_sockets
    lists.slot_index = lists.slots.find(slot_id)
    yield from settle("choosing a socket")


def brought_in(path: Path) -> list[bpy.types.Object]:
    before = set(bpy.data.objects)
    with bpy.context.temp_override(window=robot.window()):
        bpy.ops.import_scene.gltf(filepath=str(path))
    select()
    return [item for item in bpy.data.objects if item not in before]


def character(file: str) -> bpy.types.Object:
    return next(item for item in brought_in(Path(CHARACTERS, file)) if item.type == "ARMATURE")


def new_file() -> Turns:
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield None
    bpy.context.scene.smart_sockets.out = str(SCRATCH / "out")


def one_socket() -> Turns:
    """All that is done with the active socket, in any room."""
    yield from drag("a drag's first update")
    for name in ("preview", "check_motion", "repair_motion", "clear_playback", "simulate", "clear_playback"):
        yield from click(name)
    bpy.context.window_manager.smart_sockets.shows_gallery = True
    yield from settle("the gallery")
    bpy.context.window_manager.smart_sockets.shows_gallery = False
    yield from click("set_style", style="legs_crossed")
    yield from click("mirror_style")
    yield from click("shuffle")
    yield from click("set_firmness", preset="soft")
    yield from click("clear_override", kind="firmness")
    yield from click("set_side", side="any")
    for name in ("edit_pose", "check_pose", "discard_pose", "edit_pose", "use_pose"):
        yield from click(name)
    yield from click("clear_override", kind="key_pose")
    for name in ("flip", "flip", "copy_to_similar", "solve", "export"):
        yield from click(name)
    yield from click("export_to_engine", is_confirmed=True, directory=str(SCRATCH / "engine"), overwrite=True)


def with_a_character() -> Turns:
    rig = character(CAST["Ada"])
    bpy.context.scene.smart_sockets.character = rig
    yield None
    yield from settle("picking a character")
    yield from drag("a character's first update")
    for name in ("find_bones", "preview", "clear_playback"):
        yield from click(name)
    yield from click("bake", name="Take")
    yield from click("clear_playback")
    yield from click("show_take", name="Take")
    yield from click("clear_playback")


def files() -> Turns:
    report = next(path for path in (SCRATCH / "out").glob("*/report.json"))
    clip = next(report.parent.glob("*/constraints.json")).parent
    yield from click("open_report", filepath=str(report))
    yield from click("close_report")
    package = robot.module("core.commands.cli")
    package.main(["preview", str(clip), "--out", str(motion := clip / "preview.npz")])
    yield None
    yield from click("import_motion", filepath=str(motion))
    yield from click("check_motion")
    yield from click("go_to_fault", frame=10)
    yield from click("repair_motion")
    yield from click("rank_motions", directory=str(clip))
    yield from click("clear_playback")
    program = SCRATCH / "kimodo_gen"
    program.write_text(f'#!/bin/sh\nwhile [ "$1" != --output ]; do shift; done\ncp {motion} "$2.npz"\n')
    program.chmod(0o700)
    robot.module("addon.preferences").preferences_in(bpy.context).kimodo_program = str(program)
    yield from click("generate")
    while session().generating.run or session().is_operating:
        yield "timer after generate"
    finished.update(["show_generated"] if robot.module("addon.motion.played").find(bpy.context.scene) else [])
    yield from click("stop_generating")
    yield from click("clear_playback")
    yield from click("import_kimodo", is_confirmed=True, directory=str(clip))
    yield from click("write_kimodo", is_confirmed=True, directory=str(SCRATCH / "written"))
    yield from confirm("save_settings", filepath=str(SCRATCH / "settings.json"))
    yield from confirm("load_settings", filepath=str(SCRATCH / "settings.json"))
    yield from click("clear_loaded_settings")


def sample() -> Turns:
    yield from new_file()
    yield from click("open_sample")
    bpy.context.scene.smart_sockets.out = str(SCRATCH / "out")
    yield from click("find")
    yield from activate("sit:Sofa:slot1")
    yield from one_socket()
    yield from files()
    yield from click("look_at", next_rejected=True)
    yield from activate("sit:BlockedChair:slot0")
    yield from click("filter_candidates")
    yield from click("hide_candidate")
    yield from click("loosen_limit")
    yield from click("clear_override", kind="limits")
    yield from click("accept_anyway")
    yield from click("clear_override", kind="key_pose")
    misses = live().inspector.inspection.misses
    live().inspector.index = next((number for number, miss in enumerate(misses) if miss.reasons[0].obstacle), -1)
    for name in ("ignore_obstacle", "discard_damaged", "add_mannequin", "remove"):
        yield from click(name)
    yield from activate("sit:Armchair:slot0")
    seat = live().handles["seat"]
    yield from click("reset")
    yield from confirm("add", object_name="Armchair", location=seat)
    yield from click("shuffle", everyone=True)
    select("Armchair")
    yield from click("scale_selection", factor=1.01)
    yield from confirm("save_interaction", name="Rest", prompt="A person rests.", folder=str(SCRATCH / "own"))
    yield from click("reload_interactions")
    yield from click("pose_figure")
    with bpy.context.temp_override(window=robot.window()):
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.smart_sockets.action = "pickup"
    select("Box")
    yield from click("find")
    yield from confirm("set_load", mass=2.0)
    yield from click("preview")
    yield from click("clear_playback")
    yield from activate("sit:Sofa:slot1")
    yield from with_a_character()
    yield from click("add_figure")
    yield from new_file()
    (SCRATCH / "cupboard.xml").write_text(CUPBOARD)
    yield from click("import_model", filepath=str(SCRATCH / "cupboard.xml"))
    select("Cupboard", "Leaf")
    with bpy.context.temp_override(window=robot.window()):
        bpy.ops.object.join()
    yield None
    yield from click("separate_leaves")
    yield from click("import_sage", filepath=LAYOUT)


def dinner() -> Turns:
    yield from new_file()
    brought_in(ROOT / "sample_scenes" / "dinner.glb")
    rigs = {name: character(file) for name, file in CAST.items()}
    scene = bpy.context.scene
    scene.smart_sockets.live = False
    yield None
    yield from click("load_shot", filepath=str(ROOT / "sample_scenes" / "dinner.shot.json"))
    for name, rig in rigs.items():
        scene.smart_sockets.shot.actors[name].character = rig
        yield from settle("casting a character")
    scene.smart_sockets.live = True
    yield from settle("planning the shot")
    for name in ("play_shot", "bake_shot", "clear_playback", "bake_shot", "play_shot", "clear_playback"):
        yield from click(name)
    lists = bpy.context.window_manager.smart_sockets
    lists.actor_index = 2
    yield from settle("choosing a step")
    yield from drag("a step's first update")
    yield from click("override_sockets")
    yield from click("drop_override", object_name="LeftChair")
    yield from confirm("drag_spot", handle="actor_start", location=Vector((-1.6, -2.2, 0)))
    scene.smart_sockets.live = False
    yield from click("set_step_slot")
    yield from click("add_step", action="wait")
    yield from click("move_step", direction="UP")
    yield from click("remove_step")
    yield from confirm("save_shot", filepath=str(SCRATCH / "shot.json"))
    yield from click("export")
    yield from click("add_actor")
    while scene.smart_sockets.shot.actors:
        yield from click("remove_actor")
    select("Door")
    lists.shows_joint = True
    while live().joints.name is None:
        yield "showing a joint"
    yield from click("set_joint", kind="hinge")
    yield from click("set_joint_axis", axis="flip")
    yield from click("set_riders")
    handle, point = next(iter(live().joints.handles.items()))
    yield from confirm("drag_joint", handle=handle.value, location=point)
    lists.shows_joint = False


def room() -> Turns:
    yield from new_file()
    brought_in(Path(ROOM))
    yield None
    yield from click("find")
    yield from activate(next(key for key, result in live().results.latest.items() if result.accepted))
    yield from one_socket()
    yield from with_a_character()
    yield from click("fill_shot", people=2, is_confirmed=True)
    yield from click("play_shot")
    yield from click("bake_shot")


def script() -> Iterator[None]:
    for area in robot.window().screen.areas:
        area.type = "TEXT_EDITOR"
    for part in PARTS or ("sample", "dinner", "room"):
        turns = {"sample": sample, "dinner": dinner, "room": room}[part]()
        while True:
            cpu = time.thread_time()
            clock = time.perf_counter()
            if (name := next(turns, "")) == "":
                break
            yield
            if name is not None:
                before = holds.get((part, name), (0.0, 0.0))
                cpu = max(before[0], time.thread_time() - cpu)
                holds[part, name] = cpu, max(before[1], time.perf_counter() - clock)


def report() -> int:
    print(f"{'Scene':8}{'What':36}{'CPU, s':>8}{'Clock, s':>10}")
    for (part, name), (cpu, clock) in sorted(holds.items(), key=lambda row: row[1]):
        print(f"{part:8}{name:36}{cpu:8.3f}{clock:10.3f}")
    if missed := sorted(set(dir(bpy.ops.smart_sockets)) - finished):
        print(f"Not run: {', '.join(missed)}")
    too_long = sum(cpu > LIMIT_SECONDS for cpu, _ in holds.values())
    print(f"{too_long} of {len(holds)} are over {LIMIT_SECONDS} s")
    return int(too_long > 0)


def main() -> None:
    steps = script()

    def turn() -> float:
        try:
            next(steps)
            return 0.0
        except StopIteration:
            status = report()
        except Exception:
            traceback.print_exc()
            status = report() or 1
        shutil.rmtree(SCRATCH)
        return robot.leave(status)

    bpy.context.preferences.use_preferences_save = False
    bpy.app.timers.register(turn, first_interval=0.5, persistent=True)


if __name__ == "__main__":
    main()
