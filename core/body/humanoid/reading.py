"""From the file to a skeleton, with warnings where the two cannot agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...base.files import blaming, status_of
from ..character.character import fleshed
from ..character.roles import BoneMap
from ..document import MOST_SPHERES
from ..flesh import Sphere, with_spheres
from ..proportions import with_rest_joints
from ..skeleton import Skeleton
from .anatomy import anatomy_of
from .flesh import flesh_of
from .geoms import Solids, solids_of
from .hinges import hinges_of
from .model import HINGE, Compiled, compile_humanoid, files_of
from .names import Match, match_names, unmatched_joints
from .rest_pose import RestPose, placed, rest_pose
from .straightening import straightened
from .swept import needs_sweeping, swept_hinges

_MOST_NAMED = 6
_SAME_PLACE = 0.01
_SAME_ANGLE = np.radians(1)
_MASSES = (0.1, 5000.0)
_BOWING_AXIS = 0
_TOLD_ROLES = ("hips", "chest", "left_upper_arm", "left_thigh")


class _Source(NamedTuple):
    name: str
    compiled: Compiled
    solids: Solids


_Reading: TypeAlias = Callable[[_Source, Skeleton, Any], Skeleton]
"""From an `MjData`, which it may move."""


def read_humanoid(
    path: Path, template: Skeleton, others: tuple[Skeleton, ...] = (), chosen: BoneMap | None = None
) -> Skeleton:
    """The same skeleton until one of its files changes. `others` are suggested if their names fit instead.

    `chosen` are the roles that the user has given to its bodies.
    """
    path = path.absolute()
    statuses = tuple(map(status_of, _files(path, status_of(path))))
    return _read(path, statuses, template, others, tuple(sorted((chosen or {}).items())))


@lru_cache(16)
def _files(path: Path, status: tuple[int, ...]) -> tuple[Path, ...]:
    return files_of(path)


@lru_cache(16)
def _read(
    path: Path,
    statuses: tuple[object, ...],
    template: Skeleton,
    others: tuple[Skeleton, ...],
    chosen: tuple[tuple[str, str], ...],
) -> Skeleton:
    compiled = compile_humanoid(path)
    model = compiled.model
    with blaming(path):
        try:
            match = match_names(template, model)
        except UnicodeError as error:
            raise SmartSocketsError("its names are not UTF-8 text") from error
        readings: list[_Reading] = []
        if not unmatched_joints(template, match):
            if template.is_robot or not chosen:
                readings.append(partial(_by_names, match))
        elif not chosen or template.is_robot:
            _require_no_better_skeleton(compiled, template, others, match)
        if not template.is_robot:
            readings.append(partial(_by_shape, dict(chosen)))
        source = _Source(
            path.name, compiled, solids_of(model, compiled.solids, MOST_SPHERES - len(template.spheres.radii))
        )
        errors: list[SmartSocketsError] = []
        # `ref` may undo a pose, or only renumber the angles of a T-pose.
        for reading, as_written in product(readings, (False, True)):
            try:
                skeleton = reading(source, template, placed(model, as_written))
            except SmartSocketsError as error:
                errors.append(error)
                continue
            if reading is readings[0]:
                return skeleton
            why = f"{path.name} has {template.name}'s names, but {errors[0]}."
            return replace(skeleton, warnings=(why, *skeleton.warnings))
        raise errors[0]


def _require_no_better_skeleton(
    compiled: Compiled, template: Skeleton, others: tuple[Skeleton, ...], match: Match
) -> None:
    """Names give exact limits, and a robot can be read by nothing else."""
    model = compiled.model
    lack = f"it has no body for {template.name}'s {_listed(unmatched_joints(template, match))}"
    if fitting := [other.name for other in others if not unmatched_joints(other, match_names(other, model))]:
        raise SmartSocketsError(f"{lack}; its names fit the skeleton {' or '.join(fitting)}")
    if template.is_robot:
        spare = [repr(model.body(body).name) for body in range(1, model.nbody) if body not in match.bodies.values()]
        unmatched = f"; its unmatched bodies are {_listed(spare)}" if spare else ""
        raise SmartSocketsError(f"{lack}{unmatched}; with a human skeleton, any humanoid is read by its shape")


def _by_names(match: Match, source: _Source, template: Skeleton, data: Any) -> Skeleton:
    rest = rest_pose(source.compiled.model, data, template, match)
    stretched = with_rest_joints(template, rest.rest_joints(template))
    spheres = flesh_of(stretched, rest, source.solids, source.compiled.stripped)
    hinged, inexact = _with_hinges(stretched, rest, may_sweep=False)
    skeleton = with_spheres(hinged, spheres)
    warnings = list(_unlike_kimodo(source.name, skeleton, template, rest))
    if rest.absent:
        locked = ", ".join(template.names[joint] for joint in sorted(rest.absent))
        warnings.insert(
            0, f"{source.name} lacks {locked}, which are locked at zero in key poses, but not in Kimodo's motion."
        )
    return _finished(source, skeleton, spheres, inexact, warnings)


def _by_shape(chosen: BoneMap, source: _Source, template: Skeleton, data: Any) -> Skeleton:
    """As a character, whose poses are retargeted for Kimodo."""
    model = source.compiled.model
    anatomy = anatomy_of(model, data, source.solids, chosen)
    rest, bare = straightened(model, data, source.solids, anatomy, template)
    spheres = flesh_of(bare, rest, source.solids, source.compiled.stripped)
    hinged, inexact = _with_hinges(bare, rest, may_sweep=True)
    hinged = replace(hinged, spine=_shares(hinged, hinged.spine), neck=_shares(hinged, hinged.neck))
    roles = ", ".join(f"{role}={anatomy.bone_map[role]}" for role in _TOLD_ROLES)
    warnings = [f"{source.name} is read by its shape, with {roles} and so on; --bone ROLE=NAME changes that."]
    if locked := [joint.name for index, joint in enumerate(hinged.joints) if joint.hinges and not rest.turning[index]]:
        warnings.append(f"{source.name} has no hinge for {_listed(locked)}, which are locked.")
    return _finished(source, fleshed(hinged, spheres), spheres, inexact, warnings)


def _with_hinges(skeleton: Skeleton, rest: RestPose, may_sweep: bool) -> tuple[Skeleton, list[str]]:
    """And the joints that are not exactly the file's."""
    joints = list(skeleton.joints)
    inexact = []
    for index, joint in enumerate(joints):
        if not joint.hinges:
            continue
        if may_sweep and needs_sweeping(rest, skeleton, index):
            hinges = swept_hinges(rest, skeleton, index)
            is_exact = False
        else:
            hinges, is_exact = hinges_of(rest, skeleton, index)
        joints[index] = replace(joint, hinges=hinges)
        apart = np.abs(rest.data.xanchor[rest.turning[index]] - rest.positions[index]).max(initial=0)
        if not is_exact or apart >= _SAME_PLACE / 2:
            inexact.append(joint.name)
    return replace(skeleton, joints=tuple(joints)), inexact


