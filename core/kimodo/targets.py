"""Any keyframe targets, at any frames, as a Kimodo clip."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import (
    Frame,
    front_at,
    inverted,
    level,
    stance_to_world,
    transform_directions,
    transform_points,
    yaw_of,
)
from ..base.errors import SmartSocketsError, UnknownNameError
from ..body.catalogue import skeleton_of
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..plan.stage import Stage
from ..schemas import KeyframeTarget, KimodoType
from ..settings import Settings
from .bundle import meta_document
from .carriers import Aim, OutOfReachError, canonical_carrier, carrier_from
from .entries import EFFECTORS, MOST_KEYS, Constraint, path_arrays, pose_constraint
from .folder import KimodoFolder
from .prompts import LONGEST_PROMPT

_ROOT = "root"
_SAME_PLACE = 1e-3


def clip_from_targets(
    targets: Mapping[int, Sequence[KeyframeTarget]],
    prompts: Sequence[tuple[str, int]],
    settings: Settings | None = None,
    *,
    poses: Mapping[int, Pose] | None = None,
    floor: float = 0.0,
    kimodo_to_world: Floats | None = None,
) -> KimodoFolder:
    """`targets` are by frame, and each prompt comes with its number of frames.

    The targets of a frame share one carrier, which starts from that frame's pose in `poses` or else from standing.
    The clip starts at the root target of frame 0, at the height `floor`, unless `kimodo_to_world` places it.
    """
    settings = settings or Settings()
    poses = poses or {}
    skeleton = skeleton_of(settings)
    stages = _stages(prompts)
    for frame in targets:
        if not isinstance(frame, int | np.integer) or not 0 <= frame <= stages[-1].last_frame:
            raise SmartSocketsError(f"frame {frame} is not in the clip, which has 0 to {stages[-1].last_frame}")
    if any(pose.skeleton.name != skeleton.name for pose in poses.values()):
        raise SmartSocketsError(f"the poses must be of the settings' skeleton, {skeleton.name}")
    targets = {int(frame): targets[frame] for frame in sorted(targets) if targets[frame]}
    aims = {frame: _aims(frame, group, skeleton, kimodo_to_world) for frame, group in targets.items()}
    path = {frame: aim for frame, named in aims.items() if (aim := _root_aim(frame, named)) is not None}
    if kimodo_to_world is None:
        if 0 not in path or path[0].front is None:
            raise SmartSocketsError("a clip needs a root target with a heading at frame 0, which says where it starts")
        kimodo_to_world = stance_to_world((*path[0].position[:2], floor), path[0].front)
    world_to_kimodo = inverted(kimodo_to_world)

    groups: dict[tuple[KimodoType, tuple[str, ...]], dict[int, Pose]] = {}
    for frame, group in targets.items():
        if kinds := dict.fromkeys(KimodoType(t.kimodo_type) for t in group if t.kimodo_type != KimodoType.ROOT_2D):
            ground = _ground_at(frame, path, kimodo_to_world)
            pose = _carrier(frame, skeleton, aims[frame], ground, poses.get(frame)).transformed(world_to_kimodo)
            named = {_part(t, skeleton) for t in group if t.kimodo_type == KimodoType.END_EFFECTOR}
            for kind in kinds:
                names = (name for part, name in EFFECTORS.items() if part in named and kind is KimodoType.END_EFFECTOR)
                groups.setdefault((kind, tuple(names)), {})[frame] = pose
    for kind, count in Counter(kind for (kind, _), keys in groups.items() for _ in keys).items():
        if count > MOST_KEYS:
            raise SmartSocketsError(f"{kind} has {count} keys, but Kimodo takes {MOST_KEYS} at most")

    # A carrier holds the root too. On a shared frame, Kimodo would let the last entry win in silence.
    posed = {frame for keys in groups.values() for frame in keys}
    constraints = _root_path({frame: aim for frame, aim in path.items() if frame not in posed}, world_to_kimodo)
    constraints += [pose_constraint(kind, keys, names) for (kind, names), keys in groups.items()]
    return KimodoFolder(tuple(constraints), meta_document(stages, settings), kimodo_to_world)


def _stages(prompts: Sequence[tuple[str, int]]) -> list[Stage]:
    if not prompts or not all(1 <= count <= LONGEST_PROMPT for _, count in prompts):
        raise SmartSocketsError(f"a clip needs prompts, each of 1 to {LONGEST_PROMPT} frames")
    firsts = accumulate((count for _, count in prompts), initial=0)
    return [Stage("", text, first, count) for (text, count), first in zip(prompts, firsts, strict=False)]


def _part(target: KeyframeTarget, skeleton: Skeleton) -> str:
    """A joint goes by its name in the skeleton, or as `root`, `pelvis`, `left_foot` and so on."""
    parts = {_ROOT: "pelvis", skeleton.names[0]: "pelvis"} | {part: part for part in EFFECTORS}
    parts |= {skeleton.names[limb.end]: name for name, limb in skeleton.limbs.items()}
    if target.joint not in parts:
        raise UnknownNameError("joint that Kimodo can hold", target.joint, parts)
    if target.kimodo_type not in tuple(KimodoType):
        raise UnknownNameError("Kimodo type", str(target.kimodo_type), map(str, KimodoType))
    part = parts[target.joint]
    kind = target.kimodo_type
    if part != "pelvis" and kind not in (KimodoType.FULL_BODY, KimodoType.END_EFFECTOR, part.replace("_", "-")):
        raise SmartSocketsError(f"Kimodo's type {kind} cannot hold {target.joint}")
    return _ROOT if kind == KimodoType.ROOT_2D else part


def _aims(
    frame: int, targets: Sequence[KeyframeTarget], skeleton: Skeleton, kimodo_to_world: Floats | None
) -> dict[str, Aim]:
    aims: dict[str, Aim] = {}
    for target in targets:
        part = _part(target, skeleton)
        which = f"the target for {target.joint} at frame {frame}"
        to_world = {Frame.WORLD: np.eye(4), Frame.KIMODO: kimodo_to_world}.get(target.frame)
        if to_world is None:
            raise SmartSocketsError(f"{which} must be in the world, or in Kimodo's space with kimodo_to_world given")
        vectors = [target.position] if target.heading is None else [target.position, target.heading]
        if not all(np.shape(vector) == (3,) and np.isfinite(vector).all() for vector in vectors):
            raise SmartSocketsError(f"{which} needs three finite numbers for its position, and for any heading")
        front = None if target.heading is None else level(transform_directions(to_world, target.heading))
        if front is not None and not front.any():
            raise SmartSocketsError(f"{which} has a heading with no horizontal direction")
        aim = Aim(transform_points(to_world, target.position), front)
        other = aims.get(part, aim)
        if np.abs(other.position - aim.position).max() > _SAME_PLACE:
            raise SmartSocketsError(f"{which} is given twice, in different places")
        aims[part] = aim if other.front is None else other
    return aims


def _root_aim(frame: int, aims: Mapping[str, Aim]) -> Aim | None:
    root = aims.get(_ROOT)
    pelvis = aims.get("pelvis")
    if root is None or pelvis is None:
        return root or pelvis
    if np.abs(root.position - pelvis.position)[:2].max() > _SAME_PLACE:
        raise SmartSocketsError(f"the pelvis at frame {frame} is not above that frame's root target")
    return root if pelvis.front is None else pelvis


def _ground_at(frame: int, path: Mapping[int, Aim], kimodo_to_world: Floats) -> Aim:
    """Where the root's targets have the person at a frame. Before the first, that is on the way from the start."""
    start = Aim(kimodo_to_world[:3, 3], kimodo_to_world[:3, 2])
    places = {0: start.position} | {at: aim.position for at, aim in path.items()}
    fronts = {0: start.front} | {at: aim.front for at, aim in path.items() if aim.front is not None}
    x, y, _ = (np.interp(frame, list(places), axis) for axis in np.array(list(places.values())).T)
    yaw = np.interp(frame, list(fronts), np.unwrap(yaw_of(np.array(list(fronts.values())))))
    return Aim(np.array([x, y, start.position[2]]), front_at(yaw))


