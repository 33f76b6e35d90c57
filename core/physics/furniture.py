"""A scene's mesh files and `furniture.xml`, written once for all its clips to include.

Each object is a body. Its true triangles are only drawn, and stand-ins that are not drawn take the contacts.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.coordinates import plan_to_world, transform_directions, transform_points
from ..base.files import FileNames, write_bytes
from ..base.slicing import Aside
from ..base.stepwise import Stepwise
from ..scene.model import Mesh, Scene, SceneObject
from .collision_shapes import CollisionShapes, collision_shapes
from .hull import hull_corners
from .markup import distinct_names, numbers, placement, printable, to_text
from .mesh_files import MAX_STL_FACES, write_msh, write_stl
from .wrap import surface_area

MESHES_FOLDER = "meshes"
FOLDER_FROM_CLIP = f"../{MESHES_FOLDER}"
FURNITURE_FILE = "furniture.xml"
BODY_PREFIX = "object:"  # keeps users' names apart from `world` and the joints' names
_MOST_FACES_A_STEP = 1000  # the collision shapes of more would hold a window up
_LEAST_AREA = 1e-8
_LEAST_AREA_SHARE = 1e-5  # of the square of a mesh's size

DRAWN = "furniture_drawn"
CONVEX = "furniture_convex"
FIELD = "furniture_field"
# Stiffer than MuJoCo's default, which lets a falling ball sink through a thin seat.
CONTACT = {"group": "3", "priority": "1", "solref": "0.008 1"}
_GEOM_CLASSES = {
    DRAWN: {"type": "mesh", "group": "2", "contype": "0", "conaffinity": "0", "rgba": "0.72 0.66 0.58 1"},
    CONVEX: {"type": "mesh", **CONTACT},
    FIELD: {"type": "sdf", **CONTACT},
}


@dataclass(frozen=True, eq=False)
class MeshFile:
    """An STL file, relative to the meshes folder, with an object's true triangles. A large object has several."""

    object: str
    file: str
    mesh_to_world: Floats


@dataclass(frozen=True)
class _Assets:
    """What the instances of one shape share: the true triangles' files, and each geom's class by its mesh's name."""

    files: list[str]
    geoms: dict[str, str]
    shapes: CollisionShapes


@dataclass(frozen=True, eq=False)
class Solid:
    """An object's geoms. `corners` are its hull's, in the mesh's frame, and are known only if it moves."""

    item: SceneObject
    mesh_to_world: Floats
    geoms: Mapping[str, str]
    shapes: CollisionShapes
    corners: Floats

    def to_world(self, later: Scene) -> Floats:
        """Where the mesh is once the object has been moved."""
        if later[self.item.name] is self.item:
            return self.mesh_to_world
        now = later[self.item.name].object_to_world
        before = self.item.object_to_world
        move = np.eye(4)
        move[:3, :3] = _spanning(now[:3, :3]) @ np.linalg.inv(_spanning(before[:3, :3]))
        move[:3, 3] = now[:3, 3] - move[:3, :3] @ before[:3, 3]
        return move @ self.mesh_to_world

    def add_geoms(self, body: Element, where: Mapping[str, str], bits: Mapping[str, str] | None = None) -> None:
        """`bits` say what it collides with."""
        for mesh_name, geom_class in self.geoms.items():
            own_bits = bits if bits and geom_class != DRAWN else {}
            SubElement(body, "geom", {"class": geom_class, "mesh": mesh_name, **where, **own_bits})


@dataclass(frozen=True, eq=False)
class Furniture:
    """What was written. The file declares the meshes of `movable` objects, and leaves their bodies to each clip.

    A chair that some clip pulls out is among those, and also `fixed`: it has the true shapes, and stands still.
    So is whatever is on a joint, since a hull would fill a drawer and the gap behind a handle.
    """

    meshes: tuple[MeshFile, ...] = ()
    body_names: Mapping[str, str] = field(default_factory=dict)
    movable: Mapping[str, Solid] = field(default_factory=dict)
    fixed: Mapping[str, Solid] = field(default_factory=dict)

    def meshes_in(self, scene: Scene, used: Iterable[str]) -> list[MeshFile]:
        """Those of some objects and of all that has been moved, as a clip begins: a chair may be pulled out."""
        places = {name: solid.to_world(scene) for name, solid in self.movable.items() if scene[name] is not solid.item}
        return [
            replace(mesh, mesh_to_world=places.get(name, mesh.mesh_to_world))
            for name in dict.fromkeys([*used, *places])
            for mesh in self._meshes_by_object.get(name, ())
        ]

    @cached_property
    def _meshes_by_object(self) -> dict[str, list[MeshFile]]:
        return {name: list(own) for name, own in groupby(self.meshes, key=lambda mesh: mesh.object)}


