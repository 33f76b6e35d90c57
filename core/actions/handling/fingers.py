"""The fingers of a pose or a motion. They are not stored, but follow from where the hands are and what is there.

The viewport, the preview, a baked character and a repaired motion all get theirs here.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import UP_WORLD, rigid_matrices, transform_points, translation
from ...base.curves import blurred, smooth_step, smoothed
from ...base.frame_rate import FPS
from ...body.hands import BENDS_SHAPE, HANDS, Hand
from ...body.pose import Pose
from ...body.poses import Poses
from ...interactions.contact import On
from ...plan.motion import Motion
from ...plan.plan import Actor, Carry, Plan
from ...scene.surroundings import Surroundings
from ...schemas import SmartObjectBinding
from ...solver.closing import Closing, NearSurfaces, floor_balls
from ...solver.holding import hold_of, opened
from ..finders.loops import loop_of

_REACH = 1.6  # hand lengths from the wrist
_NEAREST_BALLS = 10
_ROUNDS = 24
_RESTING_ROUNDS = 12
_RESTING_STIFFNESS = 30.0
_RESTING_TRAVEL = 0.024  # metres; a fingertip that rests only gives, and so stays by the one of Kimodo's key
_KEEPING_STIFFNESS = 20.0
_RESTS_UNDER = (0.12, 0.4)  # metres a second, from fully to not at all
_IN_A_HANDLE = 0.035  # metres from a relaxed finger's last joint to the middle of the hole
_SAME_PLACE = 0.0005
_SAME_TURN = 0.005
_DECIMALS = 4
# Frames.
_OPENING = 12
_CLOSING = 6
_SMOOTHING = 1.2


def fingers_at(surroundings: Surroundings, pose: Pose, binding: SmartObjectBinding | None) -> Floats:
    """The bends (2, 5, 4) of a key pose. Its binding says what it holds, and which furniture has moved."""
    held: dict[str, str] = {}
    if binding is not None:
        for name, matrix in binding.moved.items():
            surroundings = surroundings.with_object_at(name, matrix) if name in surroundings.scene else surroundings
        surroundings = surroundings.without(*binding.slot.overrides.ignored_obstacles)
        held = {one.part: one.object for one in binding.contacts if one.on in (On.LOAD, On.PART) and one.object}
    poses = Poses.of([pose])
    floor = float((pose.sphere_centres[:, 2] - pose.skeleton.spheres.radii).min())
    bends = np.zeros(BENDS_SHAPE)
    for limb in pose.skeleton.hands:
        hand = _PosedHand(poses, limb, np.array([floor]))
        if limb in held:
            found = hand.gripping(
                surroundings,
                held[limb],
                np.eye(4)[None],
                np.array([0]),
                sum(name == held[limb] for name in held.values()),
            )
        else:
            found = hand.resting(surroundings, np.array([0]), {}, np.zeros((1, *BENDS_SHAPE[1:])), np.ones(1))
        bends[HANDS.index(limb)] = found[0]
    return bends


def fingers_document(surroundings: Surroundings, pose: Pose, binding: SmartObjectBinding) -> dict[str, Any]:
    """For the export: each finger's bends, and its three joints and its tip in the world."""
    bends = fingers_at(surroundings, pose, binding)
    document = {}
    for limb, hand in pose.skeleton.hands.items():
        own = bends[HANDS.index(limb)]
        wrist = pose.skeleton.limbs[limb].end
        points = pose.positions[wrist] + hand.bent(own) @ pose.global_rotations[wrist].T
        document[limb] = {
            name: {"bends": own[number].round(_DECIMALS).tolist(), "points": line.round(_DECIMALS).tolist()}
            for name, number, line in zip(hand.fingers, hand.numbers, points, strict=True)
        }
    return document


def with_fingers(plan: Plan, motion: Motion) -> Motion:
    """For any motion of the plan's clip, in the world. A hand opens before it takes a load, and after it lets go."""
    poses = motion.poses
    if plan.scene is None or not poses.skeleton.hands:
        return motion
    frames = np.arange(len(poses))
    paths = {name: path.take(frames, axis=0, mode="clip") for name, path in {**plan.objects, **motion.objects}.items()}
    moves = {name: path @ np.linalg.pinv(path[0]) for name, path in paths.items() if name in plan.scene}
    route = plan.actor.route
    level = np.full(len(frames), plan.actor.kimodo_to_world[2, 3])
    floors = np.interp(frames, route.frames, route.positions[:, 2]) if len(route.frames) else level
    ignored = (name for task in plan.actor.tasks for name in task.ignored_obstacles)
    surroundings = Surroundings(plan.scene, plan.settings.device).without(*ignored)
    bends = np.zeros((len(frames), *BENDS_SHAPE))
    for limb in poses.skeleton.hands:
        carries = [
            carry
            for carry in (*plan.actor.carries, *_on_handles(plan.actor))
            if limb in carry.hands and carry.object in moves and carry.first_frame < len(frames)
        ]
        bends[:, HANDS.index(limb)] = _through_a_clip(_PosedHand(poses, limb, floors), surroundings, moves, carries)
    return replace(motion, fingers=bends)


