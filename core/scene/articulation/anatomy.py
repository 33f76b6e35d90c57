"""The panel and the handles of a part that has its joint, whoever gave it that."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats, area_vectors, unit
from ...base.coordinates import UP_WORLD, inverted, rigid_matrices, transform_points
from ...base.errors import SmartSocketsError
from ...base.keeping import make_room
from ..joints import Joint, JointKind
from ..model import Mesh, Scene, SceneObject
from .fronts import DRAWER_FRONT
from .openings import Opening, Scenery, has_a_door_size
from .panels import THICKEST_BOARD, Panel
from .relief import Grip, Relief, are_alike, are_back_to_back, best_first
from .shells import shells_of, squared_angle
from .sweeps import points_on

_THICKEST_SLIDING = 0.25  # with its handles
_SLIDING_SHARE = 2 / 3  # of its width
_LEVEL_WITHIN = 0.3
_LEAST_SIZE = 0.02
_DIGITS = 8
_KEPT_A_MESH = 32


@dataclass(frozen=True, eq=False)
class _Form:
    """All that follows from the part alone. The panel's frame is given in the object's."""

    panel: Panel
    triangles: Floats
    is_drawer: bool

    @cached_property
    def points(self) -> Floats:
        """A drawer's box goes where its front has been."""
        is_in_front = self.triangles[..., 2].min(axis=1) >= -self.panel.thickness - DRAWER_FRONT
        triangles = self.triangles[is_in_front] if self.is_drawer and is_in_front.any() else self.triangles
        return points_on(self.panel, triangles)

    @cached_property
    def grips(self) -> list[Grip]:
        """The handle, and its fellow if it is one of two."""
        relief = Relief(self.panel, self.triangles)
        found = best_first(relief.grips() or relief.recesses(), self.panel)
        alike = [grip for grip in found if are_alike(grip, found[0])]
        return alike if len(alike) == 2 and self.is_drawer else found[:1] if len(alike) <= 2 else []

    @cached_property
    def from_behind(self) -> "_Form":
        triangles = self.triangles * (-1, 1, -1) - (0.0, 0.0, self.panel.thickness)
        return _Form(self.panel.from_behind(), triangles, self.is_drawer)


_forms: WeakKeyDictionary[Mesh, dict[Hashable, _Form]] = WeakKeyDictionary()
_jointed: WeakKeyDictionary[Scene, list[str]] = WeakKeyDictionary()
_shut: WeakKeyDictionary[Scene, Scene | None] = WeakKeyDictionary()


def jointed(scene: Scene) -> list[str]:
    """The objects that have a joint and something to move."""
    if scene not in _jointed:
        _jointed[scene] = [item.name for item in scene.objects if item.joint and moving_solids(scene, item.name)]
    return list(_jointed[scene])


def moving_solids(scene: Scene, part: str) -> list[SceneObject]:
    members = (scene[member] for member in scene.swept_with(part))
    return [item for item in members if item.mesh is not None]


def all_shut(scene: Scene) -> Scene:
    if scene not in _shut:
        shut = scene
        for name in jointed(scene):
            shut = shut.with_joint_at(name, 0.0)
        _shut[scene] = None if shut is scene else shut
    return _shut[scene] or scene


