"""A relaxed hand, for characters that are modelled with stiff fingers and a thumb that stands off."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats, unit
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, rigid_matrices, transform_points
from ...base.rotations import from_vectors
from ..skeleton import Skeleton
from .armature import Armature

_CURLS = np.radians([10, 24, 34])  # of each joint's bone from the line of the hand, beginning at the knuckle
_THUMB = (0.85, -0.3, 0.42)  # along the hand, up, and to the thumb's side
_KNUCKLES_FROM = 0.3  # of the hand's length
_THUMB_WITHIN = 0.4
_SPREAD_KEPT = 0.5
_LONGEST_HAND = 1.3  # forearms; anything longer is a weapon or a wing


def relaxed_hands(armature: Armature, template: Skeleton, hand_bones: list[int], rest_to_hands: Floats) -> Floats:
    """Each bone's move (B, 4, 4) within its hand, in the armature at rest. It is none but for fingers."""
    moves = np.tile(np.eye(4), (len(armature.names), 1, 1))
    for limb, hand, rest_to_hand in zip(("left_hand", "right_hand"), hand_bones, rest_to_hands, strict=True):
        along = np.array(template.limbs[limb].ahead)
        heads = transform_points(rest_to_hand, armature.heads)
        forearm = np.linalg.norm(heads[armature.parents[hand]]) if armature.parents[hand] >= 0 else np.inf
        chains = list(_chains(armature, hand))
        lines = [
            heads[chain]
            if (tip := _tip(armature, chain)) is None
            else np.r_[heads[chain], [transform_points(rest_to_hand, tip)]]
            for chain in chains
        ]
        fingers = [
            (chain, line)
            for chain, line in zip(chains, lines, strict=True)
            if len(line) > 2 and np.linalg.norm(line[-1]) < 2 * _LONGEST_HAND * forearm
        ]
        if len(fingers) < 2:  # a mitten, or a chain of wrists
            continue
        length = max(line[-1] @ along for _, line in fingers)
        thumb = max(fingers, key=lambda finger: unit(finger[1][-1]) @ AHEAD_STANCE)
        for chain, line in fingers:
            is_thumb = chain is thumb[0] and line[0] @ along < _THUMB_WITHIN * length
            turns = _thumb_turns(line, along) if is_thumb else _finger_turns(line, along, length)
            move = np.eye(4)
            for bone, head, turn in zip(chain, line, turns, strict=False):
                move = rigid_matrices(turn, transform_points(move, head) - turn @ head)
                for member in armature.family(bone):
                    moves[member] = np.linalg.inv(rest_to_hand) @ move @ rest_to_hand
    return moves


def _chains(armature: Armature, hand: int) -> Iterator[list[int]]:
    """From each fork to a tip."""
    family = armature.family(hand)
    parents = [armature.parents[bone] for bone in family[1:]]
    for tip in (bone for bone in family[1:] if bone not in parents):
        chain = [tip]
        while (parent := armature.parents[chain[0]]) != hand and parents.count(parent) == 1:
            chain.insert(0, parent)
        yield chain


def _tip(armature: Armature, chain: list[int]) -> Floats | None:
    skin = armature.skin
    if skin is None or not len(own := skin.points[skin.bones[:, 0] == chain[-1]]):
        return None
    return np.asarray(2 * own.mean(axis=0) - armature.heads[chain[-1]])


def _thumb_turns(line: Floats, along: Floats) -> list[Floats]:
    """It turns as a whole, to lie beside the first finger."""
    wanted = _THUMB @ np.array([along, UP_STANCE, AHEAD_STANCE])
    return [_least_turn(line[-1] - line[0], wanted)]


def _finger_turns(line: Floats, along: Floats, length: float) -> list[Floats]:
    """The whole turn of each bone. One in the palm stays, and so does one that is curled enough already."""
    spans = np.diff(line, axis=0)
    in_the_palm = int((line[:-1] @ along < _KNUCKLES_FROM * length).sum())
    turns = [np.eye(3)] * in_the_palm
    reach = line[-1] - line[in_the_palm]
    spread = np.arctan2(reach @ AHEAD_STANCE, reach @ along)
    closing = from_vectors((1 - _SPREAD_KEPT) * spread * np.cross(AHEAD_STANCE, along))
    curl = 0.0
    for span, wanted in zip(spans[in_the_palm:], _CURLS, strict=False):
        curl = max(curl, wanted - float(np.arctan2(-span @ UP_STANCE, np.hypot(span[0], span[2]))))
        turns.append(from_vectors(curl * np.cross(UP_STANCE, along)) @ closing)
    return turns


def _least_turn(first: Floats, second: Floats) -> Floats:
    return np.asarray(Rotation.align_vectors(second, first)[0].as_matrix()) if first.any() else np.eye(3)
