"""The colours of the pictures. `page.css` uses the same for accepted and rejected."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]

PAPER: Colour = (255, 255, 255)
INK: Colour = (35, 40, 48)
FAINT: Colour = (110, 117, 128)
FLOOR: Colour = (243, 241, 236)
WALL: Colour = (74, 79, 88)
FURNITURE: Colour = (216, 210, 199)
SOCKETED: Colour = (233, 203, 152)
OBSTACLE: Colour = (176, 160, 214)
ACCEPTED: Colour = (24, 128, 76)
ACCEPTED_BODY: Colour = (128, 208, 160)
REJECTED: Colour = (200, 40, 34)
REJECTED_BODY: Colour = (248, 170, 160)
SOCKET: Colour = (226, 116, 0)
REGION: Colour = (0, 150, 165)
ROUTE: Colour = (48, 104, 226)
