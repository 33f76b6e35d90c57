"""From an armature to a body that the solver takes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import scipy

from ...base.arrays import vec3
from ...base.errors import FileError, SmartSocketsError
from ...base.files import blaming, status_of
from ...scene.readers.gltf_file import GltfFile
from ..angles import hinges_of, poses_at
from ..flesh import Sphere, with_spheres
from ..proportions import stretched_to
from ..skeleton import ABDUCTION_AXIS, Skeleton
from .armature import Armature
from .binding import Binding
from .bone_map import bone_map_of
from .girth import spheres_for
from .gltf import SUFFIXES, GltfRig
from .roles import LEG, BoneMap
from .t_pose import binding_of

LEG_LENGTHS = (0.15, 3.0)
"""Metres, from a doll's to a giant's."""
_UNITS = {"centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "hundreds of metres": 100.0}
_ADULT_LEG = 0.85
_ARM_LIFTS = np.radians(np.arange(0, 72, 2))
_ARM_PRESSES_BY = 0.3  # of its radius


@dataclass(frozen=True, eq=False)
class Character:
    armature: Armature
    bone_map: BoneMap
    binding: Binding
    skeleton: Skeleton


def character_of(armature: Armature, template: Skeleton, chosen: BoneMap | None = None) -> Character:
    """The armature is in metres. `chosen` are the roles that the user has set."""
    bone_map = bone_map_of(armature, chosen)
    if (unit := unit_of(armature, bone_map)) is not None:
        raise SmartSocketsError(
            f"its legs are {leg_length(armature, bone_map):.3g} m long, so it may be in {unit[0]}; "
            f"scale it by {unit[1]:g}"
        )
    binding = binding_of(armature, bone_map, template)
    bare = bare_body(binding, template)
    spheres = [] if armature.skin is None else spheres_for(armature.skin, binding, bare)
    warnings = () if spheres else ("The character has no mesh, so the flesh of an adult stands in.",)
    return Character(
        armature, bone_map, binding, replace(fleshed(bare, spheres), warnings=warnings, hands=binding.hands)
    )


def bare_body(binding: Binding, template: Skeleton) -> Skeleton:
    """The character's bones, with the skeleton's flesh stretched over them."""
    return replace(stretched_to(template, tuple(map(vec3, binding.rest))), is_character=True)


def fleshed(bare: Skeleton, spheres: list[Sphere]) -> Skeleton:
    skeleton = with_spheres(bare, spheres)
    # Our own hand is cupped, and presses its fingertips in. A flat one lies on its whole thickness.
    thickness = float(np.median(skeleton.spheres.radii[skeleton.spheres_of("left_hand")]))
    return _with_arms_clear(replace(skeleton, flesh=skeleton.flesh._replace(palm=max(skeleton.flesh.palm, thickness))))


def leg_length(armature: Armature, bone_map: BoneMap) -> float:
    joints = armature.heads[[armature.index(bone_map[f"left_{kind}"]) for kind in LEG]]
    return float(np.linalg.norm(np.diff(joints, axis=0), axis=1).sum())


def unit_of(armature: Armature, bone_map: BoneMap) -> tuple[str, float] | None:
    """For legs that nobody has in metres: the likeliest other unit, and its metres."""
    length = leg_length(armature, bone_map)
    if LEG_LENGTHS[0] <= length <= LEG_LENGTHS[1] or not length:
        return None
    return min(_UNITS.items(), key=lambda unit: abs(np.log(unit[1] * length / _ADULT_LEG)))


def in_metres(armature: Armature, chosen: BoneMap | None) -> tuple[float, tuple[str, ...]]:
    """The factor that a file's character needs, and a warning if it is not one."""
    unit = unit_of(armature, bone_map_of(armature, chosen))
    return (1.0, ()) if unit is None else (unit[1], (f"The character is taken to be in {unit[0]}.",))


def read_character(path: Path, template: Skeleton, chosen: BoneMap) -> Skeleton:
    """From glTF or VRM, which need no Blender. It is the same skeleton until the file changes."""
    if path.suffix.lower() not in SUFFIXES:
        raise FileError(
            path,
            f"only {', '.join(SUFFIXES)} characters are read here; FBX and .blend files take --character on the "
            "command line, or the Character panel in Blender",
        )
    return _read(path.absolute(), status_of(path), template, tuple(sorted(chosen.items())))


@lru_cache(8)
def _read(path: Path, status: tuple[int, ...], template: Skeleton, chosen: tuple[tuple[str, str], ...]) -> Skeleton:
    with blaming(path), np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
        armature = GltfRig(GltfFile(path)).armature
        factor, warnings = in_metres(armature, dict(chosen))
        skeleton = character_of(armature.scaled(factor), template, dict(chosen)).skeleton
    return replace(skeleton, warnings=warnings + skeleton.warnings)


def _with_arms_clear(skeleton: Skeleton) -> Skeleton:
    """Arms relax only as far down as a wide chest, a belly or the hips let them."""
    joints = list(skeleton.joints)
    radii = skeleton.spheres.radii
    for side, sign in (("left", 1), ("right", -1)):
        arm = skeleton.limbs[f"{side}_hand"]
        place = [hinge.axis for hinge in joints[arm.upper].hinges].index(ABDUCTION_AXIS)
        angles = np.tile(hinges_of(skeleton).relaxed, (len(_ARM_LIFTS), 1, 1))
        angles[:, arm.upper, place] += sign * _ARM_LIFTS
        centres = poses_at(skeleton, angles).sphere_centres
        own = skeleton.spheres_of(f"{side}_arm", f"{side}_forearm", f"{side}_hand")
        from_shoulder = np.linalg.norm(skeleton.rest_centres[own] - skeleton.rest[arm.upper], axis=1)
        own = own[from_shoulder > skeleton.bone_length(f"{side}_hand", 0) / 2]
        body = skeleton.spheres_of("pelvis", "torso", f"{side}_thigh")
        overlaps = np.array(
            [
                (radii[own, None] + radii[body] - scipy.spatial.distance.cdist(row[own], row[body])).max(1)
                for row in centres
            ]
        )
        # A thick arm may merge with the chest at any angle.
        depths = (overlaps - np.maximum(overlaps[-1], 0) - _ARM_PRESSES_BY * radii[own]).max(axis=1)
        hinges = list(joints[arm.upper].hinges)
        lift = int(np.maximum(depths, 0.0).argmin())
        hinges[place] = replace(hinges[place], relaxed=float(angles[lift, arm.upper, place]))
        joints[arm.upper] = replace(joints[arm.upper], hinges=tuple(hinges))
    return replace(skeleton, joints=tuple(joints))
