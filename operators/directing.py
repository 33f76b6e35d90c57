"""Writing a shot: its actors, their steps, and sockets of its own."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Operator

from ..addon.session import get_session
from ..addon.storage.characters import is_part_of
from ..addon.storage.properties import MANNEQUIN_MARK, is_artists_rig
from ..addon.storage.shot_properties import (
    StoredActor,
    action_choices,
    active_actor,
    active_step,
    free_name,
    require_known_format,
)
from ..core.base.errors import SmartSocketsError
from ..core.base.input_limits import MAX_ACTORS
from ..core.base.version import FORMAT
from ..core.interactions.catalogue import WAIT_FOR
from ..core.shot import MOST_STEPS
from .base import attempt

_BETWEEN_STARTS = 0.9  # metres


class ShotEdit:
    """It changes stored properties alone, so it needs no kernels."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and active_actor(context.scene.smart_sockets.shot) is not None

    def edit(self, context: Context, shot: Any) -> None:
        raise NotImplementedError

    def execute(self: Any, context: Context) -> set[str]:
        def work() -> None:
            shot = context.scene.smart_sockets.shot
            require_known_format(context.scene)
            self.edit(context, shot)
            shot.format = FORMAT
            get_session().changes.mark_step()

        return attempt(self, work)


class StepEdit(ShotEdit):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and active_step(active_actor(context.scene.smart_sockets.shot)) is not None


class AddActor(ShotEdit, Operator):
    """Add an actor, who starts at the 3D cursor. A selected character plays them, and starts where it stands"""

    bl_idname = "smart_sockets.add_actor"
    bl_label = "Add Actor"

    name: StringProperty(name="Name", description="Empty for the character's", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and len(context.scene.smart_sockets.shot.actors) < MAX_ACTORS

    def edit(self, context: Context, shot: Any) -> None:
        from ..addon.storage.scene_settings import metres_per_unit

        cast = {actor.character for actor in shot.actors}
        rigs = (item for item in context.scene.objects if is_artists_rig(item))
        selected = context.selected_objects
        rig = next((rig for rig in rigs if rig not in cast and any(is_part_of(item, rig) for item in selected)), None)
        start = (rig.matrix_world.translation if rig else context.scene.cursor.location).copy()
        apart = _BETWEEN_STARTS / metres_per_unit(context.scene)
        while any(other.has_start and (other.start - start).length < 0.99 * apart for other in shot.actors):
            start.x += apart
        name = free_name(shot, "Actor")
        actor = shot.actors.add()
        actor.name = name
        actor.shown_name = self.name or (rig.name if rig else "")
        actor.character = rig
        actor.has_start = True
        actor.start = start
        shot.actor_index = len(shot.actors) - 1
        shot.is_on = True


class RemoveActor(ShotEdit, Operator):
    """Remove the actor and their steps. Their character and its takes stay"""

    bl_idname = "smart_sockets.remove_actor"
    bl_label = "Remove Actor"

    def edit(self, context: Context, shot: Any) -> None:
        shot.actors.remove(min(shot.actor_index, len(shot.actors) - 1))
        shot.actor_index = max(min(shot.actor_index, len(shot.actors) - 1), 0)


class AddStep(ShotEdit, Operator):
    """Add a step after the active one, with the selected object"""

    bl_idname = "smart_sockets.add_step"
    bl_label = "Add Step"

    action: EnumProperty(name="Action", items=lambda operator, context: action_choices())

    def edit(self, context: Context, shot: Any) -> None:
        actor = active_actor(shot)
        assert actor is not None
        if len(actor.steps) >= MOST_STEPS:
            raise SmartSocketsError(f"an actor has at most {MOST_STEPS} steps")
        place = min(actor.step_index + 1, len(actor.steps))
        step = actor.steps.add()
        step.action_choice = self.action
        step.spot = context.scene.cursor.location
        if self.action == WAIT_FOR:
            step.actor = next((other.name for other in shot.actors if other != actor), "")
        item = context.view_layer.objects.active
        is_a_person = item is not None and (item.type == "ARMATURE" or item.find_armature() or MANNEQUIN_MARK in item)
        if item is not None and item.select_get() and not is_a_person:
            step.target = item
        _reorder(shot, actor, [*range(place), len(actor.steps) - 1, *range(place, len(actor.steps) - 1)])
        actor.steps.move(len(actor.steps) - 1, place)
        actor.step_index = place


class RemoveStep(StepEdit, Operator):
    """Remove the active step"""

    bl_idname = "smart_sockets.remove_step"
    bl_label = "Remove Step"

    def edit(self, context: Context, shot: Any) -> None:
        actor = active_actor(shot)
        assert actor is not None
        index = min(actor.step_index, len(actor.steps) - 1)
        _reorder(shot, actor, [other for other in range(len(actor.steps)) if other != index])
        actor.steps.remove(index)
        actor.step_index = max(min(index, len(actor.steps) - 1), 0)


class MoveStep(StepEdit, Operator):
    """Do the active step sooner or later"""

    bl_idname = "smart_sockets.move_step"
    bl_label = "Move Step"

    direction: EnumProperty(items=[("UP", "Up", ""), ("DOWN", "Down", "")])

    def edit(self, context: Context, shot: Any) -> None:
        actor = active_actor(shot)
        assert actor is not None
        order = list(range(len(actor.steps)))
        index = min(actor.step_index, order[-1])
        place = max(index - 1, 0) if self.direction == "UP" else min(index + 1, order[-1])
        order.insert(place, order.pop(index))
        _reorder(shot, actor, order)
        actor.steps.move(index, place)
        actor.step_index = place


def _reorder(shot: Any, actor: StoredActor, old_places: list[int]) -> None:
    """Whoever waits for one of an actor's steps goes on waiting for it or, if it is gone, for the one before."""
    for step in (step for other in shot.actors for step in other.steps if step.actor == actor.name and step.step):
        if step.step - 1 in old_places:
            step.step = old_places.index(step.step - 1) + 1
        elif step.step <= len(actor.steps):
            step.step = max(step.step - 1, 1)


class SetStepSlot(StepEdit, Operator):
    """Choose which of the object's places the step uses"""

    bl_idname = "smart_sockets.set_step_slot"
    bl_label = "Set Slot"

    slot: StringProperty(description="Empty for the first that works")

    def edit(self, context: Context, shot: Any) -> None:
        step = active_step(active_actor(shot))
        assert step is not None
        step.slot = self.slot


CLASSES = (AddActor, RemoveActor, AddStep, RemoveStep, MoveStep, SetStepSlot)
