"""Loading and saving the settings file that the command line also reads."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..addon.session import get_session
from ..addon.storage.scene_settings import read_settings
from ..addon.storage.settings_loading import store_changes
from ..core import settings_file
from ..core.base.errors import SmartSocketsError
from .base import attempt, tell


class _OnSettingsFile:
    filename_ext = ".json"
    filepath: StringProperty(subtype="FILE_PATH", description="The settings file")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def path(self) -> Path:
        if not bpy.path.basename(self.filepath):
            raise SmartSocketsError("choose a file")
        return Path(bpy.path.abspath(self.filepath))


class LoadSettings(_OnSettingsFile, Operator, ImportHelper):
    """Take settings from a settings file, or from an export's primitive_constraints.json. What it leaves out stays"""

    bl_idname = "smart_sockets.load_settings"
    bl_label = "Load Settings"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        def work() -> None:
            changes = settings_file.read_settings(self.path())
            if (device := changes.pop("device", "cpu")) != "cpu":
                tell(self, "WARNING", f"The device {device} is for the command line; the panel solves on the CPU")
            folder = changes.pop("interactions", None)
            if folder and Path(folder) != get_session().own_folder.folder(context):
                tell(self, "WARNING", f"To use the interactions in {folder}, name that folder in the preferences")
            store_changes(context.scene, changes)
            tell(self, "INFO", f"Loaded {self.path().name}")

        return attempt(self, work)


class SaveSettings(_OnSettingsFile, Operator, ExportHelper):
    """Write these settings to a file, for another scene or for the command line's --settings"""

    bl_idname = "smart_sockets.save_settings"
    bl_label = "Save Settings"

    filepath: StringProperty(subtype="FILE_PATH", description="The settings file", default="settings.json")

    def execute(self, context: Context) -> set[str]:
        def work() -> None:
            folder = get_session().own_folder.folder(context)
            settings = replace(read_settings(context.scene), interactions=str(folder) if folder else None)
            settings_file.write_settings(self.path(), settings)
            tell(self, "INFO", f"Saved {self.path()}")

        return attempt(self, work)


class ClearLoadedSettings(Operator):
    """Drop the settings that came from a file and have no control here"""

    bl_idname = "smart_sockets.clear_loaded_settings"
    bl_label = "Clear Loaded Settings"
    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        context.scene.smart_sockets.beside_json = ""
        return {"FINISHED"}


CLASSES = (LoadSettings, SaveSettings, ClearLoadedSettings)
