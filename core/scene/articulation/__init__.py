"""Finds doors, drawers and flaps from their geometry: what moves, on which joint, how far, and by which handle."""

from .anatomy import jointed, moving_solids
from .cutting import Cut, cut_of, own_name
from .finding import articulated, articulated_stepwise, doorways, doorways_stepwise, is_doorway
from .furniture import furniture_among, part_at, parts_of
from .handles import Handle, handles_of
from .nouns import noun_of
from .parts import GUESS
from .ranges import FreeRange, free_range
from .relief import HandleKind

__all__ = [
    "GUESS",
    "Cut",
    "FreeRange",
    "Handle",
    "HandleKind",
    "articulated",
    "articulated_stepwise",
    "cut_of",
    "doorways",
    "doorways_stepwise",
    "free_range",
    "furniture_among",
    "handles_of",
    "is_doorway",
    "jointed",
    "moving_solids",
    "noun_of",
    "own_name",
    "part_at",
    "parts_of",
]
