"""Variants of an existing Kimodo clip that differ only in how the person is seated.

A is the clip as it came. B has a solved last pose. C is B without `root3d`. D is C with a pose halfway down.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import Y_UP_TO_Z_UP, front_at, inverted, stance_to_world, transform_points
from ..base.drafts import draft_folder
from ..base.errors import FileError, SmartSocketsError, UnknownNameError
from ..base.files import read_json, write_json
from ..base.frame_rate import FPS
from ..base.ledger import Ledger, ledger_for
from ..base.version import FORMAT, VERSION
from ..body.catalogue import skeleton_of
from ..body.pose import Pose
from ..export.updating import put_in_place
from ..interactions.catalogue import sitting_interaction
from ..kimodo.bundle import SEATED_EFFECTORS
from ..kimodo.entries import Constraint, without_frames
from ..kimodo.folder import KimodoFolder, write_kimodo_folder
from ..kimodo.names import CONSTRAINTS_FILE, META_FILE, PRIMITIVE_FILE
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import KimodoType, Slot
from ..settings import Settings
from .scene import plan_scene

REPORT_FILE = "variants.json"
_GENERATOR = "smart-sockets variants"
_STYLES = (KimodoType.FULL_BODY, KimodoType.END_EFFECTOR)
_POSE_TYPES = frozenset(KimodoType) - {KimodoType.ROOT_2D}
_NAMES = ("A_original", *(f"{letter}_{style}" for letter in "ABCD" for style in _STYLES))
_FAR = 0.3
PLACEMENTS = {
    "origin": "by the origin that was given",
    "file": f"by kimodo_to_world in {PRIMITIVE_FILE}",
    "last_pose": "by putting its last pose on the seat, with the same hips and heading",
}


class ClipOrigin(NamedTuple):
    """Where a clip starts in the world, and the way that it faces in radians from +X, anticlockwise from above."""

    x: float
    y: float
    yaw: float


@dataclass(frozen=True, eq=False)
class Variants:
    """`clips` are by folder name, such as `B_fullbody`. There are none if no slot was accepted."""

    slots: tuple[SlotResult, ...]
    warnings: tuple[str, ...]
    clips: Mapping[str, KimodoFolder] = field(default_factory=dict)
    chosen: SlotResult | None = None
    placement: str = ""
    """One of `PLACEMENTS`."""
    key_frame: int = 0
    hips_moved: float = 0.0


def plan_variants(
    clip: KimodoFolder,
    scene: Scene,
    object_name: str,
    settings: Settings | None = None,
    *,
    origin: ClipOrigin | None = None,
    slot_name: str | None = None,
    slots: Sequence[Slot] = (),
) -> Variants:
    """Seat the clip's skeleton on the object's accepted slot that is nearest to the clip's last pose."""
    last = last_pose(clip)
    settings = settings or scene.settings
    settings = replace(settings, skeleton=str(clip.skeleton_name), sit=replace(settings.sit, mid_key=True))
    settings = replace(settings, chairs="fixed", doors="fixed")  # the clip keeps its own path, which moves nothing
    settings = replace(settings, character=None, character_body="")  # and its own body
    result = plan_scene(scene, settings, action=sitting_interaction().name, object_name=object_name, slots=slots)
    results = tuple(one for one in result.slots if slot_name in (None, one.slot.name))
    if slot_name is not None and not results:
        raise UnknownNameError(f"slot of {object_name}", slot_name, [one.slot.name for one in result.slots])
    old = last.pose(0, skeleton_of(settings))
    placement = "origin" if origin else "last_pose" if clip.kimodo_to_world is None else "file"
    choices = [(one, _placed(clip, old, one, origin)) for one in results if one.accepted]
    if not choices:
        return Variants(results, result.warnings)
    # Rounded, so that the first slot wins when the clip is put on each in turn.
    chosen, kimodo_to_world = min(choices, key=lambda choice: round(_hips_apart(old, *choice), 6))
    assert chosen.pose is not None and chosen.timeline is not None

    warnings = list(result.warnings)
    moved = _hips_apart(old, chosen, kimodo_to_world)
    if moved > _FAR:
        warnings.append(f"the seat is {moved:.2f} m from the clip's last pose, but the root path is kept as it was")
    world_to_kimodo = inverted(kimodo_to_world)
    frame = last.frames[0]
    seated = last.with_pose(0, chosen.pose.transformed(world_to_kimodo))
    middle = None
    lowering = next(phase for phase in chosen.timeline.phases if phase.is_seated)
    if clip.is_meta_assumed:
        clip = replace(clip, meta={**clip.meta, "text": lowering.prompt})
    halfway = [key.pose for key in lowering.pose_keys if key.frame < lowering.key_frame]
    if not halfway:
        warnings.append("D is left out, since no pose halfway down is clear of the furniture")
    elif (middle_frame := _middle_frame(clip, frame, settings)) == frame:
        warnings.append("D is left out, since the last pose's prompt has no frames before it")
    else:
        middle = replace(last.with_pose(0, halfway[0].transformed(world_to_kimodo)), frames=(middle_frame,))

    clips = _clips(replace(clip, kimodo_to_world=kimodo_to_world), last, seated, middle)
    for warning in dict.fromkeys(warning for one in clips.values() for warning in one.warnings):
        letters = dict.fromkeys(name[0] for name, one in clips.items() if warning in one.warnings)
        warnings.append(f"{', '.join(letters)}: {warning}")
    return Variants(
        slots=results,
        warnings=tuple(warnings),
        clips=clips,
        chosen=chosen,
        placement=placement,
        key_frame=frame,
        hips_moved=moved,
    )


