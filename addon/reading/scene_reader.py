"""The open Blender scene as plain data: evaluated meshes in metres, with the sockets and settings that it stores."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ...core.body.catalogue import body_as_text, load_skeleton
from ...core.scene.model import Scene, SceneObject
from ...core.schemas import Slot
from ...core.settings import Settings
from ..character.rig_reader import ReadRig, RigReader
from ..storage.annotations import read_annotations, read_rooms
from ..storage.characters import cast_in, character_in
from ..storage.object_key import Key
from ..storage.scene_settings import metres_per_unit, read_settings
from ..storage.socket_empties import SocketEmpties
from ..storage.socket_overrides import overrides_in, read_override
from ..storage.stored_slots import DamagedSocketsError, missing_actions, read_slots
from .joint_reader import JointReader
from .mesh_cache import MeshCache
from .scene_walk import SceneWalk, WalkedObject
from .shot_reader import ShotReader

_ROUNDING = 1e-4  # of a matrix that was worked out from single precision


@dataclass(frozen=True, eq=False)
class Reading:
    """`geometry` is `scene` without slots or settings, and stays the same object for as long as nothing moves.

    `homes` has the Blender object that stores each scene object's sockets, and `names` the way back for real objects.
    `damaged` are the homes whose sockets cannot be read, and are left out. `character` is the picked rig.
    """

    scene: Scene
    geometry: Scene
    homes: dict[str, Key]
    names: dict[Key, str]
    metres_per_unit: float
    damaged: frozenset[Key]
    character: ReadRig | None = None
    cast: Mapping[str, ReadRig] = field(default_factory=dict)
    """The actors' characters, by the actors' names."""
    actor_faults: Mapping[str, str] = field(default_factory=dict)
    """Why each of some actors is left out of the shot."""
    overridden: frozenset[str] = frozenset()
    """The objects whose sockets are the shot's own."""

    @property
    def settings(self) -> Settings:
        """They are built once for a reading, and whoever needs them is handed these."""
        return self.scene.settings


def scene_from_blender(context: Context | None = None) -> Scene:
    """The open scene, ready for `plan_scene`. The extension must be enabled, or `register()` called."""
    return SceneReader().read(context or bpy.context).scene


def _missing_warning(action: str) -> str:
    return (
        f"The sockets of {action!r} are kept but not used, since no interaction has that name. "
        "Name the folder with its file in the preferences, or with --interactions."
    )


class SceneReader:
    """Keeps meshes between readings, so that their search trees are built once."""

    def __init__(self) -> None:
        self._meshes = MeshCache()
        self._rigs = RigReader()
        self._joints = JointReader()
        self._shots = ShotReader()
        self._bare = Scene("", ())
        self._annotations: dict[str, dict[str, Any]] = {}
        self._were_put_back: set[str] = set()

    def has_fitted_characters(self, context: Context) -> bool:
        """Fitting one takes a while, so the window asks until this is true, and only then reads."""
        rig = character_in(context.scene)
        if rig is None and not any(cast_in(context.scene)):
            return True
        scale = metres_per_unit(context.scene)
        settings = read_settings(context.scene)
        if rig is not None and not self._rigs.is_fitted(context, rig, load_skeleton(settings.skeleton), scale):
            return False
        return self._shots.is_fitted(context, settings, scale)

    def read(self, context: Context, changed: Collection[int] | None = None) -> Reading:
        """`changed` has the `session_uid` of each object whose mesh may differ from last time. None stands for all."""
        scale = metres_per_unit(context.scene)
        settings = read_settings(context.scene)
        character = None
        if (rig := character_in(context.scene)) is not None:
            character = self._rigs.read(context, rig, load_skeleton(settings.skeleton), scale)
            body = body_as_text(character.character.skeleton)
            settings = replace(settings, character=None, bones={}, character_body=body)
        meshes = MeshCache(self._meshes, changed)
        walk = SceneWalk(context, meshes)
        self._meshes = meshes
        found = [walk.found[name] for name in sorted(walk.found)]
        annotations = {name: read_annotations(home, walk.names) for name, home in walk.annotated.items()}
        objects = tuple(self._object(entry, scale, annotations.get(entry.name, {})) for entry in found)
        self._annotations = annotations
        if objects != self._bare.objects:
            self._bare = Scene("", objects)
            if walk.annotated:
                self._bare = replace(self._bare, rooms=read_rooms(self._bare, walk.annotated))
        geometry = self._joints.with_joints(self._bare, walk, context.evaluated_depsgraph_get(), scale)
        homes = {entry.name: entry.home for entry in found if entry.home is not None}
        slots: list[Slot] = []
        damaged: dict[Key, str] = {}
        missing: set[str] = set()
        for name in sorted(walk.socketed):
            try:
                slots += read_slots(homes[name].find(), name)
                missing |= missing_actions(homes[name].find())
            except DamagedSocketsError as error:
                damaged[homes[name]] = f"Left out, since {error}."
        doubts = character.character.skeleton.warnings if character else ()
        imported = SocketEmpties().slots_in(context.scene, homes)
        slots += imported.slots
        overrides = overrides_in(context.scene, walk.names) if context.scene.smart_sockets.shot.is_on else {}
        overrides = {name: stored for name, stored in overrides.items() if name in geometry}
        slots = [slot for slot in slots if slot.object not in overrides]
        slots += (slot for name, stored in overrides.items() for slot in read_override(stored, name))
        shot, cast, actor_faults = self._shots.read(context, walk.names, settings, scale)
        warnings = (
            *walk.warnings,
            *damaged.values(),
            *self._joints.warnings,
            *map(_missing_warning, sorted(missing)),
            *imported.warnings,
            *doubts,
            *(f"{actor} is left out of the shot, since {fault}." for actor, fault in actor_faults.items()),
        )
        name = Path(bpy.data.filepath).name or "untitled.blend"
        scene = replace(geometry, name=name, slots=tuple(slots), warnings=warnings, settings=settings, shot=shot)
        return Reading(
            scene=scene,
            geometry=geometry,
            homes=homes,
            names=walk.names,
            metres_per_unit=scale,
            damaged=frozenset(damaged),
            character=character,
            cast=cast,
            actor_faults=actor_faults,
            overridden=frozenset(overrides),
        )

    def _object(self, entry: WalkedObject, scale: float, annotations: dict[str, Any]) -> SceneObject:
        matrix = entry.matrix * np.array([[scale], [scale], [scale], [1.0]])
        if entry.is_put_back:
            self._were_put_back.add(entry.name)  # it goes home, when its take is cleared, with rounding too
        if entry.name in self._bare and annotations == self._annotations.get(entry.name, {}):
            old = self._bare[entry.name]
            is_in_place = np.abs(old.object_to_world - matrix).max() <= _ROUNDING * (entry.name in self._were_put_back)
            if old.mesh is entry.mesh and old.parent == entry.parent and is_in_place:
                return old
        return SceneObject(entry.name, entry.mesh, matrix, entry.parent, **annotations)
