"""A body that keeps an artist's pose: it stands, crouches or kneels as it was made, and gives only where it must."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from math import radians

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import AHEAD_STANCE, LEFT_STANCE
from ...base.rotations import from_vectors, from_yaw_pitch_roll, yaw_pitch_roll
from ...body.angles import relaxed_pose
from ...body.build import build_of
from ...body.goals import IN_STANCE, RELAXED, Goals
from ...body.hands import HANDS
from ...body.ik import solve
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES, sign_of
from ...plan.soles import ankle_heights, pitched, toe_bends
from ...plan.track import FEET
from ...solver.space import Parameter
from .play import Play
from .posture import AXES, Previews, Values, shifts_of
from .references import arm_size, lean_of

_STRAIGHTEST = 0.996  # of a leg
_GROUNDING_PASSES = 4
_KNEE_PRESSES_BY = 0.003
_HANGS_OUT = 0.1  # an adult's metres beside the shoulder
_LEAST_THIGH_RISE = 0.3  # of its length, over the knee that it kneels on
_PELVIS_TAKES = 0.55  # of a bow, as do the two below
_SPINE_TAKES = 0.5
_NECK_UNDOES = 0.5
_HIPS_BACK_FOR_A_BOW = 0.2  # an adult's metres, for a level trunk
# For each metre that the hands work lower than they were made to.
_BOW_A_METRE = 0.75
_CROUCH_A_METRE = 0.6
_CROUCHES_FROM = 0.35
_TILT_A_METRE = 1.1  # of a hand that lies on nothing
_NOD_A_METRE = 1.1
_MOST_NOD = radians(25)
_FLAT_ON_A_FACE_FROM = 0.8  # how much of the fingers points up or down

_SHIFT_LEFT = Play(low=-0.25, high=0.25, spread=0.008, tolerance=0.04)
_SHIFT_AHEAD = Play(low=-0.4, high=0.4, spread=0.015, tolerance=0.06)
_HIPS_UP = Play(low=-0.45, high=0.2, spread=0.01, tolerance=0.04)
_KNEELING_HIPS_UP = Play(low=-0.04, high=0.04, spread=0.002, tolerance=0.02)
_HIPS_LEFT = Play(low=-0.1, high=0.1, spread=0.004, tolerance=0.02)
_HIPS_AHEAD = Play(low=-0.2, high=0.2, spread=0.012, tolerance=0.04)
_BOW = Play.degrees(low=-45, high=50, spread=2.5, tolerance=8)
_TWIST = Play.degrees(low=-25, high=25, spread=1.5, tolerance=6)
_PRESS = Play(low=-0.04, high=0.04, spread=0.002, tolerance=0.015)
_NEAR_SHIFT = Play(low=-0.06, high=0.06, spread=0.006, tolerance=0.03)
_FREE_SHIFT = Play(low=-0.2, high=0.2, spread=0.01, tolerance=0.04)
_END_PITCH = Play.degrees(low=-35, high=35, spread=2, tolerance=10)
_SWIVEL = Play.degrees(low=-60, high=60, spread=4, tolerance=14)


def turn_of(made: LimbReference) -> Floats:
    return np.asarray(from_yaw_pitch_roll(np.radians([made.angles]))[0])


def grounded(rig: Rig, reference: ReferencePose, on_the_floor: Collection[str], ankles: Mapping[str, Floats]) -> Goals:
    """A reference's trunk and legs on this body, with each sole and knee of some parts just on the floor.

    `ankles` has those that are placed on something else.
    """
    skeleton = rig.skeleton
    goals = Goals.zeros(1)
    goals.root.position[:] = skeleton.size * np.array(reference.hips)
    goals.root.angles[:, 1:] = np.radians([reference.pitch, reference.roll])
    goals.root.spine[:] = np.radians(reference.spine)
    goals.root.neck[:] = np.radians(reference.neck)
    for side in SIDES:
        name = f"{side}_foot"
        made = reference.foot(side)
        foot = goals.limbs[name]
        wider = SIDES[side] * build_of(skeleton).wider_stance * LEFT_STANCE
        foot.position[:] = ankles.get(name, skeleton.size * np.array(made.position) + wider)
        foot.angles[:] = np.radians(made.angles)
        foot.pole[:] = made.pole
        if name in on_the_floor:
            foot.toe[:] = toe_bends(skeleton, name, turn_of(made)[None])
            foot.position[:, 1] = ankle_heights(skeleton, name, turn_of(made)[None], foot.toe)
        goals.limbs[f"{side}_hand"].anchor[:] = RELAXED
    shins = [part for part in on_the_floor if part.endswith("shin")]
    for _ in range(_GROUNDING_PASSES):
        _keep_in_reach(goals, skeleton, [foot for foot in FEET if foot in on_the_floor])
        poses = solve(rig, goals)
        heights = poses.host_centres[0, :, 1] - skeleton.spheres.radii
        if shins:
            goals.root.position[:, 1] -= max(heights[skeleton.spheres_of(shin)].min() for shin in shins)
            goals.root.position[:, 1] -= _KNEE_PRESSES_BY
        for name in (foot for foot in FEET if foot in on_the_floor):  # this ankle may not bend as far as the artist's
            turns = poses.host_rotations[:, skeleton.limbs[name].end] @ skeleton.limbs[name].end_to_effector.T
            foot = goals.limbs[name]
            foot.angles[:] = yaw_pitch_roll(turns)
            foot.toe[:] = toe_bends(skeleton, name, turns)
            foot.position[:, 1] = ankle_heights(skeleton, name, turns, foot.toe)
    return goals


def _keep_in_reach(goals: Goals, skeleton: Skeleton, feet: Collection[str]) -> None:
    turns = from_yaw_pitch_roll(goals.root.angles)
    for foot in feet:
        leg = skeleton.limbs[foot]
        left, up, ahead = (goals.root.position + turns @ skeleton.neutral[leg.upper] - goals.limbs[foot].position).T
        longest = _STRAIGHTEST * np.linalg.norm(skeleton.neutral[leg.end] - skeleton.neutral[leg.upper])
        highest = np.sqrt(np.maximum(longest**2 - left**2 - ahead**2, (longest / 2) ** 2))
        goals.root.position[:, 1] -= np.maximum(up - highest, 0.0)


def shift_of(values: Values) -> Floats:
    """How far (N, 3) the whole body has moved over the floor."""
    return np.c_[values["shift_left"], np.zeros_like(values["shift_left"]), values["shift_ahead"]]


@dataclass(frozen=True, eq=False)
class KeptBody:
    """The trunk and the legs, in the stance frame under the socket."""

    skeleton: Skeleton
    reference: ReferencePose
    seed: Goals
    on_the_floor: Collection[str]
    placed_feet: Collection[str]
    """Those that stay on the object when the body shifts."""
    thigh: Floats | None
    """From a knee that is on the floor to its hip."""
    shift: Floats
    """Where the whole body had best be, from where it was made."""
    drop: float
    """How much lower the hands work than they were made to, in an adult's metres."""

    def parameters(self) -> Iterator[Parameter]:
        size = self.skeleton.size
        yield _SHIFT_LEFT.around(self.shift[0]).parameter("shift_left", self.shift[0])
        yield _SHIFT_AHEAD.around(self.shift[2]).parameter("shift_ahead", self.shift[2])
        if self.thigh is None:
            crouch = _CROUCH_A_METRE * size * (self.drop - np.clip(self.drop, 0.0, _CROUCHES_FROM))
            yield _HIPS_UP.scaled(size).parameter("hips_up", -crouch)
        else:
            yield _KNEELING_HIPS_UP.parameter("hips_up", 0.0)
        yield _HIPS_LEFT.scaled(size).parameter("hips_left", 0.0)
        yield _HIPS_AHEAD.scaled(size).parameter("hips_ahead", 0.0)
        bow = np.clip(_BOW_A_METRE * self.drop, -max(lean_of(self.reference), 0.0), _BOW.high)
        yield _BOW.parameter("bow", float(bow))
        yield _TWIST.parameter("twist", 0.0)

    def write(self, goals: Goals, values: Values) -> None:
        skeleton = self.skeleton
        goals.table[:] = self.seed.table
        root = goals.root
        bow = values["bow"]
        root.angles[:, 1] += _PELVIS_TAKES * bow
        root.spine[:, 0] += _SPINE_TAKES * bow
        root.spine[:, 1] += values["twist"]
        root.neck[:, 0] += np.clip(_NOD_A_METRE * self.drop, -_MOST_NOD, _MOST_NOD) - _NECK_UNDOES * bow
        root.neck[:, 1] -= values["twist"]
        lean = lean_of(self.reference)
        back = _HIPS_BACK_FOR_A_BOW * skeleton.size * (np.sin(lean + bow) - np.sin(lean))
        move = np.c_[values["hips_left"], values["hips_up"], values["hips_ahead"] - back]
        if self.thigh is not None:  # the hips swing over the knees
            length = np.linalg.norm(self.thigh)
            out = np.linalg.norm((self.thigh + move)[:, ::2], axis=1)
            move[:, 1] += np.sqrt(np.maximum(length**2 - out**2, (_LEAST_THIGH_RISE * length) ** 2)) - self.thigh[1]
        # The pelvis tilts about the hip joints, which leaves the legs as they are.
        between_hips = skeleton.neutral[[skeleton.limbs[foot].upper for foot in FEET]].mean(axis=0)
        tilting = from_yaw_pitch_roll(self.seed.root.angles) - from_yaw_pitch_roll(root.angles)
        shift = shift_of(values)
        root.position[:] += shift + move + tilting @ between_hips
        for foot in (foot for foot in FEET if foot not in self.placed_feet):
            goals.limbs[foot].position[:] += shift if foot in self.on_the_floor else shift + move
        _keep_in_reach(goals, skeleton, [foot for foot in FEET if foot in self.on_the_floor])


