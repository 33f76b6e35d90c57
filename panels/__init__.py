"""The sidebar's Sockets tab. Panels only draw."""

from . import inspector, settings, sockets

CLASSES = (*sockets.CLASSES, *inspector.CLASSES, *settings.CLASSES)