def _on_handles(actor: Actor) -> Iterator[Carry]:
    """A hand comes to a handle relaxed, as Kimodo's key pose has it, and closes as the part begins to move."""
    for phase in (phase for phase in actor.phases if phase.object_motion.is_on_a_joint):
        for contact in (one for one in phase.contacts if one.on is On.PART and one.object):
            yield Carry(str(contact.object), (contact.part,), phase.first_frame + _CLOSING, phase.last_frame)


def _through_a_clip(
    hand: "_PosedHand", surroundings: Surroundings, moves: Mapping[str, Floats], carries: list[Carry]
) -> Floats:
    frames = np.arange(len(hand.poses))
    wishes = np.zeros((len(frames), *BENDS_SHAPE[1:]))
    busy = np.zeros(len(frames))
    holds = np.zeros(len(frames), bool)
    for carry in carries:
        rows = frames[carry.first_frame : carry.last_frame + 1]
        there = surroundings
        for name, move in moves.items():
            there = there.with_object_at(name, move[rows[0]] @ surroundings.scene[name].object_to_world)
        onwards = moves[carry.object][rows] @ np.linalg.inv(moves[carry.object][rows[0]])
        grip = hand.gripping(there, carry.object, onwards, rows, len(carry.hands))
        away = np.maximum(rows[0] - frames, frames - rows[-1])
        opening = smooth_step(1 - (away - _CLOSING) / _OPENING)
        closing = smooth_step(1 - away / _CLOSING)[:, None, None]
        grips = grip[(frames - rows[0]).clip(0, len(rows) - 1)]
        own = closing * grips
        if there.scene[carry.object].joint is None:
            own += (1 - closing) * opening[:, None, None] * opened(grips)
        else:
            opening = closing.ravel()
        wishes = np.where(((opening > busy) | (away <= 0))[:, None, None], own, wishes)
        busy = np.maximum(busy, opening)
        holds[rows] = True
    bends = wishes.copy()
    bends[~holds] = hand.resting(surroundings, frames[~holds], moves, wishes[~holds], 1 - busy[~holds])
    smooth = smoothed(bends - wishes, _SMOOTHING)
    # A hand that closes passes its load too narrowly for any smoothing.
    return np.where((busy == 1)[:, None, None], bends, wishes + smooth)


