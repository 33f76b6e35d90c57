"""Which joint each bone of an armature follows. Places are those at rest, on the body's axes."""

import numpy as np

from ...base.arrays import TINY, Floats, Ints
from ..skeleton import Skeleton
from .armature import Armature
from .binding import UNBOUND

_TWIST_BONE_FROM = 0.2  # of the forearm
_TWIST_WITHOUT_ONE = 0.5
_BESIDE_THE_FOREARM = 0.15  # of its length; any further, and a bone is a sleeve's or a shield's


def carriers_of(armature: Armature, template: Skeleton, leaders: Ints, heads: Floats, places: Floats) -> Ints:
    """A bone goes with its parent unless it leads a joint. A loose one that moves skin goes with the nearest joint."""
    led: dict[int, int] = {}
    chains = [set(template.spine), set(template.neck)]
    for joint, bone in enumerate(leaders.tolist()):
        # Of joints that share a bone and a place, the last has the bends of all.
        if bone not in led or any({joint, led[bone]} <= chain for chain in chains):
            led[bone] = joint
    for foot in (template.limbs["left_foot"], template.limbs["right_foot"]):
        if led[leaders[foot.toe]] == foot.toe:
            led |= {
                bone: foot.toe
                for bone, parent in enumerate(armature.parents)
                if parent == leaders[foot.end] and _is_toe(heads[bone], places[foot.end], places[foot.toe])
            }
    moves_skin = np.zeros(len(heads), bool)
    if armature.skin is not None:
        moves_skin[armature.skin.bones[armature.skin.weights > 0]] = True
    carriers = np.full(len(heads), UNBOUND)
    for bone, parent in enumerate(armature.parents):
        if bone in led:
            carriers[bone] = led[bone]
        elif parent >= 0 and carriers[parent] != UNBOUND and parent not in armature.lineage(leaders[0])[1:]:
            carriers[bone] = carriers[parent]
        elif parent in led:
            carriers[bone] = led[parent]
        elif moves_skin[bone]:
            carriers[bone] = 0 if bone in armature.lineage(leaders[0]) else _nearest(template, places, heads[bone])
    return carriers


def _is_toe(head: Floats, ankle: Floats, ball: Floats) -> bool:
    return bool(np.linalg.norm(head - ball) < np.linalg.norm(head - ankle))


def _nearest(template: Skeleton, places: Floats, point: Floats) -> int:
    """By the line from each joint to the next. All that is over the base of the neck belongs to the face."""
    if point[1] > places[min(template.neck), 1]:
        return max(template.neck)
    ends = [joint for joint in range(1, len(places)) if template.joints[joint].part]
    starts = template.parents[ends]
    lines = places[ends] - places[starts]
    shares = ((point - places[starts]) * lines).sum(axis=1) / np.maximum((lines**2).sum(axis=1), TINY)
    gaps = np.linalg.norm(places[starts] + shares.clip(0, 1)[:, None] * lines - point, axis=1)
    nearest = int(gaps.round(6).argmin())
    is_past_a_last_joint = shares[nearest] > 1 and ends[nearest] not in starts
    return int(ends[nearest] if is_past_a_last_joint else starts[nearest])


def twists_of(template: Skeleton, carriers: Ints, heads: Floats, places: Floats) -> Floats:
    twists = np.zeros(len(heads))
    for arm in (template.limbs["left_hand"], template.limbs["right_hand"]):
        own = np.flatnonzero(carriers == arm.lower)
        line = places[arm.end] - places[arm.lower]
        shares = (heads[own] - places[arm.lower]) @ line / (line @ line)
        aside = np.linalg.norm(heads[own] - places[arm.lower] - np.outer(shares, line), axis=1) / np.linalg.norm(line)
        has_twist_bones = ((shares > _TWIST_BONE_FROM) & (aside < _BESIDE_THE_FOREARM)).any()
        twists[own] = shares.clip(0, 1) if has_twist_bones else _TWIST_WITHOUT_ONE
    return twists
