"""Taking a chair by its back, or a stool by its rim, and drawing it out. Lengths are an adult's."""

from collections.abc import Iterator
from itertools import product
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import UP_STANCE, transform_points
from ...base.curves import smooth_step, smoothed
from ...base.rotations import from_vectors
from ...body.hands import HANDS
from ...interactions.sides import sign_of
from ...plan.feet import footprints_of
from ...plan.track import Track, about_up, shorter_way
from ..ways.shapes import Curve, add_bow
from .edging import MAY_BRUSH, evenly, length_of
from .footwork import clear_prints, footwork, stepping, usual_prints
from .hands import blend_hand
from .moves import Kind, Move
from .scenery import Scenery
from .stations import ORIGIN, beside, between, ground_of, matrices_of, seen_from

_GRIP_ASIDE = (0.04, 0.15)  # of the chair's middle
_HIGHEST_GRIP = 1.25
_TOP_WITHIN = 0.015
_INSIDE_A_RIM = 0.03
_LOW_GRIP = 0.7

# Where the grip may be as the person has it, and how they may stand.
_GRIPS_AHEAD = (0.45, 0.33, 0.2, 0.05, -0.1)
_GRIPS_ASIDE = (0.03, 0.12, 0.25, 0.38, 0.48)
_TURNS_INWARD = np.radians([0, 30, 60, 90])
_SHARES_STEPPED = (1.0, 0.7, 0.4, 0.0)  # of the chair's way, which the arm makes up
_SHOULDER_ASIDE = 0.17
_EASIEST_GRIP = (0.33, 0.24)
_FURTHEST_FROM_THE_SHOULDER = 0.47
_LEAST_GRIP_AHEAD = -0.12
_LEAST_LOW_GRIP_AHEAD = 0.28
_MOST_GRIP_ACROSS = -0.05
_COST_A_METRE_OF_REACH = 4.0
_COST_A_METRE_OF_CROWDING = 25.0
_COST_A_RADIAN_INWARD = 0.3
_AT_EASE_FROM = 0.06
_NO_STEP_UNDER = 0.05

_REACHING_FRAMES = 20
_STOOPING_FRAMES = 30
_LETTING_GO_FRAMES = 16
_FRAMES_A_METRE = 60
_FEWEST_PULLING_FRAMES = 22
_STOOPS = np.linspace(0, 1, 15)
_FULL_BOW = radians(78)
_FULL_SIDE_BEND = radians(40)
_BOWS_FOR_A_WRIST_AHEAD = (-0.1, 0.15)  # not at all, and fully
_FULL_CROUCH = 0.24
_HIPS_BACK = 0.12
_STRAIGHTEST_ARM = 0.93
_WRIST_TO_PALM = 0.09
_HAND_PITCHES = (radians(32), radians(12))  # at a low grip and at a high one
_PALM_HEIGHTS = np.linspace(0.1, -0.03, 40)
_PRESSES_BY = 0.001
_GRIPS_FITTED = 6  # frames of the pull
_HAND_ARC = 0.07
_ARC_LATENESS = 2.0  # it is highest near the grip
_ELBOW = (0.45, -0.3, -0.85)


class Stand(NamedTuple):
    """Where a person begins and ends a pull. They are on the chair's left if `side` is 1, and use the nearer hand."""

    side: float
    first: Floats
    last: Floats
    cost: float


def stands(scenery: Scenery, side: float, home: Floats, drawn: Floats) -> Iterator[Stand]:
    """Those that have room at both ends, the easiest first."""
    size = scenery.size
    grip = grip_of(scenery, side)
    grip_station = np.array([grip[2], grip[0], 0.0])
    first_grip = beside(home, grip_station)
    last_grip = beside(drawn, grip_station)
    ahead, aside, inward, shares = np.array(list(product(_GRIPS_AHEAD, _GRIPS_ASIDE, _TURNS_INWARD, _SHARES_STEPPED))).T
    facing = np.c_[np.tile(first_grip[:2], (len(ahead), 1)), drawn[2] - side * inward]
    firsts = beside(facing, size * np.c_[-ahead, side * aside, np.zeros_like(ahead)])
    lasts = firsts + shares[:, None] * (last_grip - first_grip) * (1, 1, 0)
    costs = _COST_A_RADIAN_INWARD * inward
    least_ahead = _LEAST_LOW_GRIP_AHEAD if grip[1] < _LOW_GRIP * size else _LEAST_GRIP_AHEAD
    for stations, chair, at in ((firsts, home, first_grip), (lasts, drawn, last_grip)):
        forward, outward = (seen_from(stations, at)[:, :2] * (1, -side) / size).T
        margins = scenery.elbowroom(chair).margins(stations)
        is_in_reach = np.hypot(forward, outward - _SHOULDER_ASIDE) < _FURTHEST_FROM_THE_SHOULDER
        is_possible = is_in_reach & (forward > least_ahead) & (outward > _MOST_GRIP_ACROSS) & (margins > -MAY_BRUSH)
        strain = np.hypot(forward - _EASIEST_GRIP[0], outward - _EASIEST_GRIP[1])
        costs = costs + _COST_A_METRE_OF_REACH * strain**2 / _EASIEST_GRIP[0]
        costs += np.where(is_possible, _COST_A_METRE_OF_CROWDING * np.maximum(_AT_EASE_FROM - margins, 0), np.inf)
    for number in np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]:
        yield Stand(side, firsts[number], lasts[number], float(costs[number]))


