"""A dragged socket takes its fitted pose along for a few centimetres, and the pose is only checked again."""

from dataclasses import replace
from functools import cached_property
from math import radians

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import inverted, stance_to_world, transform_directions, transform_points
from ..body.ik import PoseBatch
from ..body.poses import Poses
from ..interactions.interaction import Target
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import START, KeyframeTarget, Slot, SmartObjectBinding
from ..sockets.editing import anchor_to_world
from ..solver.candidates import Candidates, Trial, candidate_of

FURTHEST_SHIFT = np.array([0.08, 0.004, 0.02])
"""An adult's metres to the left, up and ahead. A seat changes little along its width, and much towards its back."""
_FURTHEST_TURN = radians(6)
_SAME_PLACE = 1e-4
_ON_THE_LOAD = (Target.LOAD_IN_HAND, Target.LOAD_AT_REST)


class CarriedPose:
    """`fitted` is the latest result of a drag's workspace, whose obstacles this moves."""

    def __init__(self, scene: Scene, fitted: SlotResult) -> None:
        self._scene = scene
        self._fitted = fitted
        self.problem = fitted.candidates.trials[-1][0]
        self._stance_to_world = self.problem.stance_to_world
        self._anchor_to_world = anchor_to_world(fitted.slot, scene)
        self._is_loaded = False

    @classmethod
    def of(cls, scene: Scene, fitted: SlotResult) -> "CarriedPose | None":
        """Only a pose that passes is worth keeping. What is set down would have to go along, and a door would not."""
        interaction = fitted.slot.interaction
        can_go_along = not (interaction.needs.has_load or interaction.moves_a_part)
        passes = fitted.best is not None and not fitted.best.reasons
        is_fitted = passes and fitted.binding is not None and fitted.slot.overrides.key_pose is None
        return cls(scene, fitted) if can_go_along and is_fitted and fitted.candidates.trials else None

    def result_for(self, slot: Slot, batch: PoseBatch) -> SlotResult | None:
        """None if the slot needs fitting again. `batch` has room for one pose, and is the same in every call."""
        fitted = self._fitted
        assert fitted.best is not None and fitted.binding is not None
        move_anchor = self._move_to(slot)
        if move_anchor is None:
            return None
        # A chair may have been pulled out, so the socket that the pose is on need not be where the slot has it.
        move_world = self._bound_to_world @ move_anchor @ inverted(self._bound_to_world)
        if not self._is_loaded:
            batch.load(self._pose_stance.global_rotations, self._pose_stance.positions)
            self._is_loaded = True
        judge = self.problem.judge
        judge.obstacles.move_to(move_world @ self._stance_to_world)
        readings = judge.measure(batch)
        if (readings.values > judge.limits).any():
            return None
        trial = Trial(
            values=np.array([list(fitted.best.parameters.values())]),
            readings=readings,
            costs=np.array([fitted.best.cost]),
            stance_to_world=self.problem.stance_to_world,
            poses_stance=self._pose_stance,
        )
        binding = _moved(fitted.binding, slot, move_world)
        if binding.anchor_as_found is not None:
            binding = replace(binding, anchor_as_found=vec3(self._anchor_to_world[:3] @ move_anchor[:, 3]))
        best = candidate_of(self.problem, trial, 0, self._pose_stance)
        return replace(fitted, slot=slot, best=best, binding=binding, candidates=Candidates([(self.problem, trial)]))

    def _move_to(self, slot: Slot) -> Floats | None:
        """In the fitted socket's frame, if all of the slot has made the same small move over the floor."""
        before = self._fitted.slot
        unplaced = replace(slot, sockets=before.sockets, overrides=replace(slot.overrides, pins=before.overrides.pins))
        if unplaced != before or _points_of(slot).keys() != _points_of(before).keys():
            return None
        move_anchor = inverted(self._anchor_to_world) @ anchor_to_world(slot, self._scene)
        is_near = (np.abs(move_anchor[:3, 3]) <= self.problem.rig.skeleton.size * FURTHEST_SHIFT).all()
        is_still = np.abs(move_anchor - np.eye(4)).max() < _SAME_PLACE  # then something else is being dragged
        if is_still or not is_near or move_anchor[0, 0] < np.cos(_FURTHEST_TURN):
            return None
        if any(socket.radius != before.sockets[name].radius for name, socket in slot.sockets.items()):
            return None
        strays = self._in_anchor_frame(slot) - transform_points(move_anchor, self._points_anchor)
        if np.abs(strays[:, ::2]).max() > _SAME_PLACE or np.abs(strays[:, 1]).max() > FURTHEST_SHIFT[1]:
            return None
        move_anchor[1, 3] = 0.0
        return move_anchor

    def _in_anchor_frame(self, slot: Slot) -> Floats:
        object_to_anchor = inverted(self._anchor_to_world) @ self._scene[slot.object].object_to_world
        points = _points_of(slot)
        return transform_points(object_to_anchor, [points[name] for name in sorted(points)])

    @cached_property
    def _points_anchor(self) -> Floats:
        return self._in_anchor_frame(self._fitted.slot)

    @cached_property
    def _bound_to_world(self) -> Floats:
        binding = self._fitted.binding
        if binding is None or binding.anchor_as_found is None:
            return self._anchor_to_world
        socket = binding.sockets[binding.slot.anchor]
        return stance_to_world(socket.position, socket.front or self._anchor_to_world[:3, 2])

    @cached_property
    def _pose_stance(self) -> Poses:
        assert self._fitted.pose is not None
        return Poses.of([self._fitted.pose]).transformed(inverted(self._stance_to_world))


def _points_of(slot: Slot) -> dict[str, tuple[float, float, float]]:
    """Those that a pose depends on."""
    sockets = {name: socket.position for name, socket in slot.sockets.items() if name != START}
    return sockets | {f"pin:{part}": pin for part, pin in slot.overrides.pins.items()}


def _moved(binding: SmartObjectBinding, slot: Slot, move_world: Floats) -> SmartObjectBinding:
    def moved_target(name: str, target: KeyframeTarget) -> KeyframeTarget:
        if slot.interaction.targets.get(name) in _ON_THE_LOAD:
            return target
        heading = target.heading and vec3(transform_directions(move_world, target.heading))
        return KeyframeTarget(
            target.joint, vec3(transform_points(move_world, target.position)), target.kimodo_type, heading
        )

    sockets = {name: one if name == START else one.moved_by(move_world) for name, one in binding.sockets.items()}
    targets = {name: moved_target(name, target) for name, target in binding.targets.items()}
    return replace(binding, slot=slot, sockets=sockets, targets=targets)
