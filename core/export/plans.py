"""A plan from a clip's folder, or from a plain Kimodo folder.

Keys and the prompts' lengths always come from Kimodo's two files, so that a user's edits to them count.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..base.codec import decode, require_format, within
from ..base.coordinates import Frame
from ..base.errors import FieldError, SmartSocketsError
from ..base.files import blaming, inside, read_json
from ..base.frame_rate import FPS
from ..base.input_limits import MAX_FRAMES
from ..base.skeleton_list import name_by_joint_count
from ..base.version import FORMAT
from ..body.catalogue import kimodo_skeleton_for, load_skeleton
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from ..interactions.catalogue import with_interaction
from ..interactions.own_files import own_interaction
from ..kimodo.actors import actor_of
from ..kimodo.folder import KimodoFolder, folder_named_by, parse_kimodo_folder, read_kimodo_folder
from ..kimodo.names import CONSTRAINTS_FILE, META_FILE, PRIMITIVE_FILE
from ..physics.mesh_files import read_stl
from ..plan.phase import Load, SolvedPhase
from ..plan.plan import Actor, Plan, Task
from ..plan.stage import PoseKey, Stage
from ..retarget.plans import keys_on
from ..scene.joint_records import joint_from
from ..scene.model import Mesh, Scene, SceneObject
from ..schemas import KeyframeTarget, ObjectSocket, Sockets
from ..sockets.overrides import parse_overrides
from ..sockets.socket_file import axis_names
from .clip import ClipFolder
from .clip_records import ActionRecord, ClipRecord, MeshList, MeshRecord, StageRecord, TargetRecord
from .format1 import plan_from_format1
from .stored_plan import PLAN_FORMAT, StoredPhase, StoredPlan, StoredStage

_ON_THE_ROUTE = 0.04  # a walk's last key is its spot, which the hips are not quite over


def read_plan(path: str | os.PathLike[str]) -> Plan:
    """From a folder, or any file in it. A plain Kimodo folder stands at the origin, facing -Y."""
    folder = folder_named_by(path)
    has_kimodo_file = any(os.path.lexists(folder / name) for name in (META_FILE, CONSTRAINTS_FILE))
    if has_kimodo_file and not os.path.lexists(folder / PRIMITIVE_FILE):
        return _plain(folder)
    return plan_in(ClipFolder.open(folder))


def plan_in(clip: ClipFolder, *, with_scene: bool = True) -> Plan:
    """Work on the clip's MJCF files does without the scene, and so reads none of a large room's meshes."""
    folder = clip.path
    kimodo = read_kimodo_folder(folder)
    with blaming(folder / PRIMITIVE_FILE):
        record = decode(ClipRecord, clip.document)
        actor = replace(_actor(kimodo, record, clip), name=record.actor, start_frame=record.start_frame)
        if record.start_frame > MAX_FRAMES:
            raise FieldError("start_frame", f"is past the limit of {MAX_FRAMES:,}")
        others = {name: np.array(path, float) for name, path in record.moved_by_others.items()}
        if short := next((name for name, path in others.items() if len(path) != actor.frame_count), None):
            raise FieldError(f"moved_by_others.{short}", f"is not {actor.frame_count} matrices, one a frame")
        objects = {name: np.array(path, float) for name, path in record.object_trajectory.items()}
        for name in (*objects, *(carry.object for carry in actor.carries)):
            if len(objects.get(name, ())) != actor.frame_count:
                fault = f"is not {actor.frame_count} matrices, one a frame" if name in objects else "is missing"
                raise FieldError(f"object_trajectory.{name}", fault)
        scene = _scene(record, clip.path) if with_scene else None
    return Plan(
        name=record.primitive_id,
        actors=(actor,),
        settings=clip.settings,
        scene=scene,
        objects=objects,
        moved_by_others=others,
    )


def _plain(folder: Path) -> Plan:
    if os.path.lexists(folder / CONSTRAINTS_FILE):
        kimodo = read_kimodo_folder(folder)
    else:  # prompts alone
        kimodo = parse_kimodo_folder([], read_json(folder / META_FILE), folder)
    with blaming(folder / META_FILE):
        skeleton = load_skeleton(kimodo.skeleton_name) if kimodo.skeleton_name else None
        return Plan(name=folder.resolve().name, actors=(actor_of(kimodo, skeleton),))


def _actor(kimodo: KimodoFolder, record: ClipRecord, clip: ClipFolder) -> Actor:
    skeleton = clip.skeleton
    if kimodo.skeleton_name not in (None, name_by_joint_count(skeleton.exported or len(skeleton.joints))):
        raise SmartSocketsError(f"it is for {skeleton.name}, but the constraints are for {kimodo.skeleton_name}")
    actor = actor_of(kimodo, kimodo_skeleton_for(skeleton))
    if len(record.stages) != len(actor.stages):
        raise FieldError("stages", f"has {len(record.stages)} entries, but {META_FILE} has {len(actor.stages)} prompts")
    if any(action.key_frame >= actor.frame_count for action in record.actions):
        raise FieldError("key_frame", f"is past the clip's {actor.frame_count} frames")
    stages = tuple(replace(stage, name=named.name) for stage, named in zip(actor.stages, record.stages, strict=True))
    actor = replace(actor, stages=stages)
    stored = plan_from_format1(record.actions, stages) if record.plan is None else _stored_plan(record)
    if stored.stages is not None:
        actor = replace(actor, stages=_own_stages(stored.stages, record.stages, stages))
    is_unedited = stored.keys_digest == kimodo.keys_digest
    if is_unedited and stored.route is not None:
        actor = replace(actor, route=stored.route.route(actor.kimodo_to_world, actor.frame_count))
    if skeleton.is_character:
        actor = replace(actor, skeleton=skeleton, keys=_own_keys(actor, record, stored, skeleton, is_unedited))
    return _with_tasks(actor, record, stored, is_unedited)


def _own_stages(
    stored: Sequence[StoredStage], written: Sequence[StageRecord], prompts: Sequence[Stage]
) -> tuple[Stage, ...]:
    """Where the user has made a prompt longer or shorter than it was `written`, the stages in it follow."""
    ends_then = np.cumsum([0, *(one.frame_count for one in written)])
    own_ends = np.cumsum([0, *(one.frame_count for one in stored)])
    if own_ends[-1] != ends_then[-1]:
        raise FieldError("plan.stages", f"have {own_ends[-1]} frames, but the clip's stages have {ends_then[-1]}")
    firsts = np.interp(own_ends, ends_then, [0, *(one.last_frame + 1 for one in prompts)]).round().astype(int).tolist()
    if empty := next((one for one, count in zip(stored, np.diff(firsts), strict=True) if count < 1), None):
        raise FieldError("plan.stages", f"has no frame left for {empty.name!r}")
    return tuple(
        Stage(name=one.name, prompt=one.prompt, first_frame=first, frame_count=end - first)
        for one, (first, end) in zip(stored, pairwise(firsts), strict=True)
    )


def _own_keys(
    actor: Actor, record: ClipRecord, stored: StoredPlan, character: Skeleton, is_unedited: bool
) -> tuple[PoseKey, ...]:
    """As they were solved or, once the user has edited Kimodo's, those retargeted."""
    if not is_unedited or stored.own_keys is None:
        return keys_on(character, _with_tasks(actor, record, stored, is_unedited=False))
    frames = sorted({key.frame for key in actor.keys})
    poses = stored.own_keys.poses(character, actor.kimodo_to_world)
    if len(poses) != len(frames):
        raise FieldError("plan.own_keys", f"must have a pose for each of the {len(frames)} frames with a key")
    return tuple(key._replace(pose=poses[frames.index(key.frame)]) for key in actor.keys)


