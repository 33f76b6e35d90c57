"""The one pipeline from a scene to checked clips, for the viewport, the command line and Python alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..actions.finders.finder import finder_of
from ..base.compute import require_device
from ..base.errors import SmartSocketsError, about
from ..base.stepwise import Stepwise, finish
from ..body.catalogue import skeleton_of
from ..interactions.catalogue import (
    anchor_of,
    default_interaction,
    fetching_interaction,
    interaction_named,
    style_name,
    style_names,
)
from ..interactions.own_files import use_interactions
from ..results import Proposals, SceneResult, SlotResult, plan_of
from ..scene.model import Scene
from ..scene.pieces import Piece
from ..schemas import START, Proposal, Slot
from ..settings import Settings
from ..shot import Shot, ShotStep
from ..simulation.run import simulate_plan
from ..solver.limits import require_known_limits
from ..solver.reasons import Reason
from .variations import Restyle, Solver, slot_solver, variations

if TYPE_CHECKING:
    from .directing.cast import Memory

_DEFAULT = default_interaction().name
_MOST_SINGLED_OUT = 3


def find_slots(
    scene: Scene, action: str = _DEFAULT, objects: Iterable[str] | None = None, settings: Settings | None = None
) -> Proposals:
    """Propose slots from the scene's hints and geometry, on the named objects or on all, for the settings' body."""
    return finish(find_slots_stepwise(scene, action, objects, settings))


def find_slots_stepwise(
    scene: Scene,
    action: str = _DEFAULT,
    objects: Iterable[str] | None = None,
    settings: Settings | None = None,
    skip: Iterable[str] = (),
) -> Stepwise[Proposals]:
    """A piece with any part in `skip` is left out."""
    _use_their_interactions(settings or scene.settings)
    anchor_of(action)
    interaction = interaction_named(action)
    finder = finder_of(interaction)
    if finder is None:
        return Proposals((), warnings=(f"{interaction.label} has no finder, so its sockets must be placed or given",))
    wanted = None if objects is None else _with_families(scene, objects)
    skipped = _with_families(scene, skip)
    skeleton = skeleton_of(settings or scene.settings)
    slots: list[Slot] = []
    refusals: dict[str, str] = {}
    bare: list[Piece] = []
    warnings: list[str] = []
    pieces = yield from finder.pieces(scene, wanted)
    # Naming a thing or two asks for them. Selecting a whole room asks for nothing in particular.
    is_asked = wanted is not None and len(pieces) <= _MOST_SINGLED_OUT
    propose = finder.propose_when_asked if is_asked and finder.propose_when_asked else finder.propose
    for piece in pieces:
        if not {item.name for item in piece.members} & skipped:
            yield piece.being_looked_at
            found, refusal = yield from propose(scene, piece, skeleton, interaction)
            if finder.with_hints is not None:
                found, notes = finder.with_hints(scene, piece, found)
                warnings += notes
            for slot in found:  # interactions may share a finder, if they share its sockets' names
                slots.append(replace(slot, action=action))
                _require_anchor(slots[-1])
            if refusal and not found:
                refusals[piece.owner.name] = refusal
                bare.append(piece)
    yield "Looking at the scale"
    is_whole = wanted is None and not skipped
    if is_whole and finder.wrong_axis and (on_its_side := (yield from finder.wrong_axis(scene, slots))):
        return Proposals(tuple(slots), refusals, (*warnings, on_its_side))
    any_seat = bool(slots or skipped)
    wrong_scales = (yield from finder.wrong_scales(scene, bare, any_seat)) if finder.wrong_scales else []
    warnings += [wrong.warning for wrong in wrong_scales]
    return Proposals(tuple(slots), refusals, tuple(warnings), next(iter(wrong_scales), None))


def plan_scene(
    scene: Scene,
    settings: Settings | None = None,
    *,
    action: str | None = None,
    object_name: str | None = None,
    target: str | None = None,
    slots: Sequence[Slot] = (),
    shot: Shot | None = None,
) -> SceneResult:
    """Solve and check every slot of a scene, with its own settings unless others are given.

    `slots` replace the scene's own on the same objects. If the scene has slots for the action, they are all that is
    used; otherwise more are found on the other objects. `object_name` narrows the work to one object.

    To place or carry, `object_name` is what is moved and `target` where to. `settings.steps` gives one clip.
    A `shot` gives a clip for each of its actors, and so does the scene's own if nothing else is asked for.
    `settings.people` makes a shot of that many, with one slot each.
    """
    return finish(
        plan_scene_stepwise(
            scene, settings, action=action, object_name=object_name, target=target, slots=slots, shot=shot
        )
    )


def plan_scene_stepwise(
    scene: Scene,
    settings: Settings | None = None,
    *,
    action: str | None = None,
    object_name: str | None = None,
    target: str | None = None,
    slots: Sequence[Slot] = (),
    shot: Shot | None = None,
    memory: "Memory | None" = None,
) -> Stepwise[SceneResult]:
    """`plan_scene`, a batch at a time. With the same `memory` and scene, a shot's unchanged steps are solved once."""
    settings = settings or scene.settings
    _use_their_interactions(settings)
    if action is not None and style_names(action):
        style_name(settings.style, action)
    require_one_request(settings, shot, action or object_name)
    has_other_steps = settings.steps not in ("", scene.settings.steps)
    is_asked_otherwise = bool(action or object_name or has_other_steps or settings.people)
    if shot := shot or (None if is_asked_otherwise else scene.shot):
        return (yield from _plan_shot(scene, settings, shot, slots, memory))
    if settings.steps or (_needs_load(action) and object_name is not None and not settings.people):
        return (yield from _plan_chain(scene, settings, _steps(scene, settings, action, object_name, target), slots))
    proposals = yield from _gather(scene, settings, action, object_name, slots)
    require_valid(settings, proposals.slots)
    with_doors = _with_door_slots(scene, slots)
    if settings.people:
        return (yield from _plan_people(scene, with_doors, settings, proposals))
    results: list[SlotResult] = []
    by_object: dict[str, list[SlotResult]] = {}
    for slot in proposals.slots:
        if slot.enabled:
            neighbours = by_object.setdefault(slot.object, [])
            solver_for = partial(slot_solver, with_doors, slot, neighbours=tuple(neighbours))
            clips = yield from variations(scene, partial(_held_if_required, scene, solver_for), settings)
            neighbours.append(clips[0])
            results += clips
    if object_name is not None and not proposals.slots:
        why = proposals.first_refusal
        reason = Reason.of("nothing_found" if why else "no_faces", why, object_name)
        results.append(SlotResult(Slot(action or _DEFAULT, object_name, "slot0", {}, source="geometry"), (reason,)))
    return SceneResult(scene, settings, proposals, tuple(results))


