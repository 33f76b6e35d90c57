"""Starting SuperDex, which the cushion and the release pose share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from ..base.errors import SmartSocketsError
from ..base.extras import import_extra
from .snapshot import GRAVITY

MODULE = "superdex"


@contextmanager
def superdex_scene(feature: str) -> Iterator[tuple[ModuleType, Any]]:
    """The library in double precision, and an empty scene with Z up."""
    os.environ.setdefault("SUPERDEX_PRECISION", "fp64")  # read once, on import
    physics = import_extra(f"{MODULE}.physics", MODULE, feature)
    if not physics.uses_double_precision():
        raise SmartSocketsError(f"{feature} needs SuperDex in double precision: set SUPERDEX_PRECISION to fp64")
    if not physics.is_initialized():
        physics.initialize(0)
        physics.enable_log_channel(physics.LogChannel.WARNING, False)
    scene = physics.create_scene(feature)
    try:
        scene.set_gravity([0.0, 0.0, -GRAVITY])
        yield physics, scene
    except physics.Error as error:
        raise SmartSocketsError(f"{feature} failed in SuperDex: {error}") from error
    finally:
        physics.destroy_scene(scene)
