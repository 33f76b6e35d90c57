"""All that the extension remembers outside the .blend file. It loads nothing heavy, and holds no Blender data."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from bpy.types import Context

from ..core.base.stepwise import Stepwise
from ..core.interactions.catalogue import set_own_interactions
from .kernels import Kernels
from .live.changes import Changes
from .live.icons import Icons
from .motion.generating import Generating
from .motion.verdicts import RankedFile
from .storage.own_folder import OwnFolder

if TYPE_CHECKING:
    from .live.live import Live
    from .reading.scene_reader import SceneReader


@dataclass(eq=False)
class Session:
    """It lasts while the extension is enabled. `forget_file` drops what belongs to the open file."""

    kernels: Kernels = field(default_factory=Kernels)
    generating: Generating = field(default_factory=Generating)
    changes: Changes = field(default_factory=Changes)
    icons: Icons = field(default_factory=Icons)
    own_folder: OwnFolder = field(default_factory=OwnFolder)
    live: "Live | None" = None
    """It exists once a scene with sockets has been seen and the kernels are ready."""
    reader: "SceneReader | None" = None
    is_operating: bool = False
    """An operator runs in slices, so the timer rests."""
    activity: str | None = None
    """What long work is under way, for the panel."""
    problem: str | None = None
    """Why nothing can be solved at the moment."""
    ranking: list[RankedFile] = field(default_factory=list)
    """The motion files that were ranked last, the best first."""
    loading: Stepwise[None] | None = None
    """The timer's run of `get_ready`."""
    searched_object_count: int | None = None
    """How many objects the file had when it was last searched for sockets."""
    looked_for_interactions_at: float = 0.0
    file_token: UUID = field(default_factory=uuid4)
    """It tells the open file from others that were never saved."""
    draw_handlers: list[Any] = field(default_factory=list)
    command: Any = None
    """Blender's handle for `--command smart_sockets`."""

    def get_ready(self, context: Context, in_process: bool = False) -> Stepwise[None]:
        """All that would make the next reading of the scene slow: the kernels, and characters that are new."""
        yield from self.kernels.get_ready(in_process)
        while not (in_process or self.can_read_quickly(context)):
            yield "Fitting a character"

    def can_read_quickly(self, context: Context) -> bool:
        return self._reader().has_fitted_characters(context)

    def _reader(self) -> "SceneReader":
        from .reading.scene_reader import SceneReader

        self.reader = self.reader or SceneReader()
        return self.reader

    def refreshed_live(self, context: Context) -> "Live":
        """The live results, with a current reading of the scene. The kernels must be ready."""
        from .live.live import Live

        self.catch_up_with_interactions(context)
        if self.live is None:
            self.live = Live(context, self.changes, self.icons, self._reader())
        else:
            self.live.refresh(context)
        self.problem = None
        return self.live

    def catch_up_with_interactions(self, context: Context) -> None:
        """Results of an interaction that has changed or gone are worth nothing, so all is read and solved again."""
        if not (changed := self.own_folder.catch_up(context)):
            return
        self.changes.mark_scene()
        steps = {step.partition(":")[0].strip() for step in context.scene.smart_sockets.steps.split(",")}
        steps |= {step.action for actor in context.scene.smart_sockets.shot.actors for step in actor.steps}
        if self.live is not None and changed & {*steps, *(slot.action for slot in self.live.slots.values())}:
            self.live = None
            self.searched_object_count = None

    def forget_file(self) -> None:
        self.live = None
        self.reader = None
        self.problem = None
        self.searched_object_count = None
        self.file_token = uuid4()
        self.changes.mark_everything()


# Blender makes panels, gizmos and operators itself, so nothing can hand them the session.
_session: Session | None = None


def get_session() -> Session:
    assert _session is not None, "the extension is not enabled"
    return _session


def has_session() -> bool:
    return _session is not None


def begin_session() -> Session:
    global _session
    _session = Session()
    return _session


def end_session() -> None:
    """Stop the processes that the session started, and drop it."""
    global _session
    get_session().generating.stop()
    get_session().kernels.stop()
    get_session().icons.close()
    set_own_interactions(())
    _session = None