def _with_tasks(actor: Actor, record: ClipRecord, stored: StoredPlan, is_unedited: bool) -> Actor:
    tasks = (
        _task(action, tuple(_phase(phase, actor, is_unedited) for phase in phases))
        for action, phases in zip(record.actions, stored.phases, strict=True)
    )
    return replace(actor, tasks=tuple(tasks))


def _stored_plan(record: ClipRecord) -> StoredPlan:
    with within("plan"):
        require_format(record.plan, PLAN_FORMAT)
        stored = decode(StoredPlan, record.plan)
        if len(stored.phases) != len(record.actions) or any(all(one.leads_in for one in own) for own in stored.phases):
            raise FieldError("phases", f"must list some for each of the clip's {len(record.actions)} actions")
        stage_count = len(record.stages if stored.stages is None else stored.stages)
        if any(phase.stage >= stage_count for phases in stored.phases for phase in phases):
            raise FieldError("phases", f"names a stage past the clip's {stage_count}")
    return stored


def _phase(stored: StoredPhase, actor: Actor, has_its_track: bool) -> SolvedPhase:
    """Its pose is the stage's last key, which may be held from an earlier frame. One that leads in has its track's."""
    assert actor.skeleton is not None
    stage = actor.stages[stored.stage]
    keys = [key for key in actor.keys if stage.first_frame <= key.frame <= stage.last_frame]
    key = next((key for key in keys if key.pose.is_near(keys[-1].pose)), None)
    key_frame = stage.last_frame if key is None or stored.leads_in else key.frame
    pose = None if key is None else key.pose
    track = stored.track.poses(actor.skeleton, actor.kimodo_to_world) if stored.track else None
    if track is not None and not has_its_track and not (stored.leads_in and _meets_the_keys(track, stage, actor)):
        track = None
    if track is not None and stored.leads_in:
        pose = track[-1]
    if track is not None and len(track) != key_frame - stage.first_frame + 2:
        raise FieldError("plan", f"has a track for {stored.name!r} that does not end on its key")
    return SolvedPhase(
        name=stored.name,
        prompt=stage.prompt,
        seconds=stage.frame_count / FPS,
        pose=pose,
        contacts=stored.contacts,
        floor=float(actor.kimodo_to_world[2, 3]) + stored.floor,
        way=stored.way,
        object_motion=stored.object_motion,
        load=None if stored.load is None else Load(stored.load.object, stored.load.hands, stored.load.mass),
        track=track,
        leads_in=stored.leads_in,
        first_frame=stage.first_frame,
        key_frame=key_frame,
        last_frame=stage.last_frame,
    )


