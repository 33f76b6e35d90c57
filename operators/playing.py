"""Playing the active clip: as a preview, or held under gravity."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import bpy
from bpy.types import Context, Object, Operator

from ..addon.motion import played
from ..addon.session import get_session
from ..addon.storage.characters import cast_in, character_in, take_on
from ..core.base.slicing import Aside, unstoppable
from ..core.base.stepwise import Stepwise
from .base import InSlices, PlayingOperator, stop_playing, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.motion.preview.compose import Walker
    from ..core.plan.motion import Motion
    from ..core.results import SlotResult
    from ..core.settings import Settings


class Previewing(PlayingOperator):
    def preview_of(self, live: "Live", result: "SlotResult") -> Stepwise["Motion"]:
        from ..core.motion.fingering import with_fingers_stepwise
        from ..core.motion.preview.compose import preview_stepwise
        from ..core.results import plan_of

        scene = live.reading.scene
        walker = yield from self.walker_for(scene.settings)
        plan = plan_of(scene, result, scene.settings)
        motion = yield from preview_stepwise(plan, walker)
        return (yield from with_fingers_stepwise(plan, motion))

    def walker_for(self, settings: "Settings") -> Stepwise["Walker | None"]:
        from ..core.body.catalogue import skeleton_of

        model = bpy.context.scene.smart_sockets.motion_model
        if not (model or settings.library):
            return None
        yield from Aside(partial(import_module, "..core.motion.matching.walkers", __package__)).awaited("SciPy to load")
        from ..core.motion.matching.library import read_library_stepwise
        from ..core.motion.matching.walkers import library_walker, model_walker

        skeleton = skeleton_of(settings)
        if model:
            return model_walker(bpy.path.abspath(model), skeleton, settings.device)
        library = yield from read_library_stepwise(str(settings.library), skeleton)
        for warning in library.warnings:
            tell(self, "WARNING", warning)
        return library_walker(library, settings.device)


class Preview(Previewing, Operator):
    """Play a sketch of the whole clip, made at once and without Kimodo"""

    bl_idname = "smart_sockets.preview"
    bl_label = "Preview"

    def steps(self, live: "Live") -> Stepwise[None]:
        result = yield from self.clip_of(live)
        motion = yield from self.preview_of(live, result)
        yield from self.play(live, f"Preview of {result.slot.id}", motion)


class Simulate(PlayingOperator, Operator):
    """Hold the pose under gravity in MuJoCo, measure drift, slip and contact forces, and play it back"""

    bl_idname = "smart_sockets.simulate"
    bl_label = "Simulate"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..core.results import plan_of
        from ..core.simulation.run import motion_of, simulate_plan

        result = yield from self.clip_of(live)
        scene = live.reading.scene
        plan = plan_of(scene, result, scene.settings)
        simulations = yield from simulate_plan(plan)
        faults = [reason for simulation in simulations for reason in simulation.reasons]
        judged = live.keep_simulated(result.with_reasons(faults), simulations)
        yield from self.play(live, f"Simulation of {result.slot.id}", motion_of(plan, simulations))
        if (collection := played.find(bpy.context.scene)) is not None:
            collection[played.SIMULATED] = True
        if faults:
            tell(self, "INFO" if judged.accepted else "WARNING", faults[0].sentence)
        else:
            drift = max(simulation.held.drift for simulation in simulations)
            tell(self, "INFO", f"The pose holds: the hips drift {100 * drift:.1f} cm")


def _with_takes(context: Context) -> list[Object]:
    return [rig for rig in (character_in(context.scene), *cast_in(context.scene)) if take_on(rig) is not None]


class ClearPlayback(InSlices, Operator):
    """Remove the played motion, and show the key pose again. Takes, and a motion that you have worked on, are kept"""

    bl_idname = "smart_sockets.clear_playback"
    bl_label = "Clear Motion"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_motion = played.find(context.scene) is not None or bool(_with_takes(context))
        return context.mode == "OBJECT" and has_motion

    def work(self, in_process: bool) -> Stepwise[None]:
        context = bpy.context
        stop_playing(context)
        for note in (yield from unstoppable(played.clear_stepwise(context.scene))):
            tell(self, "INFO", note)
        for rig in _with_takes(context):
            from ..addon.character import takes

            takes.put_away(context, rig)
        get_session().changes.mark_scene()


CLASSES = (Preview, Simulate, ClearPlayback)
