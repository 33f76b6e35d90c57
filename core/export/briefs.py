"""A `Brief` from a clip's folder, a plain Kimodo folder, or an unwritten result, by the same documents."""

import json
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.arrays import Floats, unit, vec3
from ..base.coordinates import Y_UP_TO_Z_UP, Frame, transform_directions, transform_points
from ..base.errors import SmartSocketsError
from ..base.files import blaming, inside, read_json
from ..base.input_limits import MAX_FRAMES
from ..base.json_entry import Entry
from ..body.catalogue import load_skeleton
from ..body.skeleton import LIMBS, Skeleton
from ..kimodo.bundle import bundle
from ..kimodo.entries import GROUND, HEADING
from ..kimodo.folder import (
    CONSTRAINTS_FILE,
    META_FILE,
    PRIMITIVE_FILE,
    KimodoFolder,
    parse_kimodo_folder,
    read_kimodo_folder,
)
from ..physics.stl import read_stl
from ..plan.brief import Brief, KeyedPose, Route, Task, Touch
from ..results import SlotResult
from ..scene.model import Mesh, Scene, SceneObject
from ..schemas import KimodoType, ObjectSocket, Stage
from ..settings import Settings
from ..sockets.socket_file import AXES, parse_overrides
from .clip import ClipFolder
from .documents import primitive_document


def read_brief(path: str | os.PathLike[str]) -> Brief:
    """From a folder, or any file in it. A plain Kimodo folder stands at the origin, facing -Y."""
    folder = Path(path).parent if os.path.isfile(path) else Path(path)  # noqa: PTH113 (it never raises)
    if os.path.isfile(folder / META_FILE) and not os.path.lexists(folder / PRIMITIVE_FILE):  # noqa: PTH113
        if os.path.lexists(folder / CONSTRAINTS_FILE):
            kimodo = read_kimodo_folder(folder)
        else:  # prompts alone
            kimodo = parse_kimodo_folder([], read_json(folder / META_FILE), folder)
        with blaming(folder / META_FILE):
            return _plain(
                kimodo, folder.resolve().name, load_skeleton(kimodo.skeleton_name) if kimodo.skeleton_name else None
            )
    clip = ClipFolder.open(folder)
    kimodo = read_kimodo_folder(folder)
    with blaming(folder / PRIMITIVE_FILE):
        brief = _planned(kimodo, clip.document, clip.skeleton, clip.settings)
        return replace(brief, scene=_scene(clip, brief))


def brief_of(scene: Scene, result: SlotResult, settings: Settings) -> Brief:
    """The result must have a timeline."""
    assert result.binding is not None and result.timeline is not None and result.pose is not None
    clip = bundle(result.binding, result.timeline, result.pose, settings)
    kimodo = parse_kimodo_folder(list(clip.constraints), dict(clip.meta), Path(result.slot.id))
    document = Entry(json.loads(json.dumps(primitive_document(result, clip, settings, scene))))
    brief = _planned(replace(kimodo, kimodo_to_world=clip.kimodo_to_world), document, result.pose.skeleton, settings)
    return replace(brief, scene=scene)


def _plain(kimodo: KimodoFolder, name: str, skeleton: Skeleton | None) -> Brief:
    to_world = Y_UP_TO_Z_UP if kimodo.kimodo_to_world is None else kimodo.kimodo_to_world
    counts, prompts = kimodo.stage_frames, kimodo.meta.get("texts") or [kimodo.meta["text"]]
    if sum(counts) > MAX_FRAMES:
        raise SmartSocketsError(f"the clip has {sum(counts):,} frames, past the limit of {MAX_FRAMES:,}")
    stages = (Stage(f"stage {at + 1}", prompts[at], sum(counts[:at]), count) for at, count in enumerate(counts))
    poses = [
        KeyedPose(frame, entry.pose(row, skeleton).transformed(to_world), KimodoType(entry.type), entry.parts)
        for entry in kimodo.constraints
        for row, frame in enumerate(entry.frames)
        if entry.has_poses and skeleton is not None and frame < sum(counts)
    ]
    poses.sort(key=lambda key: key.frame)
    return Brief(name, to_world, tuple(stages), _route(kimodo, to_world), tuple(poses), skeleton)


