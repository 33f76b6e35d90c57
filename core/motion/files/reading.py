"""Any motion file, on one of our skeletons."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.errors import FileError, SmartSocketsError
from ...base.files import blaming
from ...base.frame_rate import FPS
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...kimodo.names import PRIMITIVE_FILE
from ...plan.track import FEET
from ...retarget.motions import retargeted
from ...scene.readers.archives import open_archive
from ...settings import BAKED_STEM
from .amass import TRANSLATION_KEYS, read_amass
from .amc import read_amc
from .bvh import read_bvh
from .capture import Capture
from .capture_body import on_its_own_body
from .full_soma import full_soma, posed_joints_of
from .g1_csv import read_g1_csv
from .gltf_clips import read_gltf
from .grounding import grounded
from .kimodo_npz import read_kimodo_npz
from .options import AS_THE_FILE_SAYS, MotionOptions
from .own_joints import with_own_joints
from .recording import Resampling, StoredMotion, assumed_rate, check_numbers

_HUMAN = "soma"


def _read_npz(path: Path, options: MotionOptions) -> StoredMotion:
    with open_archive(path) as archive:
        return (read_amass if archive.first_of(TRANSLATION_KEYS) else read_kimodo_npz)(archive, options)


READERS: Mapping[str, Callable[[Path, MotionOptions], StoredMotion | Capture]] = MappingProxyType(
    {
        ".amc": read_amc,
        ".bvh": read_bvh,
        ".csv": read_g1_csv,
        ".glb": read_gltf,
        ".gltf": read_gltf,
        ".npz": _read_npz,
    }
)
SUFFIXES = tuple(READERS)
GLTF_SUFFIXES = tuple(suffix for suffix, reader in READERS.items() if reader is read_gltf)


@dataclass(frozen=True, eq=False)
class MotionFile:
    poses: Poses
    """In Kimodo's space, at 30 frames a second, with the skeleton's bones."""
    as_held: Poses
    """The same with the file's own joints, if it has other ones. This is what is judged and shown."""
    contacts: Bools | None = None
    """Whether the file says that the left and the right foot (T, 2) are planted."""
    warnings: tuple[str, ...] = ()
    fingers: Floats | None = None
    """The local rotations (T, 77, 3, 3) of a SOMA file that has them all."""
    is_kimodos_npz: bool = False
    place_doubt: float = 0.0
    """How far the whole motion may lie from where it was made."""
    is_retargeted: bool = False
    """The file has a skeleton of its own, and can be read onto any of ours."""


def read_motion(
    path: str | os.PathLike[str],
    skeleton: Skeleton | None = None,
    options: MotionOptions = AS_THE_FILE_SAYS,
    clip_frames: int | None = None,
) -> MotionFile:
    """On `skeleton`, or else on ours for the file's joints. Whatever is wrong with the file raises `FileError`.

    `clip_frames` is the length of the motion's clip, which tells the rate of a file that gives none.
    """
    path = Path(path)
    if (reader := READERS.get(path.suffix.lower())) is None:
        cause = f"not a known kind of motion file (supported: {', '.join(SUFFIXES)})"
        raise FileError(path, cause if os.path.lexists(path) else "no such file")
    if path.name == f"{BAKED_STEM}.glb" and os.path.lexists(path.with_name(PRIMITIVE_FILE)):
        raise FileError(path, "is its clip's baked character, already in the scene's world; take the motion instead")
    with blaming(path), np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
        if options.animation is not None and reader is not read_gltf:
            raise SmartSocketsError("only a glTF file has animations to choose from; leave --animation out")
        stored = reader(path, options)
        if isinstance(stored, Capture):
            return retargeted_file(stored, skeleton or load_skeleton(_HUMAN), options, clip_frames)
        return own_file(stored, skeleton, options, clip_frames)


def retargeted_file(
    capture: Capture,
    target: Skeleton,
    options: MotionOptions = AS_THE_FILE_SAYS,
    clip_frames: int | None = None,
    *,
    is_resized: bool = False,
) -> MotionFile:
    """`is_resized` scales its path to the target's legs. Otherwise an adult's footprints stay where they are."""
    is_robot = target.is_robot
    template = load_skeleton(_HUMAN if is_robot else target.name)
    size = target.limb_length(FEET[0]) if is_resized or is_robot else None
    stored = _at_our_rate(on_its_own_body(capture, template, options, size), options.fps, clip_frames)
    poses, warnings = grounded(stored.poses, template, has_soles=capture.armature.skin is not None)
    poses = retargeted(poses, target).poses
    check_numbers(poses.positions, "it")
    warnings = (f"it has a skeleton of its own, and is retargeted to {target.name}", *stored.warnings, *warnings)
    return MotionFile(poses=poses, as_held=poses, warnings=warnings, is_retargeted=True)


def own_file(
    stored: StoredMotion,
    skeleton: Skeleton | None,
    options: MotionOptions = AS_THE_FILE_SAYS,
    clip_frames: int | None = None,
) -> MotionFile:
    """A motion on one of Kimodo's skeletons, which is taken as it is."""
    stored = _at_our_rate(stored, options.fps, clip_frames)
    positions = stored.positions
    has_fingers = stored.poses.skeleton is full_soma().skeleton
    if has_fingers and positions is not None:
        positions = positions[:, full_soma().posed]
    poses = posed_joints_of(stored.poses)
    poses = _on(skeleton or poses.skeleton, poses)
    as_held, warnings = with_own_joints(poses, positions)
    return MotionFile(
        poses=poses,
        as_held=as_held,
        contacts=stored.contacts,
        warnings=stored.warnings + warnings,
        fingers=stored.poses.local_rotations if has_fingers else None,
        is_kimodos_npz=stored.is_kimodos_npz,
        place_doubt=stored.place_doubt,
    )


def _at_our_rate(stored: StoredMotion, given_rate: float | None, clip_frames: int | None) -> StoredMotion:
    rate = given_rate or stored.rate
    warnings = stored.warnings
    if rate is None:
        rate, warning = assumed_rate(len(stored.poses), stored.usual_rate, clip_frames)
        warnings += (warning,)
    resampling = Resampling(len(stored.poses), rate)
    return replace(
        stored,
        poses=resampling.poses(stored.poses),
        rate=FPS,
        positions=None if stored.positions is None else resampling.points(stored.positions),
        contacts=None if stored.contacts is None else resampling.flags(stored.contacts),
        warnings=warnings,
    )


def _on(skeleton: Skeleton, poses: Poses) -> Poses:
    if skeleton.names[: skeleton.exported] != poses.skeleton.names:
        raise SmartSocketsError(f"it is a motion of the {poses.skeleton.name} skeleton, not of {skeleton.name}")
    local = np.tile(np.eye(3), (len(poses), len(skeleton.joints), 1, 1))
    local[:, : skeleton.exported] = poses.local_rotations
    return Poses(skeleton=skeleton, root_positions=poses.root_positions, local_rotations=local)
