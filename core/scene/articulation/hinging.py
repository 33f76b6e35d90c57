"""Where a door's hinge runs, and how far the door stands open."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import UP_WORLD
from ..joints import Joint, JointKind
from .fittings import SIDES
from .fronts import Front
from .openings import Opening
from .panels import OUT, Panel
from .sweeps import first_stop, points_on

_THICKEST_FOR_A_FRONT_HINGE = 0.045
_DEPTH_SHARES = (1.0, 0.75, 0.5, 0.25, 0.0)
_TRIED_TURNS = np.radians(np.linspace(0, 90, 13))
_NEAR_THE_HINGE = 0.03
_AS_GOOD_WITHIN = 1.0  # steps
_SNUG_WITHIN = 0.009
_BETTER_BY = 0.003
_BETTER_PIVOT_BY = 0.015
_LEAST_TURN = np.radians(1.5)
_MOST_TURN = np.radians(182)
_JAMB_WITHIN = 0.08
_SHORTEST_JAMB = 0.5  # of the door's height


class Hinge(NamedTuple):
    """`pivot` is in the frame of the panel, and `turn` is how far that stands open towards its face."""

    side: Floats
    pivot: Floats
    turn: float
    source: str = "geometry"

    def joint_world(self, panel: Panel) -> Joint:
        """For an object whose frame is the world."""
        return Joint(
            kind=JointKind.HINGE,
            pivot=vec3(panel.point_world(self.pivot)),
            axis=vec3(panel.direction_world(np.cross(OUT, self.side))),
            range=(0.0, 0.0),
            value=self.turn,
            source=self.source,
        )

    def shut(self, panel: Panel) -> Panel:
        return panel.moved(self.joint_world(panel).moves_world(np.eye(4), 0.0)) if self.turn else panel


def marked_hinge(front: Front, side: Floats) -> Hinge | None:
    """The one that the origin or visible hinges give on a side."""
    origin, sides = front.origin
    if any(one @ side > 0 for one in sides):
        return Hinge(side, origin, turn=0.0, source="origin")
    return next((Hinge(side, one.pivot, turn=0.0) for one in front.fittings.hinges if one.side @ side > 0), None)


def as_it_stands(front: Front, side: Floats) -> Hinge:
    """Of the ways that the furniture at the hinge faces, the door is shut in the one where its edges fit best."""
    panel = front.panel
    marked = marked_hinge(front, side)

    def turned_by(turn: float) -> list[Hinge]:
        """One for each place that its pivot may have, the likeliest first."""
        if marked:
            return [marked._replace(turn=turn)]
        shares = (1.0,) if turn < 0 else (0.0,) if panel.is_tall else _depth_shares(panel)
        return [Hinge(side, panel.edge_at(side) - share * panel.thickness * OUT, turn) for share in shares]

    if panel.is_upright:
        best = turned_by(0.0)[-1]
        least = _misfit(front.opening)
        turns = _likely_turns(front, side) if side[0] and least > _SNUG_WITHIN else []
    else:
        up_world = panel.to_world[:3, 1]
        axis_world = panel.direction_world(np.cross(OUT, side))
        turns = [float(np.arctan2(np.cross(UP_WORLD, up_world) @ axis_world, up_world[2]))]
        best = turned_by(turns[0])[-1]
        least = np.inf
    for hinge in (hinge for turn in turns for hinge in turned_by(turn)):
        opening = Opening(front.scenery, hinge.shut(panel))
        margin = _BETTER_PIVOT_BY if hinge.turn == best.turn else _BETTER_BY
        if (misfit := _misfit(opening)) < least - margin and _could_shut(opening):
            best = hinge
            least = misfit
    return best


def _depth_shares(panel: Panel) -> tuple[float, ...]:
    """How far behind its face a door's pivot may lie."""
    return _DEPTH_SHARES if panel.thickness > _THICKEST_FOR_A_FRONT_HINGE else _DEPTH_SHARES[-1:]


def _could_shut(opening: Opening) -> bool:
    """Flat against a wall, its edges would fit as well."""
    return opening.is_exposed and (opening.is_passage or opening.is_cupboard)


def _misfit(opening: Opening) -> float:
    """A room door has the floor under it at any angle."""
    is_counted = np.array([side[1] >= 0 or not opening.panel.is_tall for side in SIDES])
    return float(opening.rim_gaps[is_counted].mean())


def _likely_turns(front: Front, side: Floats) -> list[float]:
    panel = front.panel
    near = front.fittings.near
    edge = panel.edge_at(side)[0]
    is_at_hinge = (near.low[:, 0] <= edge + _JAMB_WITHIN) & (near.high[:, 0] >= edge - _JAMB_WITHIN)
    is_jamb = is_at_hinge & (near.size[:, 1] >= _SHORTEST_JAMB * panel.height) & ~near.among(front.moving)
    turns = {}
    for shell in near.chosen(is_jamb):
        across, _, out = panel.from_world[:3, :3] @ shell.box_to_world[:3, 0]
        first = side[0] * np.arctan2(out, across) % (np.pi / 2)
        for turn in first + np.pi / 2 * np.arange(-3, 3):
            if _LEAST_TURN < abs(turn) < _MOST_TURN and (turn > 0 or panel.is_tall):
                turns[round(float(np.degrees(turn)))] = float(turn)
    return sorted(turns.values(), key=abs)


def with_a_working_pivot(front: Front, hinge: Hinge) -> Hinge:
    """A thin door turns about its face's edge. A thick one turns as near to the carcass as its neighbours allow."""
    panel = front.panel
    shares = _depth_shares(panel)
    guesses = [Hinge(hinge.side, panel.edge_at(hinge.side) - share * panel.thickness * OUT, 0.0) for share in shares]
    marked = marked_hinge(front, hinge.side)
    if hinge.turn or not (marked or len(shares) > 1):
        return hinge
    points = points_on(panel, panel.triangles_of(panel.shells))
    points = points[(panel.edge_at(hinge.side) - points) @ hinge.side < panel.thickness + _NEAR_THE_HINGE]
    tried = [marked, *guesses] if marked else guesses
    moves = (one.joint_world(panel).moves_world(np.eye(4), _TRIED_TURNS) for one in tried)
    steps = np.array([first_stop(front.scenery.obstacles, panel, points, one).steps for one in moves])
    return tried[int((steps >= steps.max() - _AS_GOOD_WITHIN).argmax())]
