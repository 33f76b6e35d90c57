"""File > Import of a SAGE layout, a URDF or an MJCF file."""

from math import radians
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Operator
from mathutils import Euler, Vector

from ..addon.storage.scene_settings import metres_per_unit
from ..core.base.errors import SmartSocketsError
from ..core.base.slicing import Unstoppable
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from .base import FileOperator, InObjectMode, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.scene.model import Scene

_VIEW_DISTANCE = 1.7  # times the layout's diagonal
_VIEW_ANGLES = (radians(25), 0, radians(15))


class SceneImport(InObjectMode, FileOperator):
    bl_options = {"UNDO"}
    wanted = ""

    def suffixes(self) -> tuple[str, ...]:
        raise NotImplementedError

    def steps(self: Any, live: "Live") -> Stepwise[None]:
        """The file changes only after the last slice that Esc can stop."""
        from ..addon.importing.layouts import add_layout
        from ..core.planning.scene import find_slots_stepwise
        from ..core.scene.readers import READERS, read_scene

        if not self.filepath:
            raise SmartSocketsError(f"choose {self.wanted}")
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        yield f"Reading {path.name}"
        scene = read_scene(path, readers={suffix: READERS[suffix] for suffix in self.suffixes()})
        found = yield from find_slots_stepwise(scene, settings=live.reading.settings)
        yield "Adding the objects"
        collection, made = add_layout(bpy.context, scene, found.slots)
        yield Unstoppable("Reading the scene")
        live.refresh(bpy.context)
        if found.slots:
            yield Unstoppable("Adding the mannequin")
            live.ensure_mannequin(bpy.context)
            likeliest = made[max(found.slots, key=lambda slot: slot.confidence).object].name
            live.activate(next((key for key, slot in live.slots.items() if slot.object == likeliest), live.active_id))
        _look_at(bpy.context, scene)
        for warning in (*scene.warnings, *found.warnings):
            tell(self, "WARNING", warning)
        contents = f"{counted(len(made), 'object')} and {counted(len(found.slots), 'socket')}"
        tell(self, "INFO", f"Imported {contents} into {collection.name}")


class ImportSage(SceneImport, Operator):
    """Bring a SAGE layout into a new collection, with its seats' sockets, masses and doorways"""

    bl_idname = "smart_sockets.import_sage"
    bl_label = "Import SAGE Layout"
    wanted = "a layout"

    filepath: StringProperty(subtype="FILE_PATH", description="A layout's JSON, folder or zip", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.json;*.zip", options={"HIDDEN"})

    def suffixes(self) -> tuple[str, ...]:
        from ..core.scene.readers.layout_files import LAYOUT_SUFFIXES

        return tuple(LAYOUT_SUFFIXES)


class ImportModel(SceneImport, Operator):
    """Bring a URDF or an MJCF file into a new collection, with the joints of its doors and drawers"""

    bl_idname = "smart_sockets.import_model"
    bl_label = "Import URDF or MJCF"
    wanted = "a URDF or an MJCF file"

    filepath: StringProperty(subtype="FILE_PATH", description="A URDF or an MJCF file", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.urdf;*.xml;*.mjcf", options={"HIDDEN"})

    def suffixes(self) -> tuple[str, ...]:
        from ..core.scene.readers.model_xml import MODEL_SUFFIXES

        return MODEL_SUFFIXES


def _look_at(context: Context, scene: "Scene") -> None:
    """From steeply above, since a layout may be far from the origin and its walls hide it from the side."""
    corners = scene.solid_bounds_world.reshape(-1, 3) / metres_per_unit(context.scene)
    low = Vector(corners.min(axis=0))
    high = Vector(corners.max(axis=0))
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D" and (view := area.spaces.active.region_3d).view_perspective != "CAMERA":
            view.view_location = (low + high) / 2
            view.view_distance = _VIEW_DISTANCE * (high - low).length
            view.view_rotation = Euler(_VIEW_ANGLES).to_quaternion()


CLASSES = (ImportSage, ImportModel)