@dataclass(frozen=True, eq=False)
class PlacedLimb:
    """A hand or a foot at its place. With a `direction` it touches its `point`, and turns about that."""

    name: str
    made: LimbReference
    point: Floats
    from_point: Floats
    """To the wrist or the ankle."""
    direction: Floats | None
    moves_with_the_body: bool = False
    drop: float = 0.0
    """As the body's."""

    def parameters(self) -> Iterator[Parameter]:
        if self.direction is None:
            yield from (_NEAR_SHIFT.parameter(f"{self.name}_{axis}", 0.0) for axis in AXES[1:])
        else:
            yield _PRESS.parameter(f"{self.name}_press", 0.0)
        is_lying = self.name in FEET or (self.direction is not None and self.direction[1] != 0)
        is_pointing = abs(turn_of(self.made)[1, 2]) < _FLAT_ON_A_FACE_FROM and not is_lying
        yield _END_PITCH.parameter(f"{self.name}_pitch", _TILT_A_METRE * self.drop * is_pointing)
        yield _SWIVEL.parameter(f"{self.name}_swivel", 0.0)

    def write(self, goals: Goals, values: Values) -> None:
        pitches = values[f"{self.name}_pitch"]
        made = turn_of(self.made)
        tilts = pitched(pitches)
        if self.direction is None:
            moves = np.c_[np.zeros_like(pitches), values[f"{self.name}_up"], values[f"{self.name}_ahead"]]
        else:
            moves = np.outer(values[f"{self.name}_press"], self.direction)
        goal = goals.limbs[self.name]
        goal.anchor[:] = IN_STANCE
        goal.position[:] = self.point + moves + tilts @ self.from_point + self.moves_with_the_body * shift_of(values)
        goal.angles[:] = yaw_pitch_roll(tilts @ made)
        goal.pole[:] = _swivelled(self.made, AHEAD_STANCE if self.name in HANDS else made[:, 1], self.name, values)


