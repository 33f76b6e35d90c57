"""MuJoCo's geoms and sites as USD shapes."""

from typing import Any

import mujoco
import numpy as np
from pxr import UsdGeom, UsdPhysics, UsdShade, Vt

from ...base.errors import SmartSocketsError
from ...base.rotations import from_quaternions
from ..compiled import CompiledClip, word_for
from .prims import add_prim, place, set_mjc, vector

_KINDS = {"mesh": "Mesh", "sphere": "Sphere", "plane": "Plane", "box": "Cube", "capsule": "Capsule"}
_FIRST_HIDDEN_GROUP = 3
_FLOOR_DRAWN = 10.0  # metres across; it collides without end
_SLAB_HALF_SIZE = np.array([60.0, 60.0, 0.5])  # past the longest route


def add_geom(parent: Any, source: CompiledClip, geom: int, materials: Any) -> None:
    model = source.model
    kind = word_for(mujoco.mjtGeom, model.geom_type[geom])
    if kind not in _KINDS:
        raise SmartSocketsError(f"a geom of type {kind} cannot be written as USD")
    name = model.geom(geom).name or (model.mesh(model.geom_dataid[geom]).name if kind == "mesh" else kind)
    is_slab = kind == "plane" and parent.HasAPI(UsdPhysics.RigidBodyAPI)  # Newton takes no plane on a body
    prim = add_prim(parent, _KINDS["box" if is_slab else kind], name)
    if kind == "mesh":
        _set_mesh(UsdGeom.Mesh(prim), source, geom)
    elif is_slab:
        down = from_quaternions(model.geom_quat[geom]) @ (0, 0, -_SLAB_HALF_SIZE[2])
        place(prim, model.geom_pos[geom] + down, model.geom_quat[geom])
        _set_size(prim, "box", _SLAB_HALF_SIZE)
    else:
        place(prim, model.geom_pos[geom], model.geom_quat[geom])
        _set_size(prim, kind, model.geom_size[geom])
    shape = UsdGeom.Gprim(prim)
    shape.CreateDisplayColorAttr([vector(model.geom_rgba[geom, :3])])
    if model.geom_group[geom] >= _FIRST_HIDDEN_GROUP:
        shape.CreatePurposeAttr(UsdGeom.Tokens.guide)
    if not source.collides(geom):
        return
    UsdPhysics.CollisionAPI.Apply(prim)
    if kind == "mesh":
        UsdPhysics.MeshCollisionAPI.Apply(prim).CreateApproximationAttr(
            "none" if geom in source.skins else "convexHull"
        )
    names = "group", "priority", "condim", "solref", "solimp", "margin", "gap"
    set_mjc(prim, "MjcCollisionAPI", {name: getattr(model, f"geom_{name}")[geom] for name in names})
    material = _material(materials, model.geom_friction[geom])
    UsdShade.MaterialBindingAPI.Apply(prim).Bind(material, materialPurpose="physics")


def add_site(parent: Any, model: Any, site: int) -> None:
    prim = add_prim(parent, "Sphere", model.site(site).name)
    place(prim, model.site_pos[site], model.site_quat[site])
    _set_size(prim, "sphere", model.site_size[site])
    UsdGeom.Gprim(prim).CreateDisplayColorAttr([vector(model.site_rgba[site, :3])])
    UsdGeom.Gprim(prim).CreatePurposeAttr(UsdGeom.Tokens.guide)
    set_mjc(prim, "MjcSiteAPI", {"group": model.site_group[site]})


def _set_mesh(mesh: Any, source: CompiledClip, geom: int) -> None:
    vertices, faces = source.mesh_in_body(geom)
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(vertices.astype(np.float32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(faces.ravel()))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(faces), 3, np.int32)))
    mesh.CreateExtentAttr([vector(vertices.min(axis=0)), vector(vertices.max(axis=0))])
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)


def _set_size(prim: Any, kind: str, size: Any) -> None:
    """MuJoCo gives half of each length. USD's cube is two across."""
    if kind == "box":
        UsdGeom.Xformable(prim).AddScaleOp().Set(vector(size))
        return
    radius, half_height = size[:2].tolist()
    lengths, reach = {
        "sphere": ({"radius": radius}, (radius, radius, radius)),
        "capsule": ({"radius": radius, "height": 2 * half_height}, (radius, radius, radius + half_height)),
        "plane": ({"width": _FLOOR_DRAWN, "length": _FLOOR_DRAWN}, (_FLOOR_DRAWN / 2, _FLOOR_DRAWN / 2, 0.0)),
    }[kind]
    for name, length in lengths.items():
        prim.GetAttribute(name).Set(length)
    UsdGeom.Boundable(prim).CreateExtentAttr([vector(-np.array(reach)), vector(np.array(reach))])


def _material(materials: Any, friction: Any) -> Any:
    """One for each set of coefficients."""
    name = "friction_" + "_".join(f"{value:g}" for value in friction).replace(".", "p").replace("-", "m")
    if not (prim := materials.GetChild(name)):
        prim = add_prim(materials, "Material", name)
        physics = UsdPhysics.MaterialAPI.Apply(prim)
        physics.CreateStaticFrictionAttr(float(friction[0]))
        physics.CreateDynamicFrictionAttr(float(friction[0]))
        set_mjc(prim, "MjcMaterialAPI", {"torsionalfriction": friction[1], "rollingfriction": friction[2]})
    return UsdShade.Material(prim)
