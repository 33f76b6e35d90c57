"""Breathing, laid over a finished preview wherever the person sits or stands still.

Only the spine, the neck and the collar bones move. The hips and legs stay exactly as they are. A hand that
rests on something or holds it stays put, and a free one goes with its shoulder.
"""

from math import radians

import numpy as np
import scipy

from ...base.arrays import Bools, Floats
from ...base.coordinates import inverted
from ...base.curves import blurred, smooth_step
from ...base.frame_rate import FPS
from ...body.angles import hinges_of
from ...body.hands import HANDS
from ...body.poses import Poses
from ...body.rig import Rig
from ...plan.plan import Actor
from ...plan.track import Track

_BREATH_SECONDS = 3.6
_BREATHES_IN_FOR = 0.4  # of a breath
_SLUMP = radians(1.5)  # forward on breathing out, so that the back never presses deeper into what it leans on
_SHRUG = radians(2.5)  # on breathing in
_STILL_UNDER = 0.15  # metres a second, of the hips and the hands
_ELBOW_GIVES_UNDER = 0.96  # of an arm's length
_FADE = 10  # frames, either side of a key
_UNSEEN = 1e-3


def breathing(poses_world: Poses, actor: Actor, rig: Rig) -> Poses:
    """Every key's frame, and the first one, is left as it is."""
    is_held = _held_hands(actor, len(poses_world))
    depths = _depths(poses_world, actor, is_held)
    rows = np.flatnonzero(depths > _UNSEEN)
    if not len(rows):
        return poses_world
    shares = rows / (_BREATH_SECONDS * FPS) % 1
    fullness = (1 - np.cos(np.pi * np.interp(shares, (0, _BREATHES_IN_FOR, 1), (0, 1, 2)))) / 2
    track = Track.of(rig, poses_world.rows(rows).transformed(inverted(actor.kimodo_to_world)))
    before = track.poses(rig)
    slump = _SLUMP * depths[rows] * (1 - fullness)
    track.goals.root.spine[:, 0] += slump
    track.goals.root.neck[:, 0] -= slump
    _shrug(track, rig, _SHRUG * depths[rows] * fullness)
    moves = track.poses(rig).positions - before.positions
    for hand, held in zip(HANDS, _eased(is_held)[rows].T, strict=True):
        track.goals.limbs[hand].position[:] += (1 - held)[:, None] * moves[:, rig.skeleton.limbs[hand].upper]
    # Only the change is taken, so that whatever the IK cannot give back of a pose survives.
    local = poses_world.local_rotations.copy()
    local[rows, 1:] = (local[rows] @ before.local_rotations.swapaxes(-1, -2) @ track.poses(rig).local_rotations)[:, 1:]
    return Poses(poses_world.skeleton, poses_world.root_positions, local)


def _held_hands(actor: Actor, count: int) -> Bools:
    """Whether each hand (T, 2) is at work, or may be resting on something. A phase may begin by letting go."""
    is_held = np.zeros((count, len(HANDS)), bool)
    for phase in actor.phases:
        limbs = [contact.limb for contact in phase.contacts]
        is_held[phase.first_frame : phase.last_frame + _FADE] |= [phase.is_seated or hand in limbs for hand in HANDS]
    for carry in actor.carries:
        is_held[carry.first_frame : carry.last_frame + 1] |= [hand in carry.hands for hand in HANDS]
    return is_held


def _depths(poses: Poses, actor: Actor, is_held: Bools) -> Floats:
    """The share (T,) of a full breath's movement that each frame takes."""
    skeleton = poses.skeleton
    shoulders, wrists = ([getattr(skeleton.limbs[hand], joint) for hand in HANDS] for joint in ("upper", "end"))
    steps = np.diff(poses.positions[:, [0, *wrists]], axis=0, prepend=poses.positions[:1, [0, *wrists]])
    is_resting = FPS * np.linalg.norm(steps, axis=2).max(axis=1) < _STILL_UNDER
    for phase in actor.phases:
        for seat in (contact for contact in phase.contacts if contact.is_seat):
            is_resting[phase.first_frame_of(seat) : phase.last_frame + 1] = True
    # A straight arm has no slack, so its elbow would snap or its hand would slip.
    spans = np.linalg.norm(poses.positions[:, wrists] - poses.positions[:, shoulders], axis=2)
    longest = _ELBOW_GIVES_UNDER * skeleton.limb_length(HANDS[0])
    is_stiff = (is_held & (spans > longest)).any(axis=1)
    is_free = ~is_stiff
    is_free[[0, *(key.frame for key in actor.keys if key.frame < len(poses))]] = False
    return _eased(is_resting) * smooth_step(scipy.ndimage.distance_transform_edt(is_free) / _FADE)


def _eased(flags: Bools) -> Floats:
    return blurred(flags.astype(float), _FADE / 3)


def _shrug(track: Track, rig: Rig, angles: Floats) -> None:
    """In place, if the body has collar bones that lift."""
    skeleton = rig.skeleton
    hinges = hinges_of(skeleton)
    for hand, sign in zip(HANDS, (1, -1), strict=True):
        collar = skeleton.parents[skeleton.limbs[hand].upper]
        if collar and collar not in skeleton.spine:
            track.reference[:, collar] += sign * np.outer(angles, hinges.is_hinge[collar] & (hinges.axes[collar] == 2))
