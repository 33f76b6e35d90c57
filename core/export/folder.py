"""One scene's output folder, which appears whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.drafts import SET_ASIDE, draft_folder
from ..base.errors import FileError
from ..base.files import FileNames, read_json, write_bytes, write_json
from ..base.stepwise import Stepwise, finish
from ..base.version import FORMAT, VERSION
from ..body.catalogue import skeleton_of
from ..kimodo.bundle import bundle
from ..physics.furniture import Furniture, write_furniture_stepwise
from ..plan.plan import Plan
from ..reporting.names import OVERVIEW_FILE, REPORT_FILE, THUMBNAILS_FOLDER, thumbnail_name
from ..reporting.overview import overview_png
from ..reporting.thumbnail import thumbnail_webp
from ..results import SceneResult, SlotResult, plan_of
from ..settings import OTHER_TOOLS
from ..simulation.run import write_scenarios
from ..sockets.socket_file import slots_document
from .convert import convert_clip
from .documents import primitive_document, report_entry
from .near_misses import CANDIDATES_FILE, near_misses_file

SOCKETS_FILE = "sockets.json"
_GENERATOR = "smart-sockets"


def write_scene(
    result: SceneResult, folder: str | os.PathLike[str], *, stamp: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Write every file for a scene, and return its report, which holds `stamp` as its "inputs".

    An earlier export there is replaced. Files that were added to it since, such as Kimodo's motions, are kept.
    """
    return finish(write_scene_stepwise(result, folder, stamp=stamp))


def write_scene_stepwise(
    result: SceneResult, folder: str | os.PathLike[str], *, stamp: Mapping[str, Any] | None = None
) -> Stepwise[dict[str, Any]]:
    """Closing it before its end leaves the folder as it was."""
    folder = Path(os.path.realpath(folder))
    added = files_added_to(folder)
    with draft_folder(folder) as draft:
        fresh = draft / "new"
        old = draft / SET_ASIDE
        report = yield from _write_files(result, fresh, stamp)
        for name in added:
            if os.path.lexists(fresh / name):
                raise FileError(folder / name, "was not written by an export, and would be overwritten; move it")
            (fresh / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, fresh / name, follow_symlinks=False)
        if folder.exists():
            folder.rename(old)
        try:
            fresh.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
    return report


def files_added_to(folder: Path) -> list[str]:
    """What a folder holds besides its export. A folder that is not an export is refused, unless it is empty."""
    try:
        if not folder.exists() or not any(folder.iterdir()):
            return []
        present = _files_in(folder)
    except OSError as error:
        raise FileError(folder, f"cannot be used as the output folder ({error.strerror})") from error
    report = read_json(folder / REPORT_FILE) if REPORT_FILE in present else None
    if not (
        isinstance(report, dict) and report.get("generator") == _GENERATOR and isinstance(report.get("files"), list)
    ):
        raise FileError(folder, "holds files that are not an earlier export; choose another output folder")
    ours = {REPORT_FILE, *map(str, report["files"])}
    return [name for name in present if name not in ours]


def _files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _write_files(result: SceneResult, folder: Path, stamp: Mapping[str, Any] | None) -> Stepwise[dict[str, Any]]:
    plans = {accepted: plan_of(result.scene, accepted, result.settings) for accepted in result.accepted}
    furniture = Furniture()
    if plans:
        props = list(dict.fromkeys(carry.object for plan in plans.values() for carry in plan.actor.carries))
        chairs = [name for plan in plans.values() for name in plan.moved_furniture]
        convex = result.settings.physics.convex
        furniture = yield from write_furniture_stepwise(result.scene, folder / "meshes", props, convex, chairs)
    names = FileNames("meshes", THUMBNAILS_FOLDER)
    primitives = []
    for slot_result in result.slots:
        primitives.append(report_entry(slot_result, result.scene))
        if slot_result.accepted:
            slot = slot_result.slot
            yield f"Writing {slot.id}"
            clip = folder / names.claim(f"{slot.action}_{slot.object}_{slot.name}")
            primitives[-1] |= _write_clip(slot_result, plans[slot_result], furniture, clip)
            for tool in OTHER_TOOLS:
                if getattr(result.settings.physics, tool):
                    yield f"Converting {slot.id}"
                    convert_clip(clip, tool)
    write_json(folder / SOCKETS_FILE, slots_document(result.proposals.slots))
    write_bytes(folder / CANDIDATES_FILE, near_misses_file(result.slots, skeleton_of(result.settings)))
    yield from _write_pictures(result, folder)
    report = {
        "format": FORMAT,
        "generator": _GENERATOR,
        "version": VERSION,
        "scene": result.scene.name,
        **({} if stamp is None else {"inputs": dict(stamp)}),
        "warnings": list(result.warnings),
        "primitives": primitives,
        "objects_without_sockets": dict(result.proposals.refusals),
        "files": _files_in(folder),
    }
    write_json(folder / REPORT_FILE, report)
    return report


def _write_pictures(result: SceneResult, folder: Path) -> Stepwise[None]:
    for index, slot_result in enumerate(result.slots):
        yield f"Drawing {slot_result.slot.id}"
        if thumbnail := thumbnail_webp(result.scene, slot_result):
            write_bytes(folder / thumbnail_name(index), thumbnail)
    yield "Drawing the overview"
    write_bytes(folder / OVERVIEW_FILE, overview_png(result))


def _write_clip(result: SlotResult, plan: Plan, furniture: Furniture, folder: Path) -> dict[str, Any]:
    assert plan.scene is not None
    clip = bundle(plan)
    expectations = write_scenarios(plan, furniture, folder)
    write_json(folder / "constraints.json", clip.constraints)
    write_json(folder / "meta.json", clip.meta)
    write_json(
        folder / "primitive_constraints.json",
        primitive_document(result, plan, clip, furniture.meshes_in(plan.scene), expectations),
    )
    actor = plan.actor
    return {
        "folder": folder.name,
        "key_frame": actor.tasks[-1].key_frame,
        "kimodo_to_world": actor.kimodo_to_world.tolist(),
    }