class Anatomy:
    """`shut` is the panel where it shuts, facing out of its furniture, or the way that a room door opens."""

    def __init__(self, scene: Scene, part: str) -> None:
        item = scene[part]
        self.solids = moving_solids(scene, part)
        if item.joint is None or not self.solids:
            raise SmartSocketsError(f"{part!r} is not a door or a drawer that has a joint")
        self.scene = scene
        self.item = item
        self.joint: Joint = item.joint
        self.shutting_world = item.joint.moves_world(item.object_to_world, 0.0)
        self._form = self._remembered_form()
        self.is_drawer = self._form.is_drawer
        self.is_sliding = item.joint.kind is JointKind.SLIDE and not self.is_drawer
        self.shut = self._placed(self._form)
        if self.is_sliding and self._faces_inwards():
            self._form = self._form.from_behind
            self.shut = self._placed(self._form)

    def _placed(self, form: _Form) -> Panel:
        return form.panel.moved(self.shutting_world @ self.item.object_to_world)

    def _faces_inwards(self) -> bool:
        """A slide does not tell which face is the front."""
        if bool(self._form.grips) != bool(self._form.from_behind.grips):
            return not self._form.grips
        opening = Opening(self._scenery, self.shut)
        return opening.depth > opening.room_in_front

    def _remembered_form(self) -> _Form:
        object_to_shut = self.shutting_world @ self.item.object_to_world
        world_to_object = np.linalg.pinv(self.item.object_to_world)
        linear = object_to_shut[:3, :3]
        figures = [linear.T @ linear, linear[2], np.sign(np.linalg.det(linear)), self.joint.pivot, self.joint.axis]
        figures += [world_to_object @ item.object_to_world for item in self.solids]
        meshes = [item.mesh for item in self.solids]
        assert meshes[0] is not None
        rounded = np.concatenate([np.ravel(figure) for figure in figures]).round(_DIGITS) + 0.0
        others = tuple(mesh is meshes[0] or mesh for mesh in meshes)
        key = (self.joint.kind, others, rounded.tobytes())
        known = _forms.setdefault(meshes[0], {})
        if key not in known:
            make_room(known, _KEPT_A_MESH)
            form = self._measured_form()
            known[key] = replace(form, panel=form.panel.moved(np.linalg.pinv(object_to_shut)))
        return known[key]

    def _measured_form(self) -> _Form:
        triangles = np.concatenate([item.vertices_world()[item.mesh.faces] for item in self.solids if item.mesh])
        triangles = transform_points(self.shutting_world, triangles)
        out, is_drawer = self._outward(triangles)
        across = np.cross(UP_WORLD, out)
        across = unit(across if np.linalg.norm(across) > _LEVEL_WITHIN else self.axis_world)
        axes = np.c_[across, np.cross(out, across), out]
        corners = triangles.reshape(-1, 3) @ axes
        low = corners.min(axis=0)
        high = corners.max(axis=0)
        to_world = rigid_matrices(axes, axes @ np.r_[(low + high)[:2] / 2, high[2]])
        panel = Panel(to_world, *np.maximum(high - low, (_LEAST_SIZE, _LEAST_SIZE, 0.0)).tolist())
        for _ in ("front", "back"):
            face = Relief(panel, transform_points(panel.from_world, triangles)).face
            panel = panel.with_face_at(float(np.clip(face, -panel.thickness, 0.0))).from_behind()
        if is_drawer and panel.thickness > THICKEST_BOARD:
            panel = replace(panel, thickness=DRAWER_FRONT)
        return _Form(panel, transform_points(panel.from_world, triangles), is_drawer)

    @property
    def axis_world(self) -> Floats:
        return self.joint.axis_world(self.item.object_to_world)

    def axis_in(self, shut: Panel) -> tuple[Floats, Floats]:
        """A point of the joint's axis, and its direction, in the frame of either face of the shut panel."""
        pivot_world = self.joint.pivot_world(self.item.object_to_world)
        return transform_points(shut.from_world, pivot_world), shut.from_world[:3, :3] @ self.axis_world

    def _outward(self, triangles_world: Floats) -> tuple[Floats, bool]:
        """The panel's normal, and whether the part slides along it."""
        axis = self.axis_world
        first = unit(np.cross(axis, np.eye(3)[np.abs(axis).argmin()]))
        second = np.cross(axis, first)
        normals = area_vectors(triangles_world)
        angle = squared_angle(normals @ first, normals @ second, np.zeros(len(normals), int))[0]
        ways = [np.cos(turn) * first + np.sin(turn) * second for turn in (angle, angle + np.pi / 2)]
        corners = triangles_world.reshape(-1, 3)
        out = max(ways, key=lambda way: np.abs(normals @ way).sum())
        if self.joint.kind is JointKind.SLIDE:
            if abs(axis[2]) >= _LEVEL_WITHIN:
                return out, False
            aside = unit(np.cross(axis, UP_WORLD))
            thickest = min(_THICKEST_SLIDING, _SLIDING_SHARE * np.ptp(corners @ axis), np.ptp(corners[:, 2]))
            return (axis, True) if np.ptp(corners @ aside) > thickest else (aside, False)
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        swing = np.cross(axis, middle - self.joint.pivot_world(self.item.object_to_world))
        return (out if out @ swing > 0 else -out), False

    @property
    def grips(self) -> list[Grip]:
        return self._form.grips

    @property
    def grips_behind(self) -> list[Grip]:
        """In the frame of the panel from behind."""
        return self._form.from_behind.grips

    @property
    def points(self) -> Floats:
        return self._form.points

    @property
    def inner_depth(self) -> float:
        """How far its box or its racks reach behind the panel."""
        return max(float(-self._form.triangles[..., 2].min() - self.shut.thickness), 0.0)

    @property
    def panel_now(self) -> Panel:
        return self.shut.moved(inverted(self.shutting_world))

    @cached_property
    def _scenery(self) -> Scenery:
        shut = all_shut(self.scene)
        shells = [shell for item in moving_solids(shut, self.item.name) for shell in shells_of(item).all()]
        return Scenery(shut, self.shut, shells)

    @cached_property
    def opening(self) -> Opening:
        return Opening(self._scenery, self.shut)

    @cached_property
    def is_room_door(self) -> bool:
        """It is used from both sides."""
        is_upright = self.is_sliding or abs(self.axis_world[2]) > 1 - _LEVEL_WITHIN
        if self.is_drawer or not (is_upright and has_a_door_size(self.scene, self.shut)):
            return False
        is_two_sided = any(are_back_to_back(front, back) for front in self.grips for back in self.grips_behind)
        return is_two_sided or self.opening.is_passage