def _shares(skeleton: Skeleton, usual: Mapping[int, float]) -> dict[int, float]:
    """The joints that can bow take the shares of those that cannot."""
    bowing = [
        joint
        for joint in usual
        if any(hinge.axis == _BOWING_AXIS and hinge.low < hinge.high for hinge in skeleton.joints[joint].hinges)
    ]
    total = sum(usual[joint] for joint in bowing)
    return {joint: share / total if joint in bowing else share for joint, share in usual.items()}


def _finished(
    source: _Source, skeleton: Skeleton, spheres: list[Sphere], inexact: list[str], remarks: list[str]
) -> Skeleton:
    """With its mass and all of its warnings."""
    name, compiled, _ = source
    model = compiled.model
    mass = skeleton.mass if compiled.mass is None else compiled.mass
    if not _MASSES[0] <= mass <= _MASSES[1]:
        raise SmartSocketsError(f"it weighs {mass:.3g} kg")
    warnings = [*compiled.warnings, *remarks]
    if bare := [part for part in skeleton.parts if all(sphere.part != part for sphere in spheres)]:
        warnings.append(f"{name} has no collision geom for {_listed(bare)}, so {skeleton.name}'s spheres stand in.")
    if inexact:
        warnings.append(f"The axes or limits of {_listed(inexact)} in {name} are followed only approximately.")
    angles = model.jnt_qposadr[model.jnt_type == HINGE]
    if model.qpos0[angles].any() and np.allclose(model.qpos0[angles], model.qpos_spring[angles]):
        warnings.append(f"The springs of {name} hold the pose that it is written in, so that counts as relaxed.")
    return replace(skeleton, mass=mass, warnings=tuple(warnings))


def _unlike_kimodo(name: str, skeleton: Skeleton, template: Skeleton, rest: RestPose) -> Iterator[str]:
    """A template with a warning is itself not known to be Kimodo's body."""
    gaps = _gaps(skeleton, template, rest)
    if template.warnings:
        yield f"Kimodo animates its own body, not that of {name}, so its contacts may be centimetres off this pose's."
    elif gaps.max() > _SAME_PLACE:
        yield (
            f"Kimodo animates its own body, whose {skeleton.names[gaps.argmax()]} is {100 * gaps.max():.0f} cm from "
            f"that of {name}, so its contacts will differ from this pose's."
        )
    tighter = [
        joint.name
        for index, (joint, usual) in enumerate(zip(skeleton.joints, template.joints, strict=True))
        if index not in rest.absent
        and any(
            own.axis == other.axis and max(own.low - other.low, other.high - own.high) > _SAME_ANGLE
            for own in joint.hinges
            for other in usual.hinges
        )
    ]
    if tighter:
        yield f"Key poses keep to {name}'s tighter limits on {_listed(tighter)}, but Kimodo's motion may not."


def _gaps(skeleton: Skeleton, template: Skeleton, rest: RestPose) -> Floats:
    """Between the joints (J,) that both have. A single hinge may be anchored anywhere along its axis."""
    gaps = np.einsum("jab,ja->jb", skeleton.neutral_rotations, skeleton.neutral - template.neutral)
    for index, joint in enumerate(skeleton.joints):
        if not joint.part or index in rest.absent:
            gaps[index] = 0.0
        elif len(joint.hinges) == 1:
            gaps[index, joint.hinges[0].axis] = 0.0
    return np.asarray(np.linalg.norm(gaps, axis=1))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
