"""Thin: each takes the context, calls the core, stores the result and reports.

Heavy modules are imported when an operator runs, so that enabling the extension stays quick.
"""

from . import drag, export, finding, inspecting, kimodo, posing, sample, slots

CLASSES = tuple(
    kind for module in (finding, slots, drag, posing, inspecting, export, kimodo, sample) for kind in module.CLASSES
)
