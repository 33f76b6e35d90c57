"""A body laid on bedding. The numbers say where each part is from above, and each then falls until something bears it.

Lengths are written for an adult, and shrink with the body.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import LEFT_STANCE, UP_STANCE
from ...base.rotations import from_vectors, from_yaw_pitch_roll, yaw_pitch_roll
from ...body.angles import hinges_of
from ...body.build import build_of
from ...body.goals import Goals
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...body.skeleton import LIMBS, Skeleton
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES, other_side, sign_of
from ...plan.track import FEET, about_up
from ...solver.space import Parameter
from .bedding import SINKS_TO, Bedding
from .patches import buttock
from .play import Play, fixed
from .posture import Previews, Values
from .references import ADULT_ARM

LEGS = "legs"
"""The group in which the search learns of both."""
_PASSES = 5
_ADULT_LEG = 0.855
_SINKS = {"hips": 0.016, "trunk": 0.012, "head": 0.006, "foot": 0.007, "hand": 0.0015, "middle": 0.004}
_CHEST_FROM = 0.35  # of the trunk's length
_SLIMMEST_JOINT = 0.018
_LEAST_LEVER = 0.12
_NODS = (radians(-48), radians(38))
_LARGEST_STEP = 0.35  # radians a pass
_LEVEL_POLE = 0.7  # a knee or an elbow that points less steeply than this falls too
_LEAST_SWIVEL_RADIUS = 0.06
_STEEPEST_POLE = 1.6
_TOES_PAST_THE_ANKLE = 0.2
_ANKLE_FROM_AN_OPEN_END = 0.14
_POINTS_A_METRE_DRAWN_UP = radians(110)
_SHOULDER_SLIDES = np.radians([0, -24, 30])  # a left one, about x, y and z
_MOST_POINTED = radians(18)

_HIPS_LEFT = Play(low=-0.12, high=0.12, spread=0.015, tolerance=0.04)
_HIPS_AHEAD = Play(low=-0.16, high=0.16, spread=0.03, tolerance=0.06)
_SINK = Play(low=-0.012, high=0.012, spread=0.003, tolerance=0.006)
_YAW = Play.degrees(low=-10, high=10, spread=1, tolerance=2.5)
_ROLL = Play.degrees(low=-24, high=6, spread=2.5, tolerance=5)
_RECLINE = Play.degrees(low=-15, high=15, spread=3, tolerance=7)
_CURL = Play.degrees(low=-22, high=35, spread=5, tolerance=11)
_ANKLE_LEFT = Play(low=-0.2, high=0.2, spread=0.015, tolerance=0.05)
_ANKLE_AHEAD = Play(low=-0.25, high=0.08, spread=0.015, tolerance=0.05)
_WRIST_SHIFT = Play(low=-0.2, high=0.2, spread=0.025, tolerance=0.06)
_END_PITCH = Play.degrees(low=-30, high=30, spread=5, tolerance=14)
_SWIVEL = Play.degrees(low=-45, high=45, spread=5, tolerance=16)


class LimbSpheres(NamedTuple):
    """Those that rise with a limb's end, and those that rise with its knee or elbow."""

    end: Ints
    middle: Ints


class TrunkSpheres(NamedTuple):
    hips: Ints
    chest: Ints
    head: Ints


@cache
def trunk_spheres(skeleton: Skeleton) -> TrunkSpheres:
    torso = skeleton.spheres_of("torso")
    is_high = skeleton.rest_centres[torso, 1] > _CHEST_FROM * skeleton.rest[min(skeleton.neck), 1]
    shoulders = (_part_of_a_bone(skeleton, f"{side}_arm", f"{side}_hand", 0, near=True) for side in SIDES)
    return TrunkSpheres(
        hips=np.unique(np.concatenate([skeleton.spheres_of("pelvis"), *(buttock(skeleton, side) for side in SIDES)])),
        chest=np.concatenate([torso[is_high], *shoulders]),
        head=skeleton.spheres_of("head"),
    )


@cache
def limb_spheres(skeleton: Skeleton, limb: str) -> LimbSpheres:
    side = limb.partition("_")[0]
    upper, lower = (f"{side}_{part}" for part in (("thigh", "shin") if limb in FEET else ("arm", "forearm")))
    return LimbSpheres(
        end=np.r_[skeleton.spheres_of(limb), _part_of_a_bone(skeleton, lower, limb, 1, near=False)],
        middle=np.r_[
            _part_of_a_bone(skeleton, upper, limb, 0, near=False), _part_of_a_bone(skeleton, lower, limb, 1, near=True)
        ],
    )


