"""A skeleton as JSON: the shipped ones in `data/`, and any other that an export or a mannequin stores."""

from typing import Any

import numpy as np

from ..base.arrays import vec3
from ..base.errors import UnknownNameError
from ..base.json_entry import Entry
from .skeleton import LIMBS, Flesh, Hinge, Joint, Limb, Skeleton, Spheres

BODY_FORMAT = 1
MOST_SPHERES = 800
_AXES = ("x", "y", "z")
_BONES = ("upper", "lower", "end", "toe")
_ORIGIN = (0.0, 0.0, 0.0)


def body_document(skeleton: Skeleton) -> dict[str, Any]:
    """Angles are degrees. A sphere is a centre in its joint's frame, a radius, and a part if not its joint's."""
    names, spheres = skeleton.names, skeleton.spheres
    rows: dict[str, list[list[Any]]] = {}
    for joint, centre, radius, part in zip(spheres.joints, spheres.centres, spheres.radii, spheres.parts, strict=True):
        other_part = [] if part == skeleton.joints[joint].part else [part]
        rows.setdefault(names[joint], []).append([*vec3(centre), float(radius), *other_part])
    limbs = {
        name: {bone: names[getattr(limb, bone)] for bone in _BONES if getattr(limb, bone)}
        | {"ahead": list(limb.ahead), "up": list(limb.up)}
        for name, limb in skeleton.limbs.items()
    }
    return {
        "format": BODY_FORMAT,
        "name": skeleton.name,
        "mass": skeleton.mass,
        "standing_height": skeleton.standing_height,
        "flesh": skeleton.flesh._asdict(),
        "exported": skeleton.exported,
        "spine": {names[joint]: share for joint, share in skeleton.spine.items()},
        "neck": {names[joint]: share for joint, share in skeleton.neck.items()},
        "limbs": limbs,
        "joints": [_joint_document(joint, names) for joint in skeleton.joints],
        "spheres": rows,
    }


def parse_body(entry: Entry) -> Skeleton:
    entry.require_format(BODY_FORMAT)
    joints: list[Joint] = []
    index: dict[str, int] = {}
    for item in entry.items("joints"):
        joints.append(_joint(item, index))
        index[item.text("name")] = len(joints) - 1
    spine, neck = (
        {_numbered(name, index): shares.number(name) for name in shares.values}
        for shares in map(entry.child, ("spine", "neck"))
    )
    return Skeleton(
        name=entry.text("name"),
        joints=tuple(joints),
        limbs={limb: _limb(entry.child("limbs").child(limb), index) for limb in LIMBS},
        spine=spine,
        neck=neck,
        spheres=_spheres(entry, joints, index),
        mass=_positive(entry, "mass"),
        standing_height=_positive(entry, "standing_height"),
        flesh=Flesh(*map(entry.child("flesh").number, Flesh._fields)),
        exported=entry.integer("exported") if "exported" in entry else None,
    )


def _joint_document(joint: Joint, names: tuple[str, ...]) -> dict[str, Any]:
    hinges = [
        {
            "axis": _AXES[hinge.axis],
            "range": np.degrees([hinge.low, hinge.high]).tolist(),
            "relaxed": float(np.degrees(hinge.relaxed)),
        }
        for hinge in joint.hinges
    ]
    parent = names[joint.parent] if joint.parent >= 0 else None
    tilt = {"tilt": np.degrees(joint.tilt).tolist()} if any(joint.tilt) else {}
    return {"name": joint.name, "parent": parent, "rest": list(joint.rest), "part": joint.part, "hinges": hinges} | tilt


def _numbered(name: str, index: dict[str, int]) -> int:
    if name not in index:
        raise UnknownNameError("joint of the body", name, index)
    return index[name]


def _positive(entry: Entry, key: str) -> float:
    if entry.number(key) <= 0:
        raise entry.error(key, "is not above zero")
    return entry.number(key)


def _joint(entry: Entry, earlier: dict[str, int]) -> Joint:
    parent = _numbered(entry.text("parent"), earlier) if earlier else -1
    hinges = tuple(map(_hinge, entry.items("hinges")))
    if len(hinges) == 2 or len({hinge.axis for hinge in hinges}) < len(hinges):
        raise entry.error("hinges", "must be none, one, or three about different axes")
    rest, tilt = vec3(entry.numbers("rest", _ORIGIN)), vec3(np.radians(entry.numbers("tilt", _ORIGIN)))
    return Joint(entry.text("name"), parent, rest, hinges, entry.text("part") or None, tilt)


def _hinge(entry: Entry) -> Hinge:
    if entry.text("axis") not in _AXES:
        raise entry.error("axis", "is not x, y or z")
    low, high, relaxed = np.radians([*entry.numbers("range", (0, 0)), entry.number("relaxed", 0)]).tolist()
    if low > high:
        raise entry.error("range", "ends before it begins")
    return Hinge(_AXES.index(entry.text("axis")), low, high, relaxed)


def _limb(entry: Entry, index: dict[str, int]) -> Limb:
    upper, lower, end = (_numbered(entry.text(bone), index) for bone in _BONES[:3])
    toe = _numbered(entry.text("toe"), index) if "toe" in entry else None
    return Limb(upper, lower, end, toe, vec3(entry.numbers("ahead", _ORIGIN)), vec3(entry.numbers("up", _ORIGIN)))


def _spheres(body: Entry, joints: list[Joint], index: dict[str, int]) -> Spheres:
    table, found = body.child("spheres"), []
    if not 0 < sum(map(table.count, table.values)) <= MOST_SPHERES:
        raise body.error("spheres", f"must number from 1 to {MOST_SPHERES}")
    for name in table.values:
        joint = _numbered(name, index)
        for row in table.values[name] or ():
            row = row if isinstance(row, list) else []
            *centre, radius = Entry({name: row[:4]}, table.place).numbers(name, (0, 0, 0, 0))
            part = row[4] if len(row) > 4 else joints[joint].part
            if radius <= 0 or not isinstance(part, str):
                raise table.error(name, "has a sphere without a radius or a part")
            found.append((joint, centre, radius, part))
    return Spheres.of(*zip(*found, strict=True))
