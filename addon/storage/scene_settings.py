"""The settings that a Blender scene stores. The controls are made from `core.settings`, so the two cannot drift."""

import json
from dataclasses import Field, fields, is_dataclass
from math import isclose, pi
from typing import Any, cast

from bpy import app, path  # with `bpy` itself among the globals of an update callback, bpy 4.2 crashes on exit
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup, Scene

from ...core.base.arrays import vec3
from ...core.base.coordinates import body_axes
from ...core.base.errors import SmartSocketsError
from ...core.base.skeleton_list import listed_skeletons
from ...core.base.version import FORMAT
from ...core.interactions.catalogue import (
    default_interaction,
    fetching_interaction,
    rising_interaction,
    slot_interactions,
    style_names,
)
from ...core.interactions.own_files import number_for
from ...core.settings import Settings
from ...core.settings_file import limits_in_full, parse_settings, with_changes
from ...core.solver.limits import DEFAULT_LIMITS, describe_limit
from . import edits
from .properties import is_artists_rig
from .shot_properties import StoredShot

GROUPS: dict[str, Any] = {entry.name: type(entry.default) for entry in fields(Settings) if is_dataclass(entry.default)}
"""The class of each group of settings, by its name."""
_UNITS = {"m": "LENGTH", "m/s": "VELOCITY", "rad": "ROTATION", "s": "TIME_ABSOLUTE", "kg": "NONE", "": "NONE"}
_PROPER_NAMES = {"usd": "USD", "protomotions": "ProtoMotions"}
_CHOICES_KEPT: dict[Any, Any] = {}  # Blender keeps no hold of the texts of a menu that is made by a function
_SHOWN = "_shown"
_SINGLE_PRECISION = 1e-6
_LONGEST_LIMIT = 2.0
_BODY = ("body_model", "betas", "rest_joints")


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def frame_rate(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def read_settings(scene: Scene) -> Settings:
    settings = read_controls(scene)
    beside = settings_beside(scene)
    if not beside:
        return settings
    if not settings.skeleton.startswith("smpl"):  # as with the controls, another skeleton sets the body aside
        beside = {name: value for name, value in beside.items() if name not in _BODY}
    return with_changes(settings, beside | {"limits": limits_in_full(settings.limits) | beside.get("limits", {})})


def settings_beside(scene: Scene) -> dict[str, Any]:
    """Those that came from a file and have no control. They win over the controls."""
    try:
        return parse_settings(json.loads(scene.smart_sockets.beside_json or "{}"))
    except (ValueError, RecursionError, SmartSocketsError) as error:
        raise SmartSocketsError(f"the loaded settings are damaged ({error}); clear them under Settings") from error


def read_controls(scene: Scene) -> Settings:
    stored = scene.smart_sockets
    groups = {}
    for name, kind in GROUPS.items():
        group = getattr(stored, name)
        groups[name] = kind(**{entry.name: _exact(getattr(group, entry.name), entry.default) for entry in fields(kind)})
    limits = {
        key: _exact(getattr(stored.limits, limit_identifier(key)), usual) for key, usual in DEFAULT_LIMITS.items()
    }
    if limits == DEFAULT_LIMITS:  # otherwise all are kept, or a changed `code` would hide each `code:part`
        limits = {}
    body = _smpl_body(scene) if stored.skeleton.startswith("smpl") else {}
    named = {"skeleton": stored.skeleton, "steps": stored.steps.strip(), "keyframe": stored.keyframe}
    named |= {"chairs": stored.chairs, "doors": stored.doors}
    named |= {"style": stored.style.strip(), "variations": stored.variations}
    humanoid = path.abspath(stored.humanoid) if stored.humanoid else None
    library = path.abspath(stored.library) if stored.library else None
    return Settings(seed=stored.seed, limits=limits, humanoid=humanoid, library=library, **named, **body, **groups)


def _smpl_body(scene: Scene) -> dict[str, Any]:
    stored = scene.smart_sockets
    scale = metres_per_unit(scene)
    if (rig := stored.body_armature) is not None:
        heads = {
            bone.name: rig.matrix_world @ bone.head_local - rig.matrix_world.translation for bone in rig.data.bones
        }
        return {"rest_joints": tuple((name, vec3(body_axes(head[:]) * scale)) for name, head in heads.items())}
    if not stored.body_model:
        return {}
    betas = tuple(_exact(beta, 0.0) for beta in stored.betas) if any(stored.betas) else ()
    return {"body_model": path.abspath(stored.body_model), "betas": betas}


def shown_properties(group: PropertyGroup) -> list[str]:
    """The properties to draw, in order."""
    names = list(type(group).__annotations__)
    return [name for name in names if name + _SHOWN not in names]


def _exact(stored: Any, usual: Any) -> Any:
    """Single precision must not make a default differ from the command line's."""
    if isinstance(stored, float):
        return usual if isclose(stored, usual, rel_tol=_SINGLE_PRECISION) else float(f"{stored:.7g}")
    return stored


def _changed(group: PropertyGroup, context: Context) -> None:
    group.id_data.smart_sockets.format = FORMAT
    edits.announce()


def limit_identifier(limit_key: str) -> str:
    return limit_key.replace(":", "_")


def _number(name: str, *, label: str, help: str, default: float, low: float, high: float, unit: str) -> dict[str, Any]:
    common: dict[str, Any] = {"name": label, "description": help, "update": _changed, "options": set()}
    shown: dict[str, Any] = {
        "unit": _UNITS[unit],
        "precision": 3 if unit == "m" else 2,
        "step": 100 if unit == "rad" else 1,
    }
    stored = FloatProperty(default=default, min=low, max=high, **common, **shown)
    if not unit.startswith("m"):
        return {name: stored}

    # Blender shows a length in the scene's unit scale, but a person's size does not depend on that.
    def get(group: PropertyGroup) -> float:
        return float(getattr(group, name)) / metres_per_unit(group.id_data)

    def put(group: PropertyGroup, value: float) -> None:
        setattr(group, name, value * metres_per_unit(group.id_data))

    return {name: stored, name + _SHOWN: FloatProperty(default=default, min=0.0, get=get, set=put, **common, **shown)}


def _controls(entry: Field[Any]) -> dict[str, Any]:
    label = _PROPER_NAMES.get(entry.name) or entry.name.replace("_", " ").title()
    help, low, high, unit = (entry.metadata[key] for key in ("help", "low", "high", "unit"))
    common = {"name": label, "description": help, "default": entry.default, "update": _changed, "options": set()}
    if entry.type is bool:
        return {entry.name: BoolProperty(**common)}
    if entry.type is str:
        return {entry.name: StringProperty(**common)}
    if entry.type is int:
        return {entry.name: IntProperty(min=low, max=high, **common)}
    return _number(
        entry.name, label=label, help=help, default=cast(float, entry.default), low=low, high=high, unit=unit
    )


def _group(name: str, controls: list[dict[str, Any]]) -> type[PropertyGroup]:
    annotations = {key: value for control in controls for key, value in control.items()}
    return type(
        f"SmartSockets{name.title()}", (PropertyGroup,), {"__annotations__": annotations, "__module__": __name__}
    )


def _limit_controls(key: str) -> dict[str, Any]:
    label, help, is_angle = describe_limit(key)
    return _number(
        limit_identifier(key),
        label=label,
        help=help,
        default=DEFAULT_LIMITS[key],
        low=0.0,
        high=pi if is_angle else _LONGEST_LIMIT,
        unit="rad" if is_angle else "m",
    )


def _style_choices(settings: PropertyGroup, context: Context, text: str) -> list[str]:
    return style_names()


def _action_choices(settings: PropertyGroup, context: Context | None) -> list[tuple[str, str, str, int]]:
    """An interaction of the user's whose file is not here stays the choice, and says so."""
    choices = [(one.name, one.label, one.description, one.number) for one in slot_interactions().values()]
    if (name := settings.action_name) and name not in slot_interactions():
        choices.append((name, f"{name} (missing)", "Its file is not in the preferences' folder", number_for(name)))
    return [_CHOICES_KEPT.setdefault(choice, choice) for choice in choices]


def _note_action(settings: PropertyGroup, context: Context) -> None:
    settings.action_name = settings.action


def _example_steps() -> str:
    setting_down = next(one for one in slot_interactions().values() if one.sets_down)
    fetching = f"{fetching_interaction().name}:Box,{setting_down.name}:Table"
    return f"{fetching},{default_interaction().name}:Sofa,{rising_interaction().name}"


_GROUP_TYPES = {name: _group(name, list(map(_controls, fields(kind)))) for name, kind in GROUPS.items()}
_GROUP_TYPES["limits"] = _group("limits", list(map(_limit_controls, DEFAULT_LIMITS)))
_RELATIVE_PATHS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if app.version >= (4, 5, 0) else set()


class SceneSettings(PropertyGroup):
    format: IntProperty(default=1)
    keyframe: EnumProperty(
        name="Key Pose As",
        description="The Kimodo constraint that carries the key pose",
        items=[
            ("fullbody", "Full Body", "Every joint. Kimodo's post-processing then meets the pose exactly"),
            ("end-effector", "Hips and Feet", "Leaves the upper body free, but Kimodo's post-processing ignores it"),
            ("limbs", "Hands and Feet", "One constraint for each hand and foot"),
        ],
        update=_changed,
        options=set(),
    )
    chairs: EnumProperty(
        name="Chairs",
        description="What happens to a chair or a stool that stands at a table",
        items=[
            ("pull", "Pull Out", "The person pulls it out, sits down and scoots up to the table"),
            ("ready", "Ready", "It is already pulled out when the person arrives. The report says where to put it"),
            ("fixed", "Fixed", "Nothing moves, so the person has to slide in"),
        ],
        update=_changed,
        options=set(),
    )
    doors: EnumProperty(
        name="Doors",
        description="What happens to a door between the start point and a socket",
        items=[
            ("opened", "Opened", "The person opens it, and walks through"),
            ("fixed", "Fixed", "It stays as it is, like a wall"),
        ],
        update=_changed,
        options=set(),
    )
    action: EnumProperty(
        name="Action",
        description="The kind of socket to find or add",
        items=_action_choices,
        default=default_interaction().number,
        update=_note_action,
        options=set(),
    )
    action_name: StringProperty(description="The action's name, for a machine that lacks its file")
    steps: StringProperty(
        name="Steps",
        description=f"Export one clip of several actions, such as {_example_steps()}",
        update=_changed,
        options=set(),
    )
    style: StringProperty(
        name="Style",
        description="For every socket that has no style of its own",
        search=_style_choices,
        update=_changed,
        options=set(),
    )
    skeleton: EnumProperty(
        name="Skeleton",
        description="The body that is posed, and that Kimodo's model must match",
        items=[(one.name, one.label, one.description, one.number) for one in listed_skeletons().values()],
        default=Settings.skeleton,
        update=_changed,
        options=set(),
    )
    humanoid: StringProperty(
        name="Humanoid",
        description="Your MJCF file of this skeleton. It gives the joint limits, bones, mass and collision shapes",
        subtype="FILE_PATH",
        update=_changed,
        options=_RELATIVE_PATHS,
    )
    body_model: StringProperty(
        name="Body Model",
        description="Your SMPL model's .npz, or your Kimodo folder. Without it, the proportions are approximate",
        subtype="FILE_PATH",
        update=_changed,
        options=_RELATIVE_PATHS,
    )
    betas: FloatVectorProperty(
        name="Betas", description="The body's shape, for an .npz model", size=10, update=_changed, options=set()
    )
    body_armature: PointerProperty(
        type=Object,
        name="Armature",
        description="Take the joints from a rig with SMPL's bone names, at rest in a T-pose that faces -Y",
        poll=lambda settings, item: is_artists_rig(item),
        update=_changed,
    )
    character: PointerProperty(
        type=Object,
        name="Character",
        description="Your own rig. Poses are solved for its bones and its mesh, and shown on it",
        poll=lambda settings, item: is_artists_rig(item),
        update=_changed,
    )
    posed_character: PointerProperty(type=Object, description="The rig whose own pose has yet to be given back")
    library: StringProperty(
        name="Library",
        description="A folder of your own clips. Previews walk as they do, and their frames start the pose search",
        subtype="DIR_PATH",
        update=_changed,
        options=_RELATIVE_PATHS,
    )
    motion_model: StringProperty(
        name="Model",
        description="A folder from 'smart-sockets train'. Previews then walk by its networks. Needs onnxruntime",
        subtype="DIR_PATH",
        options=_RELATIVE_PATHS,
    )
    out: StringProperty(
        name="Folder",
        description="Each export goes to a folder in here, named after the .blend file",
        default="//exports",
        subtype="DIR_PATH",
        options=_RELATIVE_PATHS,
    )
    live: BoolProperty(
        name="Live",
        description="Solve again whenever something changes. Otherwise results are only marked as stale",
        default=True,
        update=_changed,
        options=set(),
    )
    show_overlay: BoolProperty(
        name="Overlay", description="Draw sockets, routes and handles in the viewport", default=True, options=set()
    )
    show_others: BoolProperty(
        name="Everyone", description="Draw a ghost on every other socket", default=True, update=_changed, options=set()
    )
    show_markers: BoolProperty(
        name="Markers",
        description="Show the active socket's stages and key pose on the timeline. Move them to change the timing",
        default=True,
        update=_changed,
        options=set(),
    )
    beside_json: StringProperty(description="Settings from a file that have no control", update=_changed)
    shot: PointerProperty(type=StoredShot)
    mannequin: PointerProperty(type=Object)
    marker_record: StringProperty(description="The markers as they were last placed, to notice when one is moved")


for _entry in fields(Settings):
    if _entry.name in ("seed", "variations"):
        SceneSettings.__annotations__.update(_controls(_entry))
SceneSettings.__annotations__.update({name: PointerProperty(type=kind) for name, kind in _GROUP_TYPES.items()})

CLASSES = (*_GROUP_TYPES.values(), SceneSettings)
