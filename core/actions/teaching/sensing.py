"""What a pose touches, or nearly does: the floor, one object, and a sitter's table or own leg."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast, get_args

import numpy as np

from ...base.arrays import Floats, unit
from ...base.compute import CPU
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, inverted, stance_to_world, transform_points
from ...base.errors import SmartSocketsError
from ...base.stepwise import finish
from ...body.hands import HANDS
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.rig import rig_of
from ...interactions.contact import Contact, On, Part, Toward
from ...interactions.sides import other_side
from ...plan.track import FEET
from ...scene.model import Scene
from ...scene.obstacles import Obstacles
from ...scene.pieces import Piece, find_pieces, piece_containing
from ...scene.surroundings import Surroundings, obstacles_of_parts
from ...solver.checks.placement import Balance
from ...solver.limits import Limits
from ..finders.finder import whole_pieces
from ..finders.reliefs import Side, sides_of
from ..fitting import patches
from ..fitting.spots import DIRECTIONS
from ..fitting.tables import Table, table_ahead

# An adult's metres. A pose that is made by hand is seldom nearer than a few centimetres.
_TOUCHES_WITHIN = 0.035
_OFFERED_WITHIN = 0.08
_WORKS_WITHIN = 0.25
_OBJECT_WITHIN = 1.2
_FLOORING_UP_TO = 0.05
_FLOOR_SOUGHT_WITHIN = 0.2
_HANDS_COUNT_NEARER = 0.1
_HANGS_FROM = 0.9  # of an arm, under its shoulder
_LEANING_PARTS = ("pelvis", "torso", "left_arm", "right_arm")
_ON_THE_FLOOR = ("foot", "shin", "hand")
_MOSTLY = 0.7  # the cosine from which something lies one way
_LOWEST_SEAT = 0.1
_BALANCED_UP_TO = 0.03  # outside what the feet span; the search mends as much
_WORDS = {Toward.DOWN: "on", Toward.UP: "under"}


class Finding(NamedTuple):
    """One tick box. With no contact, a hand keeps its place at the object without touching it."""

    part: Part
    contact: Contact | None
    label: str
    is_likely: bool
    point_world: Floats
    """On the surface."""


@dataclass(frozen=True, eq=False)
class Sensed:
    """A pose in the world at a piece. It is seen from the side of the piece that the person is at."""

    scene: Scene
    pose: Pose
    piece: Piece
    floor: float

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """One for each part at most."""
        found = self._of_a_sitter() if self.seat_height is not None else self._of_any_part()
        return tuple(found)

    @cached_property
    def side(self) -> Side:
        """The one that the feet are furthest in front of, or the wall that is nearest to the body."""
        feet = self.pose.positions[[0, *(self.pose.skeleton.limbs[foot].end for foot in FEET)]].mean(axis=0)
        nearest = transform_points(self._frame, self._own.nearest(self._centres, _OBJECT_WITHIN).points)
        nearest = nearest[self._gaps(self._own).argmin()]

        def unlikeliness(side: Side) -> float:
            left, _, ahead = transform_points(inverted(side.side_to_world), feet)
            if not side.is_wall:
                return float(ahead)
            beside = max(abs(left) - side.size[0] / 2, 0.0)
            return abs(transform_points(inverted(side.side_to_world), nearest)[2]) + beside + (ahead > 0)

        sides = list(sides_of(self.scene, self.piece))
        if not sides:
            raise SmartSocketsError(f"{self.piece.owner.name!r} has no upright side to be used from")
        return min(sides, key=unlikeliness)

    @property
    def faces_away(self) -> bool:
        return bool(self.pose.front @ self.side.side_to_world[:3, 2] < 0)

    @cached_property
    def seat_height(self) -> float | None:
        """Over the floor, if the piece bears the pelvis."""
        spheres = self.pose.skeleton.spheres_of("pelvis")
        radii = self.pose.skeleton.spheres.radii[spheres]
        hits = self._own.cast(self._centres[spheres], -UP_STANCE, float(radii.max()) + self._within(_OFFERED_WITHIN))
        is_borne = (hits.obstacles >= 0) & (hits.distances - radii < self._within(_OFFERED_WITHIN))
        is_under_the_root = self._own.cast(self._centres[spheres].mean(axis=0), -UP_STANCE, _OBJECT_WITHIN).obstacles
        height = float(np.median(hits.points[is_borne, 1])) if is_borne.any() else 0.0
        return height if height > _LOWEST_SEAT and is_under_the_root >= 0 else None

    @cached_property
    def table(self) -> Table | None:
        """In the stance frame under a sitter's hips."""
        everything = Surroundings(self.scene).around(self._frame, _OBJECT_WITHIN)
        return table_ahead(everything, self.seat_height or 0.0, self.pose.skeleton.size)

    @property
    def is_within_reach(self) -> bool:
        return bool(np.isfinite(self._gaps(self._own).min()))

    def obstacles(self, frame_to_world: Floats) -> Obstacles:
        """The piece alone."""
        return obstacles_of_parts(self.piece.members, frame_to_world)

    @cached_property
    def _frame(self) -> Floats:
        return stance_to_world((*self.pose.root_position[:2], self.floor), self.pose.front)

    @cached_property
    def _own(self) -> Obstacles:
        return self.obstacles(self._frame)

    @cached_property
    def _centres(self) -> Floats:
        return transform_points(inverted(self._frame), self.pose.sphere_centres)

    def _within(self, adult_metres: float) -> float:
        return adult_metres * max(self.pose.skeleton.size, 0.6)

    def _gaps(self, obstacles: Obstacles) -> Floats:
        """Of each sphere. A floor that is a part of the piece does not count."""
        hits = obstacles.nearest(self._centres, _OBJECT_WITHIN)
        gaps = hits.distances - self.pose.skeleton.spheres.radii
        return np.where((hits.obstacles >= 0) & (hits.points[:, 1] > _FLOORING_UP_TO), gaps, np.inf)

    def _finding(self, contact: Contact, words: str, gap: float, point: Floats, is_wanted: bool = True) -> Finding:
        is_near = gap < self._within(_TOUCHES_WITHIN)
        label = f"{_title(contact.part)} {words}" + ("" if is_near else f" ({100 * gap:.0f} cm off)")
        return Finding(contact.part, contact, label, is_near and is_wanted, transform_points(self._frame, point))

    def _on_the_floor(self, part: Part) -> Finding | None:
        skeleton = self.pose.skeleton
        spheres = skeleton.spheres_of(part)
        if part.endswith("shin"):  # a knee, and not the heel's end of the shin
            knee = self.pose.positions[skeleton.limbs[part.replace("shin", "foot")].lower]
            from_the_knee = np.linalg.norm(self.pose.sphere_centres[spheres] - knee, axis=1)
            spheres = spheres[from_the_knee <= np.percentile(from_the_knee, 30)]
        gaps = self._centres[spheres, 1] - skeleton.spheres.radii[spheres]
        if not part.endswith(_ON_THE_FLOOR) or gaps.min() > self._within(_OFFERED_WITHIN):
            return None
        point = self._centres[spheres[gaps.argmin()]] * (1, 0, 1)
        return self._finding(Contact(part, On.FLOOR), "on the floor", float(gaps.min()), point)

    def _of_any_part(self) -> list[Finding]:
        skeleton = self.pose.skeleton
        lowest = {part: self._lowest(part) for part in ("pelvis", "torso")}
        if min(lowest.values()) < self._within(_TOUCHES_WITHIN):
            raise SmartSocketsError("a pose that sits or lies on the floor cannot be saved, since no way leads into it")
        parts = [part for part in get_args(Part) if part != "head" and len(skeleton.spheres_of(part))]
        found = {part: self._on_the_floor(part) or self._on_the_piece(part) for part in parts}
        for hand in HANDS:
            forearm = found.get(hand.replace("hand", "forearm"))
            if found[hand] is None and not (forearm and forearm.is_likely):
                found[hand] = self._near_the_piece(cast(Part, hand))
        findings = list(filter(None, found.values()))
        if not any(one.is_likely and one.contact and one.contact.on is On.OBJECT for one in findings):
            # Whoever would fall otherwise is meant to lean, though they were left a little short.
            standing = [one.contact for one in findings if one.is_likely and one.contact]
            if standing and not self.is_balanced(standing):
                findings = [one._replace(is_likely=one.is_likely or self._leans_with(one)) for one in findings]
        return sorted(findings, key=lambda one: not one.is_likely)

    def is_balanced(self, contacts: Iterable[Contact]) -> bool:
        """Over those of some contacts that are on the floor or under a foot."""
        skeleton = self.pose.skeleton
        parts = [contact.part for contact in contacts if contact.on is On.FLOOR or contact.is_foot]
        balance = Balance(skeleton, Limits(), bearing=patches.lowest(skeleton, parts, self._centres[:, 1]))
        poses = PoseBatch.of(rig_of(skeleton, CPU), [self.pose.transformed(inverted(self._frame))])
        return bool(balance.measure(poses).values[0, 0] < _BALANCED_UP_TO)

    def _leans_with(self, finding: Finding) -> bool:
        return finding.contact is not None and finding.part == self._nearest_of_the_trunk

    @cached_property
    def _nearest_of_the_trunk(self) -> str:
        gaps = self._gaps(self._own)
        return min(_LEANING_PARTS, key=lambda part: gaps[self.pose.skeleton.spheres_of(part)].min(initial=np.inf))

    def _lowest(self, part: str) -> float:
        spheres = self.pose.skeleton.spheres_of(part)
        return float((self._centres[spheres, 1] - self.pose.skeleton.spheres.radii[spheres]).min())

    def _on_the_piece(self, part: Part) -> Finding | None:
        spheres = self.pose.skeleton.spheres_of(part)
        gaps = self._gaps(self._own)[spheres]
        if gaps.min() > self._within(_OFFERED_WITHIN):
            return None
        centre = self._centres[spheres[gaps.argmin()]]
        point = self._own.nearest(centre, _OBJECT_WITHIN).points
        # All spheres that are about as near have a say, so that a hand over an edge counts as on the top.
        near = self._centres[spheres[gaps < max(gaps.min(), 0.0) + self._within(_TOUCHES_WITHIN) / 2]]
        towards = unit(self._own.nearest(near, _OBJECT_WITHIN).points - near).sum(axis=0)
        socket_front = self.side.side_to_world[:3, 2] * (-1 if self.faces_away else 1)
        towards_socket = self._frame[:3, :3] @ towards @ stance_to_world(np.zeros(3), socket_front)[:3, :3]
        toward = max(DIRECTIONS, key=lambda one: DIRECTIONS[one] @ towards_socket)
        if part == "pelvis" and toward is Toward.DOWN:
            toward = Toward.BACK if self.faces_away else Toward.AHEAD
        words = f"{_WORDS.get(toward, 'against')} {self.piece.owner.name}"
        return self._finding(Contact(part, toward=toward), words, gaps.min(), point, self._is_meant(part, towards))

    def _is_meant(self, part: str, towards: Floats) -> bool:
        """A belly or a knee may be close to a cupboard by chance, and so may the arm beside a hand."""
        if part.endswith(("hand", "foot")):
            return bool(part.endswith("hand") or unit(towards)[1] < -_MOSTLY) and not self._hangs(part)
        if part.endswith("forearm"):
            arm = self.pose.skeleton.limbs[part.replace("forearm", "hand")]
            elbow, wrist = self.pose.positions[[arm.lower, arm.end], 2]
            return bool(unit(towards)[1] < -_MOSTLY and elbow - wrist < self._within(_TOUCHES_WITHIN))
        _, up, ahead = unit(towards)
        return part == self._nearest_of_the_trunk and bool(max(abs(up), 2 * ahead) < _MOSTLY)

    def _hangs(self, limb: str) -> bool:
        if limb not in HANDS:
            return False
        arm = self.pose.skeleton.limbs[limb]
        line = self.pose.positions[arm.end] - self.pose.positions[arm.upper]
        is_long = -line[2] > _HANGS_FROM * self.pose.skeleton.limb_length(limb)
        fingers = self.pose.global_rotations[arm.end] @ arm.ahead
        return bool(is_long and fingers[2] < -_MOSTLY)

    def _near_the_piece(self, hand: Part) -> Finding | None:
        spheres = self.pose.skeleton.spheres_of(hand)
        gaps = self._gaps(self._own)[spheres]
        if gaps.min() > 2 * self._within(_WORKS_WITHIN):
            return None
        point = self._own.nearest(self._centres[spheres[gaps.argmin()]], _OBJECT_WITHIN).points
        is_likely = gaps.min() < self._within(_WORKS_WITHIN) and not (self._hangs(hand) or self._is_on_the_body(hand))
        label = f"{_title(hand)} keeps its place at {self.piece.owner.name}"
        return Finding(hand, None, label, bool(is_likely), transform_points(self._frame, point))

    def _is_on_the_body(self, hand: str) -> bool:
        gaps = (self.gap_between(hand, part) for part in ("pelvis", "torso", "head", "left_thigh", "right_thigh"))
        return min(gaps) < self._within(_TOUCHES_WITHIN)

    def gap_between(self, part: str, other: str) -> float:
        skeleton = self.pose.skeleton
        own = skeleton.spheres_of(part)
        others = skeleton.spheres_of(other)
        apart = np.linalg.norm(self._centres[own, None] - self._centres[others], axis=2)
        return float((apart - skeleton.spheres.radii[own, None] - skeleton.spheres.radii[others]).min(initial=np.inf))

    def _of_a_sitter(self) -> list[Finding]:
        name = self.piece.owner.name
        found = [self._finding(Contact("pelvis"), f"on {name}", 0.0, (self.seat_height or 0.0) * UP_STANCE)]
        torso = self.pose.skeleton.spheres_of("torso")
        radii = self.pose.skeleton.spheres.radii[torso]
        behind = self._own.cast(self._centres[torso], -AHEAD_STANCE, _OBJECT_WITHIN)
        if (gap := (behind.distances - radii).min()) < self._within(_OFFERED_WITHIN):
            back = Contact("torso", toward=Toward.BACK, is_optional=True)
            found.append(self._finding(back, f"against {name}", gap, behind.points[behind.distances.argmin()]))
        for foot in cast(tuple[Part, ...], FEET):
            found += filter(None, [self._on_the_floor(foot) or self._on_the_other_leg(foot)])
        for hand in cast(tuple[Part, ...], HANDS):
            found += filter(None, [self._on_the_table(hand) or self._on_an_armrest(hand)])
        return found

    def _on_the_other_leg(self, foot: Part) -> Finding | None:
        """The upper of two crossed legs."""
        skeleton = self.pose.skeleton
        own, other = (self.pose.positions[skeleton.limbs[one].end, 2] for one in (foot, other_side(foot)))
        pairs = [
            (foot.replace("foot", upper), other_side(foot).replace("foot", lower))
            for upper, lower in (("thigh", "thigh"), ("shin", "thigh"), ("shin", "shin"))
        ]
        left, right = (self._centres[skeleton.spheres_of(one), 0].mean() for one in FEET)
        knees = [self.pose.positions[skeleton.limbs[one].lower] for one in (foot, other_side(foot))]
        if np.linalg.norm(knees[0] - knees[1]) > self._within(_WORKS_WITHIN):
            del pairs[0]  # thighs always touch near the hips
        touching = next((pair for pair in pairs if self.gap_between(*pair) < self._within(_TOUCHES_WITHIN)), None)
        if touching is None or own < other or left - right > self._within(_OFFERED_WITHIN):
            return None
        part, against = cast(tuple[Part, Part], touching)
        contact = Contact(part, On.BODY, against=against)
        return self._finding(contact, f"on the {_title(against).lower()}", 0.0, np.zeros(3))

    def _on_the_table(self, hand: Part) -> Finding | None:
        if (table := self.table) is None:
            return None
        middle = self._centres[self.pose.skeleton.spheres_of(hand)].mean(axis=0)
        gap = self._lowest(hand) - table.height
        if middle[2] < table.edge or abs(gap) > self._within(_OFFERED_WITHIN):
            return None
        return self._finding(Contact(hand), f"on {table.object}", gap, np.array([middle[0], table.height, middle[2]]))

    def _on_an_armrest(self, hand: Part) -> Finding | None:
        spheres = self.pose.skeleton.spheres_of(hand)
        below = self._own.cast(self._centres[spheres], -UP_STANCE, _OBJECT_WITHIN)
        gaps = below.distances - self.pose.skeleton.spheres.radii[spheres]
        point = below.points[gaps.argmin()]
        if gaps.min() > self._within(_OFFERED_WITHIN) or point[1] < (self.seat_height or 0.0) + _LOWEST_SEAT:
            return None
        return self._finding(Contact(hand, is_optional=True), "on an armrest, where there is one", gaps.min(), point)


