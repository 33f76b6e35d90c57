"""Gives the open scene's objects the joints that the artist has set, and those that their constraints describe."""

from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.base.errors import SmartSocketsError
from ...core.scene.declared_joints import shut_by_its_frame, with_openings
from ...core.scene.joints import Joint
from ...core.scene.model import Scene
from ..storage.characters import home_of
from ..storage.object_key import Key
from ..storage.stored_joints import SetJoint, has_set_joint, read_joint
from .constraints import limited_joints, rigid_body_joint
from .scene_walk import SceneWalk

_DIGITS = 5  # single precision differs from one frame of a take to the next


class JointReader:
    """It hands back the same scene for as long as neither the shapes nor the joints change."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._last: tuple[Scene, dict[str, SetJoint], dict[str, tuple[Joint, ...]]] | None = None
        self._scene = Scene("", ())

    def with_joints(self, bare: Scene, walk: SceneWalk, depsgraph: Depsgraph, metres_per_unit: float) -> Scene:
        self.warnings = []
        chosen: dict[str, SetJoint] = {}
        declared: dict[str, tuple[Joint, ...]] = {}
        for name, home in walk.jointed.items():
            name_of = partial(_name_beside, walk, name, home)
            if has_set_joint(home):
                try:
                    chosen[name] = read_joint(home, metres_per_unit, name_of)
                except SmartSocketsError as error:
                    self.warnings.append(f"The joint of {name} is left out, since {error}.")
            evaluated = home.evaluated_get(depsgraph)
            before_a_take = home_of(home)
            to_world = np.reshape(before_a_take[:16], (4, 4)) if before_a_take else np.array(evaluated.matrix_world)
            if readings := limited_joints(evaluated, to_world, metres_per_unit):
                declared[name] = tuple(map(_rounded, readings))
        world = depsgraph.scene.rigidbody_world
        for holder in world.constraints.objects if world and world.constraints else ():
            if (held := rigid_body_joint(holder, metres_per_unit)) and (moving := walk.names.get(Key.of(held[0]))):
                declared[moving] = (_rounded(held[1]),)
        if (bare, chosen, declared) != self._last:
            self._last = bare, chosen, declared
            self._scene = _with_chosen(_with_declared(bare, declared), chosen)
        return self._scene


def _name_beside(walk: SceneWalk, name: str, home: Object, other: Object) -> str | None:
    """What the scene calls an object that another refers to: in an instance, it is that instance's own."""
    if walk.names.get(Key.of(home)) == name:
        return walk.names.get(Key.of(other))
    beside = name.removesuffix(home.name) + other.name
    return beside if beside in walk.found else None


def _rounded(joint: Joint) -> Joint:
    def near(values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(round(value, _DIGITS) + 0.0 for value in values)

    figures = {key: near(getattr(joint, key)) for key in ("pivot", "axis", "range")}
    return replace(joint, value=round(joint.value, _DIGITS) + 0.0, **figures)  # type: ignore[arg-type]


def _with_declared(scene: Scene, declared: dict[str, tuple[Joint, ...]]) -> Scene:
    if not declared:
        return scene
    scene = with_openings(scene, {name: readings[0] for name, readings in declared.items()})
    limited = {name: own for name, own in declared.items() if scene[name].joint == own[0]}
    return scene.with_joints({name: shut_by_its_frame(scene, name, own) for name, own in limited.items()})


def _with_chosen(scene: Scene, chosen: dict[str, SetJoint]) -> Scene:
    """An empty that is fixed speaks for what hangs from it."""
    scene = scene.with_joints(
        {name: _riding_freely(scene, name, one.joint) for name, one in chosen.items() if one.joint}
    )
    named = [name for name, one in chosen.items() if one.joint is None]
    under_empties = {member for name in named if scene[name].mesh is None for member in scene.family(name)}
    return scene.with_fixed({*named, *(under_empties - chosen.keys())})


def _riding_freely(scene: Scene, name: str, joint: Joint) -> Joint:
    """Less the riders that it has since been parented to."""
    return replace(joint, riders=tuple(rider for rider in joint.riders if rider not in scene.ancestors(name)))
