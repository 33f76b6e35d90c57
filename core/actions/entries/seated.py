"""Getting from one seated pose to another: sliding round under a table, or scooting up to it with the chair."""

from itertools import product
from math import ceil, radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_STANCE
from ...base.curves import faded, smooth_step
from ...body.hands import HANDS
from ...plan.feet import footprints_of, lift_of, travel_of
from ...plan.foot_room import clear_print, clear_swing
from ...plan.track import FEET, Track, about_up
from ..ways.shapes import Curve, add_bow
from .footwork import Prints, stand_on
from .hands import blend_hand, keep_over_the_table
from .moves import Kind, Move
from .scenery import Scenery
from .stations import ORIGIN, beside, between, ground_of, seen_from, stations_of

_SITS_FORWARD_BY = radians(6)
_KNEES_UP = 0.8


class Rhythm(NamedTuple):
    """A hitch is a step of each foot and a move of the hips. Its times are shares of it."""

    frames: int
    metres: float
    steps: tuple[tuple[float, float], tuple[float, float]]
    hips: tuple[float, float]
    bow: float
    lead: float
    """The share of a hitch by which the feet go ahead of the hips. With less than all, they close up at the end."""


_SLIDE = Rhythm(frames=22, metres=0.16, steps=((0.0, 0.5), (0.5, 1.0)), hips=(0.0, 1.1), bow=radians(4), lead=1.0)
_SCOOT = Rhythm(frames=30, metres=0.21, steps=((0.0, 0.3), (0.28, 0.58)), hips=(0.52, 1.0), bow=radians(12), lead=0.45)
_FEET_FIRST = _SCOOT._replace(lead=1.0)  # they are never tucked back among castors
_SHORT_SCOOT = _SCOOT._replace(frames=24, metres=0.11, lead=0.3)  # a deep seat leaves the knees little play
RHYTHMS = {Kind.SLIDE: (_SLIDE,), Kind.SCOOT: (_SCOOT, _FEET_FIRST, _SHORT_SCOOT)}
"""The best first."""
_TURN_A_HITCH = radians(42)
_BEFORE = 10  # frames, in which the hands come up
_AFTER = 12  # frames, in which they come down
_HANDS_LEAD_FRAMES = 30
_HANDS_REACH_AHEAD = 0.4  # of the way that a scoot has still to go
_HANDS_FADE = 8  # frames
_FOOT_LIFT = 0.025

_PERCH_SHIFTS = (0.05, 0.13, 0.22, 0.32, 0.42, 0.56, 0.72, 0.9)  # of the hips, towards the side that they come from
_PERCH_FORWARD = 0.08  # when fully turned, to keep a shoulder off the backrest
_FEET_BEARINGS = np.radians([35, 55, 75, 95, 120])
_FEET_DISTANCES = (0.3, 0.38, 0.46)
_HEADINGS = np.radians([0, 30, 60, 90, 120])
_MOST_TWIST = radians(62)
_LEAST_TWIST = radians(-16)
_BUTTOCKS = np.array([(0.0, 0.05, 0.0), (0.0, -0.05, 0.0)])
_SEAT_WITHIN = 0.07
_SLIDE_SHARES = np.linspace(0.0, 1.0, 10)
_LEAST_BORNE = 0.85  # of a slide, since a ray may go between two slats
_COST_A_METRE_OF_SLIDE = 3.0
_COST_A_RADIAN_OF_TWIST = 1.0
_COST_A_RADIAN_OF_SWIVEL = 0.3


class Perches(NamedTuple):
    """Places (N, 3) for the hips to come down on, the stations (N, 3) to stand on first, and their costs (N,)."""

    hips: Floats
    standing: Floats
    costs: Floats


