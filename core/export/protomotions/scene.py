"""A clip's furniture and props as the rigid things that ProtoMotions' `SceneLib` stores."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import rigid_matrices, transform_points
from ...base.frame_rate import FPS
from ...base.rotations import rotation_of, unrolled
from ...plan.plan import Plan
from ...scene.model import Scene, SceneObject
from .assets import write_asset
from .library import SceneObjects

_FLUSH = 0.001  # an object that rises less above the ground is the floor, which ProtoMotions brings itself
_SAME_MOVE = 1e-4
_CHAIR_MASS = 6.0  # kilograms; the plan moves a chair without weighing it
_ROUTE_SPOTS = 64
_MASS_DECIMALS = 5


@dataclass(frozen=True, eq=False)
class Thing:
    """Objects that move as one: true triangles (F, 3, 3), and their matrix (T, 4, 4) in ProtoMotions' world."""

    names: tuple[str, ...]
    triangles: Floats
    path: Floats
    mass: float | None = None
    """Only what the person can move has one."""

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def moves(self) -> bool:
        return len(self.path) > 1


def things_of(plan: Plan, object_paths: Mapping[str, Floats], world_to_protomotions: Floats) -> list[Thing]:
    """`object_paths` are the plan's own, or those that a motion's hands give."""
    scene = plan.scene
    assert scene is not None
    things = []
    moving: set[str] = set()
    for names, moves in _rigid_groups(scene, {**plan.moved_by_others, **object_paths}):
        moving.update(names)
        if parts := [_triangles_of(scene[name], in_the_world=True) for name in names if scene[name].mesh is not None]:
            triangles = np.concatenate(parts)
            low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
            path = world_to_protomotions @ moves @ rigid_matrices(np.eye(3), (low + high) / 2)
            things.append(Thing(names, triangles - (low + high) / 2, path, _mass_of(plan, names, high - low)))
    for item in (item for item in scene.objects if item.mesh is not None and item.name not in moving):
        if transform_points(world_to_protomotions, item.corners_world)[:, 2].max() > _FLUSH:
            path = (world_to_protomotions @ item.object_to_world)[None]
            things.append(Thing((item.name,), _triangles_of(item, in_the_world=False), path))
    return things


def nearest(things: list[Thing], roots: Floats, used: Collection[str], count: int) -> list[Thing]:
    """To a motion's path (T, 3), in their own order. What moves or is `used` stays, however many that is."""
    spots = roots[:: len(roots) // _ROUTE_SPOTS + 1]

    def distance(thing: Thing) -> float:
        if thing.moves or not set(thing.names).isdisjoint(used):
            return -1.0
        own = transform_points(np.linalg.inv(thing.path[0]), spots)
        low, high = thing.triangles.min(axis=(0, 1)), thing.triangles.max(axis=(0, 1))
        return float(np.linalg.norm(own - np.clip(own, low, high), axis=1).min())

    if len(things) <= count:
        return things
    distances = np.array([distance(thing) for thing in things])
    kept = np.argsort(distances, kind="stable")[: max(count, int((distances < 0).sum()))]
    return [things[number] for number in sorted(kept)]


def moves_from_start(object_to_world: Floats) -> Floats:
    """The rigid moves (T, 4, 4) from the first frame to each. The matrices may be scaled, mirrored or flat."""
    left, _, right = np.linalg.svd(object_to_world[:, :3, :3] @ object_to_world[0, :3, :3].T)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    moves = np.tile(np.eye(4), (len(object_to_world), 1, 1))
    moves[:, :3, :3] = left @ right
    moves[:, :3, 3] = object_to_world[:, :3, 3] - moves[:, :3, :3] @ object_to_world[0, :3, 3]
    return moves


def write_objects(things: list[Thing], asset_root: Path) -> SceneObjects:
    """Write each mesh that is not there yet."""
    objects = []
    for thing in things:
        corners = thing.triangles.reshape(-1, 3)
        is_free = thing.mass is not None
        objects.append(
            {
                "type": "MeshSceneObject",
                "object_path": write_asset(asset_root, thing.triangles, is_free),
                "scale": [1.0, 1.0, 1.0],
                "translation": rounded(thing.path[:, :3, 3]),
                "rotation": rounded(xyzw_along(thing.path)),
                "fps": float(FPS) if thing.moves else 1.0,
                "object_dims": rounded(np.c_[corners.min(axis=0), corners.max(axis=0)].ravel()),
                "options": {"fix_base_link": not is_free, "vhacd_enabled": True}
                | ({"mass": thing.mass} if is_free else {}),
            }
        )
    return objects


def xyzw_along(path: Floats) -> Floats:
    """Quaternions (T, 4) that never change sign between frames, which would show as a spin."""
    return unrolled(rotation_of(path[:, :3, :3]).as_quat())


def rounded(values: Floats) -> list[Any]:
    return (np.round(values, 6) + 0.0).tolist()


def _rigid_groups(scene: Scene, paths: Mapping[str, Floats]) -> list[tuple[tuple[str, ...], Floats]]:
    """Each with its moves (T, 4, 4). A chair of loose parts would fall apart if each were a body."""
    moves = {name: moves_from_start(path) for name, path in paths.items() if name in scene}
    moves = {name: own for name, own in moves.items() if not np.allclose(own, np.eye(4), rtol=0, atol=_SAME_MOVE)}
    groups: list[tuple[list[str], Floats]] = []
    for name, own in moves.items():
        with_their_own = {one for member in scene.family(name)[1:] if member in moves for one in scene.family(member)}
        group = next((one for one in groups if np.allclose(one[1], own, rtol=0, atol=_SAME_MOVE)), None)
        if group is None:
            groups.append(group := ([], own))
        group[0].extend(member for member in scene.family(name) if member not in with_their_own)
    return [(tuple(names), own) for names, own in groups]


def _triangles_of(item: SceneObject, in_the_world: bool) -> Floats:
    assert item.mesh is not None
    return np.asarray((item.vertices_world() if in_the_world else item.mesh.vertices)[item.mesh.faces], float)


def _mass_of(plan: Plan, names: tuple[str, ...], size: Floats) -> float | None:
    """`SceneLib` has no joints, so a door is moved along its path and not by the person. So is what others move."""
    assert plan.scene is not None
    if load := next((one.load for one in plan.actor.phases if one.load and one.load.object in names), None):
        return round(load.mass or plan.settings.handling.density * float(size.prod()), _MASS_DECIMALS)
    is_a_chair = any(name in plan.objects for name in names) and all(plan.scene[name].joint is None for name in names)
    return _CHAIR_MASS if is_a_chair else None
