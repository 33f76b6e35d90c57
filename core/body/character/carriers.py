"""Which joint each bone of an armature follows. Places are those at rest, on the body's axes."""

import numpy as np

from ...base.arrays import TINY, Floats, Ints
from ..skeleton import Skeleton
from .armature import Armature, Skin
from .binding import UNBOUND

_TWIST_BONE_FROM = 0.2  # of the forearm
_TWIST_WITHOUT_ONE = 0.5
_BESIDE_THE_FOREARM = 0.15  # of its length; any further, and a bone is a sleeve's or a shield's


def carriers_of(armature: Armature, template: Skeleton, leaders: Ints, heads: Floats, places: Floats) -> Ints:
    """A bone goes with its parent unless it leads a joint. A loose one goes with the skin around its own."""
    led: dict[int, int] = {}
    chains = [set(template.spine), set(template.neck)]
    for joint, bone in enumerate(leaders.tolist()):
        # Of joints that share a bone and a place, the last has the bends of all.
        if bone not in led or any({joint, led[bone]} <= chain for chain in chains):
            led[bone] = joint
    for foot in (template.limbs["left_foot"], template.limbs["right_foot"]):
        if foot.toe is not None and leaders[foot.toe] != leaders[foot.end]:
            on_foot = (bone for bone, parent in enumerate(armature.parents) if parent == leaders[foot.end])
            led |= {bone: foot.toe for bone in on_foot if _is_toe(heads[bone], places[foot.end], places[foot.toe])}
    above_the_hips = armature.lineage(int(leaders[0]))[1:]
    carriers = np.full(len(heads), UNBOUND)

    def hand_down(first: int) -> None:
        for bone, parent in list(enumerate(armature.parents))[first:]:
            if bone in led:
                carriers[bone] = led[bone]
            elif carriers[bone] == UNBOUND and parent >= 0 and (parent in led or parent not in above_the_hips):
                carriers[bone] = carriers[parent]

    hand_down(0)
    if (skin := armature.skin) is not None:
        for bone in np.unique(skin.bones[skin.weights > 0]).tolist():
            if carriers[bone] == UNBOUND:
                is_of_the_face = heads[bone, 1] > places[min(template.neck), 1]
                neighbour = max(template.neck) if is_of_the_face else _sharing_skin(skin, carriers, bone)
                carriers[bone] = _nearest(template, places, heads[bone]) if neighbour is None else neighbour
                hand_down(bone)
    return carriers


def _sharing_skin(skin: Skin, carriers: Ints, bone: int) -> int | None:
    """The joint that moves most of what this bone moves too."""
    own = (skin.weights * (skin.bones == bone)).sum(axis=1, keepdims=True)
    shared = own * skin.weights * (carriers[skin.bones] != UNBOUND)
    return int(np.bincount(carriers[skin.bones].clip(0).ravel(), shared.ravel()).argmax()) if shared.any() else None


def _is_toe(head: Floats, ankle: Floats, ball: Floats) -> bool:
    return bool(np.linalg.norm(head - ball) < np.linalg.norm(head - ankle))


def _nearest(template: Skeleton, places: Floats, point: Floats) -> int:
    """By the line from each joint to the next."""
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
