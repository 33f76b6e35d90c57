"""The sidebar's Sockets tab. Panels only draw."""

from . import inspector, kimodo, settings, sockets

CLASSES = (*sockets.CLASSES, *inspector.CLASSES, *settings.CLASSES, *kimodo.CLASSES)
