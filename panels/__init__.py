"""The sidebar's Sockets tab. Panels only draw."""

from . import check, inspector, kimodo, motion, settings, sockets

CLASSES = (*sockets.CLASSES, *motion.CLASSES, *check.CLASSES, *inspector.CLASSES, *settings.CLASSES, *kimodo.CLASSES)
