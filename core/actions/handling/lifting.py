"""From the grasp to standing upright with the object in the hands."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD, inverted, stance_to_world, transform_points, translation
from ...base.stepwise import Stepwise
from ...body.pose import Pose
from ...interactions.contact import Contact
from ...interactions.phase import Style
from ...plan.carrying import Held
from ...scene.routes import Bulk
from ...scene.samples import surface_points_world
from ...solver.candidates import Candidate
from ...solver.carried import touched_by
from ...solver.reasons import Reason
from ...solver.search import searched
from ..fitting.grips import GRASP, palm_places
from .grasping import mass_of
from .reach import Reach

LIFT_OFF = 0.05
_STEPS_BACK = (0.0, 0.15, 0.3, 0.45)
_REACH = 1.6
# An adult's metres.
_BELLY = 0.17
_HANDS_UP = 1.03
_HIGHEST_HANDS = 1.25
_HANDS_AHEAD = 0.33
_ONE_HAND_ASIDE = 0.17
_OVER_TABLES = 0.81


class Lifted(NamedTuple):
    """How the object is carried, and the spot on which the person then stands. That is a step back from a shelf."""

    held: Held
    spot: Floats
    contacts: tuple[Contact, ...]


def lift(reach: Reach, grasping: Candidate, style: Style, noun: str) -> Stepwise[Lifted | Reason]:
    situation = reach.situation
    gripped = replace(reach, grasp=reach.grasp_of(grasping))
    resting = situation.scene[reach.thing].object_to_world
    failures = []
    for step_back in _STEPS_BACK:
        spot = reach.usual_spot(grasping.pose) - step_back * reach.front
        carried = translation(_offset_to_carry(gripped, spot)) @ resting
        if blocked := blocked_between(reach, resting, carried):
            failures.append(blocked)
            continue
        lifted = yield from _holding(gripped, style, noun, spot, carried)
        if isinstance(lifted, Lifted):
            return lifted
        failures.append(lifted)
    return failures[0]


def held_upright(
    gripped: Reach, style: Style, noun: str, spot_world: Floats, front_world: Floats
) -> Stepwise[Held | Reason]:
    """How a thing is carried by someone who stands on a spot and faces some way. The way there is not checked."""
    situation = gripped.situation
    turn = stance_to_world(spot_world, front_world) @ inverted(stance_to_world(spot_world, gripped.front))
    carried = turn @ translation(_offset_to_carry(gripped, spot_world)) @ situation.scene[gripped.thing].object_to_world
    lifted = yield from _holding(gripped, style, noun, spot_world, carried)
    return lifted.held if isinstance(lifted, Lifted) else lifted


def _holding(gripped: Reach, style: Style, noun: str, spot: Floats, carried: Floats) -> Stepwise[Lifted | Reason]:
    situation = gripped.situation
    holding = Reach(
        situation=situation.with_object_at(gripped.thing, carried),
        style=style,
        thing=gripped.thing,
        grasp=gripped.grasp,
        floor=gripped.floor,
        borne_mass=mass_of(situation),
        spot_world=spot,
        is_held=True,
        uses_pins=False,
    )
    best = (yield from searched(holding.problem, situation.settings, f"Lifting {gripped.thing}")).best()
    return (
        best.reasons[0] if best.reasons else Lifted(_held(holding, best.pose, spot, noun), spot, holding.contacts(best))
    )


def places_between(resting: Floats, carried: Floats) -> list[Floats]:
    """An object's four places from resting to carried. From a shelf it comes out before it sinks."""
    raised = translation(LIFT_OFF * UP_WORLD) @ resting
    drawn_out = translation((carried[:3, 3] - raised[:3, 3]) * (1.0, 1.0, 0.0)) @ raised
    return [resting, raised, drawn_out if carried[2, 3] < raised[2, 3] else (raised + carried) / 2, carried]


def blocked_between(reach: Reach, resting: Floats, carried: Floats) -> Reason | None:
    """What the object would hit between those places. It may start as close to its neighbours as it stood."""
    situation = reach.situation
    others = situation.surroundings.without(reach.thing).around(reach.stance_to_world, _REACH)
    legs = pairwise(places_between(resting, carried)[1:])
    matrices = [start + share * (end - start) for start, end in legs for share in np.linspace(0.25, 1.0, 5)]
    return touched_by(situation.scene, reach.thing, matrices, others, situation.limits)


def _offset_to_carry(reach: Reach, spot: Floats) -> Floats:
    size = reach.situation.skeleton.size
    to_world = stance_to_world(spot, reach.front)
    points = transform_points(inverted(to_world), surface_points_world(reach.situation.scene, reach.thing))
    _, bottom, nearest = points.min(axis=0)
    grasp_left, grasp_up, grasp_ahead = transform_points(inverted(to_world), reach.grasp_world[GRASP].position)
    # A hand that is fitted from above would otherwise be carried with its wrist cocked.
    wrists = [
        place.fitted[1, 3] for place in palm_places(reach.grasp_world, to_world).values() if place.fitted is not None
    ]
    grasp_up = max([grasp_up, *wrists])
    left = _ONE_HAND_ASIDE * size * reach.working_side - grasp_left
    up = max(_HANDS_UP * size - grasp_up, min(_OVER_TABLES - bottom, _HIGHEST_HANDS * size - grasp_up))
    ahead = max(_BELLY * size - nearest, _HANDS_AHEAD * size - grasp_ahead)
    return to_world[:3, :3] @ (left, up, ahead)


def _held(holding: Reach, pose: Pose, spot: Floats, noun: str) -> Held:
    scene = holding.situation.scene
    world_to_stance = inverted(stance_to_world(spot, holding.front))
    pose_stance = pose.transformed(world_to_stance)
    points = transform_points(world_to_stance, surface_points_world(scene, holding.thing))
    arms = pose.skeleton.spheres_of(*holding.hands, *(hand.replace("hand", "forearm") for hand in holding.hands))
    centres = pose_stance.sphere_centres[arms]
    radii = pose.skeleton.spheres.radii[arms]
    bulk = Bulk(
        half_width=float(max(np.abs(points[:, 0]).max(), (np.abs(centres[:, 0]) + radii).max())),
        bottom=float(min(points[:, 1].min(), (centres[:, 1] - radii).min())),
    )
    return Held(
        object=holding.thing,
        noun=noun,
        hands=holding.hands,
        grasp=holding.grasp,
        mass=holding.borne_mass,
        pose_stance=pose_stance,
        object_to_stance=world_to_stance @ scene[holding.thing].object_to_world,
        bulk=bulk,
    )
