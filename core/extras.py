"""Libraries that only some features need."""

from importlib import import_module
from types import ModuleType

from .errors import SmartSocketsError


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise SmartSocketsError(
            f'{feature} needs the "{extra}" extra: run pip install ".[{extra}]" in the Smart Sockets folder ({error})'
        ) from error
