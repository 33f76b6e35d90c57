"""A skeleton as JSON: the shipped ones in `data/`, and any other that an export or a mannequin stores."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from ..base.arrays import Vec3, vec3
from ..base.codec import Whole, decode, require_format
from ..base.errors import FieldError, UnknownNameError
from .hands import BONES_A_FINGER, FINGERS, HANDS, Finger, Hand, hand_of
from .skeleton import LIMBS, Flesh, Hinge, Joint, Limb, Skeleton, Spheres

BODY_FORMAT = 1
MOST_SPHERES = 800
_AXES = ("x", "y", "z")
_BONES = ("upper", "lower", "end", "toe")
_ORIGIN = (0.0, 0.0, 0.0)
_NUMBERS_A_SPHERE = 4

_Positive: TypeAlias = Annotated[float, Meta(gt=0, description="above zero")]


@dataclass(frozen=True)
class _StoredHinge:
    axis: Literal["x", "y", "z"]
    range: tuple[float, float] = (0.0, 0.0)
    relaxed: float = 0.0

    def __post_init__(self) -> None:
        if self.range[0] > self.range[1]:
            raise FieldError("range", "ends before it begins")


@dataclass(frozen=True)
class _StoredJoint:
    name: str
    parent: str = ""
    rest: Vec3 = _ORIGIN
    tilt: Vec3 = _ORIGIN
    part: str = ""
    hinges: tuple[_StoredHinge, ...] = ()

    def __post_init__(self) -> None:
        if len(self.hinges) == 2 or len({hinge.axis for hinge in self.hinges}) < len(self.hinges):
            raise FieldError("hinges", "must be none, one, or three about different axes")


@dataclass(frozen=True)
class _StoredLimb:
    upper: str
    lower: str
    end: str
    toe: str | None = None
    ahead: Vec3 = _ORIGIN
    up: Vec3 = _ORIGIN


@dataclass(frozen=True)
class _StoredFinger:
    points: tuple[Vec3, Vec3, Vec3, Vec3]
    radii: tuple[_Positive, _Positive, _Positive, _Positive]
    hinges: Annotated[int, Meta(ge=1, le=BONES_A_FINGER, description="1, 2 or 3")] = BONES_A_FINGER

    def __post_init__(self) -> None:
        if not np.diff(self.points, axis=0).any(axis=1).all():
            raise FieldError("points", "has a bone without a length")


@dataclass(frozen=True)
class _StoredBody:
    name: str
    mass: _Positive
    standing_height: _Positive
    flesh: dict[str, float]
    joints: tuple[_StoredJoint, ...]
    limbs: dict[str, _StoredLimb]
    spine: dict[str, float]
    neck: dict[str, float]
    spheres: dict[str, list[list[Any]]]
    exported: Whole | None = None
    is_character: bool = False
    hands: dict[str, dict[str, _StoredFinger]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key, needed in (("limbs", LIMBS), ("flesh", Flesh._fields)):
            if missing := set(needed) - getattr(self, key).keys():
                raise FieldError(f"{key}.{min(missing)}", "is missing")
        if not 0 < sum(map(len, self.spheres.values())) <= MOST_SPHERES:
            raise FieldError("spheres", f"must number from 1 to {MOST_SPHERES}")


def body_document(skeleton: Skeleton) -> dict[str, Any]:
    """Angles are degrees. A sphere is a centre in its joint's frame, a radius, and a part if not its joint's."""
    names = skeleton.names
    spheres = skeleton.spheres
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
        **({"is_character": True} if skeleton.is_character else {}),
        "spine": {names[joint]: share for joint, share in skeleton.spine.items()},
        "neck": {names[joint]: share for joint, share in skeleton.neck.items()},
        "limbs": limbs,
        "joints": [_joint_document(joint, names) for joint in skeleton.joints],
        "spheres": rows,
        "hands": {limb: _hand_document(hand) for limb, hand in skeleton.hands.items()},
    }


def parse_body(document: Any) -> Skeleton:
    require_format(document, BODY_FORMAT)
    stored = decode(_StoredBody, document)
    joints: list[Joint] = []
    index: dict[str, int] = {}
    for joint in stored.joints:
        joints.append(_joint(joint, index))
        index[joint.name] = len(joints) - 1
    return Skeleton(
        name=stored.name,
        joints=tuple(joints),
        limbs={limb: _limb(stored.limbs[limb], index) for limb in LIMBS},
        spine={_numbered(name, index): share for name, share in stored.spine.items()},
        neck={_numbered(name, index): share for name, share in stored.neck.items()},
        spheres=_spheres(stored.spheres, joints, index),
        mass=stored.mass,
        standing_height=stored.standing_height,
        flesh=Flesh(**{name: stored.flesh[name] for name in Flesh._fields}),
        exported=stored.exported,
        is_character=stored.is_character,
        hands={limb: _hand(limb, stored) for limb, fingers in stored.hands.items() if fingers},
    )


def _hand_document(hand: Hand) -> dict[str, Any]:
    return {
        name: {"points": finger.points.tolist(), "radii": finger.radii.tolist(), "hinges": finger.hinges}
        for name, finger in hand.fingers.items()
    }


def _hand(limb: str, stored: _StoredBody) -> Hand:
    if limb not in HANDS:
        raise UnknownNameError("hand", limb, HANDS)
    if unknown := stored.hands[limb].keys() - set(FINGERS):
        raise UnknownNameError("finger", min(unknown), FINGERS)
    fingers = {
        name: Finger(np.array(finger.points), np.array(finger.radii), finger.hinges)
        for name, finger in stored.hands[limb].items()
    }
    return hand_of(limb, np.array(stored.limbs[limb].ahead), np.array(stored.limbs[limb].up), fingers)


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


def _joint(stored: _StoredJoint, earlier: dict[str, int]) -> Joint:
    return Joint(
        name=stored.name,
        parent=_numbered(stored.parent, earlier) if earlier else -1,
        rest=stored.rest,
        hinges=tuple(map(_hinge, stored.hinges)),
        part=stored.part or None,
        tilt=vec3(np.radians(stored.tilt)),
    )


def _hinge(stored: _StoredHinge) -> Hinge:
    low, high, relaxed = np.radians([*stored.range, stored.relaxed]).tolist()
    return Hinge(axis=_AXES.index(stored.axis), low=low, high=high, relaxed=relaxed)


def _limb(stored: _StoredLimb, index: dict[str, int]) -> Limb:
    return Limb(
        upper=_numbered(stored.upper, index),
        lower=_numbered(stored.lower, index),
        end=_numbered(stored.end, index),
        toe=None if stored.toe is None else _numbered(stored.toe, index),
        ahead=stored.ahead,
        up=stored.up,
    )


def _spheres(rows_by_joint: dict[str, list[list[Any]]], joints: list[Joint], index: dict[str, int]) -> Spheres:
    found = []
    for name, rows in rows_by_joint.items():
        joint = _numbered(name, index)
        place = f"spheres.{name}"
        for row in rows:
            *centre, radius = decode(tuple[float, float, float, float], row[:_NUMBERS_A_SPHERE], place)
            part = row[_NUMBERS_A_SPHERE] if len(row) > _NUMBERS_A_SPHERE else joints[joint].part
            if radius <= 0 or not isinstance(part, str):
                raise FieldError(place, "has a sphere without a radius or a part")
            found.append((joint, centre, radius, part))
    return Spheres.of(*zip(*found, strict=True))
