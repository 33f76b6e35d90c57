"""Adding, removing, flipping and copying sockets."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Operator

from ..addon.session import get_session
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from ..core.interactions.catalogue import interaction_named
from ..core.settings import FIRMNESS_RANGE, FIRMNESSES, SIDES_TO_ENTER
from .base import (
    NAVIGATION,
    InObjectMode,
    LiveOperator,
    SlicedOperator,
    SlotOperator,
    attempt,
    live_for,
    object_names,
    tell,
)
from .mouse import ray_through, viewport_under

if TYPE_CHECKING:
    from ..addon.live.live import Live


class AddSocket(InObjectMode, SlicedOperator, Operator):
    """Click a surface to put a socket there"""

    bl_idname = "smart_sockets.add"
    bl_label = "Add Socket"
    bl_options = {"REGISTER", "UNDO"}

    object_name: StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", description="In the world")
    front: FloatVectorProperty(name="Front", subtype="XYZ", default=(0, -1, 0), description="The way the person faces")

    def steps(self, live: "Live") -> Stepwise[None]:
        import numpy as np

        from ..addon.live import placing

        yield "Adding"
        point = np.array(self.location) * live.reading.metres_per_unit
        placing.add_slot(
            bpy.context, live, self.object_name, point, np.array(self.front), bpy.context.scene.smart_sockets.action
        )
        live.ensure_mannequin(bpy.context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._picking = False
        return self.start(context)

    def work(self, in_process: bool) -> Stepwise[None]:
        """In the window the slices only get the kernels ready. Then it waits for the click."""
        yield from super().work(in_process) if in_process else get_session().get_ready(bpy.context)

    def modal(self, context: Context, event: Event) -> set[str]:
        if not self._picking:
            if (outcome := super().modal(context, event)) != {"FINISHED"}:
                return outcome
            self._picking = True
            context.window.cursor_modal_set("CROSSHAIR")
            context.workspace.status_text_set("Click a surface. Esc or right-click to cancel")
        elif event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        elif event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        elif event.type == "LEFTMOUSE" and event.value == "PRESS":
            if (outcome := attempt(self, lambda: self._click(context, event))) != {"RUNNING_MODAL"}:
                self.cancel(context)
            return outcome
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if not self._picking:
            super().cancel(context)
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)

    def _click(self, context: Context, event: Event) -> set[str]:
        from ..addon.handles.picking import click_for

        if (under_mouse := viewport_under(context, event)) is None:
            return {"RUNNING_MODAL"}
        live = live_for(context)
        scale = live.reading.metres_per_unit
        interaction = interaction_named(context.scene.smart_sockets.action)
        click = click_for(interaction, live.reading.geometry, ray_through(*under_mouse, scale), live.skeleton)
        if click is None:
            return {"RUNNING_MODAL"}
        self.object_name = click.object_name
        self.location = click.point_world / scale
        self.front = click.front_world
        return self.execute(context)


class RemoveSocket(SlotOperator, Operator):
    """Remove the socket. Finding again will not bring it back"""

    bl_idname = "smart_sockets.remove"
    bl_label = "Remove Socket"

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.live import placing

        placing.remove_slot(context, live, live.stored_slot(self.slot_id))


class FlipSocket(SlotOperator, Operator):
    """Make the person face the other way"""

    bl_idname = "smart_sockets.flip"
    bl_label = "Flip Socket"

    def run(self, context: Context, live: "Live") -> None:
        from ..core.sockets import editing

        live.store_slot(context, editing.flipped(live.slot(self.slot_id), live.reading.geometry))


class CopyToSimilar(SlotOperator, Operator):
    """Give this object's sockets to every object of the same shape. Sockets that were edited there are kept"""

    bl_idname = "smart_sockets.copy_to_similar"
    bl_label = "Copy to Similar"

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.live import placing

        if copied := placing.copy_to_similar(context, live, live.stored_slot(self.slot_id).object):
            tell(self, "INFO", f"Copied to {counted(len(copied), 'object')}")
        else:
            tell(self, "WARNING", "No other object has this shape")


