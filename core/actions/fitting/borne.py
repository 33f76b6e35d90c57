"""Limbs that rest on the person's own body, a backrest or a table, and go wherever that has been fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Floats, unit
from ...base.rotations import from_vectors, from_yaw_pitch_roll, yaw_pitch_roll
from ...body.goals import IN_STANCE, Goals
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...interactions.reference import LimbReference
from ...interactions.sides import sign_of
from ...plan.track import FEET
from ...solver.space import BODY, Parameter
from .play import Play
from .posture import AXES, Previews, Values, shifts_of

_TOP_OF_A_LEG = (0.0, 1.0, 0.3)  # not straight up, so that an upright shin still has a front
_SHIFT = Play(low=-0.08, high=0.08, spread=0.01, tolerance=0.03)
_SWING = Play.degrees(low=-40, high=40, spread=5, tolerance=13)
_END_PITCH = Play.degrees(low=-30, high=30, spread=5, tolerance=14)


@dataclass(frozen=True, eq=False)
class BorneLimbs:
    """They are written after the rest of the body, which is solved to see where it is. So none may bear another."""

    rig: Rig
    made: Mapping[str, LimbReference]
    """By the name of the limb's end."""
    furniture_origins: Mapping[str, Floats]
    """Of the `backrest` and the `table`, whose axes are the stance frame's."""
    loose_arms: tuple[str, ...]
    pins_stance: Mapping[str, Floats]
    _previews: Previews = field(default_factory=Previews)

    def parameters(self) -> Iterator[Parameter]:
        for limb, made in self.made.items():
            side = limb.partition("_")[0]
            group = f"{side}_arm" if limb not in FEET and side in self.loose_arms else BODY
            for axis in AXES:
                yield _SHIFT.scaled(self.rig.skeleton.size).parameter(f"{limb}_{axis}", 0.0, group=group)
            for swing in ("swivel",) if made.middle is None else ("swing_out", "swing_up"):
                yield _SWING.parameter(f"{limb}_{swing}", 0.0, group=group)
            yield _END_PITCH.parameter(f"{limb}_pitch", 0.0, group=group)

    def write(self, goals: Goals, values: Values) -> None:
        if not self.made:
            return
        for foot in self.pins_stance.keys() & FEET:
            goals.limbs[foot].position[:] = self.pins_stance[foot]
        body = self._previews.solved(self.rig, goals)
        for limb in self.made:
            self._write_limb(goals, values, limb, body)

    def _write_limb(self, goals: Goals, values: Values, limb: str, body: PoseBatch) -> None:
        skeleton = self.rig.skeleton
        made = self.made[limb]
        origins, axes = self._frame_of(str(made.on), body)
        shifts = shifts_of(values, limb)
        roots = body.host_positions[:, skeleton.limbs[limb].upper]
        rests_at = origins + _along(axes, skeleton.size * np.array(made.middle or made.position) + shifts)
        if made.middle is None:
            ends = rests_at
            swivels = from_vectors(values[f"{limb}_swivel"][:, None] * unit(ends - roots))
            poles = _along(swivels, axes @ made.pole)
            middles = self._middles(limb, roots, ends, poles)
        else:
            middles = roots + skeleton.bone_length(limb, 0) * unit(rests_at - roots)
            ends = middles + skeleton.bone_length(limb, 1) * self._onward(limb, axes, middles - roots, values)
            poles = unit(middles - (roots + ends) / 2)
        if made.is_limp:
            axes = _straight_end(limb, middles - roots, ends - middles)
        angles = np.radians(made.angles) + np.outer(values[f"{limb}_pitch"], (0.0, 1.0, 0.0))
        goal = goals.limbs[limb]
        goal.anchor[:] = IN_STANCE
        goal.follow[:] = 0.0
        goal.toe[:] = 0.0
        goal.position[:] = ends
        goal.pole[:] = poles
        goal.angles[:] = yaw_pitch_roll(axes @ from_yaw_pitch_roll(angles))

    def _frame_of(self, bearer: str, body: PoseBatch) -> tuple[Floats, Floats]:
        """Origins (N, 3) and axes (N, 3, 3). A leg's begins at the bone's far joint, with +Z along it and +Y on top."""
        skeleton = self.rig.skeleton
        joints = body.host_positions
        if bearer in self.furniture_origins:
            return self.furniture_origins[bearer], np.tile(np.eye(3), (len(body), 1, 1))
        if bearer == "head":
            head = max(skeleton.neck)
            return joints[:, head], body.host_rotations[:, head] @ skeleton.neutral_rotations[head].T
        side, _, bone = bearer.partition("_")
        return leg_axes(skeleton, joints, side, bone)

    def _onward(self, limb: str, axes: Floats, uppers: Floats, values: Values) -> Floats:
        """The direction (N, 3) of a shin or a forearm whose knee or elbow rests."""
        made = self.made[limb]
        onward = axes @ unit(np.subtract(made.position, made.middle or 0.0))
        hinges = unit(np.cross(uppers, onward))
        out = sign_of(limb) * values[f"{limb}_swing_out"][:, None] * hinges
        return unit(onward + out + values[f"{limb}_swing_up"][:, None] * np.cross(hinges, onward))

    def _middles(self, limb: str, roots: Floats, ends: Floats, poles: Floats) -> Floats:
        """About where the IK will put the knees or elbows."""
        upper, lower = (self.rig.skeleton.bone_length(limb, bone) for bone in (0, 1))
        lines = unit(ends - roots)
        spans = np.linalg.norm(ends - roots, axis=1, keepdims=True).clip(
            abs(upper - lower) + 1e-3, upper + lower - 1e-3
        )
        along = (spans**2 + upper**2 - lower**2) / (2 * spans)
        across = unit(np.cross(np.cross(lines, poles), lines))
        return np.asarray(roots + along * lines + np.sqrt(upper**2 - along**2) * across)


def leg_axes(skeleton: Skeleton, joints: Floats, side: str, bone: str) -> tuple[Floats, Floats]:
    """The origins (N, 3) and axes (N, 3, 3) of a `thigh` or a `shin`, for poses' joints (N, J, 3)."""
    leg = skeleton.limbs[f"{side}_foot"]
    near, far = (leg.upper, leg.lower) if bone == "thigh" else (leg.lower, leg.end)
    along = unit(joints[:, far] - joints[:, near])
    left = unit(np.cross(_TOP_OF_A_LEG, along))
    return joints[:, far], np.stack([left, np.cross(along, left), along], axis=2)


def _along(axes: Floats, offsets: Floats) -> Floats:
    return np.asarray(np.einsum("nab,nb->na", axes, offsets))


def _straight_end(limb: str, uppers: Floats, lowers: Floats) -> Floats:
    """The axes (N, 3, 3) of a foot or a hand whose own joint is at rest. The thumb is then towards the upper arm."""
    onward = unit(lowers)
    hinges = unit(np.cross(uppers, lowers))
    if limb in FEET:
        return np.stack([hinges, -onward, np.cross(hinges, -onward)], axis=2)
    backs = -sign_of(limb) * hinges
    return np.stack([np.cross(backs, onward), backs, onward], axis=2)
