"""Does the motion make the contacts of every phase, and handle its load as planned?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import UP_STANCE, transform_points
from ...body.poses import Poses
from ...interactions.contact import Contact, On
from ...interactions.phase import ObjectMotion
from ...plan.phase import SolvedPhase
from ...plan.plan import Task
from ...plan.track import FEET
from ...schemas import ObjectSocket
from .comparison import Comparison
from .moving_scene import MovingScene
from .series import Measures, Series

MEASURES = Measures()
_FURTHEST_GAP = 0.3
_LONGEST_DROP = 1.0


class _Scheduled(NamedTuple):
    """A contact at its place in the plan."""

    task: Task
    phase: SolvedPhase
    contact: Contact

    @property
    def frames(self) -> Ints:
        return np.arange(self.phase.first_frame_of(self.contact), self.phase.last_frame + 1)

    @property
    def held_frames(self) -> Ints:
        """They run from the phase's pose to its end."""
        return np.arange(self.phase.key_frame, self.phase.last_frame + 1)

    @property
    def region(self) -> ObjectSocket | None:
        return self.task.sockets.get(self.contact.region or "")


@MEASURES.add("seat_region")
def hips_on_seat(comparison: Comparison) -> Iterator[Series]:
    """A seat with no region of its own reaches as far from the slot's anchor as the hips of a pose may be."""
    values = comparison.blank()
    for one in _schedule(comparison):
        if one.contact.is_seat and (seat := one.region or one.task.anchor):
            radius = seat.radius or comparison.limits("root_offset", "pelvis")[one.phase.key_frame]
            values[one.held_frames] = _outside(comparison, one, 0, np.array(seat.position), radius)
    yield Series("pelvis", values, comparison.limits("seat_region"))


@MEASURES.add("floor_region")
def feet_in_region(comparison: Comparison) -> Iterator[Series]:
    for foot in FEET:
        values = comparison.blank()
        ankle = comparison.skeleton.limbs[foot].end
        for one in _schedule(comparison, foot):
            if one.contact.on is On.FLOOR and (region := one.region) and region.radius:
                values[one.held_frames] = _outside(comparison, one, ankle, np.array(region.position), region.radius)
        yield Series(foot, values, comparison.limits("floor_region", foot))


@MEASURES.add("free_floor")
def free_floor(comparison: Comparison) -> Iterator[Series]:
    """The height of what is under a foot that should be on the floor."""
    if comparison.scene is None:
        return
    for foot in FEET:
        values = comparison.blank()
        names = comparison.no_names()
        for one in _schedule(comparison, foot):
            if one.contact.on is On.FLOOR:
                ankles = comparison.poses.positions[one.frames, comparison.skeleton.limbs[foot].end, None]
                found = comparison.scene.cast(one.frames, ankles, -UP_STANCE, _LONGEST_DROP)
                values[one.frames] = np.fmax(found.heights[:, 0], 0.0)
                names[one.frames] = found.names[:, 0]
        yield Series(foot, values, comparison.limits("free_floor", foot), names)


@MEASURES.add("contact")
def contact_gaps(comparison: Comparison) -> Iterator[Series]:
    """The gap at each contact, past any that its phase's pose has. Timing is loose until that pose."""
    for part in dict.fromkeys(one.contact.part for one in _schedule(comparison)):
        values = comparison.blank()
        names = comparison.no_names()
        limits = comparison.limits("early_contact", part)
        for one in _schedule(comparison, part):
            gaps = _gaps(comparison.scene, one, one.frames, comparison.poses.rows(one.frames))
            if one.phase.pose is not None:
                planned = Poses.of([one.phase.pose.transformed(comparison.world_to_kimodo)])
                gaps -= _gaps(comparison.planned_scene, one, np.array([one.phase.key_frame]), planned)
            values[one.frames] = np.maximum(gaps, 0.0)
            names[one.frames] = one.contact.object or (one.contact.against and one.contact.against.replace("_", " "))
            if _is_keyed(comparison, one):
                limits[one.held_frames] = comparison.limits("contact", part)[one.held_frames]
        yield Series(part, values, limits, names)


