"""Where an imported motion goes in the open scene, and what is noted of its file."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from bpy.types import Collection, Context

from ...core.base.coordinates import Y_UP_TO_Z_UP
from ...core.base.stepwise import Stepwise
from ...core.body.catalogue import skeleton_of
from ...core.motion.files import AS_THE_FILE_SAYS, MotionOptions
from ...core.motion.placing import (
    PlacedMotion,
    exported_clip_holding,
    folder_holding,
    place_at,
    place_by_plan,
    place_in_clip,
)
from ...core.planning.baking import on_body
from ...core.planning.casting import cast_stepwise
from ...core.results import SlotResult, plan_of
from ..reading.scene_reader import Reading
from . import played


def placed(
    context: Context, reading: Reading, path: Path, active: SlotResult | None, options: MotionOptions = AS_THE_FILE_SAYS
) -> Stepwise[PlacedMotion]:
    """On the character, if one is picked."""
    found = yield from _in_the_world(context, reading, path, active, options)
    if reading.character is None:
        return found
    body = skeleton_of(reading.settings)
    if found.plan is None:
        return replace(found, motion=on_body(found.motion, body))
    motion, notes = yield from cast_stepwise(found.plan, found.motion, body)
    return PlacedMotion(motion, found.warnings + notes)


def _in_the_world(
    context: Context, reading: Reading, path: Path, active: SlotResult | None, options: MotionOptions
) -> Stepwise[PlacedMotion]:
    """By the clip that holds the file, else by the active one, else at the 3D cursor and facing -Y."""
    if (clip := exported_clip_holding(path)) is not None:
        return (yield from place_in_clip(path, clip, skeleton_of(reading.settings), options))
    if active is not None:
        return (yield from place_by_plan(path, plan_of(reading.scene, active, reading.settings), options))
    kimodo_to_world = np.array(Y_UP_TO_Z_UP)
    kimodo_to_world[:3, 3] = np.array(context.scene.cursor.location) * reading.metres_per_unit
    return place_at(path, kimodo_to_world, skeleton_of(reading.settings), options)


def title_of(path: Path) -> str:
    """Kimodo's files all have the same name, so their folder tells them apart."""
    folder = folder_holding(path)
    return path.name if folder is None else f"{folder.name}/{path.name}"


def note_source(context: Context, path: Path, options: MotionOptions = AS_THE_FILE_SAYS) -> None:
    """On the motion that has just been shown."""
    collection = played.find(context.scene)
    assert collection is not None
    collection[played.MOTION_FILE] = str(path)
    collection[played.CLIP_FOLDER] = str(folder_holding(path) or "")
    collection[played.MOTION_OPTIONS] = {name: value for name, value in asdict(options).items() if value is not None}


def noted_options(collection: Collection) -> MotionOptions:
    return MotionOptions(**collection.get(played.MOTION_OPTIONS, {}))
