"""From the file to a skeleton, with warnings where the two cannot agree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...base.errors import SmartSocketsError
from ...base.files import blaming, status_of
from ..proportions import with_rest_joints
from ..skeleton import Skeleton
from .flesh import with_flesh
from .hinges import hinges_of
from .model import Compiled, compile_humanoid, files_of
from .names import match_bodies, unmatched_joints
from .rest_pose import HINGE, rest_pose

_MOST_NAMED = 6
_SAME_PLACE = 0.01
_SAME_ANGLE = np.radians(1)
_MASSES = (0.1, 5000.0)


def read_humanoid(path: Path, template: Skeleton, others: tuple[Skeleton, ...] = ()) -> Skeleton:
    """The same skeleton until one of its files changes. `others` are suggested if their names fit instead."""
    path = path.absolute()
    return _read(path, tuple(map(status_of, _files(path, status_of(path)))), template, others)


@lru_cache(16)
def _files(path: Path, status: tuple[int, ...]) -> tuple[Path, ...]:
    return files_of(path)


@lru_cache(16)
def _read(path: Path, statuses: tuple[object, ...], template: Skeleton, others: tuple[Skeleton, ...]) -> Skeleton:
    compiled = compile_humanoid(path)
    with blaming(path):
        bodies = _bodies(compiled, template, others)
        try:
            return _fitted(path.name, compiled, template, bodies, as_written=False)
        except SmartSocketsError as error:
            try:  # `ref` may only renumber the angles of a T-pose
                return _fitted(path.name, compiled, template, bodies, as_written=True)
            except SmartSocketsError:
                raise error from None


def _bodies(compiled: Compiled, template: Skeleton, others: tuple[Skeleton, ...]) -> dict[int, int]:
    try:
        names = ["", *(compiled.model.body(body).name for body in range(1, compiled.model.nbody))]
        _ = [compiled.model.joint(joint).name for joint in range(compiled.model.njnt)]
    except UnicodeError as error:
        raise SmartSocketsError("its names are not UTF-8 text") from error
    bodies = match_bodies(template, names)
    if missing := unmatched_joints(template, bodies):
        fitting = [other.name for other in others if not unmatched_joints(other, match_bodies(other, names))]
        spare = [repr(name) for body, name in enumerate(names) if name and body not in bodies.values()]
        advice = f"; its unmatched bodies are {_listed(spare)}" if spare else ""
        if fitting:
            advice = f"; its names fit the skeleton {' or '.join(fitting)}"
        raise SmartSocketsError(f"it has no body for {template.name}'s {_listed(missing)}{advice}")
    return bodies


def _fitted(name: str, compiled: Compiled, template: Skeleton, bodies: dict[int, int], as_written: bool) -> Skeleton:
    rest = rest_pose(compiled.model, template, bodies, as_written)
    stretched = with_rest_joints(template, rest.rest_joints(template))
    fleshed, bare = with_flesh(stretched, rest, compiled.solids)
    joints = list(fleshed.joints)
    inexact = []
    for index, joint in enumerate(joints):
        if joint.hinges:
            hinges, is_exact = hinges_of(rest, template, index)
            joints[index] = replace(joint, hinges=hinges)
            apart = np.abs(rest.data.xanchor[rest.turning[index]] - rest.positions[index]).max(initial=0)
            inexact += [] if is_exact and apart < _SAME_PLACE / 2 else [joint.name]
    mass = stretched.mass if compiled.mass is None else compiled.mass
    if not _MASSES[0] <= mass <= _MASSES[1]:
        raise SmartSocketsError(f"it weighs {mass:.3g} kg")
    skeleton = replace(fleshed, joints=tuple(joints), mass=mass)
    warnings = [*compiled.warnings, *_unlike_kimodo(name, skeleton, template)]
    if bare:
        warnings.append(f"{name} has no collision geom for {_listed(bare)}, so {template.name}'s spheres stand in.")
    if inexact:
        warnings.append(f"The axes or limits of {_listed(inexact)} in {name} are followed only approximately.")
    angles = compiled.model.jnt_qposadr[compiled.model.jnt_type == HINGE]
    if compiled.model.qpos0[angles].any() and np.allclose(
        compiled.model.qpos0[angles], compiled.model.qpos_spring[angles]
    ):
        warnings.append(f"The springs of {name} hold the pose that it is written in, so that counts as relaxed.")
    return replace(skeleton, warnings=tuple(warnings))


def _unlike_kimodo(name: str, skeleton: Skeleton, template: Skeleton) -> Iterator[str]:
    """A template with a warning is itself not known to be Kimodo's body."""
    gaps = np.linalg.norm(skeleton.neutral - template.neutral, axis=1) * [bool(j.part) for j in skeleton.joints]
    if template.warnings:
        yield f"Kimodo animates its own body, not that of {name}, so its contacts may be centimetres off this pose's."
    elif gaps.max() > _SAME_PLACE:
        yield (
            f"Kimodo animates its own body, whose {skeleton.names[gaps.argmax()]} is {100 * gaps.max():.0f} cm from "
            f"that of {name}, so its contacts will differ from this pose's."
        )
    tighter = [
        joint.name
        for joint, usual in zip(skeleton.joints, template.joints, strict=True)
        if any(
            own.axis == other.axis and max(own.low - other.low, other.high - own.high) > _SAME_ANGLE
            for own in joint.hinges
            for other in usual.hinges
        )
    ]
    if tighter:
        yield f"Key poses keep to {name}'s tighter limits on {_listed(tighter)}, but Kimodo's motion may not."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
