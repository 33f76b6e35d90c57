"""The checks that a key pose must pass. They follow from its contacts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import AHEAD_STANCE, UP_STANCE
from ...interactions.contact import Contact, On, Toward
from ...interactions.sides import SIDES
from ...scene.obstacles import Obstacles
from ...solver.check import Check, Criterion
from ...solver.checks.crossing import THIN_PARTS, Crossing
from ...solver.checks.footing import Footing
from ...solver.checks.joint_limits import JointLimits
from ...solver.checks.placement import Balance, FeetInRegion, LooseArms, Palms, Pins, SeatedTrunk, Tipping
from ...solver.checks.self_collision import RestingOnBody, SelfCollision
from ...solver.checks.surfaces import Patch, Penetration, Touching
from ...solver.definitions import TRUNK_LEAN
from ..situation import Situation
from . import patches
from .softness import BEARING_PARTS, Give, SoftPenetration

_GAP_SEEN_UP_TO = 0.07
_GRASP_SEEN_UP_TO = 0.3
_WORKING_ARM_STRETCH = 0.95  # of its length
_RESTING_ARM_STRETCH = 0.86


class _Press(NamedTuple):
    """A contact is at ease at a gap of `comfort`, with its surface within `spread` radians of its direction."""

    comfort: float
    scale: float
    spread: float


_SEAT = _Press(comfort=0.0, scale=0.006, spread=radians(48))
_BACK = _Press(comfort=-0.004, scale=0.009, spread=radians(60))
_BEARING = _Press(comfort=-0.004, scale=0.003, spread=radians(60))
_BEDDED = _Press(comfort=-0.001, scale=0.003, spread=radians(75))
_LOOSELY_BEDDED = 0.02
_SOLE = _Press(comfort=-0.002, scale=0.005, spread=radians(50))
_PALM = _Press(comfort=-0.001, scale=0.003, spread=radians(60))
_GRASP = _Press(comfort=0.0, scale=0.006, spread=radians(80))


class HandledLoad(NamedTuple):
    """In the stance frame: its shape, which way each palm faces, and the kilograms that hang at its centre."""

    shape: Obstacles
    palms: Mapping[str, Floats]
    mass: float
    centre: Floats | None


@dataclass(frozen=True, eq=False)
class ContactChecks:
    """`contacts` are those that this attempt is to make. Regions are a centre and a radius in the stance frame."""

    situation: Situation
    obstacles: Obstacles
    contacts: Sequence[Contact]
    pins_stance: Mapping[str, Floats]
    regions: Mapping[str, tuple[Floats, float]] = field(default_factory=dict)
    give: Give | None = None
    load: HandledLoad | None = None
    tipping_edge: float | None = None
    """How far ahead a seat is level, if nothing else bears the sitter."""
    hips_ahead: float = 0.0
    """How much further ahead than an adult a sitter has to sit."""
    bow: float = 0.0
    """Radians that the style itself leans forwards, from which the limit on that is counted."""
    keeps_its_seat: bool = False
    """The hips and legs stay as an accepted pose has them, so they are not measured against the scene again."""
    directions: Mapping[str, Floats] = field(default_factory=dict)
    """Where the surface lies for each part that may touch it with any of its sides."""
    bearing: Ints | None = None
    """The spheres that the body balances over, if not those of both feet."""
    easy_stretch: float | None = None
    """The share of its length up to which an arm is at ease, if not the usual one."""

    def all(self) -> list[Check]:
        situation = self.situation
        rig = situation.rig
        limits = situation.limits
        kept = situation.workspace.check
        on_body = tuple((contact.part, contact.against) for contact in self.contacts if contact.against)
        crosses_thighs = any(part.endswith("thigh") for part, _ in on_body)
        is_working = self.load is not None or any(contact.props_up and contact.limb for contact in self.contacts)
        usual_stretch = _WORKING_ARM_STRETCH if is_working else _RESTING_ARM_STRETCH
        return [
            *self._penetrations(),
            # A thigh or shin is too thick to straddle a sheet unnoticed.
            kept((Crossing, self.obstacles), lambda: Crossing(rig, self.obstacles, limits, THIN_PARTS)),
            *([] if self.keeps_its_seat else [self._touching()]),
            *self._grasp(),
            kept((SelfCollision, crosses_thighs), lambda: SelfCollision(rig, limits, crosses_thighs)),
            *([kept(on_body, lambda: RestingOnBody(rig, limits, on_body))] if on_body else []),
            kept(JointLimits, lambda: JointLimits(rig, limits)),
            *self._placement(),
            Pins(rig.skeleton, self.pins_stance, limits),
            LooseArms(rig.skeleton, self.easy_stretch or usual_stretch),
        ]

    def _penetrations(self) -> list[Check]:
        situation = self.situation
        rig = situation.rig
        if self.keeps_its_seat:
            upper = [part for part in rig.skeleton.parts if not part.endswith(("pelvis", "thigh", "shin", "foot"))]
            return [Penetration(rig, self.obstacles, situation.limits, parts=upper)]
        if self.give is None:
            key = (Penetration, self.obstacles)
            return [situation.workspace.check(key, lambda: Penetration(rig, self.obstacles, situation.limits))]
        others = [part for part in rig.skeleton.parts if part not in BEARING_PARTS]
        return [
            SoftPenetration(situation, self.obstacles, self.give),
            Penetration(rig, self.obstacles, situation.limits, parts=others),
        ]

    def _touching(self) -> Check:
        give = self.give.depth if self.give else 0.0
        contacts = tuple(contact for contact in self.contacts if contact.on in (On.FLOOR, On.OBJECT))
        return self.situation.workspace.check(
            (Touching, self.obstacles, contacts, give),
            lambda: Touching(self.obstacles, list(self._touches(contacts, give)), _GAP_SEEN_UP_TO),
        )

    def _touches(self, contacts: Sequence[Contact], give: float) -> Iterator[Patch]:
        skeleton = self.situation.skeleton
        for contact in contacts:
            part = contact.part
            if part in self.directions:
                press = _PALM if part.endswith("hand") else _BEARING
                yield self._touch("touch", part, skeleton.spheres_of(part), self.directions[part], press)
            elif contact.is_seat:
                press = _SEAT._replace(comfort=-self.situation.settings.sit.sink - give)
                for side in SIDES:
                    yield self._touch("support", f"{side}_buttock", patches.buttock(skeleton, side), -UP_STANCE, press)
            elif contact.is_on_bedding:
                spheres = skeleton.spheres_of(*contact.body_parts(among=contacts))
                patch = self._touch("touch", part, spheres, -UP_STANCE, _BEDDED)
                preference = patch.criterion._replace(limit=np.inf, scale=_LOOSELY_BEDDED)
                yield patch._replace(criterion=preference) if contact.is_optional else patch
            elif contact.toward is Toward.BACK and contact.is_optional:
                preference = Criterion("backrest", part, limit=np.inf, comfort=_BACK.comfort, scale=_BACK.scale)
                yield Patch(preference, patches.behind(skeleton, part), -AHEAD_STANCE, _BACK.spread)
            elif contact.toward is Toward.BACK:
                yield self._touch("touch", part, patches.behind(skeleton, part), -AHEAD_STANCE, _BEARING)
            elif contact.is_foot:
                yield self._touch("foot_contact", part, patches.under(skeleton, part), -UP_STANCE, _SOLE)
            elif not contact.is_optional:
                press = _PALM if part.endswith("hand") else _BEARING
                yield self._touch("touch", part, patches.under(skeleton, part), -UP_STANCE, press)

    def _touch(self, code: str, part: str, spheres: np.ndarray, direction: Floats, press: _Press) -> Patch:
        criterion = Criterion(code, part, self.situation.limits.of(code, part), press.comfort, press.scale)
        return Patch(criterion, spheres, direction, press.spread)

    def _grasp(self) -> list[Check]:
        if self.load is None:
            return []
        skeleton = self.situation.skeleton
        shape, palms, _, _ = self.load

        def make() -> Touching:
            touches = [self._touch("grasp", hand, skeleton.spheres_of(hand), palms[hand], _GRASP) for hand in palms]
            return Touching(shape, touches, _GRASP_SEEN_UP_TO, self.obstacles)

        key = (Touching, shape, self.obstacles, tuple((hand, *palm) for hand, palm in palms.items()))
        return [self.situation.workspace.check(key, make), Palms(skeleton, palms, self.situation.limits)]

    def _placement(self) -> Iterator[Check]:
        skeleton = self.situation.skeleton
        limits = self.situation.limits
        if any(contact.is_seat for contact in self.contacts):
            furthest = {f"{TRUNK_LEAN}:forward": limits.of(TRUNK_LEAN, "forward") + self.bow}
            yield SeatedTrunk(skeleton, limits.under(furthest), self.hips_ahead, pinned=self.pins_stance)
        if self.keeps_its_seat:
            return
        if self.tipping_edge is not None:
            yield Tipping(skeleton, self.tipping_edge)
        if standing := [contact.part for contact in self.contacts if contact.is_foot and contact.on is On.FLOOR]:
            yield Footing(self.situation.rig, self.situation.surroundings, self.obstacles, limits, standing)
        for name, (centre, radius) in self.regions.items():
            feet = [contact.part for contact in self.contacts if contact.on is On.FLOOR and contact.region == name]
            if feet:
                yield FeetInRegion(skeleton, feet, centre, radius, limits)
        if not any(contact.props_up for contact in self.contacts):
            mass, centre_of_load = (self.load.mass, self.load.centre) if self.load else (0.0, None)
            yield Balance(skeleton, limits, mass, centre_of_load, self.bearing)
