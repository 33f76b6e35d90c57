"""Numbers and users' names as MJCF text."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.rotations import quaternions_of

_UNFIT_FOR_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#09;"}
_MARKUP = str.maketrans("\0\1\2\3", '"<>\n')
_DECIMALS = 9


def numbers(values: ArrayLike) -> str:
    """To nine decimals, however far from the origin."""
    return _listed(np.asarray(values, float).ravel())[1:-1]


def rows_of_numbers(rows: Floats) -> list[str]:
    """As `numbers`, for each row."""
    return _listed(rows)[2:-2].split("] [") if len(rows) else []


def _listed(values: Floats) -> str:
    return msgspec.json.encode((values.round(_DECIMALS) + 0.0).tolist()).decode().replace(",", " ")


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
    last_numbers: dict[str, int] = {}
    for base in map(printable, wanted):
        name = base
        while name in taken:
            last_numbers[base] = last_numbers.get(base, 1) + 1
            name = f"{base}-{last_numbers[base]}"
        taken[name] = None
    return list(taken)


def to_text(root: ElementTree.Element) -> str:
    """Indented, and in a fifth of ElementTree's time. MJCF has no text between its tags, and no namespaces."""
    lines: list[str] = []

    # Markup is written as characters that no XML holds, so that all values can be escaped in one go.
    def add(element: ElementTree.Element, margin: str) -> None:
        attributes = "".join([f" {name}=\0{value}\0" for name, value in element.items() if name[0] != "{"])
        if len(element):
            lines.append(f"{margin}\1{element.tag}{attributes}\2")
            inner = margin + " "
            for child in element:
                add(child, inner)
            lines.append(f"{margin}\1/{element.tag}\2")
        else:
            lines.append(f"{margin}\1{element.tag}{attributes} /\2")

    add(root, "")
    text = "\3".join(lines) + "\3"
    for character, escaped in _ESCAPES.items():
        text = text.replace(character, escaped)
    return text.translate(_MARKUP)
