"""The skeletons that ship with the package, read from `data/`."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import read_only, vec3
from ..errors import UnknownNameError
from ..settings import Settings
from .skeleton import LIMBS, Hinge, Joint, Limb, Skeleton, Spheres

SKELETONS = ("soma",)
DATA = Path(__file__).parent / "data"


@cache
def load_skeleton(name: str = "soma") -> Skeleton:
    if name not in SKELETONS:
        raise UnknownNameError("skeleton", name, SKELETONS)
    table = json.loads((DATA / f"{name}.json").read_bytes())
    spheres = json.loads((DATA / f"{name}_spheres.json").read_bytes())["spheres"]
    index = {joint["name"]: number for number, joint in enumerate(table["joints"])}
    rows = np.array([(index[joint], *row) for joint in index for row in spheres.get(joint, ())])
    return Skeleton(
        name=name,
        joints=tuple(_joint(joint, index) for joint in table["joints"]),
        limbs={limb: _limb(table["limbs"][limb], index) for limb in LIMBS},
        spine={index[joint]: share for joint, share in table["spine"].items()},
        neck={index[joint]: share for joint, share in table["neck"].items()},
        spheres=Spheres(read_only(rows[:, 0], np.int32), read_only(rows[:, 1:4], float), read_only(rows[:, 4], float)),
        mass=table["mass"],
        standing_height=table["standing_height"],
    )


def skeleton_of(settings: Settings) -> Skeleton:
    return load_skeleton(settings.skeleton)


def _joint(entry: dict[str, Any], index: dict[str, int]) -> Joint:
    hinges = tuple(
        Hinge("xyz".index(hinge["axis"]), *np.radians([*hinge["range"], hinge.get("relaxed", 0)]).tolist())
        for hinge in entry.get("hinges", ())
    )
    return Joint(entry["name"], index.get(entry["parent"], -1), vec3(entry["rest"]), hinges, entry.get("part"))


def _limb(entry: dict[str, Any], index: dict[str, int]) -> Limb:
    upper, lower, end = (index[entry[bone]] for bone in ("upper", "lower", "end"))
    return Limb(upper, lower, end, index.get(entry.get("toe", "")), vec3(entry["ahead"]), vec3(entry["up"]))
