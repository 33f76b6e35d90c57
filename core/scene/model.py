"""A scene is shared meshes plus instance matrices, so that moving an object rebuilds nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base.arrays import Bools, Floats, Ints, Vec3, read_only, vec3
from ..base.coordinates import level, transform_directions, transform_points
from ..base.errors import SmartSocketsError, UnknownNameError
from ..base.input_limits import MAX_COORDINATE, MAX_NESTING, MAX_OBJECTS, MAX_TRIANGLES
from ..schemas import Slot
from ..settings import Settings
from ..shot import Shot
from .annotations import Hint, Room
from .box_index import BoxIndex
from .joints import Joint

BOX_CORNERS = np.array(list(product((0, 1), repeat=3)))
_CORNERS_IN_BOUNDS = 3 * BOX_CORNERS + np.arange(3)
_CLEARLY_SOLID = 1e-9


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
        has_area = _has_area(points, triangles)
        if not has_area.all():
            triangles = triangles[has_area]
        used = np.zeros(len(points), bool)
        used[triangles.ravel()] = True
        if not used.all():
            points = points[used]
            triangles = (np.cumsum(used) - 1).take(triangles)
        self.vertices = read_only(points, float)
        self.faces = read_only(triangles, np.int32)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and highest corner (2, 3)."""
        return bounds_of_points(self.vertices)


def _has_area(points: Floats, triangles: Ints) -> Bools:
    """The cross product by its components, the later ones only for the faces that are still in doubt."""
    columns = np.ascontiguousarray(points.T)
    has_area = np.zeros(len(triangles), bool)
    in_doubt: Ints | slice = slice(None)
    for axis in range(3):
        corners = np.ascontiguousarray(triangles[in_doubt].T)
        u = columns[axis].take(corners)
        v = columns[axis - 1].take(corners)
        has_area[in_doubt] = (u[1] - u[0]) * (v[2] - v[0]) != (u[2] - u[0]) * (v[1] - v[0])
        in_doubt = np.flatnonzero(~has_area)
        if not len(in_doubt):
            break
    return has_area


def bounds_of_points(points: NDArray[Any]) -> NDArray[Any]:
    """The lowest and highest corner (2, K) of points (N, K). NumPy is ten times as quick along rows."""
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)])


def _is_flattened_to_a_line(linear: Floats) -> bool:
    """The determinant settles it for nearly every matrix, and spares an SVD."""
    (a, b, c), (d, e, f), (g, h, i) = rows = linear.tolist()
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    largest = max(abs(entry) for row in rows for entry in row)
    is_clearly_solid = abs(determinant) > _CLEARLY_SOLID * largest * largest * largest
    return not is_clearly_solid and bool(np.linalg.matrix_rank(linear) < 2)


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
        if self.mesh is not None and (not len(self.mesh.faces) or _is_flattened_to_a_line(self.linear)):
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
        return transform_points(self.object_to_world, bounds.take(_CORNERS_IN_BOUNDS))

    @cached_property
    def bounds_world(self) -> Floats:
        """A box (2, 3) on the world's axes that holds the object. It is loose if the object is turned."""
        return bounds_of_points(self.corners_world)

    @cached_property
    def size_world(self) -> Vec3:
        """Of `bounds_world`."""
        return vec3(self.bounds_world[1] - self.bounds_world[0])

    def vertices_world(self) -> Floats:
        """(N, 3), laid out axis by axis, along which NumPy is several times as quick."""
        if self.mesh is None:
            return np.zeros((0, 3))
        columns = self.linear @ self.mesh.vertices.T
        columns += self.object_to_world[:3, 3:]
        return columns.T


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
        for name in {item.parent: item.name for item in reversed(self.objects)}.values():  # one child of each
            self.ancestors(name)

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
        solids = self.solids
        return [solids[number] for number in self._index.meeting(low_world, high_world).tolist()]

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(self.solid_bounds_world)

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        """Each object's place in `objects`, by its name."""
        return {item.name: number for number, item in enumerate(self.objects)}

    @cached_property
    def lowest(self) -> float:
        """The height of the lowest of its solids' boxes."""
        return float(self.solid_bounds_world[:, 0, 2].min(initial=np.inf))

    @cached_property
    def solid_counts(self) -> Mapping[str, int]:
        """How many solids are in each object's family, by its name."""
        return Counter(name for item in self.solids for name in (item.name, *self.ancestors(item.name)))

    @cached_property
    def hints_on(self) -> Mapping[str, list[int]]:
        """The places in `hints` of each hinted object's, by its name."""
        numbers = defaultdict(list)
        for number, hint in enumerate(self.hints):
            numbers[hint.object].append(number)
        return dict(numbers)

    def solids_under(self, name: str) -> list[SceneObject]:
        """Those of an object's family."""
        return [item for item in map(self._by_name.__getitem__, self.family(name)) if item.mesh is not None]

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
        moved = self.transformed(object_to_world @ np.linalg.pinv(before), name)
        vars(moved)["_unmoved"] = self.unmoved
        return moved

    @property
    def unmoved(self) -> "Scene":
        """As it was before any `with_object_at`."""
        scene: Scene = vars(self).get("_unmoved", self)
        return scene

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
