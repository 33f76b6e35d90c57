"""Kimodo animates one SMPL-X body, whose joints we may not ship. A clip for any other is fitted to it on the way in."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..base.coordinates import inverted
from ..base.ledger import files_in
from ..body.catalogue import load_skeleton, skeleton_of
from ..body.skeleton import Skeleton
from ..export.plans import read_plan
from ..kimodo.folder import read_kimodo_folder, write_kimodo_folder
from ..kimodo.generating import samples_in
from ..plan.motion import Motion
from ..plan.plan import Plan
from ..retarget.plans import keys_on
from ..settings import Settings
from .files import read_motion, write_motion
from .recasting import recast


@dataclass(frozen=True, eq=False)
class Fitting:
    clip: Path
    plan: Plan
    kimodos: Skeleton

    @classmethod
    def of(cls, clip: Path, joints: Path) -> "Fitting | None":
        """None for a clip that was planned for these very joints."""
        plan = read_plan(clip)
        own = plan.actor.skeleton
        assert own is not None
        kimodos = skeleton_of(Settings(skeleton=own.name, body_model=str(joints)))
        return None if kimodos.has_bones_of(own) else cls(clip, plan, kimodos)

    def input_folder(self, folder: Path) -> Path:
        """Write Kimodo's two files with the same contacts on its body. All else in them stays as the user has it."""
        actor = self.plan.actor
        to_kimodo = inverted(actor.kimodo_to_world)
        poses = {key.frame: key.pose.transformed(to_kimodo) for key in keys_on(self.kimodos, actor)}
        given = read_kimodo_folder(self.clip)
        entries = []
        for entry in given.constraints:
            for row, frame in enumerate(entry.frames if entry.has_poses else ()):
                entry = entry.with_pose(row, poses[frame]) if frame in poses else entry
            entries.append(entry)
        write_kimodo_folder(replace(given, constraints=tuple(entries)), folder, root3d=True)
        return folder

    def give_back(self, made: Path) -> None:
        """Put the samples in a folder on the body that the user chose, in place of all that is on Kimodo's.

        Our approximate body is no one's choice, and a character's motions stay on Kimodo's skeleton.
        """
        actor = self.plan.actor
        own = actor.skeleton
        assert own is not None
        if own.is_character or own is load_skeleton(own.name):
            return
        samples = samples_in(made)
        for path in samples:
            poses = read_motion(path, self.kimodos, clip_frames=actor.frame_count).poses
            motion = Motion(poses.transformed(actor.kimodo_to_world))
            moved, _ = recast(self.plan, motion, own, keys_on(self.kimodos, actor), actor.keys)
            write_motion(path, moved.poses.transformed(inverted(actor.kimodo_to_world)))
        for name in files_in(made):
            if made / name not in samples:
                (made / name).unlink()