def _part_of_a_bone(skeleton: Skeleton, part: str, limb: str, bone: int, near: bool) -> Ints:
    """The spheres of the half that is nearer to the trunk or, for an upper arm, only those of the shoulder."""
    spheres = skeleton.spheres_of(part)
    joint = (skeleton.limbs[limb].upper, skeleton.limbs[limb].lower)[bone]
    along = np.linalg.norm(skeleton.rest_centres[spheres] - skeleton.rest[joint], axis=1)
    shares = along / skeleton.bone_length(limb, bone)
    return spheres[shares < (0.25 if part.endswith("_arm") else 0.5)] if near else spheres[shares >= 0.5]


def drops_of_the_joints(bedding: Bedding, skeleton: Skeleton, positions: Floats, limb: str) -> Floats:
    """How far (N,) a wrist, or an ankle and its toes, may fall. A character's spheres may leave a slim joint bare."""
    joints = [joint for joint in (skeleton.limbs[limb].end, skeleton.limbs[limb].toe) if joint is not None]
    return np.asarray(bedding.drops(positions[:, joints], np.array(_SLIMMEST_JOINT * skeleton.size)).min(axis=1))


def drops_onto(skeleton: Skeleton, centres: Floats, spheres: Ints, under: Ints, if_touching: bool = False) -> Floats:
    """How far (N,) some spheres would fall before they lay on top of others, or of just those that they touch."""
    radii = skeleton.spheres.radii
    falling = centres[:, spheres]
    reach = radii[under, None] + radii[spheres].max()
    low = centres[:, under].min(axis=0) - reach
    high = centres[:, under].max(axis=0) + reach
    is_near = (high > falling.min(axis=(0, 1))) & (low < falling.max(axis=(0, 1)))
    under = under[is_near[:, 0] & is_near[:, 2]]
    left, up, ahead = (falling[:, :, None, axis] - centres[:, None, under, axis] for axis in range(3))
    squares = ((radii[spheres, None] + radii[under]) ** 2).astype(left.dtype) - left**2 - ahead**2
    drops = np.where(squares > (up**2 if if_touching else 0.0), up - np.sqrt(np.abs(squares)), np.inf)
    return np.asarray(drops.min(axis=(1, 2), initial=np.inf))