def slot_names(scene: Scene, step: ShotStep) -> list[str]:
    """Those that a step may choose from, on its object."""
    proposals = finish(_gather(scene, scene.settings, step.action, step.object, given=()))
    return [slot.name for slot in proposals.slots if slot.enabled]


def _with_door_slots(scene: Scene, given: Sequence[Slot]) -> Scene:
    """A walk opens a door by the scene's slots, whatever the action that was asked for."""
    on_doors = tuple(slot for slot in given if slot.interaction.moves_a_part)
    replaced = {(slot.action, slot.object) for slot in on_doors}
    kept = (slot for slot in scene.slots if (slot.action, slot.object) not in replaced)
    return replace(scene, slots=(*kept, *on_doors)) if on_doors else scene


def _use_their_interactions(settings: Settings) -> None:
    """Settings that name no folder leave the one that is in use."""
    if settings.interactions:
        use_interactions(settings.interactions)


def _steps(
    scene: Scene, settings: Settings, action: str | None, name: str | None, target: str | None
) -> tuple[ShotStep, ...]:
    from .chain import parse_steps

    if settings.steps and action is None and name is None:
        return parse_steps(settings.steps, scene)
    if settings.steps:
        raise SmartSocketsError("steps name their own actions and objects, so leave those out")
    assert action is not None and name is not None
    if interaction_named(action).sets_down and target is None:
        raise SmartSocketsError(f"to {action} something, name a target to put it on")
    return ShotStep(fetching_interaction().name, name), ShotStep(action, target or name)


def _needs_load(action: str | None) -> bool:
    return action is not None and interaction_named(action).needs.has_load


def _plan_chain(
    scene: Scene, settings: Settings, steps: Sequence[ShotStep], given: Sequence[Slot]
) -> Stepwise[SceneResult]:
    from .directing.shots import direct_chain  # slow to load, and most commands direct nobody

    used: dict[str, Slot] = {}
    with_doors = _with_door_slots(scene, given)

    def slots_for(restyle: Restyle, now: Scene, step: ShotStep) -> Stepwise[Proposal]:
        proposals = yield from _gather(now, settings, step.action, step.object, given)
        used.update({slot.id: slot for slot in proposals.slots})
        return Proposal(tuple(map(restyle, proposals.slots)), proposals.first_refusal)

    def solver_for(own: Settings) -> Solver:
        return lambda restyle, unlike: direct_chain(with_doors, own, steps, partial(slots_for, restyle))

    require_valid(settings, (*scene.slots, *given))
    results = yield from variations(scene, partial(_held_if_required, scene, solver_for), settings)
    return SceneResult(scene, settings, Proposals(tuple(used.values())), tuple(results))