def last_pose(clip: KimodoFolder) -> Constraint:
    """An entry with that one row. Of several on a frame Kimodo uses the last, and it drops those past the end."""
    count = sum(clip.stage_frames)
    keys = [
        (frame, index, row)
        for index, entry in enumerate(clip.constraints)
        for row, frame in enumerate(entry.frames)
        if entry.has_poses and frame < count
    ]
    if not keys:
        raise SmartSocketsError(f"the clip has no pose in its {count} frames, so there is no seated pose to replace")
    _, index, row = max(keys)
    return clip.constraints[index].rows([row])


def write_variants(variants: Variants, out: str | os.PathLike[str]) -> list[str]:
    """A folder for each, and `variants.json`. Returns what became of the user's work in an earlier run's folders."""
    out = Path(os.path.realpath(out))
    earlier_variants(out)
    assert variants.chosen is not None
    kimodo_to_world = next(iter(variants.clips.values())).kimodo_to_world
    report = {
        "format": FORMAT,
        "generator": _GENERATOR,
        "version": VERSION,
        "slot": variants.chosen.slot.id,
        "placement": variants.placement,
        "kimodo_to_world": np.asarray(kimodo_to_world).tolist(),
        "key_frame": variants.key_frame,
        "hips_moved": variants.hips_moved,
        "variants": list(variants.clips),
        "warnings": list(variants.warnings),
    }
    with draft_folder(out) as draft:
        for name, clip in variants.clips.items():
            write_kimodo_folder(clip, draft / name, root3d=True)
        write_json(draft / REPORT_FILE, report)
        return put_in_place(draft, out, earlier_variants(out), report=REPORT_FILE)


def earlier_variants(out: Path) -> Ledger:
    """What an earlier run wrote there. The folder must be new, empty or such a run's."""

    def listed_in_report() -> list[str] | None:
        report = read_json(out / REPORT_FILE) if (out / REPORT_FILE).exists() else None
        if not isinstance(report, dict) or report.get("generator") != _GENERATOR:
            return None
        return [REPORT_FILE, *(f"{name}/{file}" for name in _NAMES for file in (META_FILE, CONSTRAINTS_FILE))]

    if (ledger := ledger_for(out, _GENERATOR, listed_in_report)) is None:
        raise FileError(out, "holds files that are not earlier variants; choose another output folder")
    return ledger


def _placed(clip: KimodoFolder, old_kimodo: Pose, result: SlotResult, origin: ClipOrigin | None) -> Floats:
    """`kimodo_to_world`, if the clip is to end on this slot."""
    assert result.pose is not None and result.timeline is not None
    floor = result.timeline.root_keys[-1].position[2]
    if origin is not None:
        return stance_to_world((origin.x, origin.y, floor), front_at(origin.yaw))
    if clip.kimodo_to_world is not None:
        return clip.kimodo_to_world
    old = old_kimodo.transformed(Y_UP_TO_Z_UP)
    under_old = stance_to_world((*old.root_position[:2], 0.0), old.front)
    return (
        stance_to_world((*result.pose.root_position[:2], floor), result.pose.front) @ inverted(under_old) @ Y_UP_TO_Z_UP
    )


def _hips_apart(old_kimodo: Pose, result: SlotResult, kimodo_to_world: Floats) -> float:
    """Seen from above."""
    assert result.pose is not None
    apart = transform_points(kimodo_to_world, old_kimodo.root_position) - result.pose.root_position
    return float(np.hypot(*apart[:2]))


def _middle_frame(clip: KimodoFolder, key_frame: int, settings: Settings) -> int:
    """Halfway through the last pose's prompt, which may hold a walk too, so no earlier than sitting down takes."""
    first = max(start for start in accumulate(clip.stage_frames, initial=0) if start <= key_frame)
    return key_frame - min(key_frame - first, round(settings.timing.sit_time * FPS)) // 2


def _clips(
    clip: KimodoFolder, last: Constraint, seated: Constraint, middle: Constraint | None
) -> dict[str, KimodoFolder]:
    final = [entry for entry in clip.constraints if entry.has_poses and last.frames[0] in entry.frames]
    # The input's own joint names are kept, so that B differs from A in nothing but the pose.
    own = [name for entry in final if entry.type == KimodoType.END_EFFECTOR for name in entry.others["joint_names"]]
    names = list(dict.fromkeys(own or SEATED_EFFECTORS))
    clips = {}
    for style in _STYLES:
        as_it_came = all(entry.type == style for entry in final)
        clips[f"A_{style}"] = clip if as_it_came else _with(clip, last, style, names)
        clips[f"B_{style}"] = _with(clip, seated, style, names)
        clips[f"C_{style}"] = native = clips[f"B_{style}"].without_root3d()
        if middle is not None:
            clips[f"D_{style}"] = _with(native, middle, style, names)
    if not any(one is clip for one in clips.values()):
        clips["A_original"] = clip
    return {name: clips[name] for name in _NAMES if name in clips}


def _with(clip: KimodoFolder, key: Constraint, style: KimodoType, joint_names: list[str]) -> KimodoFolder:
    """The key replaces any pose on its frame, and comes last so that it wins over a root key there."""
    others = {name: value for name, value in key.others.items() if name != "joint_names"}
    if style is KimodoType.END_EFFECTOR:
        others["joint_names"] = joint_names
    entry = replace(key, type=str(style), others=others)
    return replace(clip, constraints=(*without_frames(clip.constraints, key.frames, _POSE_TYPES), entry))
