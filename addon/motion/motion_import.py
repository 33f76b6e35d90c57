"""Where an imported motion goes in the open scene, and what is noted of its file."""

from pathlib import Path

import numpy as np
from bpy.types import Context

from ...core.base.coordinates import Y_UP_TO_Z_UP
from ...core.body.catalogue import skeleton_of
from ...core.motion.placing import (
    PlacedMotion,
    exported_clip_holding,
    folder_holding,
    place_at,
    place_by_plan,
    place_in_clip,
)
from ...core.results import SlotResult, plan_of
from ..reading.scene_reader import Reading
from . import played


def placed(context: Context, reading: Reading, path: Path, active: SlotResult | None) -> PlacedMotion:
    """By the clip that holds the file, else by the active one, else at the 3D cursor and facing -Y."""
    if (clip := exported_clip_holding(path)) is not None:
        return place_in_clip(path, clip, skeleton_of(reading.settings))
    if active is not None:
        return place_by_plan(path, plan_of(reading.scene, active, reading.settings))
    kimodo_to_world = np.array(Y_UP_TO_Z_UP)
    kimodo_to_world[:3, 3] = np.array(context.scene.cursor.location) * reading.metres_per_unit
    return place_at(path, kimodo_to_world, skeleton_of(reading.settings))


def title_of(path: Path) -> str:
    """Kimodo's files all have the same name, so their folder tells them apart."""
    folder = folder_holding(path)
    return path.name if folder is None else f"{folder.name}/{path.name}"


def note_source(context: Context, path: Path) -> None:
    """On the motion that has just been shown."""
    collection = played.find(context.scene)
    assert collection is not None
    collection[played.MOTION_FILE] = str(path)
    collection[played.CLIP_FOLDER] = str(folder_holding(path) or "")
