"""The skeletons that ship with the package, read from `data/`, and the one that settings ask for."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Vec3, vec3
from ..errors import FileError, SmartSocketsError, UnknownNameError
from ..settings import SKELETON_NAMES, Settings
from .model_files import model_file, read_rest_joints
from .proportions import with_rest_joints
from .skeleton import LIMBS, Flesh, Hinge, Joint, Limb, Skeleton, Spheres
from .smpl import smpl_from

SKELETONS = SKELETON_NAMES
DATA = Path(__file__).parent / "data"
_SMPL_FAMILY = ("smpl", "smplx")
_SHAPED = "Kimodo animates its own body, whatever the betas, so its contacts will differ from this pose's."


def load_skeleton(name: str = "soma") -> Skeleton:
    if name not in SKELETONS:
        raise UnknownNameError("skeleton", name, SKELETONS)
    return _shipped(name)


def skeleton_of(settings: Settings) -> Skeleton:
    skeleton = load_skeleton(settings.skeleton)
    if not (settings.body_model or any(settings.betas) or settings.rest_joints):
        return skeleton
    if skeleton.name not in _SMPL_FAMILY:
        raise SmartSocketsError(f"a body model, an armature and betas are for smpl and smplx, not for {skeleton.name}")
    if settings.rest_joints:
        return _from_joints(skeleton, settings.rest_joints)
    if not settings.body_model:
        raise SmartSocketsError("betas need the model file that they belong to (--body-model)")
    path = model_file(Path(settings.body_model).expanduser())
    return _from_file(skeleton, path.absolute(), path.stat().st_mtime_ns, tuple(settings.betas))


@cache
def _from_joints(template: Skeleton, joints: tuple[tuple[str, Vec3], ...]) -> Skeleton:
    return with_rest_joints(template, dict(joints))


@cache
def _from_file(template: Skeleton, path: Path, modified: int, betas: tuple[float, ...]) -> Skeleton:
    """`modified` is there for the cache, so that a changed file is read again."""
    rest = dict(zip(template.names, read_rest_joints(path, betas), strict=False))
    try:
        skeleton = with_rest_joints(template, rest)
    except SmartSocketsError as error:
        raise FileError(path, str(error)) from error
    return replace(skeleton, warnings=(_SHAPED,)) if any(betas) else skeleton


@cache
def _shipped(name: str) -> Skeleton:
    if name in _SMPL_FAMILY:
        return smpl_from(_shipped("soma"), name)
    table = json.loads((DATA / f"{name}.json").read_bytes())
    spheres = json.loads((DATA / f"{name}_spheres.json").read_bytes())["spheres"]
    index = {joint["name"]: number for number, joint in enumerate(table["joints"])}
    # A row is a centre and a radius, and then a part if that is not its joint's.
    rows = [
        (number, row[:3], row[3], row[4] if len(row) > 4 else joint["part"])
        for number, joint in enumerate(table["joints"])
        for row in spheres.get(joint["name"], ())
    ]
    return Skeleton(
        name=name,
        joints=tuple(_joint(joint, index) for joint in table["joints"]),
        limbs={limb: _limb(table["limbs"][limb], index) for limb in LIMBS},
        spine={index[joint]: share for joint, share in table["spine"].items()},
        neck={index[joint]: share for joint, share in table["neck"].items()},
        spheres=Spheres.of(*zip(*rows, strict=True)),
        mass=table["mass"],
        standing_height=table["standing_height"],
        flesh=Flesh(**table["flesh"]),
    )


def _joint(entry: dict[str, Any], index: dict[str, int]) -> Joint:
    hinges = tuple(
        Hinge("xyz".index(hinge["axis"]), *np.radians([*hinge["range"], hinge.get("relaxed", 0)]).tolist())
        for hinge in entry.get("hinges", ())
    )
    tilt = vec3(np.radians(entry.get("tilt", (0, 0, 0))))
    return Joint(entry["name"], index.get(entry["parent"], -1), vec3(entry["rest"]), hinges, entry.get("part"), tilt)


def _limb(entry: dict[str, Any], index: dict[str, int]) -> Limb:
    upper, lower, end = (index[entry[bone]] for bone in ("upper", "lower", "end"))
    return Limb(upper, lower, end, index.get(entry.get("toe", "")), vec3(entry["ahead"]), vec3(entry["up"]))
