"""A model's distance fields as convex parts, for an engine that has no fields."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import mujoco

from ..physics.decomposition import CONCAVITY, convex_parts
from ..physics.furniture import CONVEX, FIELD
from ..physics.markup import numbers, to_text
from ..physics.mesh_files import read_mesh
from .in_mujoco import loaded


def make_convex(model: Element) -> None:
    """Newton would take each distance field for its hull, which fills a chair's seat."""
    meshes = {mesh.get("name"): (asset, mesh) for asset in model.findall("asset") for mesh in asset.findall("mesh")}
    parts: dict[str, list[str]] = {}
    for body in model.iter("body"):
        for geom in [geom for geom in body.findall("geom") if geom.get("class") == FIELD]:
            if (name := geom.attrib["mesh"]) not in parts:
                asset, mesh = meshes[name]
                asset.remove(mesh)
                corners = convex_parts(*read_mesh(Path(mesh.attrib["file"])))
                parts[name] = [f"{name}.part{number}" for number in range(len(corners))]
                for part, points in zip(parts[name], corners, strict=True):
                    SubElement(asset, "mesh", name=part, vertex=numbers(points), inertia="shell")
            body.remove(geom)
            for part in parts[name]:
                SubElement(body, "geom", geom.attrib | {"class": CONVEX, "mesh": part})
    if parts:
        _ease_flesh(model)


def _ease_flesh(model: Element) -> None:
    """Convex parts bridge small hollows, so the spheres that start inside one shrink to touch it."""
    compiled, data = loaded(to_text(model))
    mujoco.mj_forward(compiled, data)
    depths: dict[str, float] = {}
    for (sphere, other), distance in zip(data.contact.geom, data.contact.dist, strict=True):
        if compiled.geom_type[other] == mujoco.mjtGeom.mjGEOM_MESH and (name := compiled.geom(sphere).name):
            depths[name] = max(depths.get(name, 0.0), min(-distance, CONCAVITY))
    for geom in model.iter("geom"):
        if (name := geom.get("name", "")) in depths and compiled.geom(name).type == mujoco.mjtGeom.mjGEOM_SPHERE:
            radius = compiled.geom(name).size[0]
            geom.set("size", f"{max(radius - depths[name], radius / 4):.6f}")