@MEASURES.add("grip")
def grip(comparison: Comparison) -> Iterator[Series]:
    values = comparison.blank()
    names = comparison.no_names()
    for carry in comparison.actor.carries:
        if len(carry.hands) == 2:
            frames = slice(carry.first_frame, carry.last_frame + 1)
            left, right = (
                comparison.poses.positions[frames, comparison.skeleton.limbs[hand].end] for hand in carry.hands
            )
            widths = np.linalg.norm(left - right, axis=1)
            values[frames] = np.abs(widths - widths[:1])
            names[frames] = carry.object
    yield Series("", values, comparison.limits("grip"), names)


@MEASURES.add("put_down")
def put_down(comparison: Comparison) -> Iterator[Series]:
    values = comparison.blank()
    names = comparison.no_names()
    for phase in comparison.actor.phases:
        if phase.object_motion is ObjectMotion.SET_DOWN and phase.load is not None:
            name = phase.load.object
            frame = phase.last_frame
            origin = transform_points(comparison.world_to_kimodo, comparison.plan.objects[name][0, :3, 3])
            miss = (comparison.moves[name][frame] - comparison.planned_moves[name][frame]) @ np.r_[origin, 1.0]
            values[frame] = np.linalg.norm(miss)
            names[frame] = name
    yield Series("", values, comparison.limits("put_down"), names)


def _schedule(comparison: Comparison, part: str | None = None) -> Iterator[_Scheduled]:
    """The contacts with the scene in all phases, of one part or of all."""
    for task in comparison.actor.tasks:
        for phase in task.phases:
            for contact in phase.contacts:
                one = _Scheduled(task, phase, contact)
                if part in (None, contact.part) and len(one.frames):
                    yield one


def _is_keyed(comparison: Comparison, one: _Scheduled) -> bool:
    """Whether a key holds the contact's part, or the end of its limb, at the phase's pose."""
    part = one.contact.limb or one.contact.part
    keys = (key for key in comparison.actor.keys if key.frame == one.phase.key_frame)
    return any(key.is_whole or part in key.parts for key in keys)


def _outside(comparison: Comparison, one: _Scheduled, joint: int, centre_world: Floats, radius: float) -> Floats:
    """How far a joint is outside a circle, which is widened to hold an accepted pose."""
    if one.phase.pose is not None:
        radius = max(radius, float(np.linalg.norm((one.phase.pose.positions[joint] - centre_world)[:2])))
    places = comparison.poses_world.positions[one.held_frames, joint]
    return np.maximum(np.linalg.norm((places - centre_world)[:, :2], axis=1) - radius, 0.0)


def _gaps(scene: MovingScene | None, one: _Scheduled, frames: Ints, poses_kimodo: Poses) -> Floats:
    skeleton = poses_kimodo.skeleton
    spheres = skeleton.spheres_of(*one.contact.body_parts(among=one.phase.contacts))
    if not len(spheres):
        return np.full(len(frames), np.nan)
    centres = poses_kimodo.sphere_centres[:, spheres]
    radii = skeleton.spheres.radii[spheres]
    if one.contact.against is not None:
        others = skeleton.spheres_of(one.contact.against)
        apart = np.linalg.norm(centres[:, :, None] - poses_kimodo.sphere_centres[:, None, others], axis=3)
        gaps = apart - radii[:, None] - skeleton.spheres.radii[others]
        return np.clip(gaps.min(axis=(1, 2), initial=_FURTHEST_GAP), 0.0, None)
    if one.contact.object is None or scene is None:
        return np.maximum((centres[..., 1] - radii).min(axis=1), 0.0)
    distances = scene.only(one.contact.object).nearest(frames, centres, _FURTHEST_GAP + radii.max()).distances
    return np.clip((distances - radii).min(axis=1), 0.0, _FURTHEST_GAP)
