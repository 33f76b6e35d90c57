"""The roles of a model's links, as a character's bone map tells them, with stand-ins for the bones that it lacks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats, unit
from ...base.errors import SmartSocketsError, UnknownNameError
from ..character.armature import Armature
from ..character.bone_map import bone_map_of
from ..character.character import leg_length, unit_of
from ..character.roles import ARM, LEG, SIDES, BoneMap, NoHumanoidError
from .bends import bend_of
from .geoms import Solids
from .links import Link, armature_of, links_of, outline_of, rooted_at
from .rest_pose import drawn_to_world

_LIMB_ROLES = tuple(f"{side}_{kind}" for side in SIDES for kind in (*ARM, *LEG))
_HOLDS_A_HAND_FROM = 1.0  # times as long as the bone before it
_WRIST_AT = 0.78  # of the way from the elbow to the fingertips
_CHEST_AT = 0.5  # of the way from the hip joints to the shoulders
_HEAD_AT = 1.3
_SAME_LENGTH = 0.01
_LEVEL_TRUNK_WITHIN = np.radians(30)
_LIMB_PROPS_FROM = np.radians(15)  # steeper than the trunk


class Anatomy(NamedTuple):
    """`links` have their root at the hips."""

    links: dict[str, Link]
    bone_map: dict[str, str]
    world_to_drawn: Floats

    def limb(self, side: str, kinds: tuple[str, ...]) -> list[Link]:
        return [self.links[self.bone_map[f"{side}_{kind}"]] for kind in kinds]

    def middle(self, data: Any, kind: str) -> Floats:
        """Between a left joint and the right one."""
        return _middle(data, self.links, self.bone_map, kind)


def anatomy_of(model: Any, data: Any, solids: Solids, chosen: BoneMap) -> Anatomy:
    """`chosen` has the names of bodies for the roles that the user has set."""
    world_to_drawn = drawn_to_world(model, data, 1).T
    links = links_of(model, data, solids)
    chosen = {role: name and _link_named(model, links, name) for role, name in chosen.items()}
    links |= {hand.name: hand for hand in _missing_hands(links, data, solids)}
    armature = armature_of(links, data, solids, world_to_drawn)
    roles = _limbs(armature, links, chosen)
    if (other_unit := unit_of(armature, roles)) is not None:
        length = leg_length(armature, roles)
        raise SmartSocketsError(f"its legs are {length:.3g} m long, so it may be in {other_unit[0]}, not in metres")
    if not chosen.keys() & _LIMB_ROLES:
        if _is_on_all_fours(data, links, roles):
            raise NoHumanoidError([role for role in _LIMB_ROLES if role.endswith(ARM)], {})
        if _faces_backwards(model, data, links, roles):
            roles = {_opposite(role): name for role, name in roles.items()}
    links = rooted_at(links, chosen.get("hips") or _fork(armature, roles, "thigh"), data)
    links, roles = _with_trunk(links, armature_of(links, data, solids, world_to_drawn), roles, data)
    return Anatomy(
        links=links,
        bone_map=bone_map_of(armature_of(links, data, solids, world_to_drawn), roles | chosen),
        world_to_drawn=world_to_drawn,
    )


def _link_named(model: Any, links: dict[str, Link], name: str) -> str:
    owners = {model.body(body).name: link.name for link in links.values() for body in link.bodies}
    if name not in owners:
        raise UnknownNameError("body", name, filter(None, owners))
    return owners[name]


def _missing_hands(links: dict[str, Link], data: Any, solids: Solids) -> Iterator[Link]:
    """An arm may end in a forearm whose geoms go on to the fingertips."""
    parents = [link.parent for link in links.values()]
    for link in links.values():
        if link.name in parents or not link.turning or parents.count(link.parent) > 1:
            continue
        elbow = link.head(data)
        rows = outline_of(link, data, solids)
        reaches = np.linalg.norm(rows[:, :3] - elbow, axis=1) + rows[:, 3]
        upper = links[link.parent]
        is_second_bone = parents.count(upper.parent) > 1
        if is_second_bone or reaches.max() > _HOLDS_A_HAND_FROM * np.linalg.norm(elbow - upper.head(data)):
            along = unit(rows[reaches.argmax(), :3] - elbow)
            yield link.stand_in(data, "end", elbow + _WRIST_AT * reaches.max() * along)


def _limbs(armature: Armature, links: dict[str, Link], chosen: BoneMap) -> dict[str, str]:
    """And whatever else is found. Only a hand may be a stand-in."""
    try:
        found = bone_map_of(armature, chosen)
    except NoHumanoidError as error:
        found = error.found
    roles = {role: name for role, name in found.items() if links[name].bodies or role.endswith("hand")}
    if missing := [role for role in _LIMB_ROLES if role not in roles]:
        raise NoHumanoidError(missing, roles)
    return roles


def _is_on_all_fours(data: Any, links: dict[str, Link], roles: BoneMap) -> bool:
    """Forelegs have an arm's proportions. A robot's four legs are alike, and an animal's prop up a level trunk."""
    legs, arms = (
        np.array([[links[roles[f"{side}_{kind}"]].head(data) for kind in kinds] for side in SIDES])
        for kinds in (LEG, ARM)
    )
    limbs = np.concatenate([legs, arms])
    lengths = np.linalg.norm(np.diff(limbs, axis=1), axis=2)
    if np.allclose(lengths, lengths[0], rtol=_SAME_LENGTH) and "head" not in roles:
        return True
    trunk = unit(arms[:, 0].mean(axis=0) - legs[:, 0].mean(axis=0))
    trunk_slope, *limb_slopes = np.arcsin(np.r_[abs(trunk[2]), unit(limbs[:, 0] - limbs[:, 2])[:, 2]].clip(-1, 1))
    return bool(trunk_slope < _LEVEL_TRUNK_WITHIN and min(limb_slopes) > trunk_slope + _LIMB_PROPS_FROM)