@dataclass(frozen=True, eq=False)
class _PosedHand:
    """One hand of some poses in the world, each over a floor at some height."""

    poses: Poses
    limb: str
    floors: Floats

    @property
    def _hand(self) -> Hand:
        return self.poses.skeleton.hands[self.limb]

    def gripping(self, surroundings: Surroundings, thing: str, moves: Floats, rows: Ints, hand_count: int) -> Floats:
        """Bends for some rows, on which the thing has made `moves` from where it is.

        The first row finds the grip, clear of what the thing stands on. The others keep as much of it as they can.
        """
        hand = self._hand
        back = np.linalg.inv(moves)
        wrists = back @ self._wrists(rows)
        frame = translation(wrists[0, :3, 3])
        held = surroundings.only(thing).obstacles(frame)
        others = surroundings.without(thing).near(frame, frame[:3, 3], _REACH * hand.length)
        across = None
        if hand_count > 1:
            first, second = (self.poses.skeleton.limbs[limb].end for limb in sorted(HANDS, key=self.limb.__ne__))
            between = self.poses.positions[rows, second] - self.poses.positions[rows, first]
            across = np.einsum("nba,nb->na", self.poses.global_rotations[rows, first], between)
        is_a_part = surroundings.scene[thing].joint is not None
        loop = loop_of(surroundings, thing) if across is None and not is_a_part else None
        middles = transform_points(wrists[0], hand.points[1:, 2])
        is_on_a_handle = loop is not None and bool(np.linalg.norm(middles - loop.hole, axis=1).min() < _IN_A_HANDLE)
        hold = hold_of(hand, across, is_on_a_handle or is_a_part)
        presses = np.broadcast_to(hold.presses, (len(rows), *hold.presses.shape[-2:]))

        def closing(own: Ints) -> Closing:
            in_frame = np.linalg.inv(frame) @ wrists[own]
            floor = floor_balls(wrists[own], UP_WORLD, self.floors[rows[0]])
            return Closing(
                hand, NearSurfaces(held, in_frame, draws=1.0), NearSurfaces(others, in_frame), floor, presses[own]
            )

        taken = closing(np.array([0])).solve(hold.wishes, stiffness=hold.stiffness, rounds=_ROUNDS, looks_afar=True)
        firsts, places = _changes(wrists)
        kept = closing(firsts).solve(taken.bends, stiffness=_KEEPING_STIFFNESS, rounds=_ROUNDS, looks_afar=True).bends
        kept[0] = taken.bends[0]
        bends = blurred(kept[places], _SMOOTHING)
        # Halfway between two ways to touch a thing, a finger may be in it.
        moving = np.flatnonzero(np.abs(bends - kept[places]).max(axis=(1, 2)) > _SAME_TURN)
        if len(moving):
            bends[moving] = closing(moving).solve(bends[moving], stiffness=_KEEPING_STIFFNESS, rounds=_ROUNDS).bends
        bends[0] = kept[0]
        return np.asarray(bends)

    def resting(
        self, surroundings: Surroundings, rows: Ints, moves: Mapping[str, Floats], wishes: Floats, freedom: Floats
    ) -> Floats:
        """Bends for some rows. The fingers stay out of things, and those of a free, still hand lie down on them."""
        if not len(rows):
            return wishes
        hand = self._hand
        reach = _REACH * hand.length
        wrists = self._wrists(rows)
        frame = translation(wrists[-1, :3, 3])
        to_frame = np.linalg.inv(frame)
        still = surroundings.without(*moves).near(frame, wrists[:, :3, 3], reach)
        balls = np.concatenate([self._balls(rows, wrists), floor_balls(wrists, UP_WORLD, self.floors[rows])], axis=1)
        everywhere = self._wrists(np.arange(len(self.poses)))
        draws = freedom * _stillness(everywhere)[rows]

        # Each row meets the one moving object that is nearest to it, in that object's own frame.
        movers = [surroundings.only().obstacles(frame), *(surroundings.only(name).obstacles(frame) for name in moves)]
        seen = [to_frame @ everywhere, *(to_frame @ np.linalg.inv(move) @ everywhere for move in moves.values())]
        gaps = np.array([one.nearest(own[rows, :3, 3], reach).distances for one, own in zip(movers, seen, strict=True)])
        nearest = gaps.argmin(axis=0)
        bends = np.array(wishes)
        for number, is_free in {(int(one), bool(free)) for one, free in zip(nearest, freedom == 1, strict=True)}:
            own = np.flatnonzero((nearest == number) & ((freedom == 1) == is_free))
            if is_free:
                firsts, places = _changes(wrists[own], seen[number][rows[own]])
            else:
                firsts = places = np.arange(len(own))
            some = own[firsts]
            closing = Closing(
                hand=hand,
                held=NearSurfaces(
                    movers[number], seen[number][rows[some]], (freedom * _stillness(seen[number])[rows])[some]
                ),
                still=NearSurfaces(still, to_frame @ wrists[some], draws[some]),
                balls=balls[some],
            )
            leash = _RESTING_TRAVEL if is_free else reach
            found = closing.solve(wishes[some], stiffness=_RESTING_STIFFNESS, rounds=_RESTING_ROUNDS, leash=leash)
            bends[own] = found.bends[places]
        return bends

    def _wrists(self, rows: Ints) -> Floats:
        wrist = self.poses.skeleton.limbs[self.limb].end
        return rigid_matrices(self.poses.global_rotations[rows, wrist], self.poses.positions[rows, wrist])

    def _balls(self, rows: Ints, wrists: Floats) -> Floats:
        """The spheres (N, K, 4) of the rest of the body that are nearest to the fingers, in the wrist's frame."""
        skeleton = self.poses.skeleton
        own = (self.limb, self.limb.replace("hand", "forearm"))
        others = skeleton.spheres_of(*(part for part in skeleton.parts if part not in own))
        centres = (self.poses.sphere_centres[rows][:, others] - wrists[:, None, :3, 3]) @ wrists[:, :3, :3]
        radii = skeleton.spheres.radii[others]
        gaps = np.linalg.norm(centres - self._hand.points[:, 2].mean(axis=0), axis=2) - radii
        nearest = np.argsort(gaps, axis=1)[:, :_NEAREST_BALLS]
        return np.concatenate([np.take_along_axis(centres, nearest[..., None], 1), radii[nearest, None]], axis=2)


def _stillness(wrists: Floats) -> Floats:
    """From 1 for a hand at rest, to 0 for one that passes by."""
    if len(wrists) == 1:
        return np.ones(1)
    speeds = FPS * np.linalg.norm(np.gradient(wrists[:, :3, 3], axis=0), axis=1)
    return np.interp(speeds, _RESTS_UNDER, (1.0, 0.0))


def _changes(*paths: Floats) -> tuple[Ints, Ints]:
    """The rows on which any of some frames (N, 4, 4) has moved on, and for every row which of those it is like."""
    scales = np.array([_SAME_TURN] * 3 + [_SAME_PLACE])
    numbers = np.concatenate([(path[:, :3] / scales).reshape(len(path), -1) for path in paths], axis=1)
    firsts = [0]
    for row in range(1, len(numbers)):
        if np.abs(numbers[row] - numbers[firsts[-1]]).max() > 1:
            firsts.append(row)
    return np.array(firsts), np.searchsorted(firsts, np.arange(len(numbers)), side="right") - 1
