"""A scene is shared meshes plus instance matrices, so that moving an object rebuilds nothing."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import product
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints, Vec3, read_only
from ..base.coordinates import level, transform_directions, transform_points
from ..base.errors import SmartSocketsError, UnknownNameError
from ..base.input_limits import MAX_COORDINATE, MAX_NESTING, MAX_OBJECTS, MAX_TRIANGLES
from ..schemas import Slot
from ..settings import Settings
from ..shot import Shot
from .annotations import Hint, Room
from .joints import Joint

BOX_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Mesh:
    """A triangle soup in object coordinates. It may be open, doubled or inside out: nothing reads its normals.

    Faces with no area and vertices that no face uses are dropped. A mesh is equal only to itself, which is how its
    instances come to share one search tree.
    """

    vertices: Floats
    faces: Ints

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        points = np.asarray(vertices, float).reshape(-1, 3)
        triangles = np.asarray(faces, np.int64).reshape(-1, 3)
        if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(points):
            raise SmartSocketsError("a face refers to a vertex that does not exist")
        if not np.isfinite(points).all():
            raise SmartSocketsError("a vertex is NaN or infinite")
        first = points[triangles[:, 0]]
        triangles = triangles[np.cross(points[triangles[:, 1]] - first, points[triangles[:, 2]] - first).any(axis=1)]
        used = np.zeros(len(points), bool)
        used[triangles] = True
        self.vertices = read_only(points[used], float)
        self.faces = read_only((np.cumsum(used) - 1)[triangles], np.int32)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and highest corner (2, 3)."""
        return np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])


class Role(StrEnum):
    """What a file says that an object is. Most formats do not say."""

    UNKNOWN = "unknown"  # perhaps only one part of a piece of furniture
    WHOLE = "whole"  # a thing by itself, which joins nothing that it touches
    MOUNTED = "mounted"  # a whole thing that is fixed to a wall
    STAND_IN = "stand_in"  # boxes in place of a missing mesh: an obstacle, but no guide to sockets
    STRUCTURE = "structure"  # a floor, wall or door


@dataclass(frozen=True, eq=False)
class SceneObject:
    """A named instance of a mesh, or an empty that others hang from. `parent` moves nothing: the matrix is final."""

    name: str
    mesh: Mesh | None = None
    object_to_world: Floats = field(default_factory=lambda: np.eye(4))
    parent: str | None = None
    role: Role = Role.UNKNOWN
    kind: str = ""
    """Such as `armchair`, where the name is only an id."""
    mass: float | None = None
    rests_on: str | None = None
    """The object that bears this one. Unlike a child, it is no part of that object."""
    front_object: Vec3 = (0.0, -1.0, 0.0)
    """The way that it probably faces. It only decides between sides that are equally good."""
    joint: Joint | None = None
    """How it opens, if it is a door or a drawer."""
    is_fixed: bool = False
    """The artist says that nothing of it opens, whatever it looks like."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "object_to_world", read_only(self.object_to_world, float))
        if self.object_to_world.shape != (4, 4) or not np.isfinite(self.object_to_world).all():
            raise SmartSocketsError(f"the transform of {self.name!r} is NaN, infinite or not a 4 x 4 matrix")
        if self.mesh is not None and (not len(self.mesh.faces) or np.linalg.matrix_rank(self.linear) < 2):
            object.__setattr__(self, "mesh", None)
        if np.abs(self.bounds_world).max() > MAX_COORDINATE:
            raise SmartSocketsError(f"{self.name!r} is past the limit of {MAX_COORDINATE:,.0f} m from the origin")

    @property
    def linear(self) -> Floats:
        """Rotation and scale (3, 3)."""
        return self.object_to_world[:3, :3]

    @property
    def label(self) -> str:
        """The words that say what it is."""
        return self.kind or self.name

    @property
    def front_world(self) -> Floats:
        return level(transform_directions(self.object_to_world, self.front_object))

    @cached_property
    def corners_world(self) -> Floats:
        """The corners (8, 3) of the object's own bounding box."""
        bounds = np.zeros((2, 3)) if self.mesh is None else self.mesh.bounds
        return transform_points(self.object_to_world, bounds[BOX_CORNERS, (0, 1, 2)])

    @cached_property
    def bounds_world(self) -> Floats:
        """A box (2, 3) on the world's axes that holds the object. It is loose if the object is turned."""
        return np.array([self.corners_world.min(axis=0), self.corners_world.max(axis=0)])

    def vertices_world(self) -> Floats:
        return np.zeros((0, 3)) if self.mesh is None else transform_points(self.object_to_world, self.mesh.vertices)