def pulling_hand(side: float) -> str:
    return HANDS[1] if side > 0 else HANDS[0]


def grip_of(scenery: Scenery, side: float) -> Floats:
    """The top of the back or, with none, the rear of the seat: a point of the chair, as it stands at the origin."""
    assert scenery.chair is not None
    points = scenery.chair.points
    outward = side * points[:, 0]
    is_near = (outward > _GRIP_ASIDE[0]) & (outward < _GRIP_ASIDE[1]) & (points[:, 1] < _HIGHEST_GRIP * scenery.size)
    near = points[is_near & (points[:, 2] < 0)]
    near = near if len(near) else points
    tops = near[near[:, 1] > near[:, 1].max() - _TOP_WITHIN]
    rear = tops[tops[:, 2] < tops[:, 2].min() + 2 * _INSIDE_A_RIM]
    return np.array([rear[:, 0].mean(), rear[:, 1].max(), rear[:, 2].mean()])


def pulling(scenery: Scenery, start: Track, stand: Stand, home: Floats, drawn: Floats) -> tuple[Move, Move]:
    """From standing at ease: the reach and the pull, and then the letting go."""
    skeleton = scenery.rig.skeleton
    hand = pulling_hand(stand.side)
    grip = grip_of(scenery, stand.side)
    is_low = grip[1] < _LOW_GRIP * scenery.size
    reaching = _STOOPING_FRAMES if is_low else _REACHING_FRAMES
    letting_go = _STOOPING_FRAMES if is_low else _LETTING_GO_FRAMES

    obstacles = scenery.obstacles(drawn)
    first = footprints_of(start, 0)
    if length_of(np.array([stand.first, stand.last])) > _NO_STEP_UNDER:
        last = clear_prints(skeleton, usual_prints(skeleton, stand.last), obstacles)
        steps = footwork(skeleton, evenly(np.array([stand.first, stand.last])), first, last, obstacles)
    else:
        steps = footwork(skeleton, stand.first[None], first, first, obstacles)
    drawing = max(len(steps.stations), round(_FRAMES_A_METRE * length_of(np.array([home, drawn]))))
    drawing = max(drawing, _FEWEST_PULLING_FRAMES)
    steps = steps.held(reaching, drawing - len(steps.stations) + letting_go)
    frames = np.arange(len(steps.stations))
    last_held = reaching + drawing - 1
    chair = between(home, drawn, smooth_step((frames - reaching) / (drawing - 1)))
    curve = stepping(scenery, steps, chair, start)

    track = curve.track
    holding = smooth_step(frames / reaching) * smooth_step(frames[::-1] / letting_go)
    held = _on_the_chair(scenery, track, hand, grip, chair, steps.stations)
    _stoop(scenery, track, hand, held.goals.limbs[hand].position, holding, steps.stations)
    _rest_on_top(scenery, track, held, hand, chair, rows=np.linspace(reaching, last_held, _GRIPS_FITTED).astype(int))
    free_heights = track.goals.limbs[hand].position[:, 1].copy()
    blend_hand(track, hand, track, held, holding)
    # It comes up before it goes across, and so lands on the back from above.
    climb = np.maximum(held.goals.limbs[hand].position[:, 1] - free_heights, 0.0)
    arc = _HAND_ARC * scenery.size * np.sin(np.pi * holding**_ARC_LATENESS) + climb * (
        smooth_step(2 * holding) - holding
    )
    track.goals.limbs[hand].position[:, 1] += arc
    pulled, released = (
        Curve(track.rows(rows), curve.aloft[rows]) for rows in (frames[: last_held + 1], frames[last_held:])
    )
    return Move(Kind.PULL, pulled, chair[: last_held + 1], hand, grips_at=reaching), Move.beside_chair(
        Kind.STEP, released, drawn
    )


