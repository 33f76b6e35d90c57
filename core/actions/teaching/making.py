"""An interaction from a pose and the contacts that its artist has confirmed."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.compute import CPU
from ...base.coordinates import LEFT_STANCE, UP_STANCE, inverted, rigid_matrices, stance_to_world, transform_points
from ...base.errors import SmartSocketsError, UnknownNameError
from ...base.rotations import yaw_pitch_roll
from ...base.words import words_in
from ...body.build import build_of
from ...body.hands import HANDS
from ...body.pose import Pose
from ...body.rig import rig_of
from ...interactions.contact import Contact, On, Toward
from ...interactions.example import Example, Rows
from ...interactions.interaction import Anchor, Follows, Interaction, Region, RegionRole, State, Target
from ...interactions.own_files import name_for, number_for
from ...interactions.phase import Path, Phase, Style, Way
from ...interactions.reference import LimbReference, ReferencePose, Spot
from ...interactions.sides import sign_of
from ...plan.track import FEET, about_up
from ...schemas import ObjectSocket, Slot
from ..finders.example import socket_on
from ..finders.reliefs import front_window, is_small, top_window
from ..fitting.references import arm_size, free_limbs, hand_size, reference_from
from ..fitting.spots import DIRECTIONS, relief_at
from .seated import seated_interaction
from .sensing import Finding, Sensed

_STYLE = "as_posed"
_ANCHOR = Anchor(name="contact_point", axis="contact_front_axis", follows=Follows.SIDE, spacing=0.3)
_APPROACH = Region(name="approach_region", role=RegionRole.APPROACH, radius=0.25)
_TOP_UNDER_A_HAND = 0.35
_OVER_THE_WORK = 0.06
_RIM_OVER_A_BOWL = 0.25
_EDGE_BELOW_THE_WORK = 0.1
_INTO_THE_SURFACE = 0.004
_HEEL_UP_FROM = 20.0  # degrees
_CROUCHES_UNDER = 0.75  # an adult's hips
_LAP_SLOPES_UP_TO = 0.8  # how much of a thigh points down
_ON_THE_LAP_WITHIN = 0.03
_BEARS = {"foot": 0.005, "shin": 0.02, "hand": 0.002, "forearm": 0.002}
_TRUNK_BEARS = 0.01
_LEANING_WAY = Way(path=Path.SETTLE, bows=(14.0,), steps_first=False)
_SECONDS = {"standing": 1.8, "low": 2.4, "one knee": 2.8, "two knees": 3.8}
_SPLAYS = (0.0, 25.0, 45.0)
_DECIMALS = 3


class Taught(NamedTuple):
    """`slot` is where it was made."""

    interaction: Interaction
    slot: Slot


def taught(sensed: Sensed, label: str, prompt: str, ticked: Collection[str] | None = None) -> Taught:
    """`ticked` has the parts whose findings are confirmed. None stands for the likely ones."""
    known = [one.part for one in sensed.findings]
    if unknown := sorted(set(ticked or ()) - set(known)):
        raise UnknownNameError("contact of this pose", unknown[0], known)
    findings = [one for one in sensed.findings if (one.is_likely if ticked is None else one.part in ticked)]
    owner = sensed.piece.owner
    name = name_for(label)
    noun = " ".join(words_in(owner.label)[-2:]) or "object"
    label = " ".join(label.replace("_", " ").split())
    prompt = " ".join(prompt.split())
    common = Interaction(
        name=name,
        number=number_for(name),
        label=label.title() if label.islower() else label,
        description=prompt.replace("{noun}", noun),
        phases=(),
        looks_for=f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}",
        row_prefix=f"{label.capitalize()}: ",
        plain_noun=noun,
        leaves=State(is_resting=True),
        targets={"standing_root": Target.STANDING_ROOT, "final_root": Target.ROOT},
    )
    make = _kept_interaction if sensed.seat_height is None else seated_interaction
    interaction, socket_world = make(sensed, findings, common, Phase(name=name, prompt=prompt, seconds=0.0), _STYLE)
    assert interaction.anchor is not None
    sockets = {interaction.anchor.name: socket_world.to_object(owner.object_to_world)}
    return Taught(interaction, Slot(action=name, object=owner.name, name="slot0", sockets=sockets))


def _kept_interaction(
    sensed: Sensed, findings: Sequence[Finding], common: Interaction, phase: Phase, style_name: str
) -> tuple[Interaction, ObjectSocket]:
    if not any(one.contact and one.contact.on is On.FLOOR and one.contact.limb in FEET for one in findings):
        raise SmartSocketsError("a foot or a knee must be on the floor; move the figure down, or tick that contact")
    side = sensed.side
    socket, example = _example(sensed, findings)
    socket_world = socket_on(side, socket, sensed.faces_away)
    socket_to_world = stance_to_world((*socket_world.position[:2], sensed.floor), socket_world.front or UP_STANCE)
    left, _, ahead = sensed.pose.front @ socket_to_world[:3, :3]
    turn = np.arctan2(left, ahead)
    world_to_stance = inverted(socket_to_world @ rigid_matrices(about_up(turn), np.zeros(3)))
    pose_stance = sensed.pose.transformed(world_to_stance)
    height = socket_world.position[2] - sensed.floor
    reference = reference_from(rig_of(pose_stance.skeleton, CPU), pose_stance, height)
    limbs = {
        name: _limb(sensed, findings, name, getattr(reference, name), pose_stance, socket_to_world, height)
        for name in (*FEET, *HANDS)
    }
    roll = float(np.degrees(yaw_pitch_roll(pose_stance.global_rotations[0])[2]))
    reference = replace(reference, roll=roll, **limbs)  # type: ignore[arg-type]
    touching = [one.contact for one in findings if one.contact is not None]
    contacts = _bearing(touching, leans=not sensed.is_balanced(touching))
    way, seconds, leaving = _way(reference, contacts)
    phase = replace(phase, seconds=seconds, way=way, styles=(Style(style_name, (reference,), contacts),))
    interaction = replace(
        common,
        phases=(phase,),
        anchor=replace(_ANCHOR, faces_away=sensed.faces_away),
        regions=(_APPROACH,),
        finder="example",
        leaving_prompt=leaving,
        example=replace(example, turn=float(np.degrees(turn))),
    )
    return interaction, socket_world


def _example(sensed: Sensed, findings: Sequence[Finding]) -> tuple[Floats, Example]:
    """And the socket, in the side's frame."""
    side = sensed.side
    work, levels = _work(sensed, findings)
    width, height, depth = side.size
    lefts = np.clip(work[:, 0].mean(keepdims=True), -width / 2.2, width / 2.2)
    places = side.faces(lefts, float(np.clip(work[:, 1].mean(), side.bottom + height / 10, side.bottom + 0.9 * height)))
    is_on_an_edge = False
    if levels and not is_small(side.size):
        ceiling = max(work[:, 1].max() + _OVER_THE_WORK, min(side.bottom + height, max(levels) + _RIM_OVER_A_BOWL))
        edges = side.edges(lefts, max(max(levels) - _EDGE_BELOW_THE_WORK, max(levels) / 2), ceiling + _INTO_THE_SURFACE)
        is_on_an_edge = len(edges.points) > 0
        places = edges if is_on_an_edge else places
    socket = places.points[0] if len(places.points) else np.array([lefts[0], work[:, 1].mean(), 0.0])
    size = np.array([width, height, places.depths[0] if len(places.depths) else depth])
    front = side.front_relief(socket[None], front_window(size, socket[1], is_on_an_edge)[None], is_small(size))
    shares = np.clip([socket[0] / width + 0.5, (socket[1] - side.bottom) / height], 0.0, 1.0)
    return socket, Example(
        size=vec3(size),
        socket_height=float(socket[1]),
        shares=(float(shares[0]), float(shares[1])),
        front=_rows(front[0]),
        top=_rows(side.top_relief(socket[None], top_window(size)[None])[0]) if is_on_an_edge else (),
        work=tuple(map(vec3, work - socket)),
        detail=side.detail,
    )


