"""The one pipeline from a scene to checked clips, for the viewport, the command line and Python alike."""

from collections.abc import Iterable, Sequence

from .actions import action_named
from .body.catalogue import skeleton_of
from .compute import require_device
from .results import Proposals, SceneResult, SlotResult
from .scene.model import Scene
from .scene.pieces import Piece
from .schemas import Slot
from .settings import Settings
from .sockets.scale import scale_warnings
from .solving import solve_slot
from .stepwise import Stepwise, finish
from .validation.limits import require_known_limits
from .validation.reasons import Reason


def find_slots(
    scene: Scene, action: str = "sit", objects: Iterable[str] | None = None, settings: Settings | None = None
) -> Proposals:
    """Propose slots from geometry alone, on the named objects or on all, for the settings' body."""
    return finish(find_slots_stepwise(scene, action, objects, settings))


def find_slots_stepwise(
    scene: Scene,
    action: str = "sit",
    objects: Iterable[str] | None = None,
    settings: Settings | None = None,
    skip: Iterable[str] = (),
) -> Stepwise[Proposals]:
    """A piece with any part in `skip` is left out."""
    wanted, skipped = None if objects is None else _with_families(scene, objects), _with_families(scene, skip)
    rule, skeleton = action_named(action), skeleton_of(settings or scene.settings)
    slots: list[Slot] = []
    refusals: dict[str, str] = {}
    bare: list[Piece] = []
    for piece in rule.pieces(scene, wanted):
        if not {item.name for item in piece.members} & skipped:
            yield f"Looking at {piece.owner.name}"
            found, refusal = rule.propose(scene, piece, skeleton)
            slots += found
            if refusal:
                refusals[piece.owner.name] = refusal
                bare.append(piece)
    warnings = scale_warnings(scene, bare, bool(slots or skipped)) if action == "sit" else []
    return Proposals(tuple(slots), refusals, tuple(warnings))


def plan_scene(
    scene: Scene,
    settings: Settings | None = None,
    *,
    action: str | None = None,
    object_name: str | None = None,
    slots: Sequence[Slot] = (),
) -> SceneResult:
    """Solve and check every slot of a scene, with its own settings unless others are given.

    `slots` replace the scene's own on the same objects. If the scene has slots for the action, they are all that is
    used; otherwise more are found on the other objects. `object_name` narrows the work to one object.
    """
    return finish(plan_scene_stepwise(scene, settings, action=action, object_name=object_name, slots=slots))


def plan_scene_stepwise(
    scene: Scene,
    settings: Settings | None = None,
    *,
    action: str | None = None,
    object_name: str | None = None,
    slots: Sequence[Slot] = (),
) -> Stepwise[SceneResult]:
    """`plan_scene`, a batch at a time."""
    settings = settings or scene.settings
    proposals = yield from _gather(scene, settings, action, object_name, slots)
    require_valid(settings, proposals.slots)
    results: list[SlotResult] = []
    for slot in proposals.slots:
        if slot.enabled:
            results.append((yield from solve_slot(scene, slot, settings, results)))
    if object_name is not None and not proposals.slots:
        why = next(iter(proposals.refusals.values()), None)
        reason = Reason.of("nothing_found" if why else "no_faces", why, object_name)
        results.append(SlotResult(Slot(action or "sit", object_name, "slot0", {}, source="geometry"), (reason,)))
    return SceneResult(scene, settings, proposals, tuple(results))


def require_valid(settings: Settings, slots: Iterable[Slot] = ()) -> None:
    """Raise for a name that nothing answers to, before any long work."""
    skeleton_of(settings)
    require_device(settings.device)
    require_known_limits(settings.limits)
    for slot in slots:
        action_named(slot.action)
        require_known_limits(slot.overrides.limits)


def _gather(
    scene: Scene, settings: Settings, action: str | None, object_name: str | None, given: Sequence[Slot]
) -> Stepwise[Proposals]:
    wanted = None if object_name is None else _with_families(scene, [object_name])
    replaced = {slot.object for slot in given}
    stored, given = (
        [slot for slot in slots if action in (None, slot.action) and (wanted is None or slot.object in wanted)]
        for slots in (scene.slots, given)
    )
    known = (*(slot for slot in stored if slot.object not in replaced), *given)
    if stored:
        return Proposals(known)
    found = yield from find_slots_stepwise(scene, action or "sit", wanted, settings, skip=replaced)
    return Proposals(known + found.slots, found.refusals, found.warnings)


def _with_families(scene: Scene, names: Iterable[str]) -> set[str]:
    return {member for name in names for member in scene.family(name)}
