"""The sidebar's Sockets tab. Panels only draw."""

from . import inspector, kimodo, motion, settings, sockets

CLASSES = (*sockets.CLASSES, *motion.CLASSES, *inspector.CLASSES, *settings.CLASSES, *kimodo.CLASSES)
