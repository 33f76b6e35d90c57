"""Numbers and users' names as MJCF text."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.rotations import quaternions_of

_UNFIT_FOR_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def numbers(values: ArrayLike) -> str:
    """To nine decimals, however far from the origin."""
    return " ".join(map(repr, (np.round(np.asarray(values, float), 9) + 0.0).ravel().tolist()))


def placement(child_to_parent: Floats) -> dict[str, str]:
    """The attributes for a rigid matrix."""
    return {"pos": numbers(child_to_parent[:3, 3]), "quat": numbers(quaternions_of(child_to_parent[:3, :3]))}


def inertial(mass: float, tensor: Floats) -> dict[str, str]:
    """The attributes for a body that stands at its centre of mass. `tensor` (3, 3) is for one kilogram."""
    values = (mass * tensor)[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
    return {"pos": "0 0 0", "mass": f"{mass:.6g}", "fullinertia": " ".join(f"{value:.7g}" for value in values)}


def printable(name: str) -> str:
    """The name with `_` for each character that XML cannot hold."""
    return _UNFIT_FOR_XML.sub("_", name) or "_"


def distinct_names(wanted: Iterable[str]) -> list[str]:
    """Printable names, numbered where they would otherwise be the same."""
    taken: dict[str, None] = {}
    for base in map(printable, wanted):
        name = base
        number = 1
        while name in taken:
            number += 1
            name = f"{base}-{number}"
        taken[name] = None
    return list(taken)


def to_text(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"
