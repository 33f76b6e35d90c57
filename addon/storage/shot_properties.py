"""What a scene stores of its shot. These names are a file format: add to them, and never change them."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup, Scene

from ...core.base.errors import SmartSocketsError
from ...core.base.skeleton_list import listed_skeletons
from ...core.base.version import FORMAT
from ...core.interactions.catalogue import WAIT, WAIT_FOR, default_interaction, interactions, style_names
from ...core.shot import FASTEST_WALK, LONGEST_STEP, MOST_STEPS
from . import edits
from .properties import MANNEQUIN_MARK, StoredSlot, is_artists_rig

AS_THE_SCENE = "scene"
PAUSE_LOOKS = {
    WAIT: ("Wait", "Keep still for a while"),
    WAIT_FOR: ("Wait For", "Keep still until another actor has done a step"),
}
_CHOICES_KEPT: dict[Any, Any] = {}  # Blender keeps no hold of the texts of a menu that is made by a function


def _changed(group: PropertyGroup, context: Context) -> None:
    group.id_data.smart_sockets.shot.format = FORMAT
    edits.announce()


_EDITED: dict[str, Any] = {"update": _changed, "options": set()}


def require_known_format(scene: Scene) -> None:
    if scene.smart_sockets.shot.format > FORMAT:
        raise SmartSocketsError("the shot is from a newer Smart Sockets; update the extension")


def label_of_action(name: str) -> str:
    if name in PAUSE_LOOKS:
        return PAUSE_LOOKS[name][0]
    return interactions()[name].label if name in interactions() else f"{name} (missing)"


def _action_names(*others: str) -> list[str]:
    return list(dict.fromkeys([*interactions(), *PAUSE_LOOKS, *others]))


def action_choices(*others: str) -> list[tuple[str, str, str]]:
    """A menu's items. `others` stay in it even if their files are missing."""
    about = {name: one.description for name, one in interactions().items()} | {
        n: t for n, (_, t) in PAUSE_LOOKS.items()
    }
    choices = ((name, label_of_action(name), about.get(name, "")) for name in _action_names(*others))
    return [_CHOICES_KEPT.setdefault(choice, choice) for choice in choices]


def _choose_action(step: "StoredStep", number: int) -> None:
    """A slot, a style and a time are of the action before."""
    if (action := _action_names(step.action)[number]) != step.action:
        step.slot = ""
        step.style = ""
        step.seconds = 2.0 * (action == WAIT)
        step.action = action


def _retargeted(step: "StoredStep", context: Context) -> None:
    step.object_name = step.target.name if step.target else ""  # if it is deleted, the step must not become another
    step.slot = ""


def _style_choices(step: "StoredStep", context: Context, text: str) -> list[str]:
    return style_names(step.action) if step.action in interactions() else []


def _actor_choices(step: "StoredStep", context: Context, text: str) -> list[str]:
    return [actor.name for actor in step.id_data.smart_sockets.shot.actors if step not in actor.steps.values()]


class StoredStep(PropertyGroup):
    action: StringProperty(default=default_interaction().name, **_EDITED)
    action_choice: EnumProperty(
        name="Action",
        description="What the actor does",
        items=lambda step, context: action_choices(step.action),
        get=lambda step: _action_names(step.action).index(step.action),
        set=_choose_action,
        options=set(),
    )
    target: PointerProperty(
        type=Object,
        name="Object",
        description="What it is done with. For a seat, none means the nearest free one",
        poll=lambda step, item: item.type != "ARMATURE" and MANNEQUIN_MARK not in item,
        update=_retargeted,
    )
    object_name: StringProperty(description="If there is no target: an instance, or what the scene lacks", **_EDITED)
    slot: StringProperty(name="Slot", description="One of the object's. None means the first that works", **_EDITED)
    style: StringProperty(name="Style", description="None means the slot's own", search=_style_choices, **_EDITED)
    spot: FloatVectorProperty(name="Spot", description="Where the walk ends", subtype="TRANSLATION", **_EDITED)
    has_heading: BoolProperty(name="Face", description="End the walk facing a given way", **_EDITED)
    heading: FloatProperty(name="Heading", description="From +X towards +Y", subtype="ANGLE", **_EDITED)
    actor: StringProperty(name="Actor", description="Who is waited for", search=_actor_choices, **_EDITED)
    step: IntProperty(name="Their Step", description="Zero means their last", min=0, max=MOST_STEPS, **_EDITED)
    seconds: FloatProperty(
        name="Lasts", description="Zero is its natural time", min=0, max=LONGEST_STEP, unit="TIME_ABSOLUTE", **_EDITED
    )
    start_seconds: FloatProperty(
        name="Not Before", description="From the shot's first frame", min=0, max=1800, unit="TIME_ABSOLUTE", **_EDITED
    )


