"""Keeps the scene's mannequin and its character in a pose, whatever happens to the rigs meanwhile."""

from collections.abc import Collection

from bpy.types import Scene

from ...core.base.arrays import Floats
from ...core.body.pose import Pose
from ...core.body.poses import Poses
from ...core.body.skeleton import Skeleton
from ..storage.characters import character_in, is_animated
from . import channels, mannequin, own_pose
from .puppet import Puppet
from .rig_reader import ReadRig


class Follower:
    """`pose` is the one that the rig was last given. While it is None, the rig may be in any pose."""

    def __init__(self) -> None:
        self.pose: Pose | None = None
        self.has_mannequin = False
        """Whether the scene has a mannequin of the right skeleton."""
        self._bends: Floats | None = None
        self._rig_uid: int | None = None

    def show(
        self,
        scene: Scene,
        skeleton: Skeleton,
        pose: Pose | None,
        *,
        metres_per_unit: float,
        offending_parts: Collection[str],
        visible: bool,
        bends: Floats | None = None,
    ) -> None:
        """The mannequin is hidden if it has no pose to take."""
        rig = mannequin.find(scene)
        self.has_mannequin = rig is not None and mannequin.fits(rig, skeleton)
        if rig is None:
            if self._rig_uid is not None:
                mannequin.remove_remains(scene)
            self._rig_uid = None
            return
        if rig.session_uid != self._rig_uid:
            self._rig_uid = rig.session_uid
            self.pose = None
        if pose is not None and self.has_mannequin and (pose is not self.pose or bends is not self._bends):
            mannequin.set_pose(rig, pose, metres_per_unit, bends)
            self._bends = bends
            self.pose = pose
        mannequin.set_look(rig, offending_parts, visible and self.has_mannequin and pose is not None)


class CharacterFollower:
    """A character that is animated plays its animation, except during a drag."""

    def __init__(self) -> None:
        self._given: tuple[object, ...] | None = None

    def forget(self) -> None:
        self._given = None

    def show(
        self,
        scene: Scene,
        read: ReadRig | None,
        pose: Pose | None,
        metres_per_unit: float,
        *,
        is_dragged: bool,
        bends: Floats | None = None,
    ) -> None:
        rig = character_in(scene)
        if rig is None or read is None or rig.mode != "OBJECT":
            self._given = None
        elif is_animated(rig) and not is_dragged:
            if self._given is not None:
                rig.update_tag(refresh={"TIME"})
            self._given = None
        elif pose is not None:
            wanted = pose, bends is None, read, rig.matrix_world.copy()
            if wanted != self._given:
                values = Puppet.of(rig, read).channels(
                    Poses.of([pose]), metres_per_unit, None if bends is None else bends[None]
                )
                own_pose.remember(rig, values)
                channels.set_first_frame(rig, values)
                self._given = wanted
