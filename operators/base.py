"""What operators share: errors become reports, and long work runs in slices that Esc can stop."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator

from ..addon.screen import redraw
from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.slicing import Unstoppable, unstoppable
from ..core.base.stepwise import WAITING, Answer, Stepwise, finish
from ..core.base.terminal import printable
from ..core.interactions.catalogue import default_interaction

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.plan.motion import Motion
    from ..core.results import SlotResult

NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}
_SLICE_SECONDS = 0.04
_TIMER_SECONDS = 0.01
_FINISHING = Unstoppable("Finishing")
"""It ends a slice, since Blender adds its undo step to the last one, which takes 0.15 s with a whole cast."""


def live_for(context: Context) -> "Live":
    """The live results, with the kernels ready and a current reading of the scene."""
    session = get_session()
    finish(session.kernels.get_ready(in_process=True))
    return session.refreshed_live(context)


def tell(operator: Any, level: str, text: str) -> None:
    """Blender prints a report in its terminal too, and names in it are the user's."""
    operator.report({level}, printable(text))


def attempt(operator: Operator, work: Callable[[], set[str] | None]) -> set[str]:
    try:
        return work() or {"FINISHED"}
    except SmartSocketsError as error:
        tell(operator, "ERROR", str(error)[0].upper() + str(error)[1:])
        return {"CANCELLED"}


def object_names(operator: Operator, context: Context, text: str) -> list[str]:
    """For a property's search."""
    live = get_session().live
    return [item.name for item in live.reading.geometry.objects] if live else []


class InObjectMode:
    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT"


class LiveOperator:
    """A quick change through `run`. In the window it waits until the scene has been read."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode in ("OBJECT", "POSE") and (bpy.app.background or get_session().live is not None)

    def run(self, context: Context, live: "Live") -> None:
        raise NotImplementedError

    def execute(self: Any, context: Context) -> set[str]:
        def work() -> None:
            live = live_for(context)
            self.run(context, live)
            live.show(context)

        return attempt(self, work)


class SlotOperator(LiveOperator):
    slot_id: StringProperty(
        description=f"Such as {default_interaction().name}:Sofa:slot0. Empty for the active one",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        live = get_session().live
        return super().poll(context) and (bpy.app.background or bool(live and live.active))


class InSlices:
    """Long work. A click runs it in slices, which Esc stops; a script runs it to its end.

    Only view navigation gets through meanwhile, and the timer rests, so the scene cannot change under it.
    """

    def work(self, in_process: bool) -> Stepwise[None]:
        """With `in_process` there is no window to keep alive."""
        raise NotImplementedError

    def execute(self: Any, context: Context) -> set[str]:
        return attempt(self, lambda: finish(self.work(in_process=True)))

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.start(context)

    def start(self: Any, context: Context) -> set[str]:
        self.begin(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def begin(self: Any, context: Context) -> None:
        self._steps = self.work(in_process=False)
        self._activity = ""
        self._is_stopping = False
        self._timer = context.window_manager.event_timer_add(_TIMER_SECONDS, window=context.window)
        get_session().is_operating = True

    def restart(self: Any, **properties: Any) -> None:
        group, name = self.bl_idname.replace("_OT_", ".").lower().split(".")
        getattr(getattr(bpy.ops, group), name)("INVOKE_DEFAULT", **properties)

    def modal(self: Any, context: Context, event: Event) -> set[str]:
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        self._is_stopping |= event.type == "ESC"
        outcome = {"CANCELLED"}
        try:
            is_due = event.type in ("TIMER", "ESC")
            outcome = attempt(self, lambda: self._slice(context)) if is_due else {"RUNNING_MODAL"}
        finally:
            if "RUNNING_MODAL" not in outcome:
                self.cancel(context)
        return outcome

    def cancel(self: Any, context: Context) -> None:
        get_session().is_operating = False
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        _announce(context, None)

    def _slice(self: Any, context: Context) -> set[str]:
        deadline = time.perf_counter() + _SLICE_SECONDS
        while not self._is_stopping or isinstance(self._activity, Unstoppable):
            self._activity = next(self._steps, None)
            if self._activity is None:
                return {"FINISHED"}
            if self._activity is _FINISHING or self._activity.startswith(WAITING) or time.perf_counter() > deadline:
                _announce(context, self._activity)
                return {"RUNNING_MODAL"}
        return {"CANCELLED"}


class SlicedOperator(InSlices):
    """Long work on the live results, through `steps`. Those that follow a change to the file are `unstoppable`."""

    def steps(self, live: "Live") -> Stepwise[None]:
        raise NotImplementedError

    def work(self, in_process: bool) -> Stepwise[None]:
        yield from get_session().get_ready(bpy.context, in_process)
        yield "Reading the scene"
        live = live_for(bpy.context)
        yield "Reading the scene"
        yield from self.steps(live)
        yield _FINISHING
        live.show(bpy.context)


class Asking:
    """Work `InSlices` that a click first asks about, by default in the file browser.

    Blender's dialogs end in `execute`, which cannot go modal, so the slices run as a second call.
    """

    is_confirmed: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def is_answered(self) -> bool:
        """Whether a click has brought all that would be asked."""
        return False

    def ask(self, context: Context) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def answers(self: Any) -> dict[str, Any]:
        return dict(self.as_keywords(ignore=("filter_glob", "filter_folder")))

    def invoke(self: Any, context: Context, event: Event) -> set[str]:
        return self.start(context) if self.is_confirmed or self.is_answered() else self.ask(context)

    def execute(self: Any, context: Context) -> set[str]:
        if not self.options.is_invoke or self.is_confirmed:
            return InSlices.execute(self, context)
        self.restart(**self.answers() | {"is_confirmed": True})
        return {"CANCELLED"}  # or this call would leave an empty undo step before that of the second


class FileOperator(Asking, SlicedOperator):
    """Long work on the operator's `filepath`."""

    def is_answered(self: Any) -> bool:
        return bool(self.filepath)