def free_name(shot: "StoredShot", wanted: str) -> str:
    names = (wanted, *(f"{wanted} {number}" for number in range(2, len(shot.actors) + 2)))
    return next(name for name in names if name not in shot.actors)


def _rename(actor: "StoredActor", wanted: str) -> None:
    """Whoever waits for the actor goes on doing so."""
    shot = actor.id_data.smart_sockets.shot
    wanted = "".join(filter(str.isprintable, wanted)).strip()
    if not wanted or wanted == actor.name:
        return
    name = free_name(shot, wanted)
    for step in (step for other in shot.actors for step in other.steps if step.actor == actor.name):
        step.actor = name
    actor.name = name
    edits.announce()


class StoredActor(PropertyGroup):
    shown_name: StringProperty(name="Name", maxlen=58, get=lambda actor: actor.name, set=_rename, options=set())
    character: PointerProperty(
        type=Object,
        name="Character",
        description="The actor's own rig",
        poll=lambda actor, item: is_artists_rig(item),
        update=_changed,
    )
    skeleton: EnumProperty(
        name="Body",
        description="The actor's skeleton",
        items=[
            (AS_THE_SCENE, "As the Scene", "The body of the scene's settings", 0),
            *((one.name, one.label, one.description, one.number + 1) for one in listed_skeletons().values()),
        ],
        **_EDITED,
    )
    body_json: StringProperty(description="A body from a shot's file, which has no control", **_EDITED)
    has_start: BoolProperty(name="Start", description="Without one, a free spot near the first step serves", **_EDITED)
    start: FloatVectorProperty(name="Start", subtype="TRANSLATION", **_EDITED)
    has_heading: BoolProperty(name="Face", description="Without it, the actor faces their first step", **_EDITED)
    heading: FloatProperty(name="Heading", description="From +X towards +Y", subtype="ANGLE", **_EDITED)
    walk_speed: FloatProperty(
        name="Speed", description="Metres a second. Zero takes the scene's", min=0, max=FASTEST_WALK, **_EDITED
    )
    steps: CollectionProperty(type=StoredStep)
    step_index: IntProperty(min=0)
    stand_in: PointerProperty(type=Object, description="The wooden figure that was made to bake the actor on")
    stand_in_body: StringProperty(description="A digest of the body that the figure has")


class StoredOverride(PropertyGroup):
    """The sockets of one object, in place of its library's. An instance is its instancer and the rest of its name."""

    target: PointerProperty(type=Object)
    inner_name: StringProperty()
    slots: CollectionProperty(type=StoredSlot)


class StoredShot(PropertyGroup):
    format: IntProperty()
    is_on: BoolProperty(
        name="Shot", description="Plan and export the shot, in place of one clip a socket", default=True, **_EDITED
    )
    actors: CollectionProperty(type=StoredActor)
    actor_index: IntProperty(min=0)
    overrides: CollectionProperty(type=StoredOverride)
    take: StringProperty(description="The id of the take that was baked last")


def active_actor(shot: StoredShot) -> StoredActor | None:
    return shot.actors[min(shot.actor_index, len(shot.actors) - 1)] if shot.actors else None


def active_step(actor: StoredActor | None) -> StoredStep | None:
    return actor.steps[min(actor.step_index, len(actor.steps) - 1)] if actor and actor.steps else None


CLASSES = (StoredStep, StoredActor, StoredOverride, StoredShot)
