"""Why something was rejected, as data and as a sentence."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Vec3


class Cause(StrEnum):
    """What to mend."""

    BAD_SOCKET = "bad_socket"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    BAD_MESH = "bad_mesh"
    UNSTABLE = "unstable"


class Wording(NamedTuple):
    """Templates may use `part` (or `name`, unchanged), `obstacle`, `value`, `limit` and their difference, `excess`."""

    cause: Cause
    sentence: str
    suggestion: str
    unit: str = "m"


WORDINGS = {
    "penetration": Wording(
        Cause.BLOCKED,
        "{part} is {value} inside {obstacle} (limit {limit})",
        "Move {obstacle} or the seat clear of each other, or ignore this obstacle.",
    ),
    "self_collision": Wording(
        Cause.BAD_SOCKET,
        "{part} is {value} inside the rest of the body (limit {limit})",
        "Move or release a pinned hand or foot, or give the person more room.",
    ),
    "joint_limit": Wording(
        Cause.BAD_SOCKET,
        "{part} is bent {value} past its joint's range (limit {limit})",
        "Ease that joint back by {excess}.",
        "rad",
    ),
    "support": Wording(
        Cause.BAD_SOCKET,
        "{part} is {value} or more above any support (limit {limit})",
        "Put the socket on the seat's surface, further from its edge.",
    ),
    "foot_contact": Wording(
        Cause.BAD_SOCKET,
        "{part} is {value} above what should bear it (limit {limit})",
        "Move the socket towards the front edge, or check the seat's height.",
    ),
    "touch": Wording(
        Cause.BAD_SOCKET,
        "{part} is {value} or more short of what it should rest on (limit {limit})",
        "Put the socket where the surface is wide and even, or release a pin.",
    ),
    "foot_region": Wording(
        Cause.BAD_SOCKET,
        "{part} is {value} outside the floor region (limit {limit})",
        "Move the floor region in front of the seat, or make it larger.",
    ),
    "root_offset": Wording(
        Cause.BAD_SOCKET,
        "{part} is {value} from the socket (limit {limit})",
        "Move the socket to where the person should be.",
    ),
    "heading": Wording(
        Cause.BAD_SOCKET,
        "{part} is turned {value} from the socket's front (limit {limit})",
        "Turn the socket the way that the person should face.",
        "rad",
    ),
    "lean": Wording(
        Cause.BAD_SOCKET,
        "The trunk leans {value} {part} (limit {limit})",
        "Bring the trunk nearer to upright.",
        "rad",
    ),
    "pin": Wording(
        Cause.BAD_SOCKET,
        "{part} falls {value} short of its pin (limit {limit})",
        "Move the pin within reach, or release it.",
    ),
    "balance": Wording(
        Cause.BAD_SOCKET,
        "The centre of mass is {value} outside the feet (limit {limit})",
        "Bring the feet under the body.",
    ),
    "spacing": Wording(
        Cause.BAD_SOCKET,
        "The hips are {value} from those of {obstacle} (at least {limit})",
        "Move the sockets {excess} further apart, or disable one.",
    ),
    "no_surface": Wording(
        Cause.BAD_SOCKET,
        "There is no surface within {limit} of the socket",
        "Put the socket on the seat's surface.",
    ),
    "nothing_to_touch": Wording(
        Cause.BAD_SOCKET,
        "The socket has no wall behind it, and no counter of a height that suits this body",
        "Put the socket on a wall, facing away from it, or on the edge of a counter.",
    ),
    "seat_height": Wording(
        Cause.BAD_SOCKET,
        "The socket is {value} above the floor, and no seat for this body is past {limit}",
        "Put the socket on the seat's surface, and check the scene's scale.",
    ),
    "no_faces": Wording(
        Cause.BAD_MESH,
        "{obstacle} has no faces",
        "Give it a mesh, or put the socket on another object.",
    ),
    "nothing_found": Wording(
        Cause.BAD_MESH,
        "No socket was found on {obstacle}: {part}",
        "Check its scale and up axis, or place a socket yourself.",
    ),
    "approach_region": Wording(
        Cause.BAD_SOCKET,
        "The approach region has no spot within a step in front of the socket",
        "Move the approach region in front of the socket, or make it larger.",
    ),
    "standing_room": Wording(
        Cause.BLOCKED,
        "Standing in front, the {part} is {value} inside {obstacle} (limit {limit})",
        "Clear the floor in front, or move the approach region.",
    ),
    "way_down": Wording(
        Cause.BLOCKED,
        "On the way down, the {part} is {value} inside {obstacle} (limit {limit})",
        "Move {obstacle} further from the seat, or ignore this obstacle.",
    ),
    "narrow_gap": Wording(
        Cause.UNREACHABLE,
        "The widest way in is {value} wide, beside {obstacle} (at least {limit})",
        "Widen the gap by {excess}, or start the walk on this side of it.",
    ),
    "carry_gap": Wording(
        Cause.UNREACHABLE,
        "The gap beside {obstacle} is {value} wide, too narrow to carry through (at least {limit})",
        "Widen the gap by {excess}, or carry something smaller.",
    ),
    "on_the_way": Wording(
        Cause.BLOCKED,
        "While carrying, the {part} is {value} inside {obstacle} (limit {limit})",
        "Move {obstacle} away from the route, or ignore this obstacle.",
    ),
    "load_clearance": Wording(
        Cause.BLOCKED,
        "On its way, {name} comes within {value} of {obstacle} (at least {limit})",
        "Move {obstacle} out of the way, or ignore this obstacle.",
    ),
    "grasp": Wording(
        Cause.UNREACHABLE,
        "{part} is {value} or more short of its hold (limit {limit})",
        "Bring the object nearer to an edge, or to a height that is easier to reach.",
    ),
    "palm": Wording(
        Cause.UNREACHABLE,
        "{part} faces {value} away from the object (limit {limit})",
        "Turn the object or its socket, or bring it nearer.",
        "rad",
    ),
    "out_of_reach": Wording(
        Cause.UNREACHABLE,
        "It is {value} from where a person could reach it, out of reach (limit {limit})",
        "Bring it nearer to an edge, or lower.",
    ),
    "too_heavy": Wording(
        Cause.BAD_MESH, "{obstacle} weighs {value}, too heavy to lift (limit {limit})", "Give its real mass.", "kg"
    ),
    "too_large": Wording(
        Cause.BAD_MESH,
        "{obstacle} is {value} across, too large to hold (limit {limit})",
        "Check its scale, or choose a smaller object.",
    ),
    "bears_object": Wording(
        Cause.BLOCKED, "{obstacle} rests on {name}", "Move {obstacle} off it first, or ignore this obstacle."
    ),
    "no_free_spot": Wording(
        Cause.BLOCKED,
        "{obstacle} has no free, level spot that is large enough within reach",
        "Clear a space near its edge, or make the release region larger.",
    ),
    "drift": Wording(
        Cause.UNSTABLE,
        "In simulation the hips move {value} (limit {limit})",
        "Put the socket where the seat bears the hips. For a load, bring it nearer or give its real mass.",
    ),
    "slip": Wording(
        Cause.UNSTABLE,
        "In simulation the {part} slides {value} on {obstacle} (limit {limit})",
        "Move the socket to where the surface is more level.",
    ),
    "no_force": Wording(
        Cause.UNSTABLE,
        "In simulation the {part} bears {value} on {obstacle} (at least {limit})",
        "Bring it into contact: move the socket, or release a pin.",
        "N",
    ),
    "unsettled": Wording(
        Cause.UNSTABLE,
        "At the end of the simulation the contacts bear {value}, and the weight is {limit}",
        "The body is still falling or rocking. Move the socket to where it is borne.",
        "N",
    ),
    "blown_up": Wording(
        Cause.UNSTABLE, "The simulation blew up", "Something starts deep inside something else, or has an absurd mass."
    ),
    "object_drift": Wording(
        Cause.UNSTABLE, "Once let go, {obstacle} moves {value} (limit {limit})", "Put it down where it is level."
    ),
    "object_tilt": Wording(
        Cause.UNSTABLE,
        "Once let go, {obstacle} tips by {value} (limit {limit})",
        "Put it down where it is level, or stand it on a wider side.",
        "rad",
    ),
    "nothing_carried": Wording(Cause.BAD_SOCKET, "No object is named to be carried here", "Choose one."),
    "wrong_order": Wording(Cause.BAD_SOCKET, "This step cannot come here: {part}", "Change the order of the steps."),
    "no_route": Wording(
        Cause.UNREACHABLE,
        "No way leads in over free floor: {part}",
        "Clear a way 60 cm wide, or move the start point.",
    ),
    "start_blocked": Wording(
        Cause.UNREACHABLE,
        "The start point is {value} from {obstacle} (at least {limit})",
        "Move the start point onto free floor.",
    ),
    "door_blocked": Wording(
        Cause.UNREACHABLE,
        "Just inside the door there is {value} of room, beside {obstacle} (at least {limit})",
        "Clear the doorway, or give a start point.",
    ),
    "path_blocked": Wording(
        Cause.UNREACHABLE,
        "The given path passes {value} from {obstacle} (at least {limit})",
        "Move the path clear of {obstacle}, or leave it out to have one planned.",
    ),
    "path_length": Wording(
        Cause.UNREACHABLE,
        "The given path is {value} long (limit {limit})",
        "Give a path of a few steps, or leave it out to have one planned.",
    ),
    "start_distance": Wording(
        Cause.UNREACHABLE,
        "The start point is {value} from the end of the walk (limit {limit})",
        "Put the start point a few steps away.",
    ),
}


@dataclass(frozen=True)
class Reason:
    """`value` and `limit` are metres or radians. `obstacle` is an object's name, or None for the floor or nothing."""

    code: str
    cause: Cause
    part: str | None = None
    obstacle: str | None = None
    point_world: Vec3 | None = None
    value: float | None = None
    limit: float | None = None

    @classmethod
    def of(
        cls,
        code: str,
        part: str | None = None,
        obstacle: str | None = None,
        point_world: Vec3 | None = None,
        value: float | None = None,
        limit: float | None = None,
    ) -> "Reason":
        """With the code's usual cause."""
        return cls(code, WORDINGS[code].cause, part, obstacle, point_world, value, limit)

    @property
    def key(self) -> str:
        """What a user accepts when accepting this anyway. The depth and the body part may change."""
        return f"{self.code}:{self.obstacle or ''}"

    def is_among(self, keys: Collection[str]) -> bool:
        return self.key in keys or "*" in keys

    @property
    def sentence(self) -> str:
        template = WORDINGS[self.code].sentence
        text = self._fill(template)
        return text[0].upper() + text[1:] if template.startswith("{part}") else text

    @property
    def suggestion(self) -> str:
        if self.code == "penetration" and self.cause is not Cause.BLOCKED:
            return "Move or turn the socket to where a body fits, or check the object's scale."
        return self._fill(WORDINGS[self.code].suggestion)

    def document(self) -> dict[str, Any]:
        return {**vars(self), "sentence": self.sentence, "suggestion": self.suggestion}

    def _fill(self, template: str) -> str:
        value, limit = self.value or 0.0, self.limit or 0.0
        return template.format(
            part=(self.part or "").replace("_", " "),
            name=self.part,
            obstacle=self.obstacle or ("the floor's edge" if self.cause is Cause.UNREACHABLE else "the floor"),
            value=self.quantity(value),
            limit=self.quantity(limit),
            excess=self.quantity(abs(value - limit)),
        )

    def quantity(self, amount: float) -> str:
        if WORDINGS[self.code].unit == "kg":
            return f"{amount:.3g} kg"
        if WORDINGS[self.code].unit == "N":
            return f"{amount:,.0f} N"
        if WORDINGS[self.code].unit == "rad":
            return f"{np.degrees(amount):.0f}°"
        return f"{amount:.2f} m" if abs(amount) >= 1 else f"{amount * 100:.1f} cm"