def _faces_backwards(model: Any, data: Any, links: dict[str, Link], roles: BoneMap) -> bool:
    """Round feet point nowhere, but a knee that bends only one way takes its foot backwards."""
    hip, knee, ankle = (links[roles[f"left_{kind}"]] for kind in LEG)
    bend = bend_of(model, data, knee.turning, np.array([link.head(data) for link in (hip, knee, ankle)]))
    left = hip.head(data) - links[roles["right_thigh"]].head(data)
    return bend is not None and bool(bend.sign * data.xaxis[bend.hinge] @ left < 0)


def _middle(data: Any, links: dict[str, Link], roles: BoneMap, kind: str) -> Floats:
    return np.asarray(np.mean([links[roles[f"{side}_{kind}"]].head(data) for side in SIDES], axis=0))


def _opposite(role: str) -> str:
    side, _, kind = role.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{kind}" if side in SIDES else role


def _fork(armature: Armature, roles: BoneMap, kind: str) -> str:
    """The bone that both limbs of a pair hang from."""
    left, right = (armature.lineage(armature.index(roles[f"{side}_{kind}"])) for side in SIDES)
    return armature.names[next(bone for bone in left if bone in right)]


def _with_trunk(
    links: dict[str, Link], armature: Armature, found: BoneMap, data: Any
) -> tuple[dict[str, Link], dict[str, str]]:
    """The hierarchy says what the arms hang from. A robot may have no waist, and a head that is part of its chest."""
    hips = armature.names[0]
    chest = _fork(armature, found, "upper_arm")
    low = _middle(data, links, found, "thigh")
    high = _middle(data, links, found, "upper_arm")
    above_the_chest = [armature.names[bone] for bone in armature.family(armature.index(chest))[1:]]
    roles = {role: name for role, name in found.items() if role not in ("neck", "head") or name in above_the_chest}
    links = dict(links)
    if chest == hips:
        stand_in = links[hips].stand_in(data, "chest", low + _CHEST_AT * (high - low))
        chest = stand_in.name
        links[chest] = stand_in
    if "head" not in roles:
        stand_in = links[chest].stand_in(data, "head", low + _HEAD_AT * (high - low))
        roles["head"] = roles.get("neck", stand_in.name)
        roles.pop("neck", None)
        links[stand_in.name] = stand_in
    unplayed = dict.fromkeys(("neck", *(f"{side}_{kind}" for side in SIDES for kind in ("shoulder", "toe"))), "")
    return links, unplayed | roles | {"hips": hips, "chest": chest}
