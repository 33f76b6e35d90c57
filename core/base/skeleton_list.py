"""Which skeletons there are: one for each file in `body/data`, and two derived from SOMA. Nothing here loads NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from .codec import Whole, decode
from .errors import FieldError, FileError
from .files import blaming, read_json

DATA = Path(__file__).parents[1] / "body" / "data"
SPHERES_SUFFIX = "_spheres.json"


@dataclass(frozen=True)
class ListedSkeleton:
    """What menus, Kimodo and file readers must know of a skeleton without building it."""

    name: str
    number: Whole
    """Blender files store it, so it never changes."""
    label: str
    description: str
    kimodo_model: str
    joint_count: int | None
    """How Kimodo's files tell it from the others. It is None if they hold only some of its joints."""
    protomotions_front: Literal["x", "y"] = "y"
    """The axis that a clip starts facing once it is converted for ProtoMotions."""


_DERIVED = (
    ListedSkeleton(
        name="smpl",
        number=1,
        label="SMPL",
        description="24 joints, of which the first 22 are exported",
        kimodo_model="Kimodo-SMPLX-RP",
        joint_count=None,
    ),
    ListedSkeleton(
        name="smplx",
        number=2,
        label="SMPL-X",
        description="22 joints",
        kimodo_model="Kimodo-SMPLX-RP",
        joint_count=22,
    ),
)


@cache
def listed_skeletons() -> Mapping[str, ListedSkeleton]:
    """By name, in the order of their numbers."""
    by_number = {one.number: one for one in _DERIVED}
    for path in sorted(DATA.glob("*.json")):
        if path.name.endswith(SPHERES_SUFFIX) or path.name.startswith("."):
            continue
        listed = _read(path)
        if listed.number in by_number:
            raise FileError(path, f"number is {listed.number}, and so is that of {by_number[listed.number].name}")
        by_number[listed.number] = listed
    return {one.name: one for _, one in sorted(by_number.items())}


def name_by_joint_count(count: int) -> str | None:
    """Kimodo's files name no skeleton. Of several with this many joints, the lowest number stands for all."""
    return next((one.name for one in listed_skeletons().values() if one.joint_count == count), None)


def _read(path: Path) -> ListedSkeleton:
    with blaming(path):
        document = read_json(path)
        joint_count = None if document.get("exported") else len(document.get("joints", ()))
        listed = decode(ListedSkeleton, document | {"joint_count": joint_count})
        if listed.name != path.stem:
            raise FieldError("name", f"must be {path.stem!r}, as the file is named")
    return listed