def write_furniture_stepwise(
    scene: Scene, folder: Path, movable: Collection[str] = (), only_convex: bool = False, chairs: Collection[str] = ()
) -> Stepwise[Furniture]:
    """Fill `folder`, which must be named `meshes` and lie beside the clips' folders. Nothing is compiled.

    `movable` objects are carried, and `chairs` only stand in another place in some clips.
    """
    root = Element("mujoco", model="furniture")
    defaults, asset, world = (SubElement(root, tag) for tag in ("default", "asset", "worldbody"))
    for geom_class, attributes in _GEOM_CLASSES.items():
        SubElement(SubElement(defaults, "default", {"class": geom_class}), "geom", attributes)

    moving = {member for name in movable for member in scene.family(name)}
    shifting = {member for name in chairs for member in scene.family(name)}
    jointed = [item.name for item in scene.objects if item.joint is not None]
    shifting |= {member for name in jointed for member in scene.swept_with(name)}
    named = list(dict.fromkeys([*(item.name for item in scene.solids), *movable, *jointed]))
    body_names = {name: BODY_PREFIX + fit for name, fit in zip(named, distinct_names(named), strict=True)}
    file_names = FileNames()
    shared: dict[tuple[Mesh, bytes, bool], _Assets] = {}
    mesh_files = []
    left_out = {}
    fixed = {}
    for item in scene.solids:
        assert item.mesh is not None
        yield f"Writing {item.name}"
        centre = item.mesh.bounds.mean(axis=0)
        moves = item.name in moving
        mesh_to_world = _mesh_to_world(item, centre)
        object_to_mesh = mesh_to_world[:3, :3].T @ item.linear
        # Rounded so that copies that differ only in their place match, here and in the cache.
        object_to_mesh = object_to_mesh.round(7 - int(np.log10(np.abs(object_to_mesh).max()).round())) + 0.0
        shape = item.mesh, object_to_mesh.tobytes(), moves
        if shape not in shared or moves:
            vertices = transform_directions(object_to_mesh, item.mesh.vertices - centre)
        if shape not in shared:
            faces = item.mesh.faces[:, ::-1] if np.linalg.det(object_to_mesh) < 0 else item.mesh.faces
            work = partial(collision_shapes, vertices, faces, only_convex, moves)
            is_slow = only_convex or len(faces) > _MOST_FACES_A_STEP
            shapes = (yield from Aside(work).awaited(f"the shapes of {item.name}")) if is_slow else work()
            stem = file_names.claim(printable(item.name))
            shared[shape] = yield from _write_shape(vertices, faces, shapes, folder, stem, asset)
        solid = Solid(
            item,
            mesh_to_world,
            shared[shape].geoms,
            shared[shape].shapes,
            hull_corners(vertices) if moves else np.zeros((0, 3)),
        )
        if not moves:
            fixed[item.name] = solid
        if moves or item.name in shifting:
            left_out[item.name] = solid
        else:
            solid.add_geoms(SubElement(world, "body", placement(mesh_to_world), name=body_names[item.name]), {})
        mesh_files += [MeshFile(item.name, file, mesh_to_world) for file in shared[shape].files]
    write_bytes(folder / FURNITURE_FILE, to_text(root).encode())
    return Furniture(tuple(mesh_files), body_names, left_out, fixed)


def _spanning(linear: Floats) -> Floats:
    """The same columns, with a made-up one in place of an axis that is scaled to nothing."""
    columns = linear.T.copy()
    flat = int(np.linalg.norm(linear, axis=0).argmin())
    if np.linalg.matrix_rank(linear) < 3:
        columns[flat] = np.cross(columns[flat - 2], columns[flat - 1])
    return columns.T


def _mesh_to_world(item: SceneObject, centre_object: Floats) -> Floats:
    """An upright frame that turns with the object, at its centre so that single precision is enough for the files.

    Scale, shear, mirroring and tilt go into the vertices: MuJoCo's frames are rigid, and the stand-ins need to know up.
    """
    spans = np.linalg.norm(item.linear[:2], axis=0)
    level_axis = item.linear[:, np.argmax(spans > 0.5 * spans.max())]
    return plan_to_world(transform_points(item.object_to_world, centre_object), level_axis / spans.max())


def _write_shape(
    vertices: Floats, faces: Ints, shapes: CollisionShapes, folder: Path, stem: str, asset: Element
) -> Stepwise[_Assets]:
    """Claimed stems hold no dot, so the dotted names that are made from them cannot clash."""
    assets = _Assets([], {}, shapes)

    def declare(name: str, geom_class: str, **source: str) -> None:
        SubElement(asset, "mesh", source, name=name, inertia="shell")
        assets.geoms[name] = geom_class

    single = vertices.astype(np.float32)
    for number, some_faces in enumerate(np.array_split(faces, -(-len(faces) // MAX_STL_FACES))):
        name = f"{stem}.{number}" if number else stem
        if number:
            yield f"Writing {name}.stl"
        mesh = _with_four_corners(single, some_faces)
        write_stl(folder / f"{name}.stl", *mesh)
        assets.files.append(f"{name}.stl")
        if _has_area(*mesh):
            declare(name, DRAWN, file=f"{FOLDER_FROM_CLIP}/{name}.stl")
    for number, piece in enumerate(shapes.convex):
        declare(f"{stem}.convex{number}", CONVEX, vertex=numbers(piece.corners))
    for number, skin in enumerate(shapes.skins):
        name = f"{stem}.skin{number}"
        write_msh(folder / f"{name}.msh", skin.vertices, skin.faces)
        declare(name, FIELD, file=f"{FOLDER_FROM_CLIP}/{name}.msh")
    return assets


def _with_four_corners(vertices: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """MuJoCo needs four distinct vertices, so a lone triangle, however often it is repeated, is cut in two."""
    if len(set(map(tuple, vertices[faces[:16].ravel()].tolist()))) > 3:
        return vertices, faces
    first, second, third = faces[0]
    halves = [(first, second, len(vertices)), (first, len(vertices), third)]
    return np.r_[vertices, [(vertices[second] + vertices[third]) / 2]], np.r_[halves, faces[1:]]


def _has_area(vertices: Floats, faces: Ints) -> bool:
    """MuJoCo refuses a speck or a needle, whose inertia it cannot find."""
    area = surface_area(vertices, faces)
    if area <= _LEAST_AREA:
        return False
    if area > _LEAST_AREA_SHARE * (2 * np.ptp(vertices)) ** 2:  # which spares a look at each face
        return True
    return bool(area > _LEAST_AREA_SHARE * np.ptp(vertices[faces] - vertices[faces[0, 0]]) ** 2)
