"""Prims with users' names, and attributes of MuJoCo's schemas, which plain USD does not know."""

import re
from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdGeom, Vt

from ...base.arrays import Floats

_LONGEST_NAME = 120
_TYPES = {
    bool: Sdf.ValueTypeNames.Bool,
    int: Sdf.ValueTypeNames.Int,
    float: Sdf.ValueTypeNames.Double,
    str: Sdf.ValueTypeNames.Token,
}


def add_prim(parent: Any, kind: str, name: str) -> Any:
    """A path takes only an identifier, so any other name is kept as the display name."""
    base = re.sub(r"\W|^(?=\d|$)", "_", name[:_LONGEST_NAME], flags=re.ASCII)
    identifier = base
    number = 1
    while parent.GetChild(identifier):
        number += 1
        identifier = f"{base}_{number}"
    prim = parent.GetStage().DefinePrim(parent.GetPath().AppendChild(identifier), kind)
    if name and identifier != name:
        prim.SetMetadata("displayName", name)
    return prim


def set_mjc(prim: Any, schema: str | None, values: dict[str, Any]) -> None:
    if schema:
        prim.AddAppliedSchema(schema)
    for name, given in values.items():
        value = np.asarray(given).tolist()
        kind = Sdf.ValueTypeNames.DoubleArray if isinstance(value, list) else _TYPES[type(value)]
        attribute = prim.CreateAttribute(f"mjc:{name}", kind, False, Sdf.VariabilityUniform)
        attribute.Set(Vt.DoubleArray(value) if isinstance(value, list) else value)


def place(prim: Any, position: Floats, wxyz: Floats) -> None:
    """In double precision, for a room far from the origin."""
    frame = UsdGeom.Xformable(prim)
    frame.AddTranslateOp().Set(Gf.Vec3d(*position.tolist()))
    frame.AddOrientOp(UsdGeom.XformOp.PrecisionDouble).Set(Gf.Quatd(*wxyz.tolist()))


def vector(values: Floats) -> Any:
    return Gf.Vec3f(*values.tolist())


def quaternion(wxyz: Floats) -> Any:
    return Gf.Quatf(*wxyz.tolist())
