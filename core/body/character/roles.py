"""The parts that bones play in a humanoid. Panels list them, so this loads nothing heavy."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ...base.errors import SmartSocketsError

SIDES = ("left", "right")
ARM = ("upper_arm", "forearm", "hand")
LEG = ("thigh", "shin", "foot")
ROLES = (
    "hips",
    "chest",
    "neck",
    "head",
    *(f"{side}_{bone}" for side in SIDES for bone in ("shoulder", *ARM, *LEG, "toe")),
)
OPTIONAL = tuple(role for role in ROLES if role.endswith(("neck", "shoulder", "toe")))

BoneMap: TypeAlias = Mapping[str, str]
"""A bone's name for each role. An optional role that no bone plays is left out, or is empty text."""


class NoHumanoidError(SmartSocketsError):
    """`found` has the roles that could be told, from which an artist can complete the map."""

    def __init__(self, missing: Iterable[str], found: BoneMap) -> None:
        self.missing = tuple(missing)
        self.found = dict(found)
        super().__init__(self.missing, self.found)

    def __str__(self) -> str:
        return (
            f"it is no humanoid that can be posed, since no bone was found for {', '.join(self.missing)}; "
            "if it has such bones, name them under Bone Map in Blender, or with --bone ROLE=NAME"
        )


def label_of(role: str) -> str:
    return role.replace("_", " ").title()
