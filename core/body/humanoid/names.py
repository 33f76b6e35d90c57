"""Which of a file's bodies is which of a skeleton's joints."""

import re
from collections.abc import Sequence

from ..skeleton import Skeleton

_SUFFIXES = ("link", "body", "bone", "joint", "skel")
_ROOT = re.compile(rf"(.*)(?:pelvis|hips)(?:[\W_]*(?:{'|'.join(_SUFFIXES)}))?", re.DOTALL)
_SIDES = {"l": "left", "r": "right", "left": "left", "right": "right"}
# Other usual names: ProtoMotions' for SMPL, and Unitree's for the G1.
_ALSO = {
    "pelvis": "hips", "hips": "pelvis", "spine1": "torso", "spine2": "spine", "spine3": "chest", "waistpitch": "torso",
    "leftfoot": "lefttoe", "rightfoot": "righttoe", "leftcollar": "leftthorax", "rightcollar": "rightthorax",
}  # fmt: skip


def match_bodies(skeleton: Skeleton, body_names: Sequence[str]) -> dict[int, int]:
    """The body of each joint that has one. Whatever stands before the pelvis's name is taken as a prefix of all."""
    folded = [name.casefold() for name in body_names]
    prefixes = dict.fromkeys(["", *(root[1] for root in map(_ROOT.fullmatch, folded) if root)])
    return max((_matches(skeleton, [name.removeprefix(prefix) for name in folded]) for prefix in prefixes), key=len)


def unmatched_joints(skeleton: Skeleton, bodies: dict[int, int]) -> list[str]:
    """A joint that only marks a point needs no body."""
    return [joint.name for index, joint in enumerate(skeleton.joints) if joint.part and index not in bodies]


def _matches(skeleton: Skeleton, names: list[str]) -> dict[int, int]:
    bodies = {_stem(name): body for body, name in reversed(list(enumerate(names)))}
    stems = [_stem(name.casefold()) for name in skeleton.names]
    found = [bodies.get(stem, bodies.get(_ALSO.get(stem, stem))) for stem in stems]
    return {joint: body for joint, body in enumerate(found) if body is not None}


def _stem(name: str) -> str:
    """`l_hip`, `hip.l` and `left_hip_link` are all `lefthip`."""
    words = re.findall(r"[^\W_]+", name)
    stem = "".join([*(_SIDES[word] for word in words if word in _SIDES), *(w for w in words if w not in _SIDES)])
    return next((stem.removesuffix(suffix) for suffix in _SUFFIXES if stem.endswith(suffix)), stem)