def perches(scenery: Scenery, seated: Track, seat_height: float, chair_station: Floats, side: float) -> Perches:
    """On one side of the seat, for someone who is to end on the one frame `seated`. The seat is under each slide."""
    size = scenery.size
    options = np.array(list(product(_PERCH_SHIFTS, _FEET_BEARINGS, _FEET_DISTANCES, _HEADINGS)))
    twists = options[:, 1] - options[:, 3]
    shifts, bearings, distances, headings = options[(twists > _LEAST_TWIST) & (twists < _MOST_TWIST)].T
    middle = stations_of(seated)[0]
    offsets = np.c_[size * _PERCH_FORWARD * np.sin(headings), side * size * shifts, side * headings]
    hips = beside(np.r_[middle[:2], chair_station[2]], offsets)
    to_feet = side * (bearings - headings)
    standing = beside(hips, size * distances[:, None] * np.c_[np.cos(to_feet), np.sin(to_feet), 0 * to_feet])
    # Nobody sits down on the next stool and slides across the gap.
    slides = hips[:, None] + _SLIDE_SHARES[:, None] * (np.r_[middle[:2], chair_station[2]] - hips)[:, None]
    origins = ground_of(beside(slides[:, :, None], size * _BUTTOCKS)).positions
    origins = origins + (seat_height + _SEAT_WITHIN) * UP_STANCE
    obstacles = scenery.obstacles(chair_station)
    under = obstacles.cast(origins, -UP_STANCE, 2 * _SEAT_WITHIN).obstacles
    own = [number for number, item in enumerate(obstacles.objects) if item.name in scenery.own]
    is_on_the_seat = np.isin(under, own)
    is_borne = is_on_the_seat[:, 0].all(axis=1) & (is_on_the_seat.any(axis=2).mean(axis=1) >= _LEAST_BORNE)
    costs = _COST_A_METRE_OF_SLIDE * shifts + _COST_A_RADIAN_OF_TWIST * np.abs(to_feet)
    costs += _COST_A_RADIAN_OF_SWIVEL * headings
    return Perches(hips[is_borne], standing[is_borne], costs[is_borne])


def sitting_up(scenery: Scenery, seated: Track, stations: Floats, prints: Prints | None) -> Track:
    """A seated frame, upright, with its hips over each of some stations (N, 3). With no prints, the feet come along."""
    skeleton = scenery.rig.skeleton
    joints = seated.solved(scenery.rig).host_positions[0]
    shoulders = joints[[skeleton.limbs[hand].upper for hand in HANDS]].mean(axis=0)
    own = stations_of(seated)[0]
    _, up, ahead = (shoulders - joints[0]) @ about_up(own[2])
    track = seated.rows([0] * len(stations))
    add_bow(track, np.full(len(stations), max(_SITS_FORWARD_BY - np.arctan2(ahead, up), 0.0)))
    track = track.placed(*ground_of(beside(stations, seen_from(own, ORIGIN))))
    for foot, wanted in (prints or {}).items():
        # A heel that the seat's height lifts is lifted here too.
        own_print = footprints_of(seated, 0)[foot]
        stand_on(track, foot, np.reshape(wanted, (-1, 4)))
        goal = track.goals.limbs[foot]
        goal.position[:, 1] = np.maximum(goal.position[:, 1], own_print[1])
        goal.pole[:, 1] = _KNEES_UP
        goal.toe[:] = seated.goals.limbs[foot].toe
        track.turn(foot)[:] = track.turn(foot) @ about_up(-own_print[3]) @ seated.turn(foot)
    return track


def prints_between(first: Floats, first_hips: Floats, last: Floats, last_hips: Floats, share: float) -> Floats:
    """Footprints (..., 4) that go round with the hips, a share of the way from some to others."""
    before = ground_of(first_hips).inward(first)
    after = ground_of(last_hips).inward(last)
    return ground_of(first_hips + share * (last_hips - first_hips)).outward(before + share * (after - before))


