"""From one pose to the next on the spot: sitting down, standing up, reaching, lifting and letting go."""

from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted
from ...base.rotations import angles_between, blended
from ...body.goals import Goals
from ...body.ik import solve
from ...body.rig import Rig
from ...plan.feet import LIFT, lift_of, travel_of
from ...plan.timeline import smooth_step
from ...plan.track import FEET, HANDS, Track

_BOW = radians(42)  # recorded sitters bow by 37 to 71 degrees on the way
_SEATED_AT = 0.72
_OFF_THE_FLOOR = 0.06
_HOP = 0.04
_STILL = 0.001
_HAND_ARC = 0.07


class Move(NamedTuple):
    """`aloft` (T, 2) is how far each foot is through lifting, and zero while it must stay put."""

    track: Track
    aloft: Floats
    stays_down: bool = True
    """The hips give way if a foot could not otherwise reach the floor."""

    def reversed(self) -> "Move":
        return Move(self.track.rows(np.arange(len(self.track))[::-1]), self.aloft[::-1], self.stays_down)


def sitting_down(rig: Rig, standing: Track, seated: Track, count: int, bows: bool) -> Move:
    """The hips go back before they go down, and the trunk straightens once the seat has them."""
    is_high = any(seated.goals.limbs[foot].position[0, 1] > rig.skeleton.ankle_height + _OFF_THE_FLOOR for foot in FEET)
    time = np.linspace(0, 1, count)
    lowering = time / (_SEATED_AT if bows else 0.92)
    track = standing.towards(seated, smooth_step((time - 0.3 * bows) / (1 - 0.3 * bows)))
    start, end = standing.goals.root.position[0], seated.goals.root.position[0]
    back, down = smooth_step(1.2 * lowering), smooth_step(lowering / 1.08)
    track.goals.root.position[:] = start + np.c_[back, down, back] * (end - start)
    if is_high:  # a hop up and back
        back, clearance = (
            smooth_step((lowering - 0.15) / 0.85),
            _HOP * rig.skeleton.size * np.sin(np.pi * smooth_step(lowering)),
        )
        track.goals.root.position[:] = start + np.c_[back, down, back] * (end - start) + np.outer(clearance, (0, 1, 0))
    bow = _BOW * bows * np.clip((start[1] - end[1]) / (0.35 * rig.skeleton.size), 0.3, 1.0)
    _add_bow(track, bow * np.sin(np.pi * smooth_step(0.15 + 0.85 * time) ** 0.85) ** 2 * smooth_step(time / 0.2))
    aloft = _step(rig, track, standing, seated, (0.1, 0.6, 0.22, 0.75) if is_high else (0.62, 0.81, 0.81, 1.0))
    _follow_shoulders(rig, track, standing, seated, smooth_step((time - 0.1) / 0.9), HANDS)
    for hand in HANDS:  # they make for where they will rest, rather than swing out ahead of a bowed trunk
        goal, resting = track.goals.limbs[hand], seated.goals.limbs[hand].position[0]
        riding = resting + (track.goals.root.position - end) * (0.6, 0.75, 0.6)
        goal.position[:] += 0.75 * smooth_step(time / 0.55)[:, None] * (riding - goal.position)
    return Move(track, aloft, not is_high)


def reaching(rig: Rig, standing: Track, grasping: Track, count: int, hands: tuple[str, ...]) -> Move:
    """The feet take their stance first, and the hands close in from the side of their backs."""
    time = np.linspace(0, 1, count)
    track = standing.towards(grasping, smooth_step((time - 0.15) / 0.85))
    aloft = _step(rig, track, standing, grasping, (0.0, 0.24, 0.24, 0.48))
    _keep_over_feet(track, standing, grasping, smooth_step((time - 0.15) / 0.85), smooth_step(time / 0.55))
    _follow_shoulders(rig, track, standing, grasping, smooth_step((time - 0.05) / 0.95), HANDS)
    for hand in hands:
        arc = _HAND_ARC * rig.skeleton.size * np.sin(np.pi * time**2.2) ** 2
        track.goals.limbs[hand].position[:] += arc[:, None] * grasping.turn(hand)[0, :, 1]
    return Move(track, aloft)


def handling(rig: Rig, start: Track, end: Track, hands: tuple[str, ...], path: Floats, steps_first: bool) -> Move:
    """With an object in the hands, which goes along `path` (T, 4, 4), rigid. The body follows it."""
    time = np.linspace(0, 1, len(path))
    grips = np.mean([_in_hand(start, end, hand, path, smooth_step(time))[0] for hand in hands], axis=0)
    change = (grips[-1] - grips[0]) * (1.0, 4.0, 1.0)  # the hips follow the hands' height more than their reach
    progress = (grips - grips[0]) @ change / max(float((grips[-1] - grips[0]) @ change), 1e-9)
    progress = np.maximum.accumulate(np.clip(progress, 0, 1)) if np.abs(change).max() > 0.05 else smooth_step(time)
    shares = 0.8 * progress + 0.2 * smooth_step(time)
    track = start.towards(end, shares)
    aloft = _step(rig, track, start, end, (0.0, 0.24, 0.24, 0.48) if steps_first else (0.5, 0.75, 0.75, 1.0))
    _keep_over_feet(track, start, end, shares, smooth_step((time - 0.45 * (not steps_first)) / 0.55))
    _follow_shoulders(rig, track, start, end, shares, tuple(hand for hand in HANDS if hand not in hands))
    keep_hold(track, start, end, hands, path)
    return Move(track, aloft)


