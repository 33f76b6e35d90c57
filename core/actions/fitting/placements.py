"""Where the hips go on furniture, and how far the trunk reclines, so that a reference pose meets what is there."""

from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...body.build import build_of
from ...body.skeleton import Skeleton
from ...interactions.phase import Style
from ...interactions.reference import ReferencePose
from ...settings import SitRule
from .probes import Profile
from .references import lean_of
from .softness import SETTLES_BY
from .survey import Survey, back_contact

_MOST_THIGH_ON_SEAT = 0.92
_FURTHEST_RECLINE = radians(32)
_FURTHEST_EASY_RECLINE = radians(22)
_FURTHEST_FIRST_RECLINE = 0.5  # radians
_RECLINE_WITH_NO_BACKREST = radians(-2)
_RECLINE_SHORT_OF_A_BACKREST = radians(3)
_COST_OF_PASSING_A_BACKREST_BY = 15.0
_SHORTEST_SLOPE = 0.15  # metres of backrest that tell its slope
_BACKREST_TOO_FAR = 0.1
_NEEDED_BACKREST_TOO_FAR = 0.2  # stretched legs and a slumped back make up less than this
_BACKREST_IN_SIGHT = 0.04  # metres; a gap reads the same from 7 cm on
_SLACK = 0.02
_HIPS_TO_A_TABLE = 0.24


class Placement(NamedTuple):
    """`handicap` is a cost for being the second-best way."""

    hips_up: float
    hips_ahead: float
    recline: float
    liked_recline: float
    touches_back: bool = False
    handicap: float = 0.0


def hips_range(skeleton: Skeleton, seat: Survey, rule: SitRule, from_edge: float | None) -> tuple[float, float]:
    """How far ahead of the socket the hips may settle. Sockets are placed for adults, so a character goes further."""
    if not skeleton.is_character:
        return -rule.settle, rule.settle if from_edge is None else max(rule.settle, seat.edge)
    return -rule.settle * build_of(skeleton).span, max(rule.settle, seat.edge)


def on_a_seat(
    skeleton: Skeleton, reference: ReferencePose, seat: Survey, rule: SitRule, style: Style
) -> list[Placement]:
    """As far back as the legs allow, leaning as far as it takes to meet a backrest. If that is far, also upright.

    There is none for a style that needs a backrest which the body cannot reach.
    """
    hips_up = seat.height + skeleton.sitting_height - rule.sink - SETTLES_BY - (seat.give.depth if seat.give else 0.0)
    hindmost, foremost = hips_range(skeleton, seat, rule, style.from_edge)
    back = back_contact(style)
    if style.from_edge is not None:
        foremost = float(np.clip(seat.edge - style.from_edge * skeleton.size, hindmost, foremost))
    on_the_seat = _MOST_THIGH_ON_SEAT * skeleton.bone_length("left_foot", 0) - build_of(skeleton).thicker_calves
    deepest = max(seat.edge - on_the_seat, hindmost)
    made = -lean_of(reference)
    if seat.behind is None:
        recline = min(made, _RECLINE_WITH_NO_BACKREST) if back else made
        ahead = min(max(deepest, skeleton.size * reference.hips[2]), foremost)
        ahead = foremost if style.from_edge is not None and back is None else ahead
        if seat.table is not None:
            ahead = max(min(ahead, seat.table.edge - _HIPS_TO_A_TABLE * skeleton.size), hindmost)
        return [Placement(hips_up, ahead, recline, liked_recline=recline)]
    sitting_up = min(made, _RECLINE_SHORT_OF_A_BACKREST)
    upright = Placement(hips_up, min(deepest + _SLACK, foremost), sitting_up, liked_recline=sitting_up)
    may_sit_up = back is None or back.is_optional
    wished = made + rule.recline - SitRule.recline
    heights, aheads, _ = seat.behind
    slope = -np.polyfit(heights, aheads, 1)[0] if np.ptp(heights) > _SHORTEST_SLOPE else 0.0
    # Someone who means to lean back slides forward on an upright chair, rather than sit up as it does.
    least = np.clip(max((wished + np.arctan(slope)) / 2, made * (not may_sit_up)), 0, _FURTHEST_FIRST_RECLINE)
    reclines = np.linspace(least, _FURTHEST_RECLINE, 16)
    hips = _hips_touching(skeleton, seat.behind, hips_up + SETTLES_BY, reclines)
    if may_sit_up and hips.max() < deepest - _BACKREST_TOO_FAR * skeleton.size:
        return [upright]
    if not may_sit_up and hips.max() < deepest - _NEEDED_BACKREST_TOO_FAR * skeleton.size:
        return []
    first = int((hips >= min(deepest - _SLACK, hips.max() - _SLACK / 2)).argmax())
    if not may_sit_up:  # the search cannot feel its way to a backrest that is further off
        deepest = max(min(deepest, hips[first] + _BACKREST_IN_SIGHT), hindmost)
    leaning = Placement(
        hips_up=hips_up,
        hips_ahead=float(min(max(hips[first], deepest), foremost)),
        recline=float(reclines[first]),
        liked_recline=float(wished + reclines[first]) / 2,
        touches_back=True,
    )
    is_easy = leaning.recline < _FURTHEST_EASY_RECLINE and hips[first] > deepest - _SLACK
    if is_easy or not may_sit_up:
        return [leaning]
    return [leaning, upright._replace(handicap=_COST_OF_PASSING_A_BACKREST_BY)]


def on_the_feet(skeleton: Skeleton, reference: ReferencePose, found: Survey) -> list[Placement]:
    """As the reference is, but moved up to what is behind or ahead."""
    _, hips_up, hips_ahead = skeleton.size * np.array(reference.hips)
    recline = -lean_of(reference)
    if found.behind is None:
        return [Placement(hips_up, found.edge + hips_ahead, recline, liked_recline=recline)]
    touching = float(_hips_touching(skeleton, found.behind, hips_up, np.array([recline]))[0])
    return [Placement(hips_up, touching, recline, liked_recline=recline, touches_back=True)]


def _hips_touching(skeleton: Skeleton, behind: Profile, hips_up: float, reclines: Floats) -> Floats:
    """How far ahead the hips are when the back meets a surface, at each recline."""
    over_hips = behind.heights - hips_up
    return (behind.aheads + skeleton.flesh.back + np.tan(reclines)[:, None] * over_hips).max(axis=1)