@dataclass(frozen=True, eq=False)
class DrapedBody:
    """The stance frame's front points to the feet. The trunk and the head fall only if the body `lies_back`."""

    rig: Rig
    reference: ReferencePose
    bedding: Bedding
    lies_back: bool
    foot_end: float
    has_footboard: bool
    pelvis_pin: Floats | None
    _previews: Previews = field(default_factory=Previews)

    def parameters(self) -> Iterator[Parameter]:
        size = self.rig.skeleton.size
        left, _, ahead = size * np.array(self.reference.hips)
        if self.pelvis_pin is None:
            yield _HIPS_LEFT.around(left).parameter("hips_left", left)
            yield _HIPS_AHEAD.around(ahead).parameter("hips_ahead", ahead)
        else:
            yield fixed("hips_left", self.pelvis_pin[0])
            yield fixed("hips_ahead", self.pelvis_pin[2])
        yield _SINK.parameter("hips_up", 0.0)
        yield _YAW.parameter("yaw", 0.0)
        yield _ROLL.parameter("roll", 0.0)
        yield _CURL.parameter("curl", 0.0)
        yield _SINK.parameter("trunk_up", 0.0) if self.lies_back else _RECLINE.parameter("recline", 0.0)
        for limb in LIMBS:
            group = LEGS if limb in FEET else limb.replace("hand", "arm")
            aside, along = (_ANKLE_LEFT, _ANKLE_AHEAD) if limb in FEET else (_WRIST_SHIFT, _WRIST_SHIFT)
            yield aside.scaled(size).parameter(f"{limb}_left", 0.0, group=group)
            yield along.scaled(size).parameter(f"{limb}_ahead", 0.0, group=group)
            yield _END_PITCH.parameter(f"{limb}_pitch", 0.0, group=group)
            yield _SWIVEL.parameter(f"{limb}_swivel", 0.0, group=group)

    def write(self, goals: Goals, values: Values) -> None:
        count = len(goals.table)
        goals.reference = self._relaxed
        unpinned = Goals(goals.table, goals.reference)
        pitch = radians(self.reference.pitch) - values.get("recline", np.zeros(count))
        nod = np.zeros(count)
        height = self.bedding.level + self.rig.skeleton.flesh.back
        goals.root.position[:] = np.c_[values["hips_left"], np.full(count, height), values["hips_ahead"]]
        for limb in LIMBS:
            self._set_out(goals, values, limb)
        self._bend(goals, values, pitch, nod)
        poses = self._previews.solved(self.rig, unpinned)
        for number in range(_PASSES):
            if number:  # the limbs had nowhere to start from before
                for limb in LIMBS:
                    self._drop_limb(goals, poses, limb)
            pitch, nod = self._drop_trunk(goals, values, poses, pitch, nod)
            self._bend(goals, values, pitch, nod)
            for limb in LIMBS:
                self._place_limb(goals, values, poses, limb)
            if number < _PASSES - 1:
                poses = self._previews.solved(self.rig, unpinned)

    @cached_property
    def _relaxed(self) -> Floats | None:
        """The joints' angles on a side, where the lower shoulder slides forwards and up, from under the chest."""
        skeleton = self.rig.skeleton
        hand = "right_hand" if self.reference.roll > 0 else "left_hand"
        collar = skeleton.parents[skeleton.limbs[hand].upper]
        if not self.reference.roll or not collar or collar in skeleton.spine:
            return None
        hinges = hinges_of(skeleton)
        angles = hinges.relaxed.copy()
        slide = sign_of(hand) * abs(np.sin(radians(self.reference.roll))) * _SHOULDER_SLIDES[hinges.axes[collar]]
        angles[collar] = np.clip(angles[collar] + slide, hinges.low[collar], hinges.high[collar])
        return angles

    def _made(self, limb: str) -> LimbReference:
        side = limb.partition("_")[0]
        return self.reference.foot(side) if limb in FEET else self.reference.hand(side) or LimbReference()

    def _bend(self, goals: Goals, values: Values, pitch: Floats, nod: Floats) -> None:
        """The spine and the neck bend up from the bed, whichever way the body is rolled."""
        reference = self.reference
        roll = radians(reference.roll) + np.copysign(1.0, reference.roll) * values["roll"]
        turns = about_up(values["yaw"]) @ from_vectors(np.outer(pitch, LEFT_STANCE)) @ about_up(-roll)
        goals.root.angles[:] = yaw_pitch_roll(turns)
        twist = radians(reference.spine[1])
        for bend, made, amount, turned in (
            (goals.root.spine, reference.spine, values["curl"], roll - twist / 2),
            (goals.root.neck, reference.neck, nod, roll - twist),
        ):
            bend[:] = np.radians(made) + amount[:, None] * about_up(turned)[:, :, 0]

    def _drop_trunk(
        self, goals: Goals, values: Values, poses: PoseBatch, pitch: Floats, nod: Floats
    ) -> tuple[Floats, Floats]:
        """The hips come down in place. It returns the pitch that lays the back down, and the nod for the head."""
        skeleton = self.rig.skeleton
        hips, chest, head = trunk_spheres(skeleton)
        centres = poses.host_centres
        fall = self._drops(centres, hips).min(axis=1) + _SINKS["hips"] * skeleton.size - values["hips_up"]
        if self.pelvis_pin is not None:
            fall = goals.root.position[:, 1] - self.pelvis_pin[1]
        goals.root.position[:, 1] -= fall
        if not self.lies_back:
            return pitch, nod

        def levers(joint: int, spheres: Ints) -> Floats:
            along = poses.host_positions[:, joint, None, 2] - centres[:, spheres, 2]
            return np.maximum(along, _LEAST_LEVER * skeleton.size)

        sunk = (_SINKS["trunk"] * skeleton.size - values["trunk_up"] - fall)[:, None]
        tilt = -((self._drops(centres, chest) + sunk) / levers(0, chest)).min(axis=1)
        if len(head):
            gaps = self._drops(centres, head) + _SINKS["head"] - fall[:, None]
            neck_levers = levers(min(skeleton.neck), head)
            can_nod = (_NODS[1] - nod)[:, None] * neck_levers * any(skeleton.neck.values())
            tilt = np.maximum(tilt, -((gaps + can_nod) / levers(0, head)).min(axis=1))
            tilt = np.clip(tilt, -_LARGEST_STEP, _LARGEST_STEP)
            nod = np.clip(nod - ((gaps + tilt[:, None] * levers(0, head)) / neck_levers).min(axis=1), *_NODS)
        return pitch + tilt, nod

    def _set_out(self, goals: Goals, values: Values, limb: str) -> None:
        made = self._made(limb)
        goal = goals.limbs[limb]
        goal.position[:, 1] = self.bedding.level + self.rig.skeleton.size * made.position[1]
        goal.angles[:] = np.radians(made.angles)
        goal.angles[:, 1] += values[f"{limb}_pitch"]
        swivel = values[f"{limb}_swivel"]
        if self._middle_falls(limb):
            goal.pole[:] = unit(np.array(made.pole))
        else:
            goal.pole[:] = from_vectors(np.outer(swivel, unit(np.multiply(made.position, (1, 0, 1))))) @ made.pole

    def _middle_falls(self, limb: str) -> bool:
        return self.lies_back and abs(unit(np.array(self._made(limb).pole))[1]) < _LEVEL_POLE

    def _place_limb(self, goals: Goals, values: Values, poses: PoseBatch, limb: str) -> None:
        """From above, and from its own hip or shoulder. Legs are drawn up as far as a short bed needs."""
        skeleton = self.rig.skeleton
        made = self._made(limb)
        joints = skeleton.limbs[limb]
        goal = goals.limbs[limb]
        left, _, ahead = (
            np.array(made.position) * skeleton.limb_length(limb) / (_ADULT_LEG if limb in FEET else ADULT_ARM)
        )
        left += sign_of(limb) * build_of(skeleton).wider * (limb not in FEET) * np.cos(radians(self.reference.roll))
        goal.position[:, 0] = poses.host_positions[:, joints.upper, 0] + left + values[f"{limb}_left"]
        wanted = poses.host_positions[:, joints.upper, 2] + ahead
        shift = values[f"{limb}_ahead"]
        pitch = values[f"{limb}_pitch"]
        if limb in FEET:
            spare = _TOES_PAST_THE_ANKLE if self.has_footboard else _ANKLE_FROM_AN_OPEN_END
            room = self.foot_end - spare * skeleton.size - wanted
            drawn_up = np.maximum(-room, 0.0)
            shift = np.minimum(shift - drawn_up, room)
            pitch = pitch + np.minimum(_POINTS_A_METRE_DRAWN_UP * drawn_up / skeleton.size, _MOST_POINTED)
        goal.position[:, 2] = wanted + shift
        if made.is_limp:
            straight = skeleton.neutral_rotations[joints.lower].T @ skeleton.neutral_rotations[joints.end]
            own = from_yaw_pitch_roll(np.radians(made.angles) + np.outer(pitch, UP_STANCE))
            turns = poses.host_rotations[:, joints.lower] @ straight @ joints.end_to_effector.T @ own
            goal.angles[:] = yaw_pitch_roll(turns)

    def _drop_limb(self, goals: Goals, poses: PoseBatch, limb: str) -> None:
        skeleton = self.rig.skeleton
        joints = skeleton.limbs[limb]
        goal = goals.limbs[limb]
        of_the_end, of_the_middle = (
            self._drop_onto_anything(poses.host_centres, spheres, limb) for spheres in limb_spheres(skeleton, limb)
        )
        of_the_end = np.minimum(of_the_end, drops_of_the_joints(self.bedding, skeleton, poses.host_positions, limb))
        fall = of_the_end + _SINKS[limb.partition("_")[2]]
        start, middle, end = poses.host_positions[:, [joints.upper, joints.lower, joints.end]].swapaxes(0, 1)
        if self._middle_falls(limb):
            radii = np.linalg.norm(np.cross(middle - start, unit(end - start)), axis=1)
            swivel = (of_the_middle + _SINKS["middle"] - fall / 2) / np.maximum(radii, _LEAST_SWIVEL_RADIUS)
            steps = np.clip(swivel, -2 * _LARGEST_STEP, 2 * _LARGEST_STEP)
            goal.pole[:, 1] = np.clip(goal.pole[:, 1] - steps, -_STEEPEST_POLE, _STEEPEST_POLE)
        elif limb in FEET:  # a straight leg may lie on its calf, over a fold
            fall = np.minimum(fall, 2 * (of_the_middle + _SINKS["trunk"]))
        # A joint at the end of its range may leave the limb under its goal, which then has to ask for more.
        heights = np.where(fall < 0, np.maximum(end[:, 1], goal.position[:, 1]), end[:, 1])
        goal.position[:, 1] = np.maximum(heights - fall, self.bedding.level - SINKS_TO)

    def _drops(self, centres: Floats, spheres: Ints) -> Floats:
        return self.bedding.drops(centres[:, spheres], self.rig.skeleton.spheres.radii[spheres])

    def _drop_onto_anything(self, centres: Floats, spheres: Ints, limb: str) -> Floats:
        """How far (N,) some spheres of a limb would fall, onto the bedding or onto the parts that lie under it."""
        if not len(spheres):
            return np.full(len(centres), np.inf)
        onto_the_body = drops_onto(self.rig.skeleton, centres, spheres, self._under[limb])
        return np.minimum(self._drops(centres, spheres).min(axis=1), onto_the_body)

    @cached_property
    def _under(self) -> dict[str, Ints]:
        """The spheres that each limb may come to lie on. On a side, the upper limbs lie on the lower ones."""
        skeleton = self.rig.skeleton
        under = {}
        for limb in LIMBS:
            height = sign_of(limb) * self.reference.roll
            parts = [] if limb in FEET or height < 0 else ["pelvis", "torso", "left_thigh", "right_thigh"]
            if height > 0:
                lower = other_side(limb.partition("_")[0])
                own = ("thigh", "shin", "foot") if limb in FEET else ("forearm", "hand")
                parts += [f"{lower}_{part}" for part in own]
            under[limb] = skeleton.spheres_of(*parts)
        return under