def shifting(scenery: Scenery, kind: Kind, rhythm: Rhythm, start: Track, end: Track, chair: Floats) -> Move:
    """From one seated frame to another, in a few hitches. The chair goes from its first station (2, 3) to its last."""
    first = stations_of(start)[0]
    last = stations_of(end)[0]
    first[2] -= 2 * np.pi * round((first[2] - last[2]) / (2 * np.pi))
    way = last - first
    hitches = ceil(max(np.hypot(*way[:2]) / (rhythm.metres * scenery.size), abs(way[2]) / _TURN_A_HITCH, 0.1))
    goals = np.unique([*((np.arange(hitches) + rhythm.lead) / hitches), 1.0])  # of the feet, as shares of the way
    closing = round(rhythm.steps[1][1] * rhythm.frames) if len(goals) > hitches else 0
    frames = np.arange(_BEFORE + hitches * rhythm.frames + max(_AFTER, closing + 1) + 1.0)
    times = (frames - _BEFORE) / rhythm.frames - np.arange(len(goals))[:, None]
    progress = smooth_step((times[:hitches] - rhythm.hips[0]) / np.ptp(rhythm.hips)).mean(axis=0)
    settled = smooth_step((frames - frames[-1] + 2 * _AFTER) / (2 * _AFTER))
    hips = between(first, last, progress)

    # All is blended as the hips have it, so that limbs go round with them.
    start_local, end_local = (
        one.placed(*ground_of(seen_from(at[None], ORIGIN))) for one, at in ((start, first), (end, last))
    )
    local = start_local.towards(end_local, settled)
    leading = smooth_step(frames / min(_HANDS_LEAD_FRAMES, frames[-1])) if kind is Kind.SCOOT else progress
    for hand in HANDS:
        blend_hand(local, hand, start_local, end_local, leading)
    effort = smooth_step(frames / (2 * _BEFORE)) * (1 - settled)
    add_bow(local, rhythm.bow * effort)
    track = local.placed(*ground_of(hips))
    if kind is Kind.SCOOT:
        to_go = ground_of(last).positions - ground_of(hips).positions
        for hand in HANDS:
            track.goals.limbs[hand].position[:] += _HANDS_REACH_AHEAD * leading[:, None] * to_go
    keep_over_the_table(scenery, track, faded(frames, _HANDS_FADE))

    aloft = np.zeros((len(frames), len(FEET)))
    order = FEET if way[2] + way[1] > 0 else FEET[::-1]
    for foot, (lifts, lands) in zip(order, rhythm.steps, strict=True):
        shares = (times - lifts) / (lands - lifts)
        _step(scenery, track, foot, (start, end), (first, last), goals, shares, chair)
        aloft[:, FEET.index(foot)] = lift_of(shares).sum(axis=0) / 2
    return Move(kind, Curve(track, aloft, stays_down=False), between(chair[0], chair[1], progress))


def _step(
    scenery: Scenery,
    track: Track,
    foot: str,
    ends: tuple[Track, Track],
    hips: tuple[Floats, Floats],
    goals: Floats,
    shares: Floats,
    chair: Floats,
) -> None:
    """In place: one foot steps to each of some goals (S,) along the way, and is shares (S, T) through each step."""
    start, end = ends
    first, last = (footprints_of(one, 0)[foot] for one in ends)
    landings = [first]
    obstacles = scenery.fixed if np.ptp(chair, axis=0).any() else scenery.obstacles(chair[0])
    for goal_share in goals[:-1]:
        wanted = prints_between(first, hips[0], last, hips[1], goal_share)
        landings.append(clear_print(scenery.rig.skeleton, foot, wanted, obstacles))
    travel = travel_of(shares)
    turned = start.towards(end, np.diff(goals, prepend=0.0) @ travel)
    goal = track.goals.limbs[foot]
    goal.position[:] = first[:3] + travel.T @ np.diff([*landings, last], axis=0)[:, :3]
    goal.pole[:] = turned.goals.limbs[foot].pole
    goal.toe[:] = turned.goals.limbs[foot].toe
    turns = track.turn(foot)
    turns[:] = turned.turn(foot)
    for step_shares in shares:
        swing = (step_shares > 0) & (step_shares < 1)
        prints = np.c_[goal.position[swing], np.arctan2(turns[swing, 0, 2], turns[swing, 2, 2])]
        cleared = clear_swing(scenery.rig.skeleton, foot, prints, lift_of(step_shares[swing]), obstacles)
        goal.position[swing] = cleared[:, :3]
        turns[swing] = about_up(cleared[:, 3] - prints[:, 3]) @ turns[swing]
    goal.position[:, 1] += _FOOT_LIFT * scenery.size * lift_of(shares).sum(axis=0)