class SetLoad(SlotOperator, Operator):
    """Say what is fetched and carried to this socket or, for a pick-up socket, what the object weighs"""

    bl_idname = "smart_sockets.set_load"
    bl_label = "Set Load"

    carried: StringProperty(name="Object", description="What is carried", search=object_names)
    mass: FloatProperty(
        name="Kilograms", description="Zero takes the layout's mass, or guesses it from the size", min=0.0
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        overrides = live_for(context).slot().overrides
        self.carried = overrides.carried or ""
        self.mass = overrides.mass or 0.0
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        live = get_session().live
        takes_load = live and live.active and live.active.interaction.takes_load
        self.layout.prop(self, "mass" if takes_load else "carried")

    def run(self, context: Context, live: "Live") -> None:
        from ..core.sockets import editing

        slot = live.slot(self.slot_id)
        if slot.interaction.takes_load:
            live.store_slot(context, editing.overridden(slot, mass=round(self.mass, 4) or None))
        else:
            live.store_slot(context, editing.overridden(slot, carried=live.reading.geometry[self.carried].name))


class SetFirmness(SlotOperator, Operator):
    """Say how soft the seat is. The sitter sinks into a soft one"""

    bl_idname = "smart_sockets.set_firmness"
    bl_label = "Set Firmness"

    preset: EnumProperty(
        name="Seat",
        description="How soft the seat is",
        items=[
            ("rigid", "Rigid", "The seat does not give"),
            *((name, name.title(), f"Foam of {pascals / 1000:g} kPa") for name, pascals in FIRMNESSES.items()),
            ("custom", "Custom", "Foam of a given Young's modulus"),
        ],
    )
    kilopascals: FloatProperty(
        name="Kilopascals",
        description="The cushion's Young's modulus",
        default=FIRMNESSES["medium"] / 1000,
        min=FIRMNESS_RANGE[0] / 1000,
        max=FIRMNESS_RANGE[1] / 1000,
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.preset != "custom":
            return self.execute(context)
        self.kilopascals = (live_for(context).slot().overrides.firmness or FIRMNESSES["medium"]) / 1000
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "kilopascals" if self.preset == "custom" else "preset")

    def run(self, context: Context, live: "Live") -> None:
        from ..core.sockets import editing

        pascals = float(round(self.kilopascals * 1000)) if self.preset == "custom" else FIRMNESSES.get(self.preset)
        live.store_slot(context, editing.overridden(live.slot(self.slot_id), firmness=pascals))


class SetSide(SlotOperator, Operator):
    """Choose the side that the person gets into this seat from"""

    bl_idname = "smart_sockets.set_side"
    bl_label = "Set Way In"

    side: EnumProperty(
        name="Side",
        description="Left and right are the sitter's",
        items=[
            ("any", "Any Side", "The first way in that is clear"),
            *((side, side.title(), f"Only ways in from the sitter's {side}") for side in SIDES_TO_ENTER),
        ],
    )

    def run(self, context: Context, live: "Live") -> None:
        from ..core.sockets import editing

        side = "" if self.side == "any" else self.side
        live.store_slot(context, editing.overridden(live.slot(self.slot_id), side=side))


class ResetObject(SlotOperator, Operator):
    """Remove all of this object's sockets and forget your edits, so that finding starts afresh"""

    bl_idname = "smart_sockets.reset"
    bl_label = "Clear Object's Sockets"

    def run(self, context: Context, live: "Live") -> None:
        name = live.stored_slot(self.slot_id).object
        live.store(context, name, [])
        if name not in live.reading.overridden:
            live.reading.homes[name].find().smart_sockets.claimed.clear()


class DiscardDamaged(LiveOperator, Operator):
    """Remove the sockets that cannot be read. The other sockets of their objects come back"""

    bl_idname = "smart_sockets.discard_damaged"
    bl_label = "Discard Damaged Sockets"

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.storage import stored_slots

        homes = [key.find() for key in live.reading.damaged]
        for home in homes:
            stored_slots.require_editable(home)
        tell(self, "INFO", f"Removed {counted(sum(map(stored_slots.discard_damaged, homes)), 'socket')}")
        live.refresh(context)


CLASSES = (
    AddSocket,
    RemoveSocket,
    FlipSocket,
    CopyToSimilar,
    SetLoad,
    SetFirmness,
    SetSide,
    ResetObject,
    DiscardDamaged,
)
