"""A joint's dial: where its handles are, what a drag of each does, and the lines that show its swing. No Blender."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import radians, remainder, tau

import numpy as np

from ...core.base.arrays import Floats, unit, vec3
from ...core.base.coordinates import transform_points
from ...core.scene.articulation.anatomy import Anatomy
from ...core.scene.joints import Joint, JointKind
from ...core.scene.model import BOX_CORNERS, Scene
from .kinds import JointHandle
from .picking import Ray

_WORLD = np.eye(4)
_BOX_EDGES = [end for corner in range(8) for bit in (1, 2, 4) if not corner & bit for end in (corner, corner | bit)]
_STEPS = {JointKind.HINGE: radians(5), JointKind.SLIDE: 0.01}
_TICKS = {JointKind.HINGE: radians(15), JointKind.SLIDE: 0.1}
_TICK_LENGTH = 0.025
_PAST_THE_PART = 0.15
_SHORTEST_ARM = 0.15
_SNAPS_TO_AN_AXIS = np.cos(radians(10))
_SNAPS_TO_A_CORNER = 0.03
_ARC_POINTS = 48


@dataclass(frozen=True, eq=False)
class Dial:
    """All is in the world's metres. `corners` (8, 3) are those of the part's panel as it is modelled."""

    joint: Joint
    corners: Floats

    @classmethod
    def of(cls, scene: Scene, part: str) -> "Dial":
        item = scene[part]
        assert item.joint is not None
        panel = Anatomy(scene, part).panel_now
        corners = transform_points(panel.to_world, panel.bounds[BOX_CORNERS, (0, 1, 2)])
        return cls(item.joint.transformed(item.object_to_world), corners)

    @property
    def _is_hinge(self) -> bool:
        return self.joint.kind is JointKind.HINGE

    @property
    def _axis(self) -> Floats:
        return np.array(self.joint.axis)

    @cached_property
    def _hub(self) -> Floats:
        """The point of a hinge's axis that is level with the panel's middle."""
        middle = self.corners.mean(axis=0)
        if not self._is_hinge:
            return middle
        return self.joint.pivot + ((middle - self.joint.pivot) @ self._axis) * self._axis

    @cached_property
    def _marker(self) -> Floats:
        """The point of the modelled part whose way is drawn: on a door's free edge, or in a drawer's front."""
        if not self._is_hinge:
            return self._hub
        outwards = unit(self.corners.mean(axis=0) - self._hub)
        if not outwards.any():
            outwards = unit(np.cross(self._axis, np.eye(3)[np.abs(self._axis).argmin()]))
        return self._hub + max(((self.corners - self._hub) @ outwards).max(), _SHORTEST_ARM) * outwards

    def _marker_at(self, values: Floats | float) -> Floats:
        moves = self.joint.moves_world(_WORLD, values)
        return moves[..., :3, :3] @ self._marker + moves[..., :3, 3]

    @property
    def _axis_tip(self) -> Floats:
        if self._is_hinge:
            return self._hub + (np.ptp(self.corners @ self._axis) / 2 + _PAST_THE_PART) * self._axis
        return self._marker_at(self.joint.range[1] + _PAST_THE_PART)

    @property
    def handles(self) -> dict[JointHandle, Floats]:
        low, high = self.joint.range
        places = {
            JointHandle.AXIS: self._axis_tip,
            JointHandle.SHUT: self._marker_at(0.0),
            JointHandle.MOST: self._marker_at(high),
        }
        if low < 0:
            places[JointHandle.LEAST] = self._marker_at(low)
        return places | ({JointHandle.PIVOT: self._hub} if self._is_hinge else {})

    def swing_lines(self) -> Floats:
        """Pairs of points: the marker's way with its ticks, and the axis."""
        low, high = self.joint.range
        way = self._marker_at(np.linspace(low, high, _ARC_POINTS))
        tick = _TICKS[self.joint.kind]
        ticks = self._marker_at(tick * np.arange(np.ceil(low / tick), high / tick))
        aside = unit(np.cross(self._axis, np.eye(3)[np.abs(self._axis).argmin()]))
        inwards = unit(self._hub - ticks) if self._is_hinge else aside
        pairs = [np.repeat(way, 2, axis=0)[1:-1], np.stack([ticks, ticks + _TICK_LENGTH * inwards], 1).reshape(-1, 3)]
        if self._is_hinge:
            return np.concatenate(
                [*pairs, [self._hub, way[0], self._hub, way[-1], 2 * self._hub - self._axis_tip, self._axis_tip]]
            )
        return np.concatenate([*pairs, [way[-1], self._axis_tip]])

    def outline_at(self, value: float) -> Floats:
        """Pairs of points: the panel's edges."""
        return transform_points(self.joint.moves_world(_WORLD, value), self.corners)[_BOX_EDGES]

    def point_under(self, handle: JointHandle, ray: Ray, is_free: bool) -> Floats | None:
        """Where the mouse puts a handle: in the plane or on the line that it keeps to."""
        grabbed = self.handles[handle]
        if handle is JointHandle.AXIS:
            point = ray.on_plane(grabbed, ray.direction)
            return point if point is None or is_free else self._axis_root + self._along_an_edge(point, ray.direction)
        if self._is_hinge:
            return ray.on_plane(grabbed, self._axis)
        return ray.on_plane(grabbed, ray.direction - (ray.direction @ self._axis) * self._axis)

    def dragged(self, handle: JointHandle, point: Floats, *, is_free: bool = False, in_steps: bool = False) -> "Dial":
        """Unless it `is_free`, the pivot snaps to the panel's corners, and the axis to its edges and the world's."""
        if handle is JointHandle.PIVOT:
            joint = replace(self.joint, pivot=vec3(point if is_free else self._at_a_corner(point)))
        elif handle is JointHandle.AXIS:
            axis = unit(point - self._axis_root if is_free else self._along_an_edge(point, view=np.zeros(3)))
            joint = replace(self.joint, pivot=vec3(self._hub), axis=vec3(axis)) if axis.any() else self.joint
        else:
            joint = self._with_end(handle, point, in_steps)
        return replace(self, joint=joint)

    def _at_a_corner(self, point: Floats) -> Floats:
        offsets = self.corners - point
        offsets -= np.outer(offsets @ self._axis, self._axis)
        nearest = offsets[np.linalg.norm(offsets, axis=1).argmin()]
        return point + nearest if np.linalg.norm(nearest) < _SNAPS_TO_A_CORNER else point

    @property
    def _axis_root(self) -> Floats:
        return self._hub if self._is_hinge else self._marker_at(0.0)

    def _along_an_edge(self, point: Floats, view: Floats) -> Floats:
        """The way to a point, or an edge that looks much the same to someone who looks along `view`."""
        way = point - self._axis_root
        edges = np.r_[unit(self.corners[[1, 2, 4]] - self.corners[0]), np.eye(3)]
        likeness = unit(edges - np.outer(edges @ view, view)) @ unit(way - (way @ view) * view)
        best = np.abs(likeness).argmax()
        return edges[best] * np.sign(likeness[best]) if abs(likeness[best]) > _SNAPS_TO_AN_AXIS else way

    def _with_end(self, handle: JointHandle, point: Floats, in_steps: bool) -> Joint:
        """The open end may be taken past shut, which turns the joint round."""
        joint = self.joint
        low, high = joint.range
        before = {JointHandle.SHUT: 0.0, JointHandle.LEAST: low, JointHandle.MOST: high}[handle]
        step = _STEPS[joint.kind]
        end = self._value_at(point, near=before)
        if handle is JointHandle.SHUT:
            value = step * round((joint.value - end) / step) if in_steps else joint.value - end
            end = min(joint.value - value, high - step)
            value = joint.value - end
            return replace(joint, value=value, range=(min(low - end if low else 0.0, value, 0.0), high - end))
        end = step * round(end / step) if in_steps else end
        if handle is JointHandle.LEAST:
            return replace(joint, range=(min(end, joint.value, 0.0), high))
        if end < 0 and low == 0 == joint.value:
            return replace(joint, axis=vec3(-self._axis + 0.0), range=(0.0, max(-end, step)))
        return replace(joint, range=(low, max(end, joint.value, step)))

    def _value_at(self, point: Floats, near: float) -> float:
        if not self._is_hinge:
            return self.joint.value + float((point - self._marker) @ self._axis)
        arm = self._marker - self._hub
        turn = np.arctan2(np.cross(self._axis, arm) @ (point - self._hub), arm @ (point - self._hub))
        return float(np.clip(near + remainder(self.joint.value + turn - near, tau), -tau, tau))