def _plan_shot(
    scene: Scene, settings: Settings, shot: Shot, given: Sequence[Slot], memory: "Memory | None"
) -> Stepwise[SceneResult]:
    from .directing.cast import settings_for
    from .directing.shots import direct_shot

    overridden = {(slot.action, slot.object) for slot in shot.sockets}
    given = (*(slot for slot in given if (slot.action, slot.object) not in overridden), *shot.sockets)
    unused = {"the steps": settings.steps, "the variations": settings.variations > 1}
    notes = tuple(f"The scene's shot is planned, so {what} are not" for what, is_set in unused.items() if is_set)
    settings = replace(settings, steps="", variations=1)
    require_valid(settings, (*scene.slots, *given))
    for number, actor in enumerate(shot.actors):
        with about(actor.name):
            require_valid(settings_for(actor, number, settings))

    def slots_for(now: Scene, step: ShotStep) -> Stepwise[Proposal]:
        proposals = yield from _gather(now, settings, step.action, step.object or None, given)
        return Proposal(tuple(map(_untimed, proposals.slots)), proposals.first_refusal)

    played = yield from direct_shot(_with_door_slots(scene, given), settings, shot, slots_for, memory)
    parts = (part.slot for result in played.results for part in result.chain)
    used = {slot.id: slot for slot in parts if slot.interaction.anchor and slot.sockets}
    return SceneResult(scene, settings, Proposals(tuple(used.values()), warnings=notes), played.results, played)


def _plan_people(scene: Scene, with_doors: Scene, settings: Settings, proposals: Proposals) -> Stepwise[SceneResult]:
    from .directing.shots import direct_people

    by_id = {slot.id: _untimed(slot) for slot in proposals.slots}

    def slots_for(now: Scene, step: ShotStep) -> Stepwise[Proposal]:
        yield f"Sending someone to {step.object}"
        return Proposal((by_id[f"{step.action}:{step.object}:{step.slot}"],), None)

    played = yield from direct_people(with_doors, settings, proposals.slots, slots_for)
    return SceneResult(scene, settings, proposals, played.results, played)


def _untimed(slot: Slot) -> Slot:
    """A slot's timing and its way there are those of its own clip. A shot has its own."""
    sockets = {name: socket for name, socket in slot.sockets.items() if name != START}
    return replace(slot, sockets=sockets, overrides=replace(slot.overrides, stage_frames={}, path=()))


def _held_if_required(scene: Scene, solver_for: Callable[[Settings], Solver], settings: Settings) -> Solver:
    solve = solver_for(settings)

    def solve_and_simulate(restyle: Restyle, unlike: Sequence[SlotResult]) -> Stepwise[SlotResult]:
        result = yield from solve(restyle, unlike)
        if not (settings.physics.require and result.accepted):
            return result
        simulations = yield from simulate_plan(plan_of(scene, result, settings))
        return result.with_reasons(reason for simulation in simulations for reason in simulation.reasons)

    return solve_and_simulate


def require_one_request(settings: Settings, shot: Shot | None, action_or_object: str | None) -> None:
    if sum(map(bool, (shot, settings.steps, settings.people))) > 1:
        raise SmartSocketsError("a shot, steps and people each say who does what, so ask for only one of them")
    if shot and action_or_object:
        raise SmartSocketsError("a shot names its own actions and objects, so leave those out")
    if settings.variations > 1 and (shot or settings.people):
        raise SmartSocketsError("a shot has one clip for each person; for another, change the seed, not the variations")


def require_valid(settings: Settings, slots: Iterable[Slot] = ()) -> None:
    """Raise for a name that nothing answers to, before any long work."""
    skeleton_of(settings)
    require_device(settings.device)
    require_known_limits(settings.limits)
    style_name(settings.style)
    for slot in slots:
        _require_anchor(slot)
        require_known_limits(slot.overrides.limits)


def _require_anchor(slot: Slot) -> None:
    name = anchor_of(slot.action).name
    for sockets in (slot.sockets, *slot.alternatives):
        if name not in sockets:
            raise SmartSocketsError(f"{slot.id} has no socket named {name!r}, only: {', '.join(sockets) or 'none'}")
        if slot.interaction.needs_front and sockets[name].front is None:
            raise SmartSocketsError(f"{slot.id}: its socket {name!r} needs a front")


def _gather(
    scene: Scene, settings: Settings, action: str | None, object_name: str | None, given: Sequence[Slot]
) -> Stepwise[Proposals]:
    wanted = None if object_name is None else _with_families(scene, [object_name])
    replaced = {slot.object for slot in given if action in (None, slot.action)}
    stored, given = (
        [slot for slot in slots if action in (None, slot.action) and (wanted is None or slot.object in wanted)]
        for slots in (scene.slots, given)
    )
    known = (*(slot for slot in stored if slot.object not in replaced), *given)
    if stored or (_needs_load(action) and known):
        return Proposals(known)
    if _needs_load(action) and object_name is None:
        raise SmartSocketsError(f"to {action} something, name the object")
    found = yield from find_slots_stepwise(scene, action or _DEFAULT, wanted, settings, skip=replaced)
    return Proposals(known + found.slots, found.refusals, found.warnings)


def _with_families(scene: Scene, names: Iterable[str]) -> set[str]:
    return {member for name in names for member in scene.family(name)}
