"""The sidebar's Sockets tab. Panels only draw."""

from . import active, character, check, export, inspector, joint, kimodo, motion, settings, shot, sockets, teaching

# From the top down: what every user needs comes before what some do.
_MODULES = (sockets, character, shot, active, joint, inspector, export, motion, check, teaching, settings, kimodo)
CLASSES = tuple(kind for module in _MODULES for kind in module.CLASSES)