def _route(kimodo: KimodoFolder, to_world: Floats) -> Route:
    keys: dict[int, Floats] = {}
    count = sum(kimodo.stage_frames)
    for entry in (entry for entry in kimodo.constraints if entry.type == KimodoType.ROOT_2D):
        headings = entry.arrays.get(HEADING, np.full((len(entry.frames), 2), np.nan))
        keys |= dict(zip(entry.frames, np.c_[entry.arrays[GROUND], headings], strict=True))
    frames = np.array(sorted(frame for frame in keys if frame < count), np.int64)
    x, z, cosine, sine = np.reshape([keys[frame] for frame in frames], (-1, 4)).T
    positions, fronts = np.c_[x, 0 * x, z], np.c_[sine, 0 * sine, cosine]
    return Route(frames, transform_points(to_world, positions), unit(transform_directions(to_world, fronts)))


def _planned(kimodo: KimodoFolder, document: Entry, skeleton: Skeleton, settings: Settings) -> Brief:
    if kimodo.skeleton_name not in (None, "smplx" if skeleton.name == "smpl" else skeleton.name):
        raise SmartSocketsError(f"it is for {skeleton.name}, but the constraints are for {kimodo.skeleton_name}")
    brief = _plain(kimodo, document.text("primitive_id"), skeleton)
    names = [stage.text("name") for stage in document.items("stages")]
    if len(names) != len(brief.stages):
        raise document.error("stages", f"has {len(names)} entries, but {META_FILE} has {len(brief.stages)} prompts")
    stages = tuple(replace(stage, name=name) for stage, name in zip(brief.stages, names, strict=True))
    tasks = tuple(_task(entry, brief.frame_count) for entry in (*document.items("earlier_actions"), document))
    paths = document.child("object_trajectory")
    objects = {name: paths.matrices(name, brief.frame_count) for name in paths.values}
    for task in tasks:
        if task.action == "pickup" and task.object not in objects:
            raise paths.error(task.object, "is missing")
    return replace(brief, stages=stages, settings=settings, tasks=tasks, objects=objects)


def _task(entry: Entry, frame_count: int) -> Task:
    def frame(holder: Entry, key: str) -> int:
        if holder.integer(key) >= frame_count:
            raise holder.error(key, f"is past the clip's {frame_count} frames")
        return holder.integer(key)

    stored, sockets = entry.child("object_sockets"), {}
    for name in stored.values:
        if "xyz" in (socket := stored.child(name)) and not name.endswith("_axis"):
            axis = stored.child(AXES.get(name, ""))
            front, radius = vec3(axis.point("xyz")) if "xyz" in axis else None, socket.number("radius", 0.0) or None
            sockets[name] = ObjectSocket(vec3(socket.point("xyz")), front, radius, Frame.WORLD)
    contacts = []
    for one in entry.items("contact_schedule"):
        if one.text("part") not in ("pelvis", "torso", *LIMBS):
            raise one.error("part", "is no part of the body that touches anything")
        contacts.append(
            Touch(one.text("part"), one.text("object") or None, frame(one, "first_frame"), frame(one, "last_frame"))
        )
    overrides, checks = parse_overrides(entry.child("slot").child("overrides")), entry.child("checks")
    limits = {**overrides.limits, **{key: checks.child(key).number("limit") for key in checks.values}}
    named = entry.text("action"), entry.text("object_id"), frame(entry, "key_frame")
    return Task(*named, sockets, tuple(contacts), limits, overrides.ignored_obstacles)


def _scene(clip: ClipFolder, brief: Brief) -> Scene:
    """Flat, but for what hangs from an object that the clip uses or ignores."""
    triangles: dict[str, list[Path]] = defaultdict(list)
    matrices, meshes = {}, {}
    for entry in clip.document.items("meshes"):
        path = inside(clip.path.resolve().parent, clip.path.resolve() / entry.text("file"), clip.path / PRIMITIVE_FILE)
        triangles[entry.text("object")].append(path)
        matrices[entry.text("object")] = entry.matrix("mesh_to_world")
    for files in map(tuple, triangles.values()):
        if files not in meshes:
            corners = np.concatenate([read_stl(file) for file in files]).reshape(-1, 3)
            meshes[files] = Mesh(corners, np.arange(len(corners)))
    families = clip.document.child("families")
    parents = {member: name for name in families.values for member in families.texts(name) if member != name}
    objects = {name: SceneObject(name, parent=parents.get(name)) for name in families.values}
    objects |= {
        name: SceneObject(name, meshes[tuple(files)], matrices[name], parents.get(name))
        for name, files in triangles.items()
    }
    return Scene(brief.name, tuple(objects.values()))