@dataclass(frozen=True, eq=False)
class CarriedArms:
    """Hands that keep their places from the shoulders. The rest of the body is solved first, to see where those are."""

    rig: Rig
    made: Mapping[str, LimbReference]
    _previews: Previews = field(default_factory=Previews)

    def parameters(self) -> Iterator[Parameter]:
        for hand in self.made:
            group = hand.replace("hand", "arm")
            yield from (_FREE_SHIFT.parameter(f"{hand}_{axis}", 0.0, group=group) for axis in AXES)
            yield _SWIVEL.parameter(f"{hand}_swivel", 0.0, group=group)

    def write(self, goals: Goals, values: Values) -> None:
        if not self.made:
            return
        skeleton = self.rig.skeleton
        joints = self._previews.solved(self.rig, goals).host_positions
        for hand, made in self.made.items():
            shoulders = joints[:, skeleton.limbs[hand].upper]
            shifts = shifts_of(values, hand)
            goal = goals.limbs[hand]
            goal.anchor[:] = IN_STANCE
            goal.position[:] = shoulders + _from_the_shoulder(skeleton, hand, made) + shifts
            goal.angles[:] = np.radians(made.angles)
            goal.pole[:] = _swivelled(made, unit(made.position), hand, values)


def _from_the_shoulder(skeleton: Skeleton, hand: str, made: LimbReference) -> Floats:
    """A hand that is down hangs further out beside a wide body."""
    reach = arm_size(skeleton) * np.array(made.position)
    if skeleton.is_character:
        arm = skeleton.limbs[hand]
        relaxed = relaxed_pose(skeleton).positions
        further = abs((relaxed[arm.end] - relaxed[arm.upper])[0]) - _HANGS_OUT * arm_size(skeleton)
        reach[0] += sign_of(hand) * max(further, 0.0) * max(-unit(reach)[1], 0.0)
    return reach


def _swivelled(made: LimbReference, axis: Floats, limb: str, values: Values) -> Floats:
    return np.asarray(from_vectors(np.outer(values[f"{limb}_swivel"], axis)) @ np.array(made.pole))