@dataclass(frozen=True, eq=False)
class Scene:
    """Objects with unique names, in metres with Z up, and the slots and settings that came with them."""

    name: str
    objects: tuple[SceneObject, ...]
    slots: tuple[Slot, ...] = ()
    warnings: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    rooms: tuple[Room, ...] = ()
    hints: tuple[Hint, ...] = ()
    linked_files: tuple[Path, ...] = ()
    """Other files that it was read from, such as Blender libraries."""
    shot: Shot | None = None

    def __post_init__(self) -> None:
        if len(self.objects) > MAX_OBJECTS:
            raise SmartSocketsError(f"{len(self.objects):,} objects are past the limit of {MAX_OBJECTS:,}")
        if self.triangle_count > MAX_TRIANGLES:
            raise SmartSocketsError(f"{self.triangle_count:,} triangles are past the limit of {MAX_TRIANGLES:,}")
        if len(self._by_name) < len(self.objects):
            twice = next(item.name for item in self.objects if self._by_name[item.name] is not item)
            raise SmartSocketsError(f"two objects are named {twice!r}")
        for item in self.objects:
            self.ancestors(item.name)

    def __getitem__(self, name: str) -> SceneObject:
        if name not in self._by_name:
            raise UnknownNameError("object", name, self._by_name)
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def spelling_of(self, name: str) -> str:
        """The scene's own form of a name. An accent may be one character or two, and both look the same."""
        return name if name in self else self._by_composed_name.get(normalize("NFC", name), name)

    @cached_property
    def _by_composed_name(self) -> dict[str, str]:
        return {normalize("NFC", name): name for name in self._by_name}

    @cached_property
    def _by_name(self) -> dict[str, SceneObject]:
        return {item.name: item for item in self.objects}

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        children = defaultdict(list)
        for item in self.objects:
            children[item.parent].append(item.name)
        return dict(children)

    @cached_property
    def solids(self) -> tuple[SceneObject, ...]:
        """The objects that have faces."""
        return tuple(item for item in self.objects if item.mesh is not None)

    @cached_property
    def solid_bounds_world(self) -> Floats:
        """The box (N, 2, 3) of each of `solids`."""
        return np.array([item.bounds_world for item in self.solids]).reshape(-1, 2, 3)

    @property
    def triangle_count(self) -> int:
        return sum(len(item.mesh.faces) for item in self.objects if item.mesh is not None)

    def solids_within(self, low_world: ArrayLike, high_world: ArrayLike) -> list[SceneObject]:
        """The solids whose boxes meet a box."""
        bounds = self.solid_bounds_world
        meets = ((bounds[:, 0] <= np.asarray(high_world)) & (bounds[:, 1] >= np.asarray(low_world))).all(axis=1)
        return [self.solids[index] for index in np.flatnonzero(meets)]

    def ancestors(self, name: str) -> list[str]:
        """An object's parent, its parent's parent, and so on."""
        chain: list[str] = []
        parent = self[name].parent
        while parent is not None:
            if len(chain) == MAX_NESTING:
                raise SmartSocketsError(f"{name!r} is parented in a circle, or past the limit of {MAX_NESTING} levels")
            chain.append(parent)
            parent = self[parent].parent
        return chain

    def family(self, name: str) -> list[str]:
        """An object and everything that hangs from it."""
        members = [self[name].name]
        for member in members:
            members.extend(self._children.get(member, ()))
        return members

    def with_object_at(self, name: str, object_to_world: Floats) -> "Scene":
        """The scene with one object somewhere else, and its family with it."""
        before = self[name].object_to_world
        if np.array_equal(before, object_to_world):
            return self
        return self.transformed(object_to_world @ np.linalg.pinv(before), name)

    def moving_with(self, name: str) -> list[str]:
        """An object and the riders of its joint, less those that hang from another of them and so move anyway."""
        joint = self[name].joint
        named = [name, *(rider for rider in (joint.riders if joint else ()) if rider in self)]
        return [one for one in dict.fromkeys(named) if not set(self.ancestors(one)) & set(named)]

    def swept_with(self, name: str) -> list[str]:
        """Everything that an object's joint moves: `moving_with`, and their families."""
        return [member for one in self.moving_with(name) for member in self.family(one)]

    def with_joint_at(self, name: str, value: float) -> "Scene":
        """The scene with a door or a drawer opened so far."""
        item = self[name]
        assert item.joint is not None
        if value == item.joint.value:
            return self
        move = item.joint.moves_world(item.object_to_world, value)
        scene = self
        for member in self.moving_with(name):
            scene = scene.transformed(move, member)
        return scene.with_joints({name: replace(item.joint, value=value)})

    def with_joints(self, joints: Mapping[str, Joint | None]) -> "Scene":
        """The scene with other joints on some objects, or none. Nothing moves."""
        objects = (
            replace(one, joint=joints[one.name], is_fixed=False) if one.name in joints else one for one in self.objects
        )
        return replace(self, objects=tuple(objects)) if joints else self

    def with_fixed(self, names: Collection[str]) -> "Scene":
        """The scene with some objects of which nothing opens."""
        objects = (replace(one, joint=None, is_fixed=True) if one.name in names else one for one in self.objects)
        return replace(self, objects=tuple(objects)) if names else self

    def transformed(self, world_to_world: Floats, name: str | None = None) -> "Scene":
        """The scene with one object's family, or everything, moved. Meshes stay shared."""
        moved = set(self._by_name if name is None else self.family(name))

        def after_move(item: SceneObject) -> SceneObject:
            rests_on = item.rests_on if item.rests_on in moved else None
            return replace(item, object_to_world=world_to_world @ item.object_to_world, rests_on=rests_on)

        objects = tuple(after_move(item) if item.name in moved else item for item in self.objects)
        rooms = tuple(room.transformed(world_to_world) for room in self.rooms) if name is None else self.rooms
        return replace(self, objects=objects, rooms=rooms)
