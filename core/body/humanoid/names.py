"""Which of a file's bodies and hinges is which of a skeleton's joints, by their names."""

import re
from typing import Any, NamedTuple

from ..skeleton import Skeleton
from .model import HINGE

_SUFFIXES = ("link", "body", "bone", "joint", "skel")
_ROOT = re.compile(rf"(.*)(?:pelvis|hips)(?:[\W_]*(?:{'|'.join(_SUFFIXES)}))?", re.DOTALL)
_SIDES = {"l": "left", "r": "right", "left": "left", "right": "right"}
# Other usual names: ProtoMotions' for SMPL, and Unitree's for the G1.
_ALSO = {
    "pelvis": "hips", "hips": "pelvis", "spine1": "torso", "spine2": "spine", "spine3": "chest", "waistpitch": "torso",
    "leftfoot": "lefttoe", "rightfoot": "righttoe", "leftcollar": "leftthorax", "rightcollar": "rightthorax",
}  # fmt: skip


class Match(NamedTuple):
    """Both are by the skeleton's joint. Joints that were found by their hinges may share a body."""

    bodies: dict[int, int]
    hinges: dict[int, int]


def match_names(skeleton: Skeleton, model: Any) -> Match:
    """Whatever stands before the pelvis's name is taken as a prefix of all."""
    folded = [model.body(body).name.casefold() for body in range(1, model.nbody)]
    prefixes = dict.fromkeys(["", *(root[1] for root in map(_ROOT.fullmatch, folded) if root)])
    return max((_match(skeleton, model, prefix) for prefix in prefixes), key=lambda match: len(match.bodies))


def unmatched_joints(skeleton: Skeleton, match: Match) -> list[str]:
    """Those that a model cannot do without. A single hinge can be locked, unless it is a knee or an elbow."""
    missing = [index for index, joint in enumerate(skeleton.joints) if joint.part and index not in match.bodies]
    benders = [limb.lower for limb in skeleton.limbs.values()]
    needed = [joint for joint in missing if len(skeleton.joints[joint].hinges) != 1 or joint in benders]
    return [skeleton.names[joint] for joint in (missing if len(missing) > len(match.bodies) else needed)]


def _match(skeleton: Skeleton, model: Any, prefix: str) -> Match:
    """A hinge's name wins, since a body is often named after the part that it is and not the hinge that turns it."""

    def by_stem(names: dict[int, str]) -> dict[str, int]:
        return {_stem(name.casefold().removeprefix(prefix)): number for number, name in reversed(names.items())}

    stems = [_stem(name.casefold()) for name in skeleton.names]
    hinge_of = by_stem({own: model.joint(own).name for own in range(model.njnt) if model.jnt_type[own] == HINGE})
    hinges = {
        joint: hinge_of[stem]
        for joint, stem in enumerate(stems)
        if stem in hinge_of and len(skeleton.joints[joint].hinges) == 1
    }
    bodies = {joint: int(model.jnt_bodyid[own]) for joint, own in hinges.items()}
    body_of = by_stem({body: model.body(body).name for body in range(1, model.nbody) if body not in bodies.values()})
    for joint, stem in enumerate(stems):
        if (body := body_of.get(stem, body_of.get(_ALSO.get(stem, stem)))) is not None:
            bodies.setdefault(joint, body)
    if hinges:
        bodies.setdefault(0, 1)
    return Match(bodies=dict(sorted(bodies.items())), hinges=hinges)


def _stem(name: str) -> str:
    """`l_hip`, `hip.l` and `left_hip_link` are all `lefthip`."""
    words = re.findall(r"[^\W_]+", name)
    stem = "".join([*(_SIDES[word] for word in words if word in _SIDES), *(w for w in words if w not in _SIDES)])
    return next((stem.removesuffix(suffix) for suffix in _SUFFIXES if stem.endswith(suffix)), stem)
