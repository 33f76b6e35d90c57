"""Opening a sample scene."""

from math import radians
from pathlib import Path

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Operator, SpaceView3D
from mathutils import Euler

from ..addon.storage.properties import MANNEQUIN_MARK
from .base import InObjectMode, tell

_FOLDER = Path(__file__).parents[1] / "sample_scenes"
_VIEW_CENTRE = (0.3, 0.9, 0.3)
_VIEW_DISTANCE = 10.0
_VIEW_ANGLES = (radians(60), 0, radians(25))


def frame_sample(space: SpaceView3D) -> None:
    view = space.region_3d
    view.view_perspective = "PERSP"
    view.view_location = _VIEW_CENTRE
    view.view_distance = _VIEW_DISTANCE
    view.view_rotation = Euler(_VIEW_ANGLES).to_quaternion()


class OpenSample(InObjectMode, Operator):
    """Add a sample scene with sockets to this file and switch to it. Your own scenes stay as they are"""

    bl_idname = "smart_sockets.open_sample"
    bl_label = "Open Sample"
    bl_options = {"UNDO"}

    sample: EnumProperty(
        name="Sample",
        items=[
            ("living_room", "Living Room", "A sofa, a dining table with chairs, other seats, and one that is blocked"),
            ("waiting_room", "Waiting Room", "Instances of one chair, which all share its socket"),
        ],
    )

    def execute(self, context: Context) -> set[str]:
        from ..addon.storage.touched import seal

        path = _FOLDER / f"{self.sample}.blend"
        if not path.is_file():
            tell(self, "ERROR", f"{path}: no such file; the samples come with the extension's zip")
            return {"CANCELLED"}
        with bpy.data.libraries.load(str(path)) as (available, wanted):
            wanted.scenes = available.scenes[:1]
        context.window.scene = scene = wanted.scenes[0]
        for item in scene.objects:
            if MANNEQUIN_MARK in item:  # it is ours, whatever names it got on the way in
                seal(item)
        for area in context.window.screen.areas:
            if area.type == "VIEW_3D":
                frame_sample(area.spaces.active)
        tell(self, "INFO", f"Added the scene {scene.name}. Drag the orange dot on a seat")
        return {"FINISHED"}


CLASSES = (OpenSample,)
