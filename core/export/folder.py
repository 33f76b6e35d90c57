"""One scene's output folder, which is written as a draft and then put in place."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from ..base.drafts import draft_folder
from ..base.errors import FileError
from ..base.files import FileNames, read_json, write_bytes, write_json
from ..base.ledger import Ledger, Origin, files_in, ledger_for
from ..base.set_aside import SET_ASIDE_FOLDER
from ..base.stepwise import Stepwise, finish
from ..base.version import FORMAT, VERSION
from ..body.catalogue import skeleton_of
from ..kimodo.bundle import bundle
from ..kimodo.names import CONSTRAINTS_FILE, MESH_LIST_FILE, META_FILE, PRIMITIVE_FILE
from ..physics.furniture import MESHES_FOLDER, Furniture, write_furniture_stepwise
from ..plan.plan import Plan
from ..reporting.names import OVERVIEW_FILE, REPORT_FILE, THUMBNAILS_FOLDER, thumbnail_name
from ..reporting.overview import overview_png
from ..reporting.thumbnail import thumbnail_webp
from ..results import SceneResult, SlotResult, scene_for
from ..settings import OTHER_TOOLS
from ..shot_plans import plans_of
from ..simulation.run import write_scenarios
from ..sockets.joint_file import joints_document
from ..sockets.socket_file import slots_document
from ..solver.margins import pose_margins
from .documents import mesh_list_document, primitive_document, report_entry
from .near_misses import CANDIDATES_FILE, near_misses_file
from .shot_files import SHOT_FOLDER, write_shot_files
from .updating import put_in_place

SOCKETS_FILE = "sockets.json"
_GENERATOR = "smart-sockets"

ClipWriter: TypeAlias = Callable[[Mapping[Path, Plan]], None]
"""It writes more files in the folder of each clip."""


def write_scene(
    result: SceneResult, folder: str | os.PathLike[str], *, stamp: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Write every file for a scene, and return its report, which holds `stamp` as its "inputs".

    An earlier export there is replaced. What was added to it or edited since is kept or set aside, and the returned
    report's warnings say which.
    """
    return finish(write_scene_stepwise(result, folder, stamp=stamp))


def write_scene_stepwise(
    result: SceneResult,
    folder: str | os.PathLike[str],
    *,
    stamp: Mapping[str, Any] | None = None,
    origin: Origin | None = None,
    add_to_clips: ClipWriter | None = None,
) -> Stepwise[dict[str, Any]]:
    """Closing it before its end leaves the folder as it was."""
    folder = Path(os.path.realpath(folder))
    earlier_export(folder)
    with draft_folder(folder) as draft:
        report = yield from _write_files(result, draft / "new", stamp, add_to_clips)
        notes = put_in_place(draft / "new", folder, earlier_export(folder), report=REPORT_FILE, origin=origin)
    return report | {"warnings": [*report["warnings"], *notes]}


def earlier_export(folder: Path) -> Ledger:
    """What an export wrote there. A folder that is not an export is refused, unless it is empty."""

    def listed_in_report() -> list[str] | None:
        report = read_json(folder / REPORT_FILE) if os.path.lexists(folder / REPORT_FILE) else None
        if isinstance(report, dict) and report.get("generator") == _GENERATOR and isinstance(report.get("files"), list):
            return [REPORT_FILE, *map(str, report["files"])]
        return None

    if (ledger := ledger_for(folder, _GENERATOR, listed_in_report)) is None:
        raise FileError(folder, "holds files that are not an earlier export; choose another output folder")
    return ledger


def _write_files(
    result: SceneResult, folder: Path, stamp: Mapping[str, Any] | None, add_to_clips: ClipWriter | None
) -> Stepwise[dict[str, Any]]:
    result = replace(result, scene=scene_for(result.scene, result.accepted))
    plans = plans_of(result)
    furniture = Furniture()
    if plans:
        props = list(dict.fromkeys(carry.object for plan in plans.values() for carry in plan.actor.carries))
        chairs = [name for plan in plans.values() for name in plan.moved_furniture]
        convex = result.settings.physics.convex
        furniture = yield from write_furniture_stepwise(result.scene, folder / MESHES_FOLDER, props, convex, chairs)
        write_json(folder / MESHES_FOLDER / MESH_LIST_FILE, mesh_list_document(furniture))
    names = FileNames(MESHES_FOLDER, THUMBNAILS_FOLDER, SET_ASIDE_FOLDER, SHOT_FOLDER)
    primitives = []
    clips = {}
    warnings = list(result.warnings)
    for slot_result in result.slots:
        primitives.append(report_entry(slot_result, result.scene))
        if slot_result.accepted:
            slot = slot_result.slot
            yield f"Writing {slot_result.id}"
            clip = folder / names.claim(slot_result.actor or f"{slot.action}_{slot.object}_{slot.name}")
            primitives[-1] |= yield from _write_clip(slot_result, plans[slot_result], furniture, clip)
            clips[clip] = plans[slot_result]
            slot_result.shed()
            for tool in OTHER_TOOLS:
                if getattr(result.settings.physics, tool):
                    from .convert import convert_clip  # with all that reads a clip back

                    yield f"Converting {slot.id}"
                    convert_clip(clip, tool, warn=warnings.append)
    shot = {"shot": write_shot_files(result, plans, furniture, folder)} if result.shot else {}
    if add_to_clips is not None:
        add_to_clips(clips)
    write_json(folder / SOCKETS_FILE, slots_document(result.proposals.slots) | joints_document(result.scene))
    write_bytes(folder / CANDIDATES_FILE, (yield from near_misses_file(result.slots, skeleton_of(result.settings))))
    yield from _write_pictures(result, folder)
    report = {
        "format": FORMAT,
        "generator": _GENERATOR,
        "version": VERSION,
        "scene": result.scene.name,
        **({} if stamp is None else {"inputs": dict(stamp)}),
        "warnings": list(dict.fromkeys(warnings)),
        "primitives": primitives,
        **shot,
        "objects_without_sockets": dict(result.proposals.refusals),
        "files": files_in(folder),
    }
    write_json(folder / REPORT_FILE, report)
    return report


def _write_pictures(result: SceneResult, folder: Path) -> Stepwise[None]:
    for index, slot_result in enumerate(result.slots):
        yield f"Drawing {slot_result.slot.id}"
        if thumbnail := thumbnail_webp(result.scene, slot_result):
            write_bytes(folder / thumbnail_name(index), thumbnail)
    write_bytes(folder / OVERVIEW_FILE, (yield from overview_png(result)))


def _write_clip(result: SlotResult, plan: Plan, furniture: Furniture, folder: Path) -> Stepwise[dict[str, Any]]:
    clip = bundle(plan)
    yield f"Writing {result.id}"
    expectations = write_scenarios(plan, furniture, folder)
    yield f"Writing {result.id}"
    write_json(folder / CONSTRAINTS_FILE, clip.constraints)
    write_json(folder / META_FILE, clip.meta)
    write_json(folder / PRIMITIVE_FILE, primitive_document(result, plan, clip, furniture, expectations))
    actor = plan.actor
    assert actor.skeleton is not None and result.best is not None
    return {
        "folder": folder.name,
        "key_frame": actor.tasks[-1].key_frame,
        "kimodo_to_world": actor.kimodo_to_world.tolist(),
        "skeleton": actor.skeleton.name,
        "margins": pose_margins(result.best.measured),
        **({"start_frame": actor.start_frame} if actor.name else {}),
    }
