"""The moments of a clip that get an MJCF file: each action's key pose, and standing with what was just lifted."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..physics.snapshot import Prop, Snapshot
from ..results import SlotResult
from ..scene.model import Scene

MAIN_FILE = "scene.xml"


class Moment(NamedTuple):
    file: str
    frame: int
    result: SlotResult
    snapshot: Snapshot
    is_aloft: bool
    """Nothing but the hands bears what they hold."""


def moments_of(scene: Scene, result: SlotResult) -> list[Moment]:
    """In the clip's order. The last action's key pose is `scene.xml`."""
    assert result.timeline is not None
    moments: list[Moment] = []
    props: dict[str, Prop] = {}
    for part in result.chain:
        assert part.pose is not None
        action, frame = part.slot.action, result.timeline.frame_of(part.pose)
        held = part.progress.held or (part.after.progress.held if part.after and action == "place" else None)
        if held is not None:
            props[held.object] = Prop(held.object, held.mass, held.hands, is_let_go=action == "place")
        for later, snapshot in enumerate(_snapshots(scene, part, tuple(props.values()))):
            at = min(key.frame for key in result.timeline.pose_keys if key.frame > frame) if later else frame
            kind = "lift" if later else action
            file = MAIN_FILE if part is result and not later else f"scene.{len(moments)}.{kind}.xml"
            moments.append(Moment(file, at, part, snapshot, kind in ("lift", "carry")))
        props = {name: Prop(name, prop.mass) for name, prop in props.items()}
    return moments


def _snapshots(scene: Scene, part: SlotResult, props: tuple[Prop, ...]) -> Iterator[Snapshot]:
    binding, progress = part.binding, part.progress
    assert binding is not None and part.pose is not None and progress.position is not None
    now = progress.scene or scene
    for name, object_to_world in binding.moved.items():
        now = _with_object_at(now, name, object_to_world)
    sites = {name: socket.position for name, socket in binding.sockets.items()}
    sites |= {f"target_{name}": target.position for name, target in binding.targets.items()}
    # The person may stand on a rug, and the prop beside it.
    bottoms = (_bottom(now, prop.name) for prop in props)
    floor = min([float(progress.position[2]), *bottoms])
    snapshot = Snapshot(part.slot.id, part.pose, now, floor, binding.contacts, props, sites)
    yield snapshot
    if part.slot.action == "pickup" and progress.held is not None and progress.front is not None:
        key = progress.position, progress.front
        lifted = _with_object_at(now, progress.held.object, progress.held.object_at(*key))
        yield replace(snapshot, name=f"{snapshot.name}, lifted", pose=progress.held.pose_at(*key), scene=lifted)


def _with_object_at(scene: Scene, name: str, object_to_world: Floats) -> Scene:
    before = scene[name].object_to_world
    is_there = np.array_equal(before, object_to_world)
    return scene if is_there else scene.transformed(object_to_world @ np.linalg.pinv(before), name)


def _bottom(scene: Scene, name: str) -> float:
    members = [scene[member] for member in scene.family(name) if scene[member].mesh is not None]
    return min(float(item.vertices_world()[:, 2].min()) for item in members)
