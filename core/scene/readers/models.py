"""URDF and MJCF, by MuJoCo's own parser: an object for each link, with its joint if it is a door or a drawer.

MuJoCo places the links and their geoms, and opens no file. The meshes come from our own readers.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import rigid_matrices, transform_points
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_TRIANGLES, check_count
from ...base.mujoco_calls import refusals_of_mujoco, without_log
from ...base.rotations import from_quaternions
from ..declared_joints import with_openings
from ..joints import Joint, JointKind, joint_within
from ..model import Mesh, Scene, SceneObject
from .model_shapes import asset_to_geom, fault_of, joined, mesh_in_file, mesh_in_text, primitive
from .model_xml import URDF_ROOT, ModelXml
from .names import unique_names
from .options import ReadOptions

_FIRST_HIDDEN_GROUP = 3
_COVERS = 0.8  # of the colliding geoms' size each way, for the others to be a whole second set
_AROUND_THE_FURNITURE = 4.0  # metres of a plane, which has no end
_LEAST_MASS = 1e-6
_MOST_NAMED = 5
_MOST_CHARACTERS_QUOTED = 300
_LINE = re.compile(r",? line:? (number = )?\d+")  # of the text that MuJoCo was given, which is not the user's


@dataclass(frozen=True, eq=False)
class _Geom:
    """What an `MjsGeom` said before it was made harmless to compile."""

    spec: Any
    kind: str
    asset: Any
    is_drawn: bool
    collides: bool


def read_model(path: Path, options: ReadOptions) -> Scene:
    import mujoco

    xml = ModelXml(path).load()
    try:
        with without_log():
            spec = mujoco.MjSpec.from_string(xml.text, include=xml.attached)
            geoms = _simplified(spec, is_urdf=xml.root.tag == URDF_ROOT)
            model = spec.compile()
    except refusals_of_mujoco() as error:
        cause = _LINE.sub("", " ".join(str(error).split()))[:_MOST_CHARACTERS_QUOTED]
        raise SmartSocketsError(f"MuJoCo cannot read it: {cause}") from error
    places = (model.body_pos, model.body_quat, model.geom_pos, model.geom_quat, model.geom_size)
    turns = np.r_[model.body_quat, model.geom_quat]
    if not (all(np.isfinite(values).all() for values in places) and turns.any(axis=1).all()):
        raise SmartSocketsError("the place or the size of a body or a geom is NaN or infinite")
    return _SceneBuilder(xml, spec, model, geoms, options).scene()


@dataclass(frozen=True, eq=False)
class _Asset:
    """`own` is the mesh, unless it is in a file."""

    file: str
    own: Mesh | None
    to_geom: Floats


def _simplified(spec: Any, is_urdf: bool) -> list[_Geom]:
    """Each mesh geom becomes a sphere, which keeps its frame as the file gives it."""
    import mujoco

    used = {geom.meshname for geom in spec.geoms}
    assets = {
        name: _Asset(Path(mesh.file).name, None if mesh.file else mesh_in_text(mesh), asset_to_geom(mesh))
        for mesh in spec.meshes
        if (name := mesh.name or Path(mesh.file).stem) in used
    }
    geoms = []
    for geom in spec.geoms:
        kind = geom.type.name.removeprefix("mjGEOM_").lower()
        collides = bool(geom.contype or geom.conaffinity)
        is_drawn = not collides if is_urdf else geom.group < _FIRST_HIDDEN_GROUP and geom.rgba[3] > 0
        if geom.meshname and geom.meshname not in assets:
            raise SmartSocketsError(f"a geom names the mesh {geom.meshname!r}, which is not among the assets")
        geoms.append(_Geom(geom, "mesh" if geom.meshname else kind, assets.get(geom.meshname), is_drawn, collides))
        if geom.meshname or kind == "hfield":
            geom.type = mujoco.mjtGeom.mjGEOM_SPHERE
            geom.size = [1, 0, 0]
            geom.fromto[0] = np.nan
        geom.meshname = geom.hfieldname = ""
        geom.contype = geom.conaffinity = 0
    for mesh in spec.meshes:
        spec.delete(mesh)
    for body in spec.bodies:
        body.mocap = False
    compiler = spec.compiler
    compiler.fusestatic = compiler.discardvisual = compiler.alignfree = False
    compiler.balanceinertia = True
    compiler.boundmass = compiler.boundinertia = _LEAST_MASS
    return geoms


class _SceneBuilder:
    def __init__(self, xml: ModelXml, spec: Any, model: Any, geoms: list[_Geom], options: ReadOptions) -> None:
        self._xml = xml
        self._model = model
        self._options = options
        self._file_to_world = options.units_to_metres @ options.file_to_z_up("z")
        self._geoms: list[list[_Geom]] = [[] for _ in range(model.nbody)]
        for geom in geoms:
            if geom.is_drawn or geom.collides:
                self._geoms[model.geom_bodyid[geom.spec.id]].append(geom)
        self._has_own_mass = {body.id for body in spec.bodies if body.explicitinertial}
        self._files: dict[Path | None, Mesh] = {}
        self._stood_in: dict[str, None] = {}
        self._lacking: dict[str, None] = {}
        self._left_out = set(xml.left_out)
        self._triangle_count = 0
        self._to_file = [np.eye(4)]
        for body in range(1, model.nbody):
            to_parent = rigid_matrices(from_quaternions(model.body_quat[body]), model.body_pos[body])
            self._to_file.append(self._to_file[model.body_parentid[body]] @ to_parent)

    def scene(self) -> Scene:
        """Each geom of the world itself is an object, and so is each plane."""
        model = self._model
        planes = [geom for geoms in self._geoms for geom in geoms if geom.kind == "plane"]
        loose = self._chosen([geom for geom in self._geoms[0] if geom.kind != "plane"], is_world=True)
        bodies = range(1, model.nbody)
        wanted = [model.body(body).name or f"body{body}" for body in bodies]
        wanted += [geom.spec.name or ("floor" if geom.kind == "plane" else geom.kind) for geom in (*loose, *planes)]
        names = ["", *unique_names(wanted)]
        objects = [self._link(body, names) for body in bodies]
        objects += [self._lone(geom, name) for geom, name in zip(loose, names[model.nbody :], strict=False)]
        if self._lacking:
            raise SmartSocketsError(f"a link has no shape, since {_listed(self._lacking)}")
        corners = np.concatenate([np.zeros((1, 3)), *(item.corners_world for item in objects)])
        objects += [
            self._plane(geom, name, corners) for geom, name in zip(planes, names[len(objects) + 1 :], strict=True)
        ]
        scene = Scene(self._xml.path.name, tuple(objects), warnings=tuple(self._warnings(names)))
        joints = {names[body]: joint for body in bodies if (joint := self._joint(body)) is not None}
        scene = with_openings(scene, joints)
        for name, joint in ((item.name, item.joint) for item in scene.objects if item.joint is not None):
            scene = scene.with_joint_at(name, float(np.clip(joint.value, *joint.range)))
        return scene

    def _link(self, body: int, names: list[str]) -> SceneObject:
        model = self._model
        geoms = self._geoms[body]
        chosen = self._chosen([geom for geom in geoms if geom.kind != "plane"], is_world=False)
        is_mass_known = body in self._has_own_mass or all(geom.asset is None for geom in geoms)
        mass = float(model.body_mass[body])
        return SceneObject(
            name=names[body],
            mesh=self._counted(joined([self._placed(geom) for geom in chosen])),
            object_to_world=self._file_to_world @ self._to_file[body],
            parent=names[model.body_parentid[body]] or None,
            mass=mass if is_mass_known and mass > _LEAST_MASS and self._options.scale == 1 else None,
        )

    def _lone(self, geom: _Geom, name: str) -> SceneObject:
        mesh, to_file = self._placed(geom)
        return SceneObject(name, self._counted(mesh), self._file_to_world @ to_file)

    def _plane(self, geom: _Geom, name: str, corners_world: Floats) -> SceneObject:
        """A floor reaches well past all else, whatever size it is drawn at. A wall keeps its size, if it has one."""
        to_world = self._file_to_world @ self._to_file[self._model.geom_bodyid[geom.spec.id]] @ self._to_body(geom)
        reach = np.abs(transform_points(np.linalg.inv(to_world), corners_world)).max(axis=0)
        reach += _AROUND_THE_FURNITURE / self._options.scale
        size = self._model.geom_size[geom.spec.id]
        is_floor = to_world[2, 2] > np.abs(to_world[:2, 2]).max()
        return SceneObject(
            name, primitive("plane", np.where(is_floor | (size <= 0), np.maximum(size, reach), size)), to_world
        )

    def _chosen(self, geoms: list[_Geom], is_world: bool) -> list[_Geom]:
        """What is drawn, or what collides if that is all there is, or all that can be had."""
        self._left_out |= {geom.kind for geom in geoms if geom.kind in ("hfield", "sdf")}
        geoms = [geom for geom in geoms if geom.kind not in self._left_out]
        drawn = [geom for geom in geoms if geom.is_drawn]
        colliding = [geom for geom in geoms if geom.collides]
        faults = self._faults(drawn)
        if not drawn or (faults and colliding and not is_world and not self._faults(colliding)):
            self._stood_in |= faults
            drawn = colliding
        if faults := self._faults(drawn):
            self._lacking |= faults
            return []
        for_show = [geom for geom in drawn if not geom.collides]
        if is_world or len(for_show) in (0, len(drawn)):
            return drawn
        shown, whole = (np.ptp(joined(list(map(self._placed, some))).bounds, axis=0) for some in (for_show, drawn))
        return for_show if (shown >= _COVERS * whole).all() else drawn

    def _faults(self, geoms: list[_Geom]) -> dict[str, None]:
        sources = [self._xml.meshes[geom.asset.file] for geom in geoms if geom.asset and geom.asset.own is None]
        return {f"{source.written!r} {fault}": None for source in sources if (fault := fault_of(source))}

    def _placed(self, geom: _Geom) -> tuple[Mesh, Floats]:
        """Its mesh, and the matrix from that to its body."""
        if geom.asset is None:
            return primitive(geom.kind, self._model.geom_size[geom.spec.id]), self._to_body(geom)
        mesh = geom.asset.own
        if mesh is None:
            source = self._xml.meshes[geom.asset.file]
            if source.path not in self._files:
                self._files[source.path] = mesh_in_file(source)
            mesh = self._files[source.path]
        return mesh, self._to_body(geom) @ geom.asset.to_geom

    def _to_body(self, geom: _Geom) -> Floats:
        number = geom.spec.id
        return rigid_matrices(from_quaternions(self._model.geom_quat[number]), self._model.geom_pos[number])

    def _counted(self, mesh: Mesh) -> Mesh:
        self._triangle_count += len(mesh.faces)
        check_count(self._triangle_count, MAX_TRIANGLES, "triangles")
        return mesh

    def _kind(self, number: int) -> JointKind | None:
        import mujoco

        kinds = {mujoco.mjtJoint.mjJNT_HINGE: JointKind.HINGE, mujoco.mjtJoint.mjJNT_SLIDE: JointKind.SLIDE}
        return kinds.get(mujoco.mjtJoint(self._model.jnt_type[number]))

    def _joint(self, body: int) -> Joint | None:
        """A body is written at its joint's `ref`, which is its `qpos0`."""
        model = self._model
        number = model.body_jntadr[body]
        if model.body_jntnum[body] != 1 or (kind := self._kind(number)) is None:
            return None
        unit = self._options.scale if kind is JointKind.SLIDE else 1.0
        value = unit * model.qpos0[model.jnt_qposadr[number]]
        if not np.isfinite([value, *model.jnt_axis[number], *model.jnt_pos[number]]).all():
            raise SmartSocketsError(f"the joint {model.joint(number).name!r} has a number that is NaN or infinite")
        low, high = unit * model.jnt_range[number] if model.jnt_limited[number] else (-np.inf, np.inf)
        return joint_within(kind, vec3(model.jnt_pos[number]), vec3(model.jnt_axis[number]), (low, high), value)

    def _warnings(self, names: list[str]) -> Iterator[str]:
        if self._stood_in:
            yield f"collision shapes stand in for some links, since {_listed(self._stood_in)}"
        if self._left_out:
            yield f"geoms of these kinds are left out: {', '.join(sorted(self._left_out))}"
        if several := [repr(names[body]) for body in np.flatnonzero(self._model.body_jntnum > 1)]:
            yield f"bodies with several joints are taken as fixed: {_listed(dict.fromkeys(several))}"


def _listed(items: dict[str, None]) -> str:
    more = f", and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(list(items)[:_MOST_NAMED]) + more
