"""What the object that a pose was made on looked like, which is all that it takes to find others of its kind.

Lengths are real metres, since objects do not scale with a body. The frame looks into the side that was used, with +X to
the left and +Y up.
"""

from dataclasses import dataclass
from typing import TypeAlias

from ..base.errors import FieldError
from .reference import Triple

Rows: TypeAlias = tuple[tuple[float, ...], ...]
RELIEF_ROWS = 6
RELIEF_COLUMNS = 7


@dataclass(frozen=True)
class Example:
    size: Triple
    """Its width, height and depth."""
    socket_height: float
    shares: tuple[float, float]
    """Where the socket was, as shares of the width from the right and of the height from the bottom."""
    front: Rows
    """How far the side lay behind the socket, in a window around it. The highest row comes first."""
    top: Rows = ()
    """How far the top lay below the socket, from the edge inwards. With this, the socket is on a top's front edge."""
    work: tuple[Triple, ...] = ((0.0, 0.0, 0.0),)
    """Where the contacts were, from the socket. The shape counts most around these."""
    detail: float = 0.0
    """The share of the side that was not flat, by which a front with doors and knobs is told from a back."""
    turn: float = 0.0
    """Degrees to the left that the person was turned from the socket's front."""

    def __post_init__(self) -> None:
        for name, rows in (("front", self.front), ("top", self.top or self.front)):
            if len(rows) != RELIEF_ROWS or any(len(row) != RELIEF_COLUMNS for row in rows):
                raise FieldError(name, f"must have {RELIEF_ROWS} rows of {RELIEF_COLUMNS} numbers")
        if min(*self.size, self.socket_height) <= 0:
            raise FieldError("size" if min(self.size) <= 0 else "socket_height", "must be above zero")
        if not all(0 <= share <= 1 for share in (*self.shares, self.detail)):
            raise FieldError("shares" if 0 <= self.detail <= 1 else "detail", "must be from 0 to 1")
        if not self.work:
            raise FieldError("work", "must have a point")
