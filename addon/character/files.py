"""Character files in, and baked files out. Each replaces the open file, so they serve the command line alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.base.drafts import draft_folder
from ...core.base.errors import FileError, SmartSocketsError, UnknownNameError
from ...core.base.frame_rate import FPS
from ...core.base.stepwise import finish
from ...core.body.character.armature import NO_ARMATURE
from ...core.body.character.character import Character, character_of, in_metres
from ...core.body.skeleton import Skeleton
from ...core.export.glb_animation import add_animation, inverse_or_identity
from ...core.plan.motion import Motion
from ..reading.file_readers import close_file, load_character_file
from ..storage.characters import character_in, is_part_of, stored_bones
from ..storage.properties import is_artists_rig
from ..storage.scene_settings import metres_per_unit
from . import channels, mannequin
from .casting import puppet_of_mannequin
from .puppet import Puppet
from .rig_reader import ReadRig, armature_of, meshes_of, scale_of

_NO_TAKE_NAME = "Take"


class Fitted(NamedTuple):
    """What a file's character is found to be. It holds none of Blender's data, and so outlives the open file."""

    character: Character
    factor: float
    """That brings it to metres."""
    warnings: tuple[str, ...]


class OpenCharacter(NamedTuple):
    rig: Object
    puppet: Puppet
    skeleton: Skeleton
    is_scaled_by_its_pose: bool = False
    fitted: Fitted | None = None

    @property
    def has_controls(self) -> bool:
        return self.fitted is not None and len(self.fitted.character.armature.names) < len(self.rig.data.bones)


class _Take(NamedTuple):
    name: str
    motion: Motion
    empties: Mapping[str, Floats]
    """The matrices of each, by the name that Blender gave it."""


def open_character(
    path: Path, template: Skeleton, bones: Mapping[str, str], fitted: Fitted | None = None, rig_name: str = ""
) -> OpenCharacter:
    """The file's character alone, in a scene whose unit is the metre. `fitted` is from an earlier, equal call."""
    close_file()
    load_character_file(path)
    context = bpy.context
    rig = _rig_in(context.scene, rig_name)
    chosen = stored_bones(rig) | dict(bones)
    to_metres = metres_per_unit(context.scene)
    _keep_only(rig)
    if fitted is None:
        armature = armature_of(context, rig, scale_of(context, rig, to_metres))
        factor, warnings = in_metres(armature, chosen)
        fitted = Fitted(character_of(armature.scaled(factor), template, chosen), factor, warnings)
    _resize(fitted.factor * to_metres)
    scale = scale_of(context, rig, metres_per_unit=1.0)
    character = fitted.character
    return OpenCharacter(
        rig=rig,
        puppet=Puppet.of(rig, ReadRig(character, scale)),
        skeleton=replace(character.skeleton, warnings=fitted.warnings + character.skeleton.warnings),
        is_scaled_by_its_pose=not np.allclose(scale, rig.matrix_world.to_scale(), rtol=1e-2),
        fitted=fitted,
    )


def open_mannequin(skeleton: Skeleton) -> OpenCharacter:
    close_file()
    rig = mannequin.new_rig_to_render(bpy.context, skeleton)
    return OpenCharacter(rig=rig, puppet=puppet_of_mannequin(rig, skeleton), skeleton=skeleton)


def write_take(character: OpenCharacter, motion: Motion, name: str, out: Path) -> None:
    """From time zero. Each object that moves is an empty of its name, to hang the real one from."""
    scene = bpy.context.scene
    frames = np.arange(len(motion))
    scene.render.fps = FPS
    scene.render.fps_base = 1.0
    scene.use_preview_range = False
    scene.frame_start = 0
    scene.frame_end = len(motion) - 1
    values = character.puppet.channels(motion.poses, 1.0, motion.fingers)
    made = [finish(channels.key(character.rig, name or _NO_TAKE_NAME, frames, values))]
    empties = {}
    for object_name, path in motion.objects.items():
        # The character's file may hold the room too. Its objects have left the scene, but keep their names.
        if (real := bpy.data.objects.get((object_name, None))) is not None and real.name not in scene.objects:
            real.name = f"Unused {object_name}"
        empty = bpy.data.objects.new(object_name, None)
        scene.collection.objects.link(empty)
        empties[empty.name] = path
        empty.rotation_mode = "QUATERNION"
        empty.matrix_basis = Matrix(path[0].tolist())
        values = channels.placement(empty, path)
        made += [empty, finish(channels.key(empty, f"{name} - {object_name}", frames, values))]
    scene.frame_set(0)
    try:
        with draft_folder(out) as draft:
            _WRITERS[out.suffix.lower()](character, _Take(name, motion, empties), draft / f"take{out.suffix.lower()}")
            (draft / f"take{out.suffix.lower()}").replace(out)
    except RuntimeError as error:
        raise FileError(out, f"Blender cannot write it: {str(error).strip().splitlines()[-1]}") from error
    bpy.data.batch_remove(made)


