"""Every measure of a motion, in the order in which reviews show them."""

from collections.abc import Mapping

from . import collision, contacts, control, naturalness
from .series import Measure

MEASURES: Mapping[str, Measure] = {
    **control.MEASURES,
    **contacts.MEASURES,
    **naturalness.MEASURES,
    **collision.MEASURES,
}
