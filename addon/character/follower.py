"""Keeps the scene's mannequin and its character in a pose, whatever happens to the rigs meanwhile."""

from collections.abc import Collection
from typing import NamedTuple

from bpy.types import Scene

from ...core.base.arrays import Floats
from ...core.body.pose import Pose
from ...core.body.poses import Poses
from ...core.body.skeleton import Skeleton
from ..storage.characters import character_in, is_animated
from . import channels, mannequin, own_pose
from .puppet import Puppet
from .rig_reader import ReadRig


class _Drag(NamedTuple):
    """Nothing else can change the rig during a drag, so it is looked at only when its look must change."""

    poser: mannequin.Poser
    look: object


class Follower:
    """`pose` is the one that the rig was last given. While it is None, the rig may be in any pose."""

    def __init__(self) -> None:
        self.pose: Pose | None = None
        self.has_mannequin = False
        """Whether the scene has a mannequin of the right skeleton."""
        self._bends: Floats | None = None
        self._rig_uid: int | None = None
        self._drag: _Drag | None = None

    def let_go(self) -> None:
        """Of Blender's data, once a drag is over."""
        self._drag = None

    def show(
        self,
        scene: Scene,
        skeleton: Skeleton,
        pose: Pose | None,
        *,
        metres_per_unit: float,
        offending_parts: Collection[str],
        visible: bool,
        is_dragged: bool,
        bends: Floats | None = None,
    ) -> None:
        """The mannequin is hidden if it has no pose to take."""
        look = offending_parts, visible
        if is_dragged and pose is not None and self._drag is not None and self._drag.look == look:
            self._drag.poser.set_pose(pose, metres_per_unit, bends)
            self._bends = bends
            self.pose = pose
            return
        self._drag = None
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
            poser = mannequin.Poser(rig, skeleton)
            poser.set_pose(pose, metres_per_unit, bends)
            self._drag = _Drag(poser, look) if is_dragged else None
            self._bends = bends
            self.pose = pose
        mannequin.set_look(rig, offending_parts, visible and self.has_mannequin and pose is not None)


class CharacterFollower:
    """A character that is animated plays its animation, except during a drag."""

    def __init__(self) -> None:
        self._given: tuple[object, ...] | None = None
        self._dragged: Puppet | None = None

    def forget(self) -> None:
        self._given = None

    def let_go(self) -> None:
        """Of Blender's data, once a drag is over."""
        self._dragged = None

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
                is_under_way = is_dragged and self._dragged is not None
                puppet = self._dragged if is_dragged and self._dragged else Puppet.of(rig, read)
                self._dragged = puppet if is_dragged else None
                values = puppet.channels(Poses.of([pose]), metres_per_unit, None if bends is None else bends[None])
                if not is_under_way:
                    own_pose.remember(rig, values)
                channels.set_first_frame(rig, values)
                self._given = wanted