def _work(sensed: Sensed, findings: Sequence[Finding]) -> tuple[Floats, list[float]]:
    """Where (N, 3) the object is used, in its side's frame, and the heights of any tops that those are on or over."""
    side = sensed.side
    pose = sensed.pose
    world_to_side = inverted(side.side_to_world)
    points = []
    levels = []
    for finding in findings:
        if finding.contact is None:
            hand = pose.sphere_centres[pose.skeleton.spheres_of(finding.part)].mean(axis=0)
            points.append(transform_points(world_to_side, hand))
            under = side.own.cast(points[-1], -UP_STANCE, _TOP_UNDER_A_HAND)
            levels += [float(under.points[1])] if under.obstacles >= 0 else []
        elif finding.contact.on is On.OBJECT:
            points.append(transform_points(world_to_side, finding.point_world))
            levels += [float(points[-1][1])] if finding.contact.toward is Toward.DOWN else []
    if not points:  # the person only stands by it
        chest = transform_points(world_to_side, pose.positions[max(pose.skeleton.spine)])
        points.append(side.own.nearest(chest, float(side.size.sum() + np.linalg.norm(chest))).points)
    return np.array(points), levels


def _rows(relief: Floats) -> Rows:
    return tuple(map(tuple, relief.round(_DECIMALS).tolist()))