class PlayingOperator(SlicedOperator):
    """Long work on the active clip, which ends in a motion to play."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        live = get_session().live
        return context.mode == "OBJECT" and (bpy.app.background or bool(live and live.active_id))

    def clip_of(self, live: "Live") -> Stepwise["SlotResult"]:
        """The active result, solved in full."""
        if live.shows_a_step and live.active_id not in live.slots:
            raise SmartSocketsError("this step has no socket of its own to play; click Play Shot, or choose a socket")
        live.activate(live.active_id)
        yield from live.results.solving(live.active_id, "Solving")
        result = live.results.latest.get(live.active_id or "")
        if result is None or result.timeline is None:
            why = f": {result.reasons[0].sentence}" if result and result.reasons else ""
            raise SmartSocketsError(f"The active socket has no clip{why}" if result else "No enabled socket is active")
        return result

    def play(self, live: "Live", title: str, motion: "Motion") -> Stepwise[None]:
        from ..addon.motion import markers, playback

        first_frame = markers.first_frame(bpy.context.scene)
        yield from self.start_playing(live, playback.show(bpy.context, live.reading, title, motion, first_frame))

    def start_playing(self, live: "Live", showing: Stepwise[list[str]]) -> Stepwise[None]:
        context = bpy.context
        for note in (yield from changing(live, showing)):
            tell(self, "INFO", note)
        if context.screen is not None and not bpy.app.background and not context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()


def changing(live: "Live", work: Stepwise[Answer]) -> Stepwise[Answer]:
    """Work that changes the file, and so is never left half done. The scene is read again after it."""
    yield "Changing the scene"
    answer = yield from unstoppable(work)
    yield Unstoppable("Reading the scene")
    live.refresh(bpy.context)
    return answer


def stop_playing(context: Context) -> None:
    if context.screen is not None and context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)


def _announce(context: Context, activity: str | None) -> None:
    session = get_session()
    if activity != session.activity:
        session.activity = activity
        context.workspace.status_text_set(activity and f"Smart Sockets: {activity}. Esc to stop")
        redraw()