def _meets_the_keys(track: Poses, stage: Stage, actor: Actor) -> bool:
    """Whether an edit of Kimodo's files has left one stage as it was. The track begins a frame before it."""
    first = stage.first_frame - 1
    if len(track) != stage.frame_count + 1:
        return False
    is_own = (first <= actor.route.frames) & (actor.route.frames <= stage.last_frame)
    misses = track.root_positions[actor.route.frames[is_own] - first, :2] - actor.route.positions[is_own, :2]
    keys = (key for key in actor.keys if first <= key.frame <= stage.last_frame)
    return bool(np.abs(misses).max(initial=0) < _ON_THE_ROUTE) and all(
        key.pose.is_near(track[key.frame - first]) for key in keys
    )


def _task(action: ActionRecord, phases: tuple[SolvedPhase, ...]) -> Task:
    with within("slot"):
        overrides = parse_overrides(action.slot.overrides)
    with within("interaction"):
        own = None if action.interaction is None else own_interaction(action.interaction)
    with with_interaction(own):
        sockets = _sockets(action)
    return Task(
        slot_id=action.primitive_id,
        object=action.object_id,
        sockets=sockets,
        targets={name: _target(target) for name, target in action.keyframe_targets.items()},
        phases=phases,
        limits={**overrides.limits, **{key: check.limit for key, check in action.checks.items()}},
        own_limits=overrides.limits,
        ignored_obstacles=overrides.ignored_obstacles,
        style=action.style,
        own_interaction=own,
    )


def _sockets(action: ActionRecord) -> Sockets:
    records = action.object_sockets
    axes = axis_names()
    sockets = {}
    for name, record in records.items():
        if record.xyz is not None and not name.endswith("_axis"):
            axis = records.get(axes.get(name, ""))
            sockets[name] = ObjectSocket(record.xyz, axis.xyz if axis else None, record.radius or None, Frame.WORLD)
    return sockets


def _target(record: TargetRecord) -> KeyframeTarget:
    heading = None if record.heading_xy is None else (*record.heading_xy, 0.0)
    return KeyframeTarget(record.joint_name, record.xyz, record.kimodo_type, heading)


def _mesh_files(record: ClipRecord, folder: Path) -> list[tuple[MeshRecord, Path]]:
    """The whole scene's, in its order. The clip's own word on an object overrules the scene's list."""

    def located(meshes: Sequence[MeshRecord], named_in: Path) -> dict[str, list[tuple[MeshRecord, Path]]]:
        paths = {file: inside(folder.parent, named_in.parent / file, named_in) for file in {one.file for one in meshes}}
        by_object = defaultdict(list)
        for mesh in meshes:
            by_object[mesh.object].append((mesh, paths[mesh.file]))
        return by_object

    by_object = located(record.meshes, folder / PRIMITIVE_FILE)
    if record.scene_meshes:
        path = inside(folder.parent, folder / record.scene_meshes, folder / PRIMITIVE_FILE)
        with blaming(path):
            require_format(document := read_json(path), FORMAT)
            by_object = located(decode(MeshList, document).meshes, path) | by_object
    return [entry for entries in by_object.values() for entry in entries]


def _scene(record: ClipRecord, folder: Path) -> Scene:
    """Flat, but for what hangs from an object that the clip uses or ignores, or that is on a joint."""
    files_by_object: dict[str, list[Path]] = defaultdict(list)
    matrices = {}
    for mesh, path in _mesh_files(record, folder.resolve()):
        files_by_object[mesh.object].append(path)
        matrices[mesh.object] = np.array(mesh.mesh_to_world, float)
    meshes = {}
    for files in dict.fromkeys(map(tuple, files_by_object.values())):
        corners = np.concatenate([read_stl(file) for file in files]).reshape(-1, 3)
        meshes[files] = Mesh(corners, np.arange(len(corners)))
    families = sorted(record.families.items(), key=lambda family: -len(family[1]))  # so the nearest parent wins
    parents = {member: name for name, members in families for member in members if member != name}
    on_joints = [name for joint in record.joints for name in (joint.object_id, *(joint.riders or ()))]
    objects = {name: SceneObject(name, parent=parents.get(name)) for name in (*record.families, *on_joints)}
    for name, own in files_by_object.items():
        objects[name] = SceneObject(name, meshes[tuple(own)], matrices[name], parents.get(name))
    scene = Scene(record.primitive_id, tuple(objects.values()))
    with within("joints"):
        return scene.with_joints({joint.object_id: joint_from(joint, scene) for joint in record.joints})
