"""A shot to and from a scene's stored properties."""

import json
from collections.abc import Mapping
from dataclasses import replace
from math import degrees, radians

import bpy
from bpy.types import Object, Scene

from ...core.base.codec import decode
from ...core.base.errors import SmartSocketsError
from ...core.base.frame_rate import FPS
from ...core.base.version import FORMAT
from ...core.interactions.catalogue import WAIT_FOR
from ...core.shot import SLOWEST_WALK, Shot, ShotActor, ShotBody, ShotStep
from . import edits
from .object_key import Key
from .scene_settings import metres_per_unit
from .shot_properties import AS_THE_SCENE, StoredActor, StoredStep, free_name, require_known_format

_DIGITS = 6  # single precision must not make a shot differ from its file's


def read_actor(stored: StoredActor, names: Mapping[Key, str]) -> ShotActor:
    """`names` are the reading's. The body lacks a character's, which is read from its rig."""
    scale = metres_per_unit(stored.id_data)
    try:
        body = decode(ShotBody, json.loads(stored.body_json or "{}"))
    except (ValueError, RecursionError) as error:
        raise SmartSocketsError(f"the body that was loaded is damaged ({error})") from error
    if stored.character is not None:
        body = ShotBody(rig=stored.character.name)
    return ShotActor(
        name=stored.name,
        steps=tuple(read_step(step, names) for step in stored.steps),
        start=tuple(_exact(scale * number) for number in stored.start) if stored.has_start else (),
        heading_degrees=_exact(degrees(stored.heading)) if stored.has_start and stored.has_heading else None,
        body=replace(body, skeleton="" if stored.skeleton == AS_THE_SCENE else stored.skeleton),
        walk_speed=max(_exact(stored.walk_speed), SLOWEST_WALK) if stored.walk_speed else None,
    )


def read_step(stored: StoredStep, names: Mapping[Key, str]) -> ShotStep:
    """Only what its action has a use for, so that trying another action loses nothing."""
    step = ShotStep(stored.action, seconds=_exact(stored.seconds), start_frame=round(stored.start_seconds * FPS))
    target = stored.target
    name = stored.object_name if target is None else names.get(Key.of(target), target.name)
    if step.action == WAIT_FOR:
        return replace(step, actor=stored.actor, step=stored.step)
    if step.is_a_walk:
        spot = () if name else tuple(_exact(metres_per_unit(stored.id_data) * number) for number in stored.spot)
        heading = _exact(degrees(stored.heading)) if stored.has_heading else None
        return replace(step, object=name, spot=spot, heading_degrees=heading)
    return replace(step, object=name, slot=stored.slot.strip(), style=stored.style.strip()) if step.has_a_slot else step


def add_actors(scene: Scene, shot: Shot, names: Mapping[Key, str]) -> None:
    """After those that the scene has. One whose name is taken gets a number."""
    require_known_format(scene)
    stored = scene.smart_sockets.shot
    stored.format = FORMAT
    renamed = {}
    for actor in shot.actors:
        renamed[actor.name] = free_name(stored, actor.name)
        stored.actors.add().name = renamed[actor.name]
    objects = {name: key.find() for key, name in names.items()}
    for actor in shot.actors:
        own = stored.actors[renamed[actor.name]]
        _write_actor(own, actor)
        for step in actor.steps:
            _write_step(own.steps.add(), replace(step, actor=renamed.get(step.actor, step.actor)), objects)
    edits.announce()


def _write_actor(stored: StoredActor, actor: ShotActor) -> None:
    body = actor.body
    rig = bpy.data.objects.get(body.rig) if not body.character else None
    if rig is not None and rig.type == "ARMATURE":
        stored.character = rig
    elif rest := {name: value for name, value in vars(body).items() if value and name not in ("skeleton", "rig")}:
        stored.body_json = json.dumps(rest | {"rig": body.rig})
    stored.skeleton = body.skeleton or AS_THE_SCENE
    stored.has_start = bool(actor.start)
    stored.start = _in_units(stored.id_data, actor.start)
    stored.has_heading = actor.heading_degrees is not None
    stored.heading = radians(actor.heading_degrees or 0.0)
    stored.walk_speed = actor.walk_speed or 0.0


def _write_step(stored: StoredStep, step: ShotStep, objects: Mapping[str, Object]) -> None:
    stored.action = step.action
    stored.target = objects.get(step.object)
    stored.object_name = step.object
    stored.slot = step.slot
    stored.style = step.style
    stored.spot = _in_units(stored.id_data, step.spot)
    stored.has_heading = step.heading_degrees is not None
    stored.heading = radians(step.heading_degrees or 0.0)
    stored.actor = step.actor
    stored.step = step.step
    stored.seconds = step.seconds
    stored.start_seconds = step.start_frame / FPS


def _in_units(scene: Scene, place: tuple[float, ...]) -> list[float]:
    return [number / metres_per_unit(scene) for number in (*place, 0.0, 0.0, 0.0)[:3]]


def _exact(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}")