def keep_hold(track: Track, start: Track, end: Track, hands: tuple[str, ...], path: Floats) -> None:
    shares = smooth_step(np.linspace(0, 1, len(path)))
    for hand in hands:
        track.goals.limbs[hand].position[:], track.turn(hand)[:] = _in_hand(start, end, hand, path, shares)


def _add_bow(track: Track, bow: Floats) -> None:
    root = track.goals.root
    root.angles[:, 1] += 0.65 * bow
    root.spine[:, 0] += 0.4 * bow
    root.neck[:, 0] -= 0.5 * bow


def _step(rig: Rig, track: Track, start: Track, end: Track, windows: tuple[float, float, float, float]) -> Floats:
    """Each foot that has to move steps in its own share of the time, the one with further to go first."""
    time, aloft = np.linspace(0, 1, len(track)), np.zeros((len(track), 2))
    moves = {foot: end.goals.limbs[foot].position[0] - start.goals.limbs[foot].position[0] for foot in FEET}
    order = sorted(FEET, key=lambda foot: -np.linalg.norm(moves[foot]))
    for foot, (lifts, lands) in zip(order, (windows[:2], windows[2:]), strict=True):
        goal, first, last = (each.goals.limbs[foot] for each in (track, start, end))
        shares = (time - lifts) / (lands - lifts)
        travel, turned = travel_of(shares), angles_between(start.turn(foot), end.turn(foot))[0]
        distance = np.linalg.norm(moves[foot][::2]) + 0.15 * turned
        aloft[:, FEET.index(foot)] = lift_of(shares) * np.interp(distance, (_STILL, 0.01, 0.3), (0.0, 0.45, 0.9))
        goal.position[:] = first.position + travel[:, None] * moves[foot]
        goal.position[:, 1] += LIFT * rig.skeleton.size * aloft[:, FEET.index(foot)]
        goal.toe[:] = first.toe + travel * (last.toe - first.toe)
        track.turn(foot)[:] = blended(start.turn(foot), end.turn(foot), travel)
    return aloft


def _keep_over_feet(track: Track, start: Track, end: Track, body_shares: Floats, feet_shares: Floats) -> None:
    """The hips travel when the feet do."""
    travel = np.mean([end.goals.limbs[foot].position[0] - start.goals.limbs[foot].position[0] for foot in FEET], axis=0)
    track.goals.root.position[:] += (feet_shares - body_shares)[:, None] * travel * (1.0, 0.0, 1.0)


def _follow_shoulders(rig: Rig, track: Track, start: Track, end: Track, shares: Floats, hands: tuple[str, ...]) -> None:
    """A free hand goes from one place to the other as seen from its shoulder, on an arc that keeps the arm long."""
    joints = solve(rig, Goals(np.concatenate([start.table(), end.table(), track.table()]))).host_positions
    for hand in hands:
        shoulders = joints[:, rig.skeleton.limbs[hand].upper]
        first, last = (
            start.goals.limbs[hand].position[0] - shoulders[0],
            end.goals.limbs[hand].position[0] - shoulders[1],
        )
        lines = first + shares[:, None] * (last - first)
        lengths = np.interp(shares, (0, 1), np.linalg.norm([first, last], axis=1))
        scales = 1 + 0.5 * (lengths / np.maximum(np.linalg.norm(lines, axis=1), 1e-6) - 1)
        track.goals.limbs[hand].position[:] = shoulders[2:] + scales[:, None] * lines
        track.turn(hand)[:] = blended(start.turn(hand), end.turn(hand), shares)


def _in_hand(start: Track, end: Track, hand: str, path: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """A hand's positions and rotations as its grip slides from the first to the last."""
    grips = []
    for track, matrix in ((start, path[0]), (end, path[-1])):
        to_object = inverted(matrix)
        grips.append(
            (to_object[:3] @ (*track.goals.limbs[hand].position[0], 1.0), to_object[:3, :3] @ track.turn(hand))
        )
    (first, first_turn), (last, last_turn) = grips
    positions = np.einsum("tab,tb->ta", path[:, :3, :3], first + shares[:, None] * (last - first)) + path[:, :3, 3]
    return positions, path[:, :3, :3] @ blended(first_turn, last_turn, shares)
