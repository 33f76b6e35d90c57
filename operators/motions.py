"""File > Import of a motion, and having Kimodo generate one."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Operator

from ..addon.preferences import preferences_in
from ..addon.session import get_session
from ..core.base.errors import FileError, SmartSocketsError
from ..core.base.files import FileNames
from ..core.base.stepwise import Stepwise
from ..core.kimodo.generating import MODELS, KimodoProcess, has_smpl_joints, next_take
from ..core.kimodo.install import PROGRAM, Install
from ..core.settings import MOTION_UP_AXES, QUATERNION_ORDERS
from .base import FileOperator, InObjectMode, PlayingOperator, SlicedOperator, changing, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live

_AUTOMATIC = ("auto", "Automatic", "The one in which the body stands on its feet")


class ImportMotion(InObjectMode, FileOperator, PlayingOperator, Operator):
    """Play a motion file where its clip was planned, or else on the active clip or at the 3D cursor"""

    bl_idname = "smart_sockets.import_motion"
    bl_label = "Import Motion"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", description="A motion file", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.amc;*.bvh;*.csv;*.glb;*.gltf;*.npz", options={"HIDDEN"})
    quaternion: EnumProperty(
        name="Quaternions",
        description="Their order in a CSV file that has no headings",
        items=[_AUTOMATIC, *((order, order, "") for order in QUATERNION_ORDERS)],
        options={"SKIP_SAVE"},
    )
    up: EnumProperty(
        name="Up",
        description="The file's up axis",
        items=[_AUTOMATIC, *((axis, axis.upper(), "") for axis in MOTION_UP_AXES)],
        options={"SKIP_SAVE"},
    )
    fps: FloatProperty(name="Frame Rate", description="Zero takes the file's own", min=0.0, options={"SKIP_SAVE"})
    animation: StringProperty(name="Animation", description="Which of a glTF file's to take", options={"SKIP_SAVE"})

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.motion import motion_import
        from ..core.motion.files import MotionOptions
        from ..core.motion.placing import exported_clip_holding

        if not self.filepath:
            raise SmartSocketsError("choose a motion file")
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        active = None
        if exported_clip_holding(path) is None:
            with suppress(SmartSocketsError):  # with no active clip, the cursor places it
                active = yield from self.clip_of(live)
        yield f"Reading {path.name}"
        quaternion, up_axis = (None if value == _AUTOMATIC[0] else value for value in (self.quaternion, self.up))
        options = MotionOptions(
            quaternion=quaternion, up_axis=up_axis, fps=self.fps or None, animation=self.animation or None
        )
        placed = yield from motion_import.placed(bpy.context, live.reading, path, active, options)
        yield from self.play(live, motion_import.title_of(path), placed.motion)
        motion_import.note_source(bpy.context, path, options)
        for warning in placed.warnings:
            tell(self, "WARNING", f"{path.name}: {warning}")


class Generate(PlayingOperator, Operator):
    """Export the active clip, run your own Kimodo on it while you keep working, and import its motion"""

    bl_idname = "smart_sockets.generate"
    bl_label = "Generate"
    bl_options = {"REGISTER"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return get_session().generating.run is None and super().poll(context)

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..core.body.catalogue import has_approximate_body
        from ..core.export.folder import write_scene_stepwise
        from ..core.motion.kimodos_body import Fitting
        from ..core.results import Proposals, SceneResult

        preferences = preferences_in(bpy.context)
        scene = live.reading.scene
        advice = f"Choose your {PROGRAM} in the extension's preferences"
        install = Install.find(preferences.kimodo_program if preferences else "", advice)
        model = (preferences and preferences.kimodo_model.strip()) or MODELS[scene.settings.skeleton]
        take = next_take(_export_folder(bpy.context) / FileNames().distinct(f"{Path(scene.name).stem}_takes"))
        result = yield from self.clip_of(live)
        settings = scene.settings
        joints = self._smpl_joints(install) if has_smpl_joints(settings.skeleton) else None
        if joints is not None and has_approximate_body(settings):
            settings = replace(settings, body_model=str(joints))
            result = yield from live.results.solve_with(str(live.active_id), settings)
        if not result.accepted:
            body = "" if settings is scene.settings else " on Kimodo's own body"
            raise SmartSocketsError(f"The active clip is rejected{body}: {result.reasons[0].sentence}")
        slots = Proposals(tuple({part.slot.id: part.slot for part in result.chain}.values()))
        report = yield from write_scene_stepwise(SceneResult(scene, settings, slots, (result,)), take)
        clip = take / report["primitives"][0]["folder"]
        fitting = Fitting.of(clip, joints) if joints else None
        input_folder = fitting.input_folder(clip.with_name(f"{clip.name}_for_kimodo")) if fitting else clip
        process = KimodoProcess(install, model, clip, input_folder)
        get_session().generating.start(bpy.context, process)
        tell(self, "INFO", f"Started {model} on {clip}")

    def _smpl_joints(self, install: Install) -> Path | None:
        try:
            return install.smpl_joints()
        except FileError as error:
            tell(self, "WARNING", f"{error}. Hands and feet may land up to 10 cm off")
            return None


class ShowGenerated(SlicedOperator, Operator):
    """Import the motion that Kimodo has just made"""

    bl_idname = "smart_sockets.show_generated"
    bl_label = "Import Generated Motion"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return get_session().generating.outcome is not None

    def work(self, in_process: bool) -> Stepwise[None]:
        """Nobody has clicked, so the panel keeps what there is to say."""
        try:
            yield from super().work(in_process)
        except SmartSocketsError as error:
            get_session().generating.report((str(error),), failed=True)

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.motion import markers, motion_import, playback

        context = bpy.context
        path = Path(self.filepath)
        title = motion_import.title_of(path)
        placed = yield from motion_import.placed(context, live.reading, path, None)
        showing = playback.show(context, live.reading, title, placed.motion, markers.first_frame(context.scene))
        notes = yield from changing(live, showing)
        motion_import.note_source(context, path)
        get_session().generating.report((*notes, *(f"{path.name}: {warning}" for warning in placed.warnings)))


class StopGenerating(Operator):
    """Stop Kimodo if it is running, and close this message. The exported clip stays"""

    bl_idname = "smart_sockets.stop_generating"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        generating = get_session().generating
        return generating.run is not None or generating.outcome is not None

    def execute(self, context: Context) -> set[str]:
        get_session().generating.stop()
        return {"FINISHED"}


def _export_folder(context: Context) -> Path:
    wanted = context.scene.smart_sockets.out
    if not wanted or (wanted.startswith("//") and not bpy.data.filepath):
        raise SmartSocketsError("Save the file first, or choose a folder in the Export panel")
    return Path(bpy.path.abspath(wanted))


CLASSES = (ImportMotion, Generate, ShowGenerated, StopGenerating)
