"""The `joints` of a socket file, which give and correct the joints of doors and drawers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from ..base.codec import decode, require_format, within
from ..base.coordinates import Frame
from ..base.errors import FieldError
from ..base.files import blaming, read_json
from ..base.input_limits import MAX_SLOTS
from ..base.version import FORMAT
from ..scene.articulation import GUESS, articulated
from ..scene.joint_records import NO_JOINT, JointRecord, joint_document, joint_from, require_sound
from ..scene.model import Scene

_LEAF = re.compile(r"(.+) \(leaf \d+\)'*", re.DOTALL)


@dataclass(frozen=True)
class _StoredJoints:
    joints: Annotated[tuple[JointRecord, ...], Meta(max_length=MAX_SLOTS)] = ()


def joints_document(scene: Scene) -> dict[str, Any]:
    """Empty for a scene with none. A mere guess is left out, since reading it back would make it a fact."""
    joints = [
        joint_document(item, Frame.OBJECT) if item.joint else {"object_id": item.name, "kind": NO_JOINT}
        for item in scene.objects
        if item.is_fixed or (item.joint is not None and item.joint.source != GUESS)
    ]
    return {"joints": joints} if joints else {}


def read_joints(path: str | PathLike[str], scene: Scene) -> Scene:
    """The scene with the joints of a socket file. Read the file's slots with the scene that this returns."""
    document = read_json(Path(path))
    if not isinstance(document, dict):
        return scene
    with blaming(path):
        require_format(document, FORMAT)
        records = decode(_StoredJoints, document).joints
        scene = with_leaves(scene, (record.object_id for record in records))
        given = set()
        for index, record in enumerate(records):
            with within(f"joints[{index}]"):
                name = scene[scene.spelling_of(record.object_id)].name
                if name in given:
                    raise FieldError("object_id", f"gives {name!r} a second joint")
                given.add(name)
                scene = _corrected(scene, name, record)
    return scene


def with_leaves(scene: Scene, names: Iterable[str]) -> Scene:
    """The scene with those of some names cut from their joined meshes that are leaves, such as `Door (leaf 1)`."""
    leaves = (_LEAF.fullmatch(name) for name in names if scene.spelling_of(name) not in scene)
    hosts = [host for leaf in leaves if leaf and (host := scene.spelling_of(leaf[1])) in scene]
    return articulated(scene, hosts) if hosts else scene


def _corrected(scene: Scene, name: str, record: JointRecord) -> Scene:
    if record.kind == NO_JOINT:
        return scene.with_fixed(scene.family(name) if scene[name].mesh is None else [name])
    is_whole = None not in (record.kind, record.pivot, record.axis, record.range, record.riders)
    if scene[name].joint is None and not is_whole and (found := articulated(scene, [name]))[name].joint is not None:
        scene = found
    scene = with_leaves(scene, record.riders or ())
    joint = joint_from(record, scene)
    require_sound(joint)
    if circular := set(joint.riders) & set(scene.ancestors(name)):
        raise FieldError(
            "riders", f"names {min(circular)!r}, which {name!r} hangs from; give the joint to that instead"
        )
    return scene.with_joints({name: joint})
