"""A body's poses as the values of a rig's own properties. The rig's object stays where it is."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ...core.base.arrays import Floats, unit
from ...core.base.coordinates import rigid_matrices
from ...core.base.errors import SmartSocketsError
from ...core.base.rotations import from_vectors
from ...core.body.character.binding import UNBOUND, Binding
from ...core.body.character.roles import BoneMap
from ...core.body.poses import Poses
from .channels import Channel, Channels, placements
from .rig_reader import ReadRig
from .rigify import Controls, controls_of

_NEARLY_STRAIGHT = 0.05  # the sine of a bend that tells little about its hinge
_MOST_TWIST = np.radians(45)  # any more, and the rig bends about another axis


class Puppet:
    """It holds Blender's data, so it serves one call."""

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
        """`bends` (T, 2, 5, 4) are the fingers'."""
        metres_to_rig = np.array(self._rig.matrix_world.inverted_safe()) @ np.diag([*[1 / metres_per_unit] * 3, 1.0])
        if self._controls is not None:
            return self._of_controls(self._controls, poses_world, metres_to_rig, bends)
        return self._of_bones(poses_world, metres_to_rig, bends)

    def moves_from_the_first(self, poses_world: Poses, bends: Floats | None) -> dict[str, Floats]:
        """How each bone that a joint carries moves in the world (T, 4, 4), from where the first pose has it."""
        moves = self._binding.bone_moves(poses_world, np.array([self._numbers[name] for name in self._carriers]), bends)
        return dict(zip(self._carriers, (moves @ np.linalg.inv(moves[0])).swapaxes(0, 1), strict=True))

    def _of_bones(self, poses: Poses, metres_to_rig: Floats, bends: Floats | None) -> Channels:
        """Constraints on the keyed bones are switched off, so that any control rig takes the pose in FK."""
        bones = self._rig.pose.bones
        keyed = self._keyed_bones()
        bound = [name for name in keyed if name in self._carriers]
        moves = self._binding.bone_moves(poses, np.array([self._numbers[name] for name in bound]), bends)
        posed = {
            name: metres_to_rig @ move @ self._scaling @ np.array(bones[name].bone.matrix_local)
            for name, move in zip(bound, moves.swapaxes(0, 1), strict=True)
        }
        channels: dict[Channel, Floats] = {}
        for name in keyed:
            bone = bones[name]
            if name in posed:
                parent = bone.parent and posed.get(bone.parent.name, np.array(bone.parent.matrix)[None])
                channels |= _placed(bone, posed[name], parent)
                channels |= {Channel("mute", name, one.name): np.ones((1, 1)) for one in bone.constraints}
            else:  # a root, which the take must hold where it is now
                channels |= placements(bone, [bone.matrix_basis], name)
        return channels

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

    def _of_controls(self, controls: Controls, poses: Poses, metres_to_rig: Floats, bends: Floats | None) -> Channels:
        bones = self._rig.pose.bones
        moves = metres_to_rig @ self._binding.joint_moves(poses) @ self._scaling
        following = controls.moved | controls.keyed

        def posed(bone: PoseBone, joint: int) -> Floats:
            rest = np.array(bone.bone.matrix_local)
            return rest[None] if joint == UNBOUND else moves[:, joint] @ rest

        points = poses.positions @ metres_to_rig[:3, :3].T + metres_to_rig[:3, 3]
        channels = {channel: np.full((1, 1), float(value)) for channel, value in controls.switches.items()}
        for name, joint in controls.keyed.items():
            bone = bones[name]
            leader = next((following[one.name] for one in bone.parent_recursive if one.name in following), UNBOUND)
            parent = bone.parent and posed(bone.parent, leader)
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
                    channels |= _placed(bones[lower], _aimed(twist @ unbent, points[:, end]), own)
            channels |= _placed(bone, own, parent)
        for name, deforming in controls.fingers.items():
            channels |= self._finger(bones[name], bones[deforming], bends)
        return channels

    def _finger(self, control: PoseBone, deforming: PoseBone, bends: Floats | None) -> Channels:
        """A finger's control has the axes of the bone that it moves."""
        above = next(one for one in deforming.parent_recursive if one.name in self._numbers)
        pair = np.array([self._numbers[deforming.name], self._numbers[above.name]])
        own, inherited = self._binding.moves_in_hand(pair, bends).swapaxes(0, 1)
        rest = self._scaling @ np.array(control.bone.matrix_local)
        bases = np.linalg.inv(inherited @ rest) @ own @ rest
        return placements(control, map(Matrix, bases.tolist()), control.name)


def _placed(bone: PoseBone, posed: Floats, parent_posed: Floats | None) -> Channels:
    """Blender itself works out the local values, since a bone may inherit less than all of its parent's pose."""
    rest = bone.bone.matrix_local
    convert = bone.bone.convert_local_to_pose
    if parent_posed is None:
        bases = [convert(Matrix(matrix), rest, invert=True) for matrix in posed.tolist()]
    else:
        parent_rest = bone.parent.bone.matrix_local
        bases = [
            convert(Matrix(own), rest, parent_matrix=Matrix(parent), parent_matrix_local=parent_rest, invert=True)
            for own, parent in zip(posed.tolist(), np.broadcast_to(parent_posed, posed.shape).tolist(), strict=True)
        ]
    channels = placements(bone, bases, bone.name)
    if bone.bone.use_connect:
        del channels[Channel("location", bone.name)]
    return channels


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
