"""From the grasp to standing upright with the object in the hands."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD, inverted, stance_to_world, transform_points
from ...body.pose import Pose
from ...plan.carrying import Held
from ...scene.routes import Bulk
from ...scene.samples import surface_points_world
from ...schemas import Sockets
from ...solver.carried import touched_by
from ...solver.reasons import Reason
from ...solver.search import Search
from .posture import SIGNS
from .reach import Reach

LIFT_OFF = 0.05
_STEPS_BACK = (0.0, 0.15, 0.3, 0.45)
# For an adult: the belly, the hands' height, and the least height that clears a table.
_BELLY, _HANDS_UP, _OVER_TABLES = 0.17, 1.03, 0.81


def translation(offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def lift(reach: Reach, grip: Sockets, spot: Floats, noun: str, mass: float) -> tuple[Held, Floats] | Reason:
    """How the object is carried, and the spot on which the person then stands. That is a step back from a shelf."""
    situation, failures = reach.situation, []
    resting = situation.scene[reach.thing].object_to_world
    for step_back in _STEPS_BACK:
        standing = spot - step_back * reach.front
        move = translation(_offset_to_carry(reach, grip, standing))
        scene = situation.scene.transformed(move, reach.thing)
        if blocked := way_to_hands(reach, resting, scene[reach.thing].object_to_world)[1]:
            failures.append(blocked)
            continue
        holding = Reach(
            replace(situation, scene=scene), reach.thing, grip, reach.floor, True, mass, standing, uses_pins=False
        )
        search = Search(holding.problem, situation.settings.search, situation.settings.seed)
        while not search.done:
            search.step()
        if not (best := search.best()).reasons:
            return _held(holding, best.pose, standing, noun), standing
        failures.append(best.reasons[0])
    return failures[0]


def way_to_hands(reach: Reach, resting: Floats, carried: Floats) -> tuple[list[Floats], Reason | None]:
    """The object's places from resting to carried, and what it would hit. From a shelf it comes out before it sinks."""
    situation, raised = reach.situation, translation(LIFT_OFF * UP_WORLD) @ resting
    clear = translation((carried[:3, 3] - raised[:3, 3]) * (1.0, 1.0, 0.0)) @ raised
    places = [resting, raised, clear if carried[2, 3] < raised[2, 3] else (raised + carried) / 2, carried]
    others = situation.obstacles(reach.stance_to_world, 1.6, frozenset(situation.scene.family(reach.thing)))
    # It may start as close to its neighbours as it stood.
    matrices = [a + share * (b - a) for a, b in pairwise(places[1:]) for share in np.linspace(0.25, 1.0, 5)]
    return places, touched_by(situation.scene, reach.thing, matrices, others, situation.limits)


def _offset_to_carry(reach: Reach, grip: Sockets, standing: Floats) -> Floats:
    scene, size = reach.situation.scene, reach.situation.rig.skeleton.size
    to_world = stance_to_world(standing, reach.front)
    points = transform_points(inverted(to_world), surface_points_world(scene, reach.thing))
    grasp = transform_points(inverted(to_world) @ scene[reach.thing].object_to_world, grip["grasp_center"].position)
    bottom, nearest = points[:, 1].min(), points[:, 2].min()
    aside = 0.17 * size * sum(SIGNS[hand] for hand in reach.hands)
    up = max(_HANDS_UP * size - grasp[1], min(_OVER_TABLES - bottom, 1.25 * size - grasp[1]))
    ahead = max(_BELLY * size - nearest, 0.33 * size - grasp[2])
    return to_world[:3, :3] @ (aside - grasp[0], up, ahead)


def _held(holding: Reach, pose: Pose, standing: Floats, noun: str) -> Held:
    scene, to_stance = holding.situation.scene, inverted(stance_to_world(standing, holding.front))
    pose_stance, points = (
        pose.transformed(to_stance),
        transform_points(to_stance, surface_points_world(scene, holding.thing)),
    )
    arms = pose.skeleton.spheres_of(
        *(hand.replace("hand", part) for hand in holding.hands for part in ("forearm", "hand"))
    )
    centres, radii = pose_stance.sphere_centres[arms], pose.skeleton.spheres.radii[arms]
    half_width = max(np.abs(points[:, 0]).max(), (np.abs(centres[:, 0]) + radii).max())
    bulk = Bulk(float(half_width), float(min(points[:, 1].min(), (centres[:, 1] - radii).min())))
    to_object = to_stance @ scene[holding.thing].object_to_world
    return Held(holding.thing, noun, holding.hands, holding.grasp, holding.load, pose_stance, to_object, bulk)
