"""Retrieved key poses: the nearest real seated or reaching frame takes the place of an interaction's reference pose."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ...actions.fitting.fit import Fit
from ...actions.fitting.references import reference_from
from ...base.arrays import Floats, Ints
from ...base.coordinates import rigid_matrices
from ...body.hands import HANDS
from ...body.ik import solve
from ...interactions.contact import On
from ...interactions.reference import ReferencePose
from ...plan.track import FEET, about_up
from ...solver.problem import Problem
from .features import HIPS_VELOCITY
from .library import Library, Origin

# An adult's metres.
_FURTHEST = 0.25  # as the joints' root mean square; a frame that is less alike is no better than none
_SEATED_KNEES_AHEAD = 0.25
_SEATED_ANKLES_AHEAD = 0.2
_REACHING_HAND_AHEAD = 0.25
_FASTEST_HIPS = 0.3  # m/s


@dataclass(frozen=True, eq=False)
class Retrieved:
    reference: ReferencePose
    origin: Origin
    distance: float

    def document(self) -> dict[str, Any]:
        return {**self.origin._asdict(), "distance": round(self.distance, 4)}


def retrieve(library: Library, fit: Fit) -> Retrieved | None:
    """The frame that is most like the interaction's own pose, once that suits the seat's or the object's height."""
    is_seated = any(contact.is_seat for contact in fit.style.contacts)
    if not (is_seated or any(contact.on is On.LOAD for contact in fit.style.contacts)):
        return None
    rows, shapes = _candidates(library, is_seated)
    if not len(rows):
        return None
    distances = np.sqrt(np.square(shapes - _seed_shape(fit.problem)).sum(axis=2).mean(axis=1))
    best = int(distances.argmin())
    skeleton = library.skeleton
    if distances[best] > _FURTHEST * skeleton.size:
        return None
    pose = library.frames.rows(rows[[best]]).poses(skeleton)[0]
    square = about_up(-_hip_yaws(library)[rows[best]])
    pose_stance = pose.transformed(rigid_matrices(square, -square @ (pose.root_position * (1, 0, 1))))
    made_on = pose.root_position[1] - skeleton.sitting_height if is_seated else fit.surface_height
    reference = reference_from(fit.problem.rig, pose_stance, made_on)
    return Retrieved(reference, library.origin(int(rows[best])), float(distances[best]))


def _hip_yaws(library: Library) -> Floats:
    left, right = (library.positions[:, library.skeleton.limbs[foot].upper] for foot in FEET)
    return np.arctan2((right - left)[:, 2], (left - right)[:, 0])


@lru_cache(maxsize=2)
def _candidates(library: Library, is_seated: bool) -> tuple[Ints, Floats]:
    """Sitters have their knees and feet well ahead. Someone who reaches is over their feet, with a hand out."""
    skeleton = library.skeleton
    shapes = (library.positions - library.positions[:, :1]) @ about_up(_hip_yaws(library))
    ahead = shapes[..., 2] / skeleton.size
    knees = ahead[:, [skeleton.limbs[foot].lower for foot in FEET]]
    ankles, hands = (ahead[:, [skeleton.limbs[limb].end for limb in pair]] for pair in (FEET, HANDS))
    sits = (knees.min(axis=1) > _SEATED_KNEES_AHEAD) & (ankles.mean(axis=1) > _SEATED_ANKLES_AHEAD)
    reaches = ~sits & (hands.max(axis=1) > _REACHING_HAND_AHEAD)
    is_slow = np.linalg.norm(library.features[:, HIPS_VELOCITY], axis=1) < _FASTEST_HIPS
    rows = np.flatnonzero(is_slow & (sits if is_seated else reaches))
    return rows, shapes[rows]


def _seed_shape(problem: Problem) -> Floats:
    """The joints (J, 3), from the hips, of the pose that a search begins with."""
    starts = (
        np.clip(one.preferred if one.start is None else one.start, one.low, one.high) for one in problem.parameters
    )
    numbers = np.array([*starts, *(choice.preferred for choice in problem.choices)], float)
    positions = solve(problem.rig, problem.goals_at(numbers[None])).host_positions
    return positions[0] - positions[0, 0]
