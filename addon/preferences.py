"""Outside programs and the user's interactions. They are not settings, so that no .blend can choose what is run."""

import os
from typing import Any

from bpy import ops, path
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

from ..core.base.extras import OUTSIDE_PYTHON

_PACKAGE = __name__.rsplit(".", 2)[0]
_FROM_THE_SHELL = os.environ.get(OUTSIDE_PYTHON, "")
_IF_EMPTY = {
    "interactions": "Optional: a folder that your studio shares",
    "python": "Optional: for CoACD, SuperDex and others",
    "kimodo_program": "kimodo_gen, on the PATH",
    "kimodo_model": "The one that suits the skeleton",
}


def preferences_in(context: Context) -> Any:
    """None where the package was registered by hand, and not enabled as an add-on."""
    addon = context.preferences.addons.get(_PACKAGE)
    return addon and addon.preferences


def apply(preferences: Any, context: Context | None = None) -> None:
    """Through the environment, which workers inherit."""
    if preferences is not None:
        os.environ[OUTSIDE_PYTHON] = os.path.expanduser(preferences.python) or _FROM_THE_SHELL  # noqa: PTH111


def _folder_changed(preferences: Any, context: Context) -> None:
    if preferences.interactions.startswith("//"):  # it must not depend on the file that is open
        preferences.interactions = os.path.normpath(path.abspath(preferences.interactions))
    ops.smart_sockets.reload_interactions()


class Preferences(AddonPreferences):
    bl_idname = _PACKAGE

    interactions: StringProperty(
        name="Interactions",
        description="The folder that Save as Interaction writes to. Every interaction in it is a choice of Action",
        subtype="DIR_PATH",
        update=_folder_changed,
    )
    python: StringProperty(
        name="Python for Extras",
        description="A Python with the same release of Smart Sockets and its extras, such as CoACD or SuperDex",
        subtype="FILE_PATH",
        update=apply,
    )
    kimodo_program: StringProperty(
        name="Kimodo",
        description="The kimodo_gen program that Generate runs. Empty to look for it on the PATH",
        subtype="FILE_PATH",
    )
    kimodo_model: StringProperty(
        name="Kimodo Model",
        description="Empty for the one that suits the skeleton, such as Kimodo-SOMA-RP",
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name, if_empty in _IF_EMPTY.items():
            self.layout.prop(self, name, placeholder=if_empty)
