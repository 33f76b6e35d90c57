"""Choosing a slot's style, mirroring it, and shuffling."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Operator, OperatorProperties

from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from ..core.interactions.catalogue import style_name
from ..core.interactions.phase import MIRRORED
from .base import SlicedOperator, SlotOperator, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.schemas import Slot


def _restyle(context: Context, live: "Live", slot: "Slot", style: str, variation: int = 0) -> None:
    """A step that is shown takes the style, and leaves the furniture's socket as it is."""
    from ..core.sockets import editing

    if slot.id == live.active_id and (step := live.staging.step(context.scene)) is not None:
        step.style = style
        live.refresh(context)
    else:
        live.store_slot(context, editing.restyled(slot, style, variation))


class SetStyle(SlotOperator, Operator):
    bl_idname = "smart_sockets.set_style"
    bl_label = "Set Style"

    style: StringProperty(description="Such as legs_crossed. Empty for the scene's", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        live = get_session().live
        style = live and live.active and live.active.interaction.key_phase.style_named(properties.style)
        return f"{style.title if style else 'Take this style'}. Pins stay where they are"

    def run(self, context: Context, live: "Live") -> None:
        slot = live.slot(self.slot_id)
        _restyle(context, live, slot, style_name(self.style, slot.action))


class MirrorStyle(SlotOperator, Operator):
    """Swap the style's left and right"""

    bl_idname = "smart_sockets.mirror_style"
    bl_label = "Mirror"

    def run(self, context: Context, live: "Live") -> None:
        from ..core.actions.situation import asked_style

        slot = live.slot(self.slot_id)
        style = asked_style(live.staging.styled(slot), live.reading.settings)
        if style is None or (style.is_symmetric and not style.name.endswith(MIRRORED)):
            raise SmartSocketsError("This style is the same on both sides")
        _restyle(context, live, slot, style.mirrored.name, slot.overrides.variation)


class Shuffle(SlicedOperator, SlotOperator, Operator):
    bl_idname = "smart_sockets.shuffle"
    bl_label = "Shuffle"

    everyone: BoolProperty(description="Every socket, and not only the active one", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        who = "everyone who was not posed by hand" if properties.everyone else "this socket"
        return f"Give {who} another style that suits, with other small habits. Pins stay where they are"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.live import shuffling

        if self.everyone:
            slot_ids = shuffling.open_to_shuffling(live)
        else:
            slot = live.stored_slot(self.slot_id)
            live.require_editable(slot.object)
            if not slot.enabled:
                raise SmartSocketsError("This socket is disabled")
            slot_ids = [slot.id]
        slots = yield from shuffling.shuffled_slots(live, slot_ids)
        if not slots:
            raise SmartSocketsError("No other style suits. Make more room, or release a pin")
        live.store_slots(bpy.context, slots)
        if len(slots) < len(slot_ids):
            tell(self, "INFO", f"No other style suits {counted(len(slot_ids) - len(slots), 'socket')}")


CLASSES = (SetStyle, MirrorStyle, Shuffle)