def _carrier(frame: int, skeleton: Skeleton, aims: Mapping[str, Aim], ground: Aim, given: Pose | None) -> Pose:
    try:
        if given is None:
            return canonical_carrier(skeleton, ground, aims)
        if (root := _root_aim(frame, aims)) is None:
            return carrier_from(given, aims)
        height = aims["pelvis"].position[2] if "pelvis" in aims else given.root_position[2]
        return carrier_from(given, {**aims, "pelvis": Aim(np.r_[root.position[:2], height], root.front)})
    except OutOfReachError as error:
        raise OutOfReachError(error.limb, error.miss, frame) from None


def _root_path(path: Mapping[int, Aim], world_to_kimodo: Floats) -> list[Constraint]:
    """An entry has a heading for all of its keys or for none, so there may be two."""
    entries = []
    for headed in (True, False):
        if keys := {frame: aim for frame, aim in path.items() if (aim.front is not None) == headed}:
            positions, fronts = zip(*keys.values(), strict=True)
            fronts_kimodo = transform_directions(world_to_kimodo, fronts) if headed else None
            arrays = path_arrays(transform_points(world_to_kimodo, positions), fronts_kimodo)
            entries.append(Constraint(str(KimodoType.ROOT_2D), tuple(keys), arrays))
    return entries
