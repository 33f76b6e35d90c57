"""Whether a seat has what a style needs, before any pose is tried on it."""

from dataclasses import replace

import numpy as np

from ...interactions.phase import Need, Style
from ...interactions.sides import sign_of
from ...schemas import ObjectSocket
from ...solver.reasons import Reason
from ..situation import Situation
from . import probes
from .probes import Bearing
from .references import borne_limbs
from .survey import Feet, Survey, back_contact, unsuited


def suited(situation: Situation, style: Style, anchor_world: ObjectSocket, found: Survey) -> Survey | Reason:
    """The seat as a style may use it, or what the style misses there."""
    size = situation.skeleton.size
    back = back_contact(style)
    table = found.table
    bearings = {"table": Bearing(np.array([0.0, table.height, table.edge]), table.object)} if table else {}
    rested_on = {made.on: limb for limb, made in borne_limbs(style.references[0]).items()}
    if found.behind is not None and "backrest" in rested_on:
        sign = sign_of(rested_on["backrest"])
        if top := probes.backrest_top(found.obstacles, found.height, found.behind, sign, size):
            bearings["backrest"] = top
    lacks = {
        "there is no table in front": table is None and (Need.TABLE in style.needs or "table" in rested_on),
        "it stands at a table": table is not None and Need.NO_TABLE in style.needs,
        "the feet do not reach the floor": Need.FLOOR in style.needs and Feet.FLOOR not in found.feet,
        "it has no backrest": back is not None and not back.is_optional and found.behind is None,
        "no backrest runs on at about shoulder height": "backrest" in rested_on.keys() - bearings.keys(),
    }
    if why := next((why for why, is_so in lacks.items() if is_so), None):
        return unsuited(situation, anchor_world, why)
    return replace(found, bearings=bearings, feet=(Feet.FLOOR,) if Need.FLOOR in style.needs else found.feet)