def _limb(
    sensed: Sensed,
    findings: Sequence[Finding],
    name: str,
    made: LimbReference,
    pose_stance: Pose,
    socket_to_world: Floats,
    height: float,
) -> LimbReference:
    """One that is at the object counts from the socket. A free hand counts from its shoulder, or lies on the lap."""
    skeleton = pose_stance.skeleton
    limb = skeleton.limbs[name]
    free = free_limbs(rig_of(skeleton, CPU), pose_stance)[name]
    end = pose_stance.positions[limb.end]
    own = {one.part: one for one in findings}
    finding = own.get(name) or (own.get(name.replace("hand", "forearm")) if name in HANDS else None)  # type: ignore[call-overload]
    if finding is not None and finding.contact is None:
        return replace(free, origin="socket", position=vec3(end - height * UP_STANCE))
    if finding is not None and finding.contact is not None and finding.contact.on is On.OBJECT:
        stance_to_world = rigid_matrices(sensed.pose.global_rotations[0], sensed.pose.root_position) @ inverted(
            rigid_matrices(pose_stance.global_rotations[0], pose_stance.root_position)
        )
        obstacles = sensed.obstacles(socket_to_world)
        touched = transform_points(inverted(socket_to_world), finding.point_world)
        relief = relief_at(obstacles, touched, DIRECTIONS[finding.contact.toward])
        point = transform_points(inverted(stance_to_world), finding.point_world)
        from_point = (end - point) / (hand_size(skeleton) if name in HANDS else 1.0)
        point -= height * UP_STANCE
        spot = Spot(vec3(point), tuple(relief.round(_DECIMALS).tolist()))
        return replace(free, origin="socket", position=vec3(point + from_point), spot=spot)
    if name in FEET:
        narrower = sign_of(name) * build_of(skeleton).wider_stance / skeleton.size * LEFT_STANCE
        return replace(free, position=vec3(free.position - narrower))
    if finding is not None:
        return free
    leg = skeleton.limbs[name.replace("hand", "foot")]
    slope = (pose_stance.positions[leg.upper] - pose_stance.positions[leg.lower])[1] / skeleton.bone_length(FEET[0], 0)
    is_touching = sensed.gap_between(name, name.replace("hand", "thigh")) < _ON_THE_LAP_WITHIN
    if made.on_lap and is_touching and slope < _LAP_SLOPES_UP_TO:
        return made
    return replace(
        free, origin="shoulder", position=vec3((end - pose_stance.positions[limb.upper]) / arm_size(skeleton))
    )


def _bearing(contacts: Sequence[Contact], leans: bool) -> tuple[Contact, ...]:
    """Each with its share of the weight. The object bears some only if the pose would fall without it."""
    parts = [contact.part for contact in contacts if contact.on is On.FLOOR]

    def timed(contact: Contact) -> Contact:
        bears = _BEARS.get(contact.part.rpartition("_")[2], _TRUNK_BEARS)
        if contact.on is not On.FLOOR:
            return replace(contact, bears=bears if leans else 0.0)
        if contact.is_foot:  # the toes behind a knee bear next to nothing
            return replace(contact, start=0.0, bears=0.0 if contact.part.replace("foot", "shin") in parts else bears)
        return replace(contact, bears=bears)

    return tuple(map(timed, contacts))


def _way(reference: ReferencePose, contacts: Sequence[Contact]) -> tuple[Way, float, str]:
    """And its seconds, and the prompt for leaving again."""
    touching = {contact.limb for contact in contacts if contact.on is On.OBJECT}
    on_the_floor = {contact.part for contact in contacts if contact.on is On.FLOOR}
    hands = tuple(
        hand
        for hand in ("left_hand", "right_hand")
        if (getattr(reference, hand).origin == "socket" and hand not in touching) or hand in on_the_floor
    )
    way = Way(hands=hands)  # type: ignore[arg-type]
    if knees := sum(part.endswith("shin") for part in on_the_floor):
        seconds = _SECONDS["one knee" if knees == 1 else "two knees"]
        return replace(way, path=Path.KNEEL, bows=_SPLAYS), seconds, "A kneeling person gets up and stands upright."
    if reference.hips[1] < _CROUCHES_UNDER:
        is_on_toes = max(reference.foot(side).angles[1] for side in ("left", "right")) > _HEEL_UP_FROM
        path = Path.KNEEL if is_on_toes and on_the_floor >= set(FEET) else Path.REACH
        return replace(way, path=path), _SECONDS["low"], "A crouching person gets up and stands upright."
    if any(contact.props_up and not contact.part.endswith(("hand", "forearm")) for contact in contacts):
        return _LEANING_WAY, _SECONDS["low"], "A person pushes off the {noun} and stands upright."
    return way, _SECONDS["standing"], "A person stands upright and lowers their arms."
