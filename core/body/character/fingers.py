"""A character's own fingers. Most are modelled stiff, with a thumb that stands off, so they are relaxed first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, rigid_matrices, transform_points
from ...base.rotations import from_vectors, shortest_turn
from ..hands import BONES_A_FINGER, FINGERS, HANDS, NO_PHALANX, Finger, Hand, hand_of, phalanx
from ..skeleton import Skeleton
from .armature import Armature

_CURLS = np.radians([10, 24, 34])  # of each joint's bone from the line of the hand, beginning at the knuckle
_THUMB = (0.85, -0.3, 0.42)  # along the hand, up, and to the thumb's side
_KNUCKLES_FROM = 0.3  # of the hand's length
_THUMB_WITHIN = 0.4
_SPREAD_KEPT = 0.5
_LONGEST_HAND = 1.3  # forearms; anything longer is a weapon or a wing
_FEWEST_FINGERS = 3  # two are a mitten and its thumb
# In hand lengths.
_RADII = (0.02, 0.14)
_USUAL_RADIUS = 0.042
_SHORTEST_BONE = 0.01
_TIP_NARROWS_TO = 0.85


class OwnHands(NamedTuple):
    """For each bone: its move (B, 4, 4) into the relaxed hand, in the armature at rest, and its `phalanx` (B,)."""

    relaxing: Floats
    phalanges: Ints
    hands: dict[str, Hand]


def own_hands(armature: Armature, template: Skeleton, hand_bones: list[int], rest_to_hands: Floats) -> OwnHands:
    phalanges = np.full(len(armature.names), NO_PHALANX)
    hands = {}
    moves = np.tile(np.eye(4), (len(armature.names), 1, 1))
    for limb, hand, rest_to_hand in zip(HANDS, hand_bones, rest_to_hands, strict=True):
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
        thumb_bones: list[int] = []
        others = []
        for chain, line in fingers:
            is_thumb = chain is thumb[0] and line[0] @ along < _THUMB_WITHIN * length
            turns = _thumb_turns(line, along) if is_thumb else _finger_turns(line, along, length)
            move = np.eye(4)
            for bone, head, turn in zip(chain, line, turns, strict=False):
                move = rigid_matrices(turn, transform_points(move, head) - turn @ head)
                for member in armature.family(bone):
                    moves[member] = np.linalg.inv(rest_to_hand) @ move @ rest_to_hand
            bones = chain[: len(line) - 1]
            if is_thumb:
                thumb_bones = bones[-BONES_A_FINGER:]
            elif len(bones := bones[_in_the_palm(line, along, length) :]) > 1:
                others.append(bones[:BONES_A_FINGER])
        others.sort(key=lambda bones: -heads[bones[0]] @ AHEAD_STANCE)
        named = {name: bones for name, bones in zip(FINGERS, (thumb_bones, *others), strict=False) if bones}
        found = {name: _finger(armature, bones, rest_to_hand @ moves, length) for name, bones in named.items()}
        whole = {name: finger for name, finger in found.items() if finger is not None}
        if len(whole) >= _FEWEST_FINGERS:
            hands[limb] = hand_of(limb, along, np.array(template.limbs[limb].up), whole)
            for name in whole:
                for number, bone in enumerate(named[name]):
                    phalanges[armature.family(bone)] = phalanx(limb, name, number)
    return OwnHands(moves, phalanges, hands)


def _finger(armature: Armature, bones: list[int], rest_to_hand: Floats, length: float) -> Finger | None:
    """Measured on its skin. `rest_to_hand` (B, 4, 4) relaxes each bone. None if its joints are in one place."""
    last = armature.family(bones[-1])
    joints = [transform_points(rest_to_hand[bone], armature.heads[bone]) for bone in bones]
    skins = [
        transform_points(rest_to_hand[own[0]], _skin_of(armature, own))
        for own in (*([bone] for bone in bones[:-1]), last)
    ]
    if len(last) > 1:
        tip = transform_points(rest_to_hand[last[-1]], armature.heads[last[-1]])
    else:
        tip = 2 * skins[-1].mean(axis=0) - joints[-1] if len(skins[-1]) else joints[-1]
    if len(skins[-1]):
        tip = joints[-1] + unit(tip - joints[-1]) * ((skins[-1] - joints[-1]) @ unit(tip - joints[-1])).max()
    points = np.array([*joints, tip])
    if np.linalg.norm(np.diff(points, axis=0), axis=1).min() < _SHORTEST_BONE * length:
        return None
    girths = [
        np.median(np.linalg.norm(np.cross(skin - start, line), axis=1)) if len(skin) else _USUAL_RADIUS * length
        for skin, start, line in zip(skins, joints, unit(np.diff(points, axis=0)), strict=True)
    ]
    # A first bone also moves the web beside it, so each joint goes by the bone after it.
    radii = np.clip([*girths, _TIP_NARROWS_TO * girths[-1]], *(length * np.array(_RADII)))
    if len(bones) < BONES_A_FINGER:
        points = np.insert(points, 2, points[1:].mean(axis=0), axis=0)
        radii = np.insert(radii, 2, radii[1:].mean())
    return Finger(points, radii, hinges=len(bones))


def _skin_of(armature: Armature, bones: list[int]) -> Floats:
    skin = armature.skin
    return np.zeros((0, 3)) if skin is None else skin.points[np.isin(skin.bones[:, 0], bones)]


def _in_the_palm(line: Floats, along: Floats, length: float) -> int:
    return int((line[:-1] @ along < _KNUCKLES_FROM * length).sum())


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
    if not len(own := _skin_of(armature, chain[-1:])):
        return None
    return np.asarray(2 * own.mean(axis=0) - armature.heads[chain[-1]])


def _thumb_turns(line: Floats, along: Floats) -> list[Floats]:
    """It turns as a whole, to lie beside the first finger."""
    wanted = _THUMB @ np.array([along, UP_STANCE, AHEAD_STANCE])
    return [shortest_turn(line[-1] - line[0], wanted)]


def _finger_turns(line: Floats, along: Floats, length: float) -> list[Floats]:
    """The whole turn of each bone. One in the palm stays, and so does one that is curled enough already."""
    spans = np.diff(line, axis=0)
    in_the_palm = _in_the_palm(line, along, length)
    turns = [np.eye(3)] * in_the_palm
    reach = line[-1] - line[in_the_palm]
    spread = np.arctan2(reach @ AHEAD_STANCE, reach @ along)
    closing = from_vectors((1 - _SPREAD_KEPT) * spread * np.cross(AHEAD_STANCE, along))
    curl = 0.0
    for span, wanted in zip(spans[in_the_palm:], _CURLS, strict=False):
        curl = max(curl, wanted - float(np.arctan2(-span @ UP_STANCE, np.hypot(span[0], span[2]))))
        turns.append(from_vectors(curl * np.cross(UP_STANCE, along)) @ closing)
    return turns