def _on_the_chair(scenery: Scenery, track: Track, hand: str, grip: Floats, chair: Floats, stations: Floats) -> Track:
    """The same track with a palm over the grip on every frame. The fingers point away from the shoulder."""
    size = scenery.size
    sign = sign_of(hand)
    moves = matrices_of(chair)
    grips = moves[:, :3, :3] @ grip + moves[:, :3, 3]
    outward = grips - ground_of(beside(stations, (0.0, sign * size * _SHOULDER_ASIDE, 0.0))).positions
    yaws = np.unwrap(np.arctan2(outward[:, 0], outward[:, 2]))
    yaws = stations[:, 2] + np.clip(shorter_way(yaws - stations[:, 2]), -1.0, 1.0)
    pitch = np.interp(grip[1] / size, (0.5, 0.85), _HAND_PITCHES)
    turns = about_up((yaws + yaws.mean()) / 2) @ from_vectors(np.array([pitch, 0.0, 0.0]))
    held = track.rows(np.arange(len(track)))
    goal = held.goals.limbs[hand]
    goal.position[:] = grips - size * _WRIST_TO_PALM * turns[:, :, 2] + scenery.rig.skeleton.flesh.palm * UP_STANCE
    goal.pole[:] = about_up(stations[:, 2]) @ (np.array(_ELBOW) * (sign, 1, 1))
    held.turn(hand)[:] = turns
    return held


def _stoop(scenery: Scenery, track: Track, hand: str, wrists: Floats, holding: Floats, stations: Floats) -> None:
    """In place: bend, and then crouch, as far as it takes to have the wrists (T, 3) within reach."""
    rig = scenery.rig
    skeleton = rig.skeleton
    is_held = holding > 0.999
    to_local = matrices_of(seen_from(stations, ORIGIN))
    wrists_local = np.einsum("tab,tb->ta", to_local[:, :3, :3], wrists) + to_local[:, :3, 3]
    # A bow would take the shoulder away from a grip that is beside the hips.
    forward = float(np.interp(wrists_local[is_held, 2].min() / skeleton.size, _BOWS_FOR_A_WRIST_AHEAD, (0.0, 1.0)))
    leftward = (1 - forward) * sign_of(hand)
    tried = track.rows([0] * len(_STOOPS))
    _add_stoops(tried, _STOOPS, skeleton.size, forward=forward, leftward=leftward)
    first_to_local = matrices_of(seen_from(stations[0], ORIGIN))
    shoulders_local = transform_points(first_to_local, tried.solved(rig).host_positions[:, skeleton.limbs[hand].upper])
    arm = _STRAIGHTEST_ARM * skeleton.limb_length(hand)
    short = np.maximum(np.linalg.norm(wrists_local[:, None] - shoulders_local, axis=2) - arm, 0.0)
    needed = _STOOPS[short.argmin(axis=1)]
    needed = np.interp(np.arange(len(track)), np.flatnonzero(is_held), needed[is_held])
    before = track.solved(rig).host_positions.copy()
    stoops = holding * smoothed(needed + _STOOPS[1] / 2 * (needed > 0), 5.0)
    _add_stoops(track, stoops, skeleton.size, forward=forward, leftward=leftward)
    after = track.solved(rig).host_positions
    for limb in HANDS:  # they hang from the shoulders
        shoulder = skeleton.limbs[limb].upper
        track.goals.limbs[limb].position[:] += (after[:, shoulder] - before[:, shoulder]) * (0.6, 0.75, 0.6)


def _add_stoops(track: Track, stoops: Floats, size: float, forward: float, leftward: float) -> None:
    """In place. `forward` and `leftward` are the shares of a stoop (T,) that are a bow and a bend to the side."""
    root = track.goals.root
    add_bow(track, _FULL_BOW * forward * stoops)
    root.spine[:, 2] -= _FULL_SIDE_BEND * leftward * stoops
    root.neck[:, 2] += _FULL_SIDE_BEND * leftward * stoops / 2
    root.position[:] -= size * _HIPS_BACK * forward * stoops[:, None] * about_up(root.angles[:, 0])[:, :, 2]
    root.position[:, 1] -= size * _FULL_CROUCH * stoops**2


def _rest_on_top(scenery: Scenery, track: Track, held: Track, hand: str, chair: Floats, rows: Ints) -> None:
    """In place on `held`: the hand comes down until it touches, as the wrist can really turn on some frames."""
    skeleton = scenery.rig.skeleton
    spheres = skeleton.spheres_of(hand)
    if not len(spheres):
        return
    tried = track.rows(rows)
    blend_hand(tried, hand, held.rows(rows), held.rows(rows), np.zeros(len(rows)))
    centres = tried.solved(scenery.rig).host_centres[:, spheres]
    radii = skeleton.spheres.radii[spheres]
    shifts = scenery.size * _PALM_HEIGHTS
    points = centres[:, None] + shifts[:, None, None] * UP_STANCE
    gaps = scenery.gaps_to_the_chair(points.reshape(len(rows), -1, 3), chair[rows], radii.max())
    gaps = gaps.reshape(points.shape[:3])
    presses = np.c_[(radii - gaps).max(axis=2) > _PRESSES_BY, np.ones(len(rows), bool)]
    resting = shifts[np.maximum(presses.argmax(axis=1) - 1, 0)]
    held.goals.limbs[hand].position[:, 1] += np.interp(np.arange(len(held)), rows, resting)
