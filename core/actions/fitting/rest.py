"""A style fitted to furniture that helps to bear the person: a seat, a wall or a counter."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from ...base.arrays import Floats
from ...body.hands import HANDS
from ...body.pose import Pose
from ...interactions.contact import Contact, On, Toward
from ...interactions.interaction import RegionRole
from ...interactions.phase import Style
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES
from ...plan.track import FEET
from ...schemas import Sockets
from ...solver.candidates import Candidate
from ...solver.judge import Judge
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..situation import Situation
from .arms import ON_LEDGE, ArmOnLedge, resting_arm
from .borne import BorneLimbs
from .checks import ContactChecks
from .habits import Habits
from .legs import Legs
from .placements import Placement, on_a_seat, on_the_feet
from .posture import Posture, PosturePart
from .probes import Ledge, front_edge
from .propped import ProppedBody
from .references import borne_limbs, lean_of, reference_for
from .regions import Regions
from .suiting import suited
from .survey import Feet, Survey, ledge_contacts, survey, unsuited, with_neighbours
from .tables import place_for_a_hand

_SHORTEST_ARMREST = 0.2  # ahead of the hips; any shorter, and the hand would hang in the air
_FURTHEST_TABLE = 0.54  # from the hips, for hands to rest on
_LEVEL_WITHIN = 0.015
_ON_THE_FLOOR_UP_TO = 2.1  # ankle heights


def rests(situation: Situation, style: Style, sockets_world: Sockets) -> Iterator["Rest | Reason"]:
    """Each way to fit a style to one side of a slot, the likeliest first."""
    anchor_world = sockets_world[situation.slot.anchor]
    found = survey(situation, style, anchor_world)
    if style.is_seated and isinstance(found, Survey):
        found = suited(situation, style, anchor_world, found)
    if isinstance(found, Reason):
        yield found
        return
    made = reference_for(style.references, found.height / situation.skeleton.size)
    reference = _habits(situation, style, found).shown_in(made)
    placements = _placements(situation, style, reference, found)
    if not placements:
        yield unsuited(situation, anchor_world, "the seat is too deep to reach the backrest")
    for feet, placement in product(found.feet, placements):
        yield Rest(situation, style, sockets_world, found, reference, feet, placement)


@dataclass(frozen=True, eq=False)
class Rest:
    situation: Situation
    style: Style
    given_sockets_world: Sockets
    found: Survey
    reference: ReferencePose
    feet: Feet
    placement: Placement

    @property
    def name(self) -> str:
        return f"{self.style.name}:{self.feet}:{'leaning' if self.placement.touches_back else 'upright'}"

    @property
    def stance_to_world(self) -> Floats:
        return self.found.stance_to_world

    @property
    def surface_height(self) -> float:
        return self.found.height

    @property
    def moved(self) -> Mapping[str, Floats]:
        return self.situation.moved_furniture

    @property
    def is_raised(self) -> bool:
        """Whether the feet are off the floor."""
        return self.feet is not Feet.FLOOR

    @property
    def findings(self) -> Mapping[str, Any]:
        return {"soft_seat": self.found.cushion.document()} if self.found.cushion else {}

    @cached_property
    def problem(self) -> Problem:
        situation = self.situation
        posture = self._posture()
        obstacles = with_neighbours(situation, self.found.obstacles)
        checks = ContactChecks(
            situation=situation,
            obstacles=obstacles,
            contacts=[contact for contact in self._possible_contacts if contact.limb not in self._led_limbs],
            pins_stance=self._pins_stance,
            regions=self.regions.circles_stance,
            give=self.found.give,
            tipping_edge=self._tipping_edge,
            hips_ahead=max(self.placement.hips_ahead - situation.settings.sit.settle, 0.0) * self.is_seated,
            bow=max(lean_of(self.style.references[0] if self.style.is_usual else self.reference), 0.0),
        )
        judge = Judge(checks.all(), obstacles, situation.own)
        effort = 1 if len(posture.loose_arms) == len(SIDES) and not self._borne else 2
        scanned = "recline" if self._is_on_its_elbows else None
        return Problem(situation.rig, *posture.numbers(), posture.goals, judge, posture.group_of, effort, scanned)

    def with_reference(self, reference: ReferencePose) -> "Rest":
        placements = _placements(self.situation, self.style, reference, self.found) or [self.placement]
        alike = (one for one in placements if one.touches_back == self.placement.touches_back)
        return replace(self, reference=reference, placement=next(alike, placements[0]))

    def away_from_the_table(self) -> "Rest":
        """As the person would sit if the table left them room."""
        return replace(self, found=replace(self.found, table=None, ledges={})).with_reference(self.reference)

    def front_of(self, pose: Pose) -> Floats:
        return pose.front

    def sockets(self, pose: Pose) -> Sockets:
        return self.regions.sockets(pose)

    def usual_spot(self, pose: Pose) -> Floats:
        return self.regions.usual_spot(pose)

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        return self.regions.standing_spots(pose)

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        made = (self._as_made(contact, candidate) for contact in self._possible_contacts)
        return tuple(contact for contact in made if contact is not None)

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.situation, self.found, self.given_sockets_world, self.is_seated)

    @cached_property
    def _pins_stance(self) -> dict[str, Floats]:
        return self.situation.pins_in(self.stance_to_world)

    @cached_property
    def _led_limbs(self) -> set[str]:
        return self._posture().led_limbs if self._pins_stance else set()

    @property
    def _tipping_edge(self) -> float | None:
        if self.feet is not Feet.HANGING:
            return None
        return front_edge(self.found.obstacles, self.found.height, self.situation.skeleton.size, _LEVEL_WITHIN)

    @property
    def is_seated(self) -> bool:
        return self.style.is_seated

    @cached_property
    def _made_borne(self) -> dict[str, LimbReference]:
        return borne_limbs(self.reference)

    @cached_property
    def _borne(self) -> dict[str, LimbReference]:
        """A pin takes a limb off what it rested on."""
        return {limb: made for limb, made in self._made_borne.items() if limb not in self._pins_stance}

    @cached_property
    def _propping_sides(self) -> list[str]:
        """Those whose elbows are on the thighs or a table, so that the trunk has to come to them."""
        arms = [contact.limb for contact in self._possible_contacts if contact.part.endswith("forearm")]
        borne = [arm for arm in arms if arm in self._borne and self._borne[arm].on != "backrest"]
        return [str(arm).partition("_")[0] for arm in borne]

    @property
    def _is_on_its_elbows(self) -> bool:
        return bool(self._propping_sides)

    @cached_property
    def _ledges(self) -> dict[str, Ledge]:
        """Those that the hands may use."""
        situation = self.situation
        free_sides = [side for side in ledge_contacts(self.style) if f"{side}_hand" not in self._pins_stance]
        table = self.found.table
        if table is not None and table.edge - self.placement.hips_ahead < _FURTHEST_TABLE * situation.skeleton.size:
            size = situation.skeleton.size
            places = {side: place_for_a_hand(self.found.obstacles, table, SIDES[side], size) for side in free_sides}
            return {side: place for side, place in places.items() if place is not None}
        if self.is_seated and not situation.settings.sit.use_armrests:
            return {}
        shortest = self.placement.hips_ahead + _SHORTEST_ARMREST * situation.skeleton.size
        return {
            side: ledge
            for side, ledge in self.found.ledges.items()
            if side in free_sides and (ledge.sideways is None or ledge.ahead.max() > shortest)
        }

    @cached_property
    def _possible_contacts(self) -> list[Contact]:
        offered = map(self._as_offered, self.style.contacts)
        return [contact for contact in offered if contact is not None]

    def _as_offered(self, contact: Contact) -> Contact | None:
        """One of the style's contacts with its object, or None if this furniture does not offer it."""
        own = self.situation.slot.object
        if contact.is_seat:
            return replace(contact, object=own)
        if contact.toward is Toward.BACK:
            behind = self.found.behind
            return replace(contact, object=behind.object) if behind and self.placement.touches_back else None
        if contact.limb in self._made_borne or contact.on is On.BODY:
            return self._as_borne(contact)
        if not contact.is_foot:
            ledge = self._ledges.get(contact.part.partition("_")[0])
            return replace(contact, object=ledge.object) if ledge and contact.on is On.OBJECT else None
        if self.feet is Feet.FLOOR or contact.part in self._pins_stance:  # a pin may bring a foot down
            return contact
        if self.feet is Feet.FOOTREST:
            return replace(contact, on=On.OBJECT, start=1.0, region=None, object=own)
        return None

    def _as_borne(self, contact: Contact) -> Contact | None:
        if contact.limb in self._pins_stance:
            return None
        if contact.on is On.BODY:
            return contact
        made = self._borne[str(contact.limb)]
        bearing = self.found.bearings.get(str(made.on), self.found.bearings.get("table"))
        return bearing and replace(contact, object=bearing.object)

    def _as_made(self, contact: Contact, candidate: Candidate) -> Contact | None:
        if contact.on is On.FLOOR:
            skeleton = self.situation.skeleton
            ankle = candidate.pose.positions[skeleton.limbs[contact.part].end]
            is_down = ankle[2] - self.stance_to_world[2, 3] < _ON_THE_FLOOR_UP_TO * skeleton.ankle_height
            return contact if is_down else None
        if contact.limb in self._led_limbs:
            return None
        if contact.is_optional and contact.limb is not None:
            side = contact.part.partition("_")[0]
            return contact if candidate.parameters.get(f"{side}_arm_on") == ON_LEDGE else None
        return contact

    def _posture(self) -> Posture:
        situation = self.situation
        skeleton = situation.skeleton
        given = {region.role: self.given_sockets_world.get(region.name) for region in situation.interaction.regions}
        seat = given.get(RegionRole.SUPPORT)
        feet_region = given.get(RegionRole.FEET)
        touching = [contact.limb for contact in self.style.contacts]
        legs = Legs(
            skeleton=skeleton,
            reference=self.reference,
            standing=tuple(side for side in SIDES if f"{side}_foot" in touching),
            follow_hips=True,
            bends_toes=self.feet is not Feet.HANGING,
        )
        body = ProppedBody(
            legs=legs,
            found=self.found,
            placement=self.placement,
            feet=self.feet,
            seat_rule=situation.settings.sit if self.is_seated else None,
            seat_radius=None if seat is None else seat.radius,
            feet_centre=None if feet_region is None else self.regions.circle(feet_region)[0],
            pelvis_pin=self._pins_stance.get("pelvis"),
            from_edge=self.style.from_edge,
            is_on_its_elbows=self._is_on_its_elbows,
        )
        members: list[PosturePart] = [body]
        wanted = ledge_contacts(self.style)
        bearing = [side for side in self._ledges if not wanted[side].is_optional]
        for side in SIDES:
            if side not in bearing:
                is_pinned = f"{side}_hand" in self._pins_stance
                members.append(resting_arm(skeleton, self.reference, side, is_pinned, side in self._ledges))
            if side in self._ledges:
                ledge = self._ledges[side]
                habit = _habits(situation, self.style, self.found).hand_ahead(side)
                is_optional = side not in bearing
                members.append(ArmOnLedge(skeleton, self.reference, side, ledge, self.placement, is_optional, habit))
        loose_arms = tuple(side for side in SIDES if side not in (*bearing, *self._propping_sides))
        origins = {name: one.origin for name, one in self.found.bearings.items()}
        for limbs in (FEET, HANDS):  # a hand may rest on a leg that rests on the other
            made = {limb: self._borne[limb] for limb in limbs if limb in self._borne}
            members.append(BorneLimbs(situation.rig, made, origins, loose_arms, self._pins_stance))
        return Posture(members, self._pins_stance, loose_arms)


def _habits(situation: Situation, style: Style, found: Survey) -> Habits:
    has_room = style.is_seated and found.table is None
    key = (Habits, has_room, situation.slot.overrides.variation, situation.slot.id)
    return situation.workspace.choice(key, lambda: Habits.of(situation, has_room))


def _placements(situation: Situation, style: Style, reference: ReferencePose, found: Survey) -> list[Placement]:
    if style.is_seated:
        return on_a_seat(situation.skeleton, reference, found, situation.settings.sit, style)
    return on_the_feet(situation.skeleton, reference, found)
