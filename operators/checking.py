"""Checking the played motion against its clip, repairing it, and ranking motion files."""

from contextlib import suppress
from functools import partial
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty
from bpy.types import Context, Operator, OperatorFileListElement

from ..addon.motion import played, verdicts
from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.slicing import Aside, unstoppable
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from .base import Asking, InObjectMode, PlayingOperator, stop_playing, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.motion.files import MotionFile
    from ..core.motion.review.review import Review
    from ..core.plan.motion import Motion
    from ..core.plan.plan import Plan


class _Judging(PlayingOperator):
    def active_plan(self, live: "Live") -> Stepwise["Plan"]:
        from ..core.results import plan_of

        result = yield from self.clip_of(live)
        return plan_of(live.reading.scene, result, live.reading.settings)


class _OnPlayed(_Judging):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Preview or import a motion first")  # type: ignore[attr-defined]
        return context.mode == "OBJECT" and played.whole_clip(context.scene) is not None

    def played(self, live: "Live") -> Stepwise[tuple["Plan", "Motion", "MotionFile | None"]]:
        """A file is judged as it is on disk, by the folder that holds it. Anything else is the active clip's."""
        from ..addon.motion.motion_import import noted_options
        from ..addon.motion.reviewing import played_poses
        from ..core.export.plans import read_plan
        from ..core.kimodo.folder import why_stale
        from ..core.motion.review.clip_motions import read_for
        from ..core.plan.motion import Motion

        collection = played.find(bpy.context.scene)
        assert collection is not None
        folder = collection.get(played.CLIP_FOLDER)
        path = collection.get(played.MOTION_FILE)
        plan = read_plan(folder) if folder else (yield from self.active_plan(live))
        if path:
            if stale := why_stale(Path(path), Path(folder) if folder else None):
                tell(self, "WARNING", f"{Path(path).name}: {stale}")
            file, motion = read_for(plan, Path(path), noted_options(collection))
            return plan, motion, file
        return plan, Motion(played_poses(collection, live.skeleton, live.reading.metres_per_unit)), None

    def show(self: Any, lead: str, plan: "Plan", review: "Review", before: "Review | None" = None) -> None:
        from ..addon.motion import reviewing

        if faults := reviewing.show(bpy.context.scene, plan.name, review, before):
            tell(self, "WARNING", f"{lead} has {counted(len(review.faults), 'fault')}. {faults[0].sentence}")
        else:
            tell(self, "INFO", f"{lead} passes")


class CheckMotion(_OnPlayed, Operator):
    """Judge the played motion against its clip on every frame, and mark its faults on the timeline"""

    bl_idname = "smart_sockets.check_motion"
    bl_label = "Check"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..core.motion.review.review import review_stepwise

        plan, motion, _ = yield from self.played(live)
        self.show("The motion", plan, (yield from review_stepwise(plan, motion)))


class RepairMotion(_OnPlayed, Operator):
    """Move the played motion onto its targets with its feet pinned. A file's repair is saved as a new file"""

    bl_idname = "smart_sockets.repair_motion"
    bl_label = "Repair"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.motion import motion_import
        from ..core.motion.fingering import with_fingers_stepwise
        from ..core.motion.review.clip_motions import write_for
        from ..core.motion.review.repair import repair_stepwise

        context = bpy.context
        plan, motion, file = yield from self.played(live)
        mended, before, after = yield from repair_stepwise(plan, motion)
        collection = played.find(context.scene)
        assert collection is not None
        if file is None:
            mended = yield from with_fingers_stepwise(plan, mended)
            yield from self.play(live, f"{collection[played.TITLE].removesuffix(', repaired')}, repaired", mended)
            self.show("The repaired motion", plan, after, before)
        else:
            active = None
            path = _new_file_beside(Path(collection[played.MOTION_FILE]))
            with suppress(SmartSocketsError):  # with no active clip, the cursor places it
                active = yield from self.clip_of(live)
            yield from unstoppable(Aside(partial(write_for, plan, path, mended.poses, file)).awaited(path.name))
            placed = yield from motion_import.placed(context, live.reading, path, active)
            yield from self.play(live, motion_import.title_of(path), placed.motion)
            motion_import.note_source(context, path)
            self.show(f"Wrote {path.name}, which", plan, after, before)


class RankMotions(InObjectMode, Asking, _Judging, Operator):
    """Check several motion files, or all in a folder, each against the clip that holds it or else the active one"""

    bl_idname = "smart_sockets.rank_motions"
    bl_label = "Rank Files"
    bl_options = {"REGISTER"}

    directory: StringProperty(subtype="DIR_PATH", description="The folder of the files", options={"SKIP_SAVE"})
    files: CollectionProperty(
        type=OperatorFileListElement, description="With none, all in the folder", options={"HIDDEN", "SKIP_SAVE"}
    )
    filter_glob: StringProperty(default="*.bvh;*.csv;*.npz", options={"HIDDEN"})

    def is_answered(self) -> bool:
        return bool(self.directory)

    def answers(self) -> dict[str, Any]:
        return {"directory": self.directory, "files": [{"name": file.name} for file in self.files]}

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..core.motion.review.ranking import rank_stepwise

        if not self.directory:
            raise SmartSocketsError("choose some motion files")
        folder = Path(bpy.path.abspath(self.directory)).absolute()
        active = None
        with suppress(SmartSocketsError):  # files that lie in a clip's folder need no active one
            active = yield from self.active_plan(live)
        paths = [folder / file.name for file in self.files if file.name] or [folder]
        motions, errors = yield from rank_stepwise(paths, None, otherwise=active)
        if not motions:
            raise SmartSocketsError(errors[0])
        get_session().ranking = [
            verdicts.RankedFile(
                name=one.name + " (stale)" * one.is_stale,
                path=str(one.path),
                fault_count=len(one.review.faults) + one.is_stale,
                score=one.review.score,
            )
            for one in motions
        ]
        for error in errors:
            tell(self, "WARNING", error)


class GoToFault(Operator):
    """Stop playing, and go to the frame where this fault is worst"""

    bl_idname = "smart_sockets.go_to_fault"
    bl_label = "Go to Fault"
    bl_options = {"INTERNAL"}

    frame: IntProperty(description="The scene's frame")

    def execute(self, context: Context) -> set[str]:
        stop_playing(context)
        context.scene.frame_set(self.frame)
        return {"FINISHED"}


def _new_file_beside(path: Path) -> Path:
    stem = path.stem.partition("_repaired")[0]
    paths = (path.with_name(f"{stem}_repaired{number if number > 1 else ''}.npz") for number in count(1))
    return next(new for new in paths if not lexists(new))


CLASSES = (CheckMotion, RepairMotion, RankMotions, GoToFault)
