"""Keeps the scene's mannequin in a pose, whatever happens to the rig meanwhile."""

from collections.abc import Collection

from bpy.types import Scene

from ...core.body.pose import Pose
from ...core.body.skeleton import Skeleton
from . import mannequin


class Follower:
    """`pose` is the one that the rig was last given. While it is None, the rig may be in any pose."""

    def __init__(self) -> None:
        self.pose: Pose | None = None
        self.has_mannequin = False
        """Whether the scene has a mannequin of the right skeleton."""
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
    ) -> None:
        """The mannequin is hidden if it has no pose to take."""
        if pose is not None and pose.skeleton is not skeleton:  # a result from before the skeleton was changed
            pose = None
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
        if pose is not None and self.has_mannequin and pose is not self.pose:
            mannequin.set_pose(rig, pose, metres_per_unit)
            self.pose = pose
        mannequin.set_look(rig, offending_parts, visible and self.has_mannequin and pose is not None)
