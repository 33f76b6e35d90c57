"""What bones' names suggest. They only tip the balance between readings that the shape allows."""

import re

from ...base.words import words_in
from .armature import Armature

_SIDE_WORDS = {"l": "left", "left": "left", "r": "right", "right": "right"}
_PATTERNS = {
    "shoulder": r"(clavicle|collar|shoulder)",
    "upper_arm": r"(upperarm|uparm|arm|humerus)",
    "forearm": r"(forearm|lowerarm|elbow|radius)",
    "hand": r"(hand|wrist)",
    "thigh": r"(thigh|upleg|upperleg|femur)",
    "shin": r"(shin|calf|lowerleg|leg|knee|tibia)",
    "foot": r"(foot|ankle)",
    "toe": r"(toes?|toebase|ball)",
    "hips": r"(hips|pelvis)",
    "chest": r"(chest|upperchest|thorax)",
    "neck": r"neck",
    "head": r"head",
}
_FILLERS = {"def", "mixamorig", "bip", "b", "j", "c", "cc", "base", "armature", "bone", "joint", "jnt", "link"}
_NAMESPACE = re.compile(r".*[:|]")


def named_roles(armature: Armature) -> dict[str, int]:
    """The first bone whose name fits each role. The file's own map wins over names."""
    roles: dict[str, int] = {}
    for bone, name in enumerate(armature.names):
        if role := _role_named(name):
            roles.setdefault(role, bone)
    return roles | {role: armature.index(name) for role, name in armature.declared.items() if name in armature.names}


def _role_named(name: str) -> str | None:
    words = [word for word in words_in(_NAMESPACE.sub("", name)) if word not in _FILLERS]
    sides = [_SIDE_WORDS[word] for word in words if word in _SIDE_WORDS]
    stem = "".join(word for word in words if word not in _SIDE_WORDS)
    kind = next((kind for kind, pattern in _PATTERNS.items() if re.fullmatch(pattern, stem)), None)
    if kind in ("hips", "chest", "neck", "head"):
        return None if sides else kind
    return f"{sides[0]}_{kind}" if kind and sides else None
