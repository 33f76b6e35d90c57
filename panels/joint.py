"""The joint of the active door or drawer."""

from typing import TYPE_CHECKING, Any

from bpy.types import Context, Panel, UILayout

from ..addon.session import get_session
from ..addon.storage.joint_properties import KINDS, VALUES
from ..core.base.words import listed
from .common import InSidebar, paragraph

if TYPE_CHECKING:
    from ..addon.live.joint_editor import JointEditor

_FOUND_BY = {"file": "from its constraint", "origin": "about its origin", "guess": "guessed from its shape"}


class SMART_SOCKETS_PT_joint(InSidebar, Panel):
    bl_label = "Joint"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.window_manager.smart_sockets, "shows_joint", text="")

    def draw(self, context: Context) -> None:
        layout = self.layout
        live = get_session().live
        if not context.window_manager.smart_sockets.shows_joint:
            paragraph(context, layout, "Tick the box to see and set how doors and drawers open.", dim=True)
            return
        subject = live and live.joints.subject
        home = live.reading.homes[subject].find_if_there() if live and subject in live.reading.homes else None
        if live is None or home is None:
            paragraph(context, layout, "Select a door or a drawer.", dim=True)
            return
        stored = home.smart_sockets.joint
        layout.label(text=subject, icon="OBJECT_DATA", translate=False)
        row = layout.row(align=True)
        for kind, label, _, _ in KINDS:
            row.operator("smart_sockets.set_joint", text=label, depress=stored.kind == kind).kind = kind
        if stored.kind in VALUES:
            _draw_stored(layout, stored)
        else:
            _draw_found(context, layout, live.joints)
        if live.joints.joint is not None:
            _draw_edits(context, layout, live.joints.joint.riders)
        if live.joints.leaves:
            layout.operator("smart_sockets.separate_leaves", icon="MOD_EXPLODE")


def _draw_stored(layout: UILayout, stored: Any) -> None:
    least, most, value = VALUES[stored.kind]
    column = layout.column(align=True)
    for name in (most, least, value):
        column.prop(stored, name)
    row = layout.row()
    for name in ("pivot", "axis")[stored.kind == "slide" :]:
        row.column().prop(stored, name)


def _draw_found(context: Context, layout: UILayout, editor: "JointEditor") -> None:
    from ..addon.live.joint_editor import summary_of  # which is loaded by now

    if (joint := editor.joint) is not None:
        found_by = _FOUND_BY.get(joint.source, "found from its shape")
        paragraph(context, layout, f"A {joint.kind}, {found_by}. {summary_of(joint)}.")
    elif editor.leaves:
        paragraph(context, layout, "Its doors or drawers are part of a mesh. Separate them to edit or bake them.")
    elif editor.others:
        paragraph(context, layout, f"Select {listed(list(editor.others))} to edit a joint.")
    else:
        paragraph(context, layout, "Nothing of it opens.", dim=True)


def _draw_edits(context: Context, layout: UILayout, riders: tuple[str, ...]) -> None:
    row = layout.row(align=True)
    for axis in ("x", "y", "z", "flip"):
        row.operator("smart_sockets.set_joint_axis", text=axis.title()).axis = axis
    layout.operator("smart_sockets.set_riders", icon="LINKED")
    if riders:
        paragraph(context, layout, f"With it: {listed(list(riders))}", dim=True)


CLASSES = (SMART_SOCKETS_PT_joint,)
