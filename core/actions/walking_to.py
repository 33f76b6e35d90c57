"""A walk that leads to no interaction: to a spot of the floor, or up to an object."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import UP_WORLD, Frame, front_at, level, stance_to_world
from ..body.poses import Poses
from ..interactions.catalogue import walking_interaction
from ..interactions.contact import Contact, On
from ..interactions.phase import ObjectMotion, Path, Way
from ..plan.phase import SolvedPhase
from ..plan.timeline import lay_out
from ..scene.floors import floor_height
from ..scene.model import Scene
from ..scene.open_ground import is_open_ground
from ..scene.routes import STEP_OVER
from ..schemas import ObjectSocket, Slot, SmartObjectBinding
from ..shot import ShotStep
from ..solver.reasons import Reason
from .attempt import Outcome
from .binding import joint_targets
from .finders.destinations import spots_around
from .finders.finder import named_pieces
from .situation import Situation
from .standing import STANDING_CONTACTS, spots_with_room, spots_within, standing_pose
from .walking import Destination

SPOT = "spot"
"""The name of a walk's one socket."""
_OFF_AN_OBJECT = 0.55
_LEEWAY_AT_AN_OBJECT = 0.35
_REACH = 1.2
_STOREYS_APART = 1.2
_THICKEST_FLOOR = 0.4


def floor_spot(scene: Scene, place: tuple[float, ...], likely_height: float | None = None) -> Floats:
    """A place that is given as x and y, or also z, on the floor under it."""
    ground = scene.lowest if scene.solids else 0.0
    height = place[2] if len(place) > 2 else likely_height
    if height is None:
        height = ground + _STOREYS_APART
    point = np.array([*place[:2], height + STEP_OVER])
    return np.r_[point[:2], floor_height(scene, np.array([point, point]), otherwise=ground)]


def walk_slot(scene: Scene, step: ShotStep, from_world: Floats | None) -> Slot:
    """Furniture has a side for each of its own, the nearest first. An empty marks a spot."""
    front = None if step.heading_degrees is None else vec3(front_at(np.radians(step.heading_degrees)))
    height = None if from_world is None else float(from_world[2])
    if not step.object:
        sides = [(floor_spot(scene, step.spot, height), front)]
    elif pieces := named_pieces(scene, set(scene.family(step.object))):
        sides = [(spot, front or vec3(-outward)) for spot, outward in spots_around(pieces[0], _OFF_AN_OBJECT)]
        sides.sort(key=lambda side: 0.0 if from_world is None else float(np.linalg.norm(side[0] - from_world)))
    else:
        sides = [(floor_spot(scene, vec3(scene[step.object].object_to_world[:3, 3])), front)]
    leeway = _LEEWAY_AT_AN_OBJECT if len(sides) > 1 else None
    first, *others = ({SPOT: ObjectSocket(vec3(spot), facing, leeway, Frame.WORLD)} for spot, facing in sides)
    return Slot(walking_interaction().name, step.object, "slot0", first, tuple(others), source="geometry")


def walk_to(situation: Situation, socket: ObjectSocket) -> Outcome:
    """With whatever the hands hold."""
    interaction = situation.interaction
    progress = situation.progress
    held = progress.held
    goal = np.array(socket.position)
    front = None if socket.front is None else level(socket.front)
    to_world = stance_to_world(goal, (1.0, 0.0, 0.0) if front is None else front)
    surroundings = situation.surroundings_of_a_walk
    spots = spots_with_room(
        situation, surroundings.around(to_world, _REACH), spots_within(np.zeros(3), socket.radius or 0.0)
    )
    if _is_off_the_floor(situation.scene, goal):
        spots = Reason.of("spot_off_floor", point_world=socket.position)
    arrival = Destination(situation, to_world, goal, front, interaction.plain_noun).arrive(spots)
    if arrival.steps:
        front = lay_out(arrival.steps).root_keys[-1].front
    front = to_world[:3, 2] if front is None else front
    pose = held.pose_at(arrival.spot, front) if held else standing_pose(situation.rig, arrival.spot, front)
    phase = interaction.key_phase
    stop = SolvedPhase(
        name=phase.name,
        prompt=situation.prompt(situation.settings.prompts.hold if held else phase.prompt, interaction.plain_noun),
        seconds=situation.setting_or(phase.seconds),
        pose=pose,
        contacts=STANDING_CONTACTS,
        floor=float(arrival.spot[2]),
        way=phase.way,
        track=Poses.of([pose, pose]),
    )
    if held is not None:
        stop = replace(
            stop,
            contacts=(*stop.contacts, *(Contact(hand, On.LOAD, start=0.0, object=held.object) for hand in held.hands)),  # type: ignore[arg-type]
            way=Way(Path.FOLLOW),
            object_motion=ObjectMotion.HELD,
            load=held.load,
            load_track=np.array([held.object_at(arrival.spot, front)] * 2),
        )
    binding = SmartObjectBinding(
        situation.slot, {SPOT: replace(socket, front=None)}, joint_targets(pose), stop.contacts
    )
    if not arrival.steps:
        return Outcome(binding, (), arrival.reasons, progress, key_pose=pose)
    arrived = replace(progress, scene=situation.scene, position=arrival.spot, front=front)
    return Outcome(binding, (*arrival.steps, stop), arrival.reasons, arrived, key_pose=pose)


def _is_off_the_floor(scene: Scene, spot_world: Floats) -> bool:
    """A scene that has no floor at all has ground everywhere."""
    above = spot_world + STEP_OVER * UP_WORLD
    is_bare = np.isnan(floor_height(scene, np.array([above, above]), otherwise=np.nan))
    lowest = min(scene.solids, key=lambda item: item.bounds_world[0, 2], default=None)
    if not is_bare or lowest is None:
        return False
    bottom, top = lowest.bounds_world[:, 2]
    return not is_open_ground(scene, top if top - bottom < _THICKEST_FLOOR else spot_world[2])
