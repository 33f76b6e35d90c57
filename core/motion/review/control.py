"""Does the motion do what it was told?"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import UP_STANCE, transform_points
from ...body.poses import Poses
from ...interactions.contact import Contact
from ...interactions.phase import ObjectMotion
from ...plan.plan import Task
from ...plan.stage import PoseKey
from ...plan.track import FEET
from .series import Series
from .surroundings import Surroundings
from .take import Take

_FURTHEST_GAP = 0.3


def root_path(take: Take) -> Iterator[Series]:
    route, values = take.plan.actor.route, take.blank()
    misses = take.poses_world.root_positions[route.frames] - route.positions
    values[route.frames] = np.linalg.norm(misses[:, :2], axis=1)
    yield Series("pelvis", values, take.limits("root"))


def carrier_root(take: Take) -> Iterator[Series]:
    values = take.blank()
    for key in (key for key in take.plan.actor.keys if not key.is_whole):
        values[key.frame] = np.linalg.norm(take.poses_world.root_positions[key.frame] - key.pose.root_position)
    yield Series("pelvis", values, take.limits("hips"))


def key_poses(take: Take) -> Iterator[Series]:
    values, joints = take.blank(), np.full(len(take), None)
    for key in take.plan.actor.keys:
        held = held_joints(key)
        misses = np.linalg.norm(take.poses_world.positions[key.frame, held] - key.pose.positions[held], axis=1)
        if held and not misses.max() <= values[key.frame]:
            values[key.frame], joints[key.frame] = misses.max(), take.skeleton.names[held[misses.argmax()]]
    yield Series("", values, take.limits("key_pose"), joints)


def held_joints(key: PoseKey) -> list[int]:
    """Those that a key fixes exactly. Kimodo lets the hips under a hand or foot key stray."""
    skeleton = key.pose.skeleton
    if key.is_whole:
        return list(range(skeleton.exported or len(skeleton.joints)))
    return [skeleton.limbs[part].end for part in key.parts if part in skeleton.limbs]


def heading(take: Take) -> Iterator[Series]:
    route, wanted = take.plan.actor.route, np.full((len(take), 3), np.nan)
    wanted[route.frames] = route.fronts
    for key in take.plan.actor.keys:
        wanted[key.frame] = key.pose.front
    cosines = (take.poses_world.fronts * wanted).sum(axis=1)
    yield Series("pelvis", np.arccos(np.clip(cosines, -1, 1)), take.limits("heading", "pelvis"))


def hips_on_seat(take: Take) -> Iterator[Series]:
    values = take.blank()
    for task in (task for task in take.plan.actor.tasks if task.key_phase.is_seated):
        if seat := task.sockets.get("seat_surface") or task.sockets.get("seat_center"):
            radius = seat.radius or take.limits("root_offset", "pelvis")[task.key_frame]
            values[take.held_frames(task)] = _outside(take, task, 0, np.array(seat.position), radius)
    yield Series("pelvis", values, take.limits("seat_region"))


def feet_in_region(take: Take) -> Iterator[Series]:
    for foot in FEET:
        values = take.blank()
        for task in (task for task in take.plan.actor.tasks if task.key_phase.is_seated):
            region = task.sockets.get("front_floor_region")
            if region and region.radius and any(t.part == foot and t.object is None for t in task.key_phase.contacts):
                ankle = take.skeleton.limbs[foot].end
                values[take.held_frames(task)] = _outside(take, task, ankle, np.array(region.position), region.radius)
        yield Series(foot, values, take.limits("floor_region", foot))


def _outside(take: Take, task: Task, joint: int, centre_world: Floats, radius: float) -> Floats:
    """How far a joint is outside a circle, which is widened to hold an accepted key pose."""
    if (key := take.key_of(task)) is not None:
        radius = max(radius, float(np.linalg.norm((key.pose.positions[joint] - centre_world)[:2])))
    places = take.poses_world.positions[take.held_frames(task), joint]
    return np.maximum(np.linalg.norm((places - centre_world)[:, :2], axis=1) - radius, 0.0)


def free_floor(take: Take) -> Iterator[Series]:
    """The height of what is under a foot that should be on the floor."""
    for foot in FEET if take.surroundings else ():
        values, names = take.blank(), np.full(len(take), None)
        for _, touch, frames in _touches(take, foot):
            if touch.object is None and take.surroundings:
                ankles = take.poses.positions[frames, take.skeleton.limbs[foot].end, None]
                found = take.surroundings.cast(frames, ankles, -UP_STANCE, 1.0)
                values[frames], names[frames] = np.fmax(found.heights[:, 0], 0.0), found.names[:, 0]
        yield Series(foot, values, take.limits("free_floor", foot), names)


def contacts(take: Take) -> Iterator[Series]:
    """The gap at each scheduled contact, past any that the key pose has. Timing is loose until the key pose."""
    for part in dict.fromkeys(touch.part for task in take.plan.actor.tasks for touch in task.key_phase.contacts):
        values, limits, names = take.blank(), take.limits("early_contact", part), np.full(len(take), None)
        for task, touch, frames in _touches(take, part):
            values[frames], names[frames] = (
                _gaps(take.surroundings, touch, frames, take.poses.rows(frames)),
                touch.object,
            )
            if (key := take.key_of(task)) is not None:
                planned = Poses.of([key.pose.transformed(take.world_to_kimodo)])
                own = _gaps(take.planned_surroundings, touch, np.array([key.frame]), planned)
                values[frames] = np.maximum(values[frames] - own, 0.0)
            if any(one.frame == task.key_frame and (part in one.parts or one.is_whole) for one in take.plan.actor.keys):
                held = frames[frames >= task.key_frame]
                limits[held] = take.limits("contact", part)[held]
        yield Series(part, values, limits, names)


def _touches(take: Take, part: str) -> Iterator[tuple[Task, Contact, Ints]]:
    for task in take.plan.actor.tasks:
        for touch in (touch for touch in task.key_phase.contacts if touch.part == part):
            if len(frames := np.arange(task.key_phase.first_frame_of(touch), task.key_phase.last_frame + 1)):
                yield task, touch, frames


def _gaps(surroundings: Surroundings | None, touch: Contact, frames: Ints, poses_kimodo: Poses) -> Floats:
    skeleton = poses_kimodo.skeleton
    spheres = skeleton.spheres_of(touch.part, *(("left_thigh", "right_thigh") if touch.part == "pelvis" else ()))
    centres, radii = poses_kimodo.sphere_centres[:, spheres], skeleton.spheres.radii[spheres]
    if not len(spheres):
        return np.full(len(frames), np.nan)
    if touch.object is None or surroundings is None:
        return np.maximum((centres[..., 1] - radii).min(axis=1), 0.0)
    distances = surroundings.nearest(frames, centres, _FURTHEST_GAP + radii.max(), only=touch.object).distances
    return np.clip((distances - radii).min(axis=1), 0.0, _FURTHEST_GAP)


def grip(take: Take) -> Iterator[Series]:
    values, names = take.blank(), np.full(len(take), None)
    for carry in (carry for carry in take.plan.actor.carries if len(carry.hands) == 2):
        frames, wrists = (
            slice(carry.first_frame, carry.last_frame + 1),
            [take.skeleton.limbs[h].end for h in carry.hands],
        )
        widths = np.linalg.norm(np.subtract(*take.poses.positions[frames, wrists].swapaxes(0, 1)), axis=1)
        values[frames], names[frames] = np.abs(widths - widths[:1]), carry.object
    yield Series("", values, take.limits("grip"), names)


def put_down(take: Take) -> Iterator[Series]:
    values, names = take.blank(), np.full(len(take), None)
    for task in (task for task in take.plan.actor.tasks if task.key_phase.object_motion is ObjectMotion.SET_DOWN):
        for carry in (one for one in take.plan.actor.carries if one.first_frame < task.key_frame <= one.last_frame):
            origin = transform_points(take.world_to_kimodo, take.plan.objects[carry.object][0, :3, 3])
            frame = carry.last_frame
            miss = (take.moves[carry.object][frame] - take.planned_moves[carry.object][frame]) @ np.r_[origin, 1.0]
            values[frame], names[frame] = np.linalg.norm(miss), carry.object
    yield Series("", values, take.limits("put_down"), names)
