"""A checked way in as phases of a plan, each with its prompt and its keys, and the same way backwards."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ...base.arrays import Floats
from ...base.frame_rate import FPS
from ...body.poses import Poses
from ...interactions.contact import Contact, On, Part
from ...interactions.interaction import Interaction
from ...interactions.phase import Way
from ...plan.phase import Keyed, SolvedPhase
from ...plan.stage import HIPS_AND_FEET
from ..situation import Situation
from .drafts import Draft
from .moves import Kind, Move, Wording
from .search import WaysIn
from .tried import SIDE_NAMES

_HALFWAY_SHARES = (0.65, 0.55, 0.75, 0.45, 0.35)  # of the hips' way, which goes back before it goes down
_SEATED_FROM = 0.7  # of the way down


def phases_of(ways: WaysIn, draft: Draft) -> tuple[SolvedPhase, ...]:
    """The last one ends in the key pose."""
    return tuple(_phase(ways, move, is_last=move is draft.moves[-1]) for move in draft.moves)


def leading_in(ways_end: SolvedPhase) -> SolvedPhase:
    """The last phase of a way in, once another follows it to the key pose. Its own pose has passed, so it is a key."""
    seat = (replace(contact, region=None) for contact in ways_end.contacts if contact.is_seat)
    return replace(ways_end, contacts=tuple(seat), keyed=(*ways_end.keyed, Keyed(1.0)), leads_in=True)


def backwards(
    situation: Situation, phases: Sequence[SolvedPhase], rising: SolvedPhase, noun: str, left: Interaction
) -> tuple[SolvedPhase, ...]:
    """The way out of what is `left`. `rising` has the name and the prompt for getting up, and standing's contacts."""
    names = {kind.value[0].stage: kind.value[1] for kind in Kind}
    own = (*left.phases, *([left.from_a_seat.phase] if left.from_a_seat else ()))
    names |= {one.name: Wording(one.leaving.name, one.leaving.prompt) for one in own if one.leaving}
    result = []
    for phase in reversed(phases):
        assert phase.track is not None
        track = phase.track.rows(slice(None, None, -1))
        wording = names.get(phase.name)
        prompt = situation.prompt(wording.prompt, noun) if wording else rising.prompt
        is_last = phase is phases[0]
        keys = [key._replace(share=1 - key.share) for key in reversed(phase.keyed) if key.share < 1]
        contacts = rising.contacts if is_last else ()
        if not is_last:  # it ends where the phase before it did
            before = phases[phases.index(phase) - 1]
            keys += [key for key in before.keyed if key.share == 1]
            contacts = before.contacts if phase.way.path.is_on_bedding else ()
        result.append(
            replace(
                phase,
                name=wording.stage if wording else rising.name,
                prompt=situation.while_holding(prompt) if phase.load else prompt,
                seconds=_seconds_for(phase, len(track), is_last and situation.is_followed),
                pose=track[-1],
                contacts=tuple(replace(contact, start=1.0) for contact in contacts),
                way=replace(phase.way, is_reversed=True),
                track=track,
                furniture_tracks={name: path[::-1] for name, path in phase.furniture_tracks.items()},
                load_track=None if phase.load_track is None else phase.load_track[::-1],
                keyed=tuple(keys),
                leads_in=not is_last,
            )
        )
    return tuple(result)


def findings_of(ways: WaysIn, draft: Draft) -> dict[str, Any]:
    """For the report: the way, and where the chair is as the scene has it, when it is sat on, and in the end."""
    document: dict[str, Any] = {"kind": draft.kind, "side": SIDE_NAMES[draft.side]}
    chair = ways.scenery.chair
    drawn = next(move.chair[0] for move in draft.moves if move.kind is Kind.LOWER)
    if chair is not None and (drawn.any() or ways.berth.home.any()):
        is_ready = bool((draft.moves[0].chair[0] != ways.berth.home).any())
        places = {"found_at": ways.berth.home, "put_at" if is_ready else "sat_on_at": drawn, "ends_at": np.zeros(3)}
        document["chair"] = {
            name: {root: matrix.round(6).tolist() for root, matrix in chair.matrices_at(station).items()}
            for name, station in places.items()
        }
        document["pulled_out_by"] = round(float(np.linalg.norm((drawn - ways.berth.home)[:2])), 3)
    return {"way_in": document}


