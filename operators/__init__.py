"""Thin: each takes the context, calls the core, stores the result and reports.

Heavy modules are imported when an operator runs, so that enabling the extension stays quick.
"""

from . import (
    characters,
    checking,
    directing,
    drag,
    engines,
    export,
    finding,
    inspecting,
    joints,
    kimodo,
    motions,
    playing,
    posing,
    sage,
    sample,
    settings,
    shots,
    slots,
    styles,
    teaching,
)

_MODULES = (
    finding,
    slots,
    drag,
    joints,
    styles,
    posing,
    teaching,
    inspecting,
    playing,
    directing,
    shots,
    motions,
    characters,
    checking,
    export,
    engines,
    kimodo,
    sage,
    sample,
    settings,
)
CLASSES = tuple(kind for module in _MODULES for kind in module.CLASSES)
