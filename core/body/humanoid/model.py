"""Compiling a user's MJCF file with MuJoCo, less all that says nothing about its humanoid's body."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco

from ...base.errors import FileError
from ...base.files import require_readable
from ...base.input_limits import MAX_XML_BYTES
from ...base.mujoco_calls import refusals_of_mujoco, without_log
from ...base.words import counted

HINGE = int(mujoco.mjtJoint.mjJNT_HINGE)
BALL = int(mujoco.mjtJoint.mjJNT_BALL)
_MOST_CHARACTERS_QUOTED = 300
_LEAST_MASS = 1e-6
_LEAST_INERTIA = 1e-9
_REFUSALS = refusals_of_mujoco()


@dataclass(frozen=True, eq=False)
class Compiled:
    """Body 1 of the `MjModel` is the humanoid's outermost. `solids` are the geoms that collide."""

    model: Any
    solids: tuple[int, ...]
    stripped: frozenset[int]
    """The bodies that lost a collision geom, since its mesh is missing."""
    mass: float | None
    """Unknown if it would have come from meshes that are missing."""
    warnings: tuple[str, ...]


def files_of(path: Path) -> tuple[Path, ...]:
    """The file, and those that it includes or names, whether or not they exist."""
    named = []
    with suppress(FileError, *_REFUSALS), without_log():
        require_readable(path, MAX_XML_BYTES)
        named = mujoco.mju_getXMLDependencies(str(path.absolute()))
    return tuple(dict.fromkeys([path.absolute(), *sorted(map(Path, named))]))


def compile_humanoid(path: Path) -> Compiled:
    require_readable(path, MAX_XML_BYTES)
    if path.suffix != ".xml":
        raise FileError(path, "MuJoCo reads an MJCF file only if its name ends in .xml, in lower case")
    try:
        with without_log():
            return _compiled(path, mujoco.MjSpec.from_file(str(path)))
    except _REFUSALS as error:
        cause = " ".join(str(error).split())[:_MOST_CHARACTERS_QUOTED]
        if isinstance(error, UnicodeError):
            cause = "its text is not UTF-8"
        raise FileError(path, f"MuJoCo cannot read it: {cause}") from error


def _compiled(path: Path, spec: Any) -> Compiled:
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    _keep_only_humanoid(path, spec)

    def collides(geom: Any) -> bool:
        return bool(geom.contype or geom.conaffinity or geom.name in paired)

    absent = {name for name, mesh in _meshes(spec) if not _exists(path, spec, mesh)}
    losers = []
    is_mass_known = True
    for geom in spec.geoms:
        weighs = not geom.parent.explicitinertial and (geom.mass > 0 or (geom.mass != 0 and geom.density > 0))
        geom.material = ""
        if geom.meshname in absent or not (weighs or collides(geom)):
            losers += [geom.parent] * collides(geom)
            is_mass_known &= not weighs
            spec.delete(geom)
    used = {geom.meshname for geom in spec.geoms}
    for name, mesh in _meshes(spec):
        mesh.material = ""
        if name not in used:
            spec.delete(mesh)
    for site in spec.sites:
        site.material = ""
    for tendon in spec.tendons:
        tendon.material = ""
    compiler = spec.compiler
    compiler.fusestatic = compiler.discardvisual = compiler.alignfree = False
    compiler.boundmass = max(compiler.boundmass, _LEAST_MASS)  # a link may have lost its only geom
    compiler.boundinertia = max(compiler.boundinertia, _LEAST_INERTIA)
    model = spec.compile()
    warnings = []
    if losers:
        lost = counted(len(losers), "collision geom")
        warnings.append(f"{path.name} lacks the mesh files of {lost}, so the skeleton's spheres stand in.")
    if not is_mass_known:
        warnings.append(f"The mass of {path.name} depends on missing meshes, so it is estimated from its height.")
    mass = float(model.body_mass.sum()) if is_mass_known else None
    if model.tendon_limited.any():
        warnings.append(f"The limits of the tendons in {path.name} are not followed.")
    return Compiled(
        model=model,
        solids=tuple(sorted(geom.id for geom in spec.geoms if collides(geom))),
        stripped=frozenset(body.id for body in losers),
        mass=mass,
        warnings=tuple(warnings),
    )


def _keep_only_humanoid(path: Path, spec: Any) -> None:
    """It is the tree with the most bodies. Furniture would be slow to compile, and textures may be missing."""
    trees = spec.worldbody.bodies
    sizes = [len(tree.find_all("body")) for tree in trees]
    if not any(sizes):
        raise FileError(path, "it holds no tree of bodies, so it is no humanoid")
    if sizes.count(max(sizes)) > 1:
        raise FileError(path, "it holds several humanoids; keep one")
    for kind in ("keys", "sensors", "pairs", "excludes", "equalities", "skins", "flexes", "lights", "cameras"):
        for element in getattr(spec, kind):
            spec.delete(element)
    for element in (*spec.worldbody.geoms, *spec.hfields, *spec.materials, *spec.textures):
        spec.delete(element)
    for tree, size in zip(trees, sizes, strict=True):
        if size < max(sizes):
            spec.delete(tree)


def _meshes(spec: Any) -> list[tuple[str, Any]]:
    return [(mesh.name or Path(mesh.file).stem, mesh) for mesh in spec.meshes]


def _exists(path: Path, spec: Any, mesh: Any) -> bool:
    """A mesh of an included file may lie beside that file, which MuJoCo has by now written into `file`."""
    name = Path(mesh.file).name if spec.strippath else mesh.file
    with suppress(OSError):
        return not mesh.file or (path.parent / mesh.compiler.meshdir / name).is_file()
    return False