def _phase(ways: WaysIn, move: Move, is_last: bool) -> SolvedPhase:
    situation = ways.rest.situation
    key_phase = ways.phase
    poses_stance = move.curve.track.poses(situation.rig)
    track = poses_stance.transformed(ways.rest.stance_to_world)
    phase = replace(
        key_phase,
        track=track,
        furniture_tracks=_furniture_tracks(ways, move),
        keyed=tuple(_keys(ways, move, poses_stance, is_last)),
        is_on_route=move.kind.is_upright,
    )
    if is_last and move.kind is Kind.LOWER:
        return phase
    phase = replace(phase, seconds=_seconds_for(phase, len(track), is_last and situation.is_followed))
    if move.kind is not Kind.LOWER:
        wording = move.kind.value[0]
        phase = replace(phase, name=wording.stage, prompt=situation.prompt(wording.prompt, ways.noun), way=Way())
    if is_last:
        contacts = (replace(contact, start=0.0) if contact.is_seat else contact for contact in phase.contacts)
        return replace(phase, contacts=tuple(contacts))
    return replace(phase, pose=track[-1], contacts=_contacts(ways, move), leads_in=True)


def _contacts(ways: WaysIn, move: Move) -> tuple[Contact, ...]:
    seat = next(contact for contact in ways.phase.contacts if contact.is_seat)
    if move.hand is not None:
        share = move.grips_at / (len(move.chair) - 1)
        return (Contact(cast(Part, move.hand), On.OBJECT, start=share, object=seat.object),)
    if move.kind.is_upright:
        return ()
    return (replace(seat, region=None, start=_SEATED_FROM if move.kind is Kind.LOWER else 0.0),)


def _furniture_tracks(ways: WaysIn, move: Move) -> Mapping[str, Floats]:
    chair = ways.scenery.chair
    return chair.matrices_at(move.chair) if chair is not None and (move.chair.any() or ways.berth.home.any()) else {}


def _keys(ways: WaysIn, move: Move, poses_stance: Poses, is_last: bool) -> list[Keyed]:
    """A pose goes out whole only if it would pass as a key pose. Steps need none, since the route tells them."""

    def fitness(shares: Sequence[float], chair: Floats) -> tuple[Any, Any]:
        rows = [round(share * (len(poses_stance) - 1)) for share in shares]
        return ways.scrutiny.fitness_as_keys(poses_stance.rows(rows), chair)

    keys = []
    if move.hand is not None:
        shares = (move.grips_at / (len(move.chair) - 1), 1.0)
        is_sound, _ = fitness(shares, move.chair[0])
        keys += [Keyed(share, ("pelvis", move.hand), False) for share, ok in zip(shares, is_sound, strict=True) if ok]
    if move.kind is Kind.LOWER and ways.rest.situation.settings.sit.mid_key:
        hips = poses_stance.root_positions
        gone = np.linalg.norm(hips - hips[0], axis=1) / np.linalg.norm(hips[-1] - hips[0])
        halfways = [int((gone >= share).argmax()) / (len(hips) - 1) for share in _HALFWAY_SHARES]
        _, is_whole = fitness(halfways, move.chair[0])
        keys += [Keyed(halfways[int(is_whole.argmax())])] * bool(is_whole.any())
    if not (is_last or move.kind.is_upright):
        (is_sound,), (is_whole,) = fitness([1.0], move.chair[-1])
        keys.append(Keyed(1.0) if is_whole else Keyed(1.0, HIPS_AND_FEET if is_sound else (), False))
    return keys


def _seconds_for(phase: SolvedPhase, pose_count: int, is_followed: bool) -> float:
    """The time in which a track plays as it was checked, frame for frame. One that is followed rests after it."""
    untracked = replace(phase, track=None, leads_in=False)
    counts = range(pose_count - 1, 2 * pose_count)
    return next((n for n in counts if untracked.timed(0, n, is_followed).key_frame + 2 >= pose_count), counts[0]) / FPS
