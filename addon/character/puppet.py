"""A body's poses as the values of a rig's own properties. The rig's object stays where it is."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from bpy.types import Object, PoseBone

from ...core.base.arrays import Floats, Ints, unit
from ...core.base.coordinates import rigid_matrices
from ...core.base.errors import SmartSocketsError
from ...core.base.rotations import from_vectors
from ...core.base.stepwise import Stepwise, finish
from ...core.body.character.binding import UNBOUND, Binding
from ...core.body.character.roles import BoneMap
from ...core.body.poses import Poses
from .channels import Channel, Channels, placements
from .placed_bones import KeyedBone, PlacedBones
from .rig_reader import ReadRig
from .rigify import Controls, controls_of

_NEARLY_STRAIGHT = 0.05  # the sine of a bend that tells little about its hinge
_MOST_TWIST = np.radians(45)  # any more, and the rig bends about another axis
_FRAMES_A_STEP = 200
_MATRICES_A_STEP = 10_000

_Bases: TypeAlias = tuple[Sequence[KeyedBone], Floats]
"""The bones that move, and their local matrices (T, N, 4, 4)."""


class _BoundBones(NamedTuple):
    """The keyed bones that a joint carries. A parent that is not among them stays as it is now."""

    bones: PlacedBones
    numbers: Ints
    rests: Floats
    parents: Ints
    parents_now: Floats


class Puppet:
    """It holds Blender's data, so it serves one operator or one drag."""

    def __init__(self, rig: Object, names: Sequence[str], binding: Binding, scale: Floats, bone_map: BoneMap) -> None:
        if rig.library is not None:
            raise SmartSocketsError(f"{rig.name!r} is linked from a library; make a library override of it first")
        self._rig = rig
        self._binding = binding
        self._numbers = {name: number for number, name in enumerate(names)}
        self._carriers = {name: int(joint) for name, joint in zip(names, binding.carriers, strict=True) if joint >= 0}
        self._scaling = np.diag([*scale, 1.0])
        self._controls = controls_of(rig, bone_map, self._carriers) if bone_map else None

    @classmethod
    def of(cls, rig: Object, read: ReadRig) -> "Puppet":
        character = read.character
        return cls(rig, character.armature.names, character.binding, read.scale, character.bone_map)

    def channels(self, poses_world: Poses, metres_per_unit: float, bends: Floats | None = None) -> Channels:
        return finish(self.channels_stepwise(poses_world, metres_per_unit, bends))

    def channels_stepwise(self, poses_world: Poses, metres_per_unit: float, bends: Floats | None) -> Stepwise[Channels]:
        """`bends` (T, 2, 5, 4) are the fingers'."""
        doing = f"Posing {self._rig.name}"
        metres_to_rig = np.array(self._rig.matrix_world.inverted_safe()) @ np.diag([*[1 / metres_per_unit] * 3, 1.0])
        bases_of = self._of_bones if self._controls is None else partial(self._of_controls, self._controls)
        parts = []
        for first in range(0, len(poses_world), _FRAMES_A_STEP):
            yield doing
            rows = slice(first, first + _FRAMES_A_STEP)
            bones, part = bases_of(poses_world.rows(rows), metres_to_rig, None if bends is None else bends[rows])
            parts.append(part)
        channels = dict(self._held)
        count = max(_MATRICES_A_STEP // len(poses_world), 1)
        for first in range(0, len(bones), count):
            yield doing
            own = slice(first, first + count)
            modes = {bone.name: bone.rotation_mode for bone in bones[own]}
            channels |= placements(modes, np.concatenate([part[:, own] for part in parts]))
        for bone in bones:
            if bone.is_connected:
                del channels[Channel("location", bone.name)]
        return channels

    def moves_from_the_first(self, poses_world: Poses, bends: Floats | None) -> dict[str, Floats]:
        """How each bone that a joint carries moves in the world (T, 4, 4), from where the first pose has it."""
        moves = self._binding.bone_moves(poses_world, np.array([self._numbers[name] for name in self._carriers]), bends)
        return dict(zip(self._carriers, (moves @ np.linalg.inv(moves[0])).swapaxes(0, 1), strict=True))

    @cached_property
    def _held(self) -> Channels:
        """What stays the same on every frame.

        Constraints on the keyed bones are switched off, so that any control rig takes the pose in FK.
        A root that no joint carries is held where it is now.
        """
        if self._controls is not None:
            return {channel: np.full((1, 1), float(value)) for channel, value in self._controls.switches.items()}
        channels: dict[Channel, Floats] = {}
        for bone in (self._rig.pose.bones[name] for name in self._keyed_bones):
            if bone.name in self._carriers:
                channels |= {Channel("mute", bone.name, one.name): np.ones((1, 1)) for one in bone.constraints}
            else:
                channels |= placements({bone.name: bone.rotation_mode}, np.array(bone.matrix_basis)[None, None])
        return channels

    @cached_property
    def _bound(self) -> _BoundBones:
        names = [name for name in self._keyed_bones if name in self._carriers]
        bones = [self._rig.pose.bones[name] for name in names]
        places = {name: place for place, name in enumerate(names)}
        return _BoundBones(
            bones=PlacedBones(bones),
            numbers=np.array([self._numbers[name] for name in names]),
            rests=self._scaling @ np.array([bone.bone.matrix_local for bone in bones]),
            parents=np.array([places.get(bone.parent and bone.parent.name, UNBOUND) for bone in bones]),
            parents_now=np.array([bone.parent.matrix if bone.parent else np.eye(4) for bone in bones]),
        )

    def _of_bones(self, poses: Poses, metres_to_rig: Floats, bends: Floats | None) -> _Bases:
        bound = self._bound
        posed = metres_to_rig @ self._binding.bone_moves(poses, bound.numbers, bends) @ bound.rests
        parents = np.where((bound.parents == UNBOUND)[:, None, None], bound.parents_now, posed[:, bound.parents])
        return bound.bones.keyed, bound.bones.bases(posed, parents)

    @cached_property
    def _keyed_bones(self) -> list[str]:
        """Hair and a face go with their parents, so they stay the artist's to animate."""
        keyed: dict[str, None] = {}
        for name, joint in self._carriers.items():
            bone = self._rig.pose.bones[name]
            parent = bone.parent.name if bone.parent else ""
            if self._carriers.get(parent) != joint or bone.constraints or not self._goes_with(name, parent):
                keyed |= dict.fromkeys(one.name for one in (bone, *bone.parent_recursive) if one.name in self._numbers)
        return list(keyed)

    def _goes_with(self, bone: str, parent: str) -> bool:
        own, above = (self._numbers[name] for name in (bone, parent))
        twists = self._binding.twists
        phalanges = self._binding.phalanges
        return bool(
            twists[own] == twists[above]
            and phalanges[own] == phalanges[above]
            and np.allclose(*self._binding.relaxing[[own, above]])
        )

    def _of_controls(self, controls: Controls, poses: Poses, metres_to_rig: Floats, bends: Floats | None) -> _Bases:
        bones = self._rig.pose.bones
        moves = metres_to_rig @ self._binding.joint_moves(poses) @ self._scaling
        following = controls.moved | controls.keyed

        def posed(bone: PoseBone, joint: int) -> Floats:
            rest = np.array(bone.bone.matrix_local)
            return rest[None] if joint == UNBOUND else moves[:, joint] @ rest

        points = poses.positions @ metres_to_rig[:3, :3].T + metres_to_rig[:3, 3]
        placed: dict[str, tuple[Floats, Floats]] = {}
        for name, joint in controls.keyed.items():
            bone = bones[name]
            leader = next((following[one.name] for one in bone.parent_recursive if one.name in following), UNBOUND)
            parent = posed(bone.parent, leader) if bone.parent else np.eye(4)
            if name in controls.swings:
                parent = _aimed(parent, points[:, controls.swings[name]])
            own = posed(bone, joint)
            if name in controls.hinges:
                lower, end = controls.hinges[name]
                unbent = posed(bones[lower], joint)
                twist = _twist_to_hinge(unbent, points[:, joint], points[:, end])
                own = twist @ own
                # Blender's IK starts from the keyed bend. From a straight limb, it would shorten the bones on its way.
                if bones[lower].parent == bone:
                    placed[lower] = _aimed(twist @ unbent, points[:, end]), own
            placed[name] = own, parent
        placed = {name: pair for name, pair in placed.items() if name not in controls.fingers}
        limbs = PlacedBones([bones[name] for name in placed])
        matrices = np.array([[np.broadcast_to(one, (len(poses), 4, 4)) for one in pair] for pair in placed.values()])
        bases = limbs.bases(*matrices.transpose(1, 2, 0, 3, 4))
        if not controls.fingers:
            return limbs.keyed, bases
        fingers = [KeyedBone(name, bones[name].rotation_mode, is_connected=False) for name in controls.fingers]
        bending = np.broadcast_to(self._of_fingers(controls, bends), (len(poses), len(fingers), 4, 4))
        return [*limbs.keyed, *fingers], np.concatenate([bases, bending], axis=1)

    def _of_fingers(self, controls: Controls, bends: Floats | None) -> Floats:
        """A finger's control has the axes of the bone that it moves."""
        bones = self._rig.pose.bones
        deforming = list(controls.fingers.values())
        above = [
            next(one.name for one in bones[name].parent_recursive if one.name in self._numbers) for name in deforming
        ]
        moves = self._binding.moves_in_hand(np.array([self._numbers[name] for name in (*deforming, *above)]), bends)
        own, inherited = np.split(moves, 2, axis=1)
        rests = self._scaling @ np.array([bones[name].bone.matrix_local for name in controls.fingers])
        return np.asarray(np.linalg.inv(inherited @ rests) @ own @ rests)


def _twist_to_hinge(lower: Floats, start: Floats, end: Floats) -> Floats:
    """The move (T, 4, 4) about a thigh or an upper arm that lets IK, which has one hinge, reach the limb's end.

    `lower` is the next bone as it would be without a bend. Without the twist, the knee would swing aside instead.
    """
    knee = lower[:, :3, 3]
    along = unit(knee - start)
    wanted = unit(end - knee)
    hinge = unit(lower[:, :3, 0])
    slope = (np.cross(along, hinge) * wanted).sum(axis=1)
    angles = np.arctan(-(hinge * wanted).sum(axis=1) * slope / (slope**2 + _NEARLY_STRAIGHT**2))
    turns = from_vectors(along * np.where(np.abs(angles) < _MOST_TWIST, angles, 0.0)[:, None])
    return rigid_matrices(turns, start - np.einsum("tab,tb->ta", turns, start))


def _aimed(matrices: Floats, points: Floats) -> Floats:
    """Each bone (T, 4, 4) after the least turn that points it at a point, as a Damped Track constraint does."""
    along = unit(matrices[:, :3, 1])
    wanted = unit(points - matrices[:, :3, 3])
    axes = np.cross(along, wanted)
    angles = np.arctan2(np.linalg.norm(axes, axis=1), (along * wanted).sum(axis=1))
    aimed = matrices.copy()
    aimed[:, :3, :3] = from_vectors(unit(axes) * angles[:, None]) @ matrices[:, :3, :3]
    return aimed
