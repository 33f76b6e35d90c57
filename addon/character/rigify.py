"""Rigify's controls, and the joint that each follows. FK and IK are both set, so either switch shows the same pose."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bpy.types import Object

from ...core.body.character.binding import UNBOUND
from ...core.body.character.roles import ARM, LEG, SIDES, BoneMap
from .channels import Channel

_NAME = re.compile(r"(?:DEF|ORG)-(.+?)((?:[._-][LR])?(?:\.\d+)?)")
# With these, every control hangs rigidly from another or from the root, which is number 1 among an IK's parents.
_SWITCHES = {
    "neck_follow": 1,
    "head_follow": 1,
    "torso_parent": 1,
    "FK_limb_follow": 0,
    "IK_parent": 1,
    "pole_parent": 1,
}


class Controls(NamedTuple):
    keyed: dict[str, int]
    """The joint that each control follows."""
    moved: dict[str, int]
    """The same for the bones that Rigify moves, and that controls hang from."""
    swings: dict[str, int]
    """Rigify aims the parent of an IK limb's first control at this joint."""
    hinges: dict[str, tuple[str, int]]
    """For an IK limb's first control and its pole: the bone that IK bends, and the end's joint."""
    switches: dict[Channel, float]
    fingers: dict[str, str]
    """The deforming bone of each finger's control."""


def controls_of(rig: Object, bone_map: BoneMap, carriers: Mapping[str, int]) -> Controls | None:
    """None unless the rig has Rigify's usual spine and limbs, under Rigify's names."""
    bones = rig.pose.bones
    limbs = [[bone_map[f"{side}_{kind}"] for kind in kinds] for side in SIDES for kinds in (ARM, LEG)]
    needed = ["torso", "head", *(_control(name, "_fk") for limb in limbs for name in limb)]
    if not all(name in bones for name in needed):
        return None
    hips = carriers[bone_map["hips"]]
    keyed = {"root": UNBOUND, "torso": hips, "hips": hips, "chest": hips, "head": carriers[bone_map["head"]]}
    keyed["neck"] = carriers[bone_map.get("neck", bone_map["chest"])]
    keyed |= {_control(name, "_fk"): joint for name, joint in carriers.items() if _control(name, "_fk") in bones}
    for role, name in bone_map.items():
        if role.endswith(("shoulder", "toe")):
            keyed |= dict.fromkeys((_control(name, ""), _control(name, "_ik")), carriers[name])
    swings = {}
    hinges: dict[str, tuple[str, int]] = {}
    for upper, lower, end in limbs:
        if (bending := f"MCH-{_control(lower, '_ik')}") in bones:
            hinges |= {_control(upper, suffix): (bending, carriers[end]) for suffix in ("_ik", "_ik_target")}
        keyed |= dict(_ik_controls(upper, end, carriers))
        swings[_control(upper, "_ik")] = carriers[end]
    hands = [carriers[bone_map[f"{side}_hand"]] for side in SIDES]
    holders = ["torso", *(_control(upper, "_parent") for upper, _, _ in limbs)]
    return Controls(
        keyed={name: joint for name, joint in keyed.items() if name in bones},
        moved={f"ORG-{name[4:]}": joint for name, joint in carriers.items() if name.startswith("DEF-")},
        swings={name: joint for name, joint in swings.items() if name in bones and "_swing" in bones[name].parent.name},
        hinges=hinges,
        fingers={
            _control(name, ""): name
            for name, joint in carriers.items()
            if joint in hands and name not in bone_map.values() and _control(name, "") in bones and "palm" not in name
        },
        switches={
            Channel(f'["{switch}"]', holder): value
            for holder in holders
            for switch, value in _SWITCHES.items()
            if holder in bones and switch in bones[holder]
        },
    )


def _ik_controls(upper: str, end: str, carriers: Mapping[str, int]) -> Iterator[tuple[str, int]]:
    for suffix in ("_ik", "_ik_target"):
        yield _control(upper, suffix), carriers[upper]
    for suffix in ("_ik", "_spin_ik", "_heel_ik"):
        yield _control(end, suffix), carriers[end]


def _control(deforming: str, suffix: str) -> str:
    """`DEF-thigh.L` has `thigh_fk.L`, and `DEF-spine.001` has `spine_fk.001`."""
    match = _NAME.fullmatch(deforming)
    return f"{match[1]}{suffix}{match[2]}" if match else ""