def _rig_in(scene: bpy.types.Scene, name: str) -> Object:
    """The one that is named or was picked, or else the one that moves the most skin. A metarig moves none."""
    rigs = [item for item in scene.objects if is_artists_rig(item)]
    if not rigs:
        raise SmartSocketsError(NO_ARMATURE)
    if name:
        if (named := next((rig for rig in rigs if rig.name == name), None)) is None:
            raise UnknownNameError("rig", name, [rig.name for rig in rigs])
        return named

    def skin_of(rig: Object) -> tuple[int, bool]:
        return sum(len(item.data.vertices) for item in meshes_of(bpy.context, rig)), rig.visible_get()

    return character_in(scene) or max(rigs, key=skin_of)


def _keep_only(rig: Object) -> None:
    """Whatever else the scene has goes, and so do the character's own animations."""
    scene = bpy.context.scene
    if (active := bpy.context.view_layer.objects.active) is not None and active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    own = {item for item in scene.objects if is_part_of(item, rig) and (item == rig or not item.hide_render)}
    for item in list(own):
        while (item := item.parent) is not None:
            own.add(item)
    for collection in list(scene.collection.children):
        scene.collection.children.unlink(collection)
    for item in list(scene.collection.objects):
        scene.collection.objects.unlink(item)
    for item in sorted(own, key=lambda item: item.name):
        scene.collection.objects.link(item)
        item.hide_viewport = False
    for block in (*own, *bpy.data.shape_keys):
        for track in list(block.animation_data.nla_tracks) if block.animation_data else ():
            block.animation_data.nla_tracks.remove(track)
    bpy.data.batch_remove([*bpy.data.actions, *(other for other in bpy.data.scenes if other != scene)])
    rig.data.pose_position = "POSE"
    bpy.context.view_layer.update()


def _resize(factor: float) -> None:
    scene = bpy.context.scene
    scene.unit_settings.scale_length = 1.0
    for item in scene.objects:
        if item.parent is None and factor != 1:
            item.matrix_basis = Matrix.Scale(factor, 4) @ item.matrix_basis
    bpy.context.view_layer.update()


def _write_glb(character: OpenCharacter, take: _Take, path: Path) -> None:
    """The rig is evaluated on its first frame alone, since one like Rigify's takes 20 ms a frame."""
    rig = character.rig
    rig_to_world = np.array(rig.matrix_world)
    onwards = character.puppet.moves_from_the_first(take.motion.poses, take.motion.fingers)
    still = np.broadcast_to(np.eye(4), (len(take.motion), 4, 4))
    bones = {}
    for bone in rig.pose.bones:
        written = bone.matrix if character.is_scaled_by_its_pose else bone.bone.matrix_local
        to_first = rig_to_world @ np.array(bone.matrix) @ inverse_or_identity(rig_to_world @ np.array(written))
        bones[bone.name] = onwards.get(bone.name, still) @ to_first
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_animations=False,
        export_current_frame=True,
        export_def_bones=character.has_controls,
        export_rest_position_armature=not character.is_scaled_by_its_pose,
    )
    add_animation(path, take.name, bones, {name: own @ np.linalg.pinv(own[0]) for name, own in take.empties.items()})


def _write_fbx(character: OpenCharacter, take: _Take, path: Path) -> None:
    bpy.context.scene.name = take.name  # which the exporter names its one animation after
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        add_leaf_bones=False,
        use_armature_deform_only=character.has_controls,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0.0,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_blend(character: OpenCharacter, take: _Take, path: Path) -> None:
    with suppress(RuntimeError):  # a texture that is missing stays so
        bpy.ops.file.pack_all()
    bpy.data.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True)


_WRITERS = {".glb": _write_glb, ".fbx": _write_fbx, ".blend": _write_blend}
