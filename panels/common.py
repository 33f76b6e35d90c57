"""Pieces that several panels draw."""

import textwrap
from typing import TYPE_CHECKING, Any

from bpy.types import Context, UILayout, UIList

if TYPE_CHECKING:
    from ..core.solver.reasons import Reason

_PIXELS_A_CHARACTER = 6.1
_MARGINS = 78


class InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sockets"


class Rows:
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active: Any, active_name: str
    ) -> None:
        row = layout.row()
        row.alert = item.icon == "ERROR"
        row.label(text=item.label, icon=item.icon, translate=False)
        if not item.detail:  # an empty label would still take room from a long name
            return
        detail = row.row()
        detail.alignment = "RIGHT"
        detail.active = item.detail.startswith("?")
        detail.alert = False
        detail.label(text=item.detail, translate=False)


class SMART_SOCKETS_UL_rows(Rows, UIList):
    pass


def paragraph(context: Context, layout: UILayout, text: str, icon: str = "NONE", dim: bool = False) -> None:
    """Blender's labels do not wrap."""
    width = int((context.region.width / context.preferences.system.ui_scale - _MARGINS) / _PIXELS_A_CHARACTER)
    column = layout.column(align=True)
    column.scale_y = 0.8
    column.active = not dim
    for number, line in enumerate(textwrap.wrap(text, max(width + 4 * (icon == "NONE"), 12))):
        column.label(text=line, icon=icon if not number or icon == "NONE" else "BLANK1", translate=False)


def draw_reason(context: Context, layout: UILayout, reason: "Reason") -> None:
    paragraph(context, layout, reason.sentence, "ERROR")
    paragraph(context, layout, reason.suggestion, "LIGHT")


def draw_remedies(layout: UILayout, reason: "Reason") -> None:
    """They act on the inspector's focus, whose worst reason this is."""
    from ..core.solver.remedies import can_ignore, can_loosen

    pair = layout.row(align=True)
    for name, possible in (("ignore_obstacle", can_ignore(reason)), ("loosen_limit", can_loosen(reason))):
        button = pair.row(align=True)
        button.enabled = possible
        button.operator(f"smart_sockets.{name}")