def sensed(scene: Scene, pose: Pose, object_name: str | None = None) -> Sensed:
    """With no name, the object is the seat, or else whatever the body is nearest to, and above all the hands."""
    if not (np.isfinite(pose.positions).all() and pose.front.any()):
        raise SmartSocketsError("the pose must be upright enough to face one way")
    skeleton = pose.skeleton
    frame = stance_to_world(pose.root_position, pose.front)
    centres = transform_points(inverted(frame), pose.sphere_centres)
    radii = skeleton.spheres.radii
    everything = Surroundings(scene).near(frame, pose.sphere_centres, _OBJECT_WITHIN)
    lowest = centres[(centres[:, 1] - radii).argmin()]
    if object_name is None:
        hits = everything.nearest(centres, _OBJECT_WITHIN)
        gaps = hits.distances - radii
        gaps[skeleton.spheres_of(*HANDS)] -= _HANDS_COUNT_NEARER
        gaps[(hits.obstacles < 0) | (hits.points[:, 1] < lowest[1] + _FLOORING_UP_TO)] = np.inf
        seat = everything.cast(np.zeros(3), -UP_STANCE, skeleton.sitting_height + _OFFERED_WITHIN)
        is_seated = seat.obstacles >= 0 and seat.points[1] > lowest[1] + _LOWEST_SEAT
        if not (is_seated or np.isfinite(gaps.min())):
            raise SmartSocketsError("the pose is at no object; move the figure up to one")
        nearest = everything.name(int(seat.obstacles if is_seated else hits.obstacles[gaps.argmin()]))
        found = piece_containing(scene, str(nearest))
        piece = next((one for one in find_pieces(scene) if found.largest in one.members), found)
    elif pieces := finish(whole_pieces(scene, scene.family(object_name))):
        piece = pieces[0]
    else:
        raise SmartSocketsError(f"{object_name!r} has no faces")
    ground = everything.cast(lowest + _FLOOR_SOUGHT_WITHIN / 2 * UP_STANCE, -UP_STANCE, 2 * _FLOOR_SOUGHT_WITHIN)
    under = float(pose.root_position[2] + ground.points[1])
    is_a_rug = ground.obstacles >= 0 and abs(under - piece.floor) < _FLOORING_UP_TO
    result = Sensed(scene, pose, piece, under if is_a_rug else piece.floor)
    if not result.is_within_reach:
        raise SmartSocketsError(f"the figure is over {_OBJECT_WITHIN} m from {piece.owner.name!r}; move it up to that")
    return result


def _title(part: str) -> str:
    return part.replace("shin", "knee").replace("_", " ").capitalize()
