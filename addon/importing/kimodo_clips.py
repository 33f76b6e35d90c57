"""A Kimodo clip in Blender: plain empties under one parent, which places the clip and keeps its two files."""

import json
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...core.base.coordinates import Y_UP_TO_Z_UP, inverted, level, plan_to_world, right_of
from ...core.base.errors import SmartSocketsError
from ...core.body.catalogue import skeleton_of
from ...core.body.skeleton import Skeleton
from ...core.kimodo.carriers import Aim
from ...core.kimodo.folder import KimodoFolder, parse_kimodo_folder
from ...core.kimodo.markers import ROOT, Marker, markers_of
from ...core.settings import Settings
from .clip_selection import CLIP, MARKER, SOURCE

_PARENT_SIZE = 0.4
_MARKER_SIZE = 0.05
_MOST_MARKERS = 5000  # Blender slows down badly past a few thousand new objects


def skeleton_for(clip: KimodoFolder) -> Skeleton:
    return skeleton_of(Settings(skeleton=clip.skeleton_name or "soma"))


def add_clip(context: Context, clip: KimodoFolder, source: Path) -> Object:
    """In a collection of its own. The parent is where the clip was planned, or else at the 3D cursor."""
    markers = markers_of(clip, skeleton_for(clip))
    if len(markers) > _MOST_MARKERS:
        raise SmartSocketsError(
            f"{source}: the clip needs {len(markers):,} markers, past the limit of {_MOST_MARKERS:,}"
        )
    collection = bpy.data.collections.new(f"Kimodo {source.name}")
    context.scene.collection.children.link(collection)
    parent = bpy.data.objects.new(collection.name, None)
    parent.empty_display_type = "ARROWS"
    parent.empty_display_size = _PARENT_SIZE
    parent.lock_scale = (True,) * 3
    parent[SOURCE] = str(source)
    parent[CLIP] = json.dumps([[entry.document() for entry in clip.constraints], clip.meta])
    if clip.kimodo_to_world is None:
        parent.location = context.scene.cursor.location
    else:
        parent.matrix_basis = Matrix((clip.kimodo_to_world @ inverted(Y_UP_TO_Z_UP)).tolist())
    collection.objects.link(parent)
    for marker in markers:
        item = _empty(marker)
        item.parent = parent
        collection.objects.link(item)
    return parent


def stored_clip(parent: Object) -> KimodoFolder:
    """As it was imported, so that the folder need not be there any more."""
    try:
        constraints, meta = json.loads(parent[CLIP])
    except (TypeError, ValueError) as error:
        raise SmartSocketsError(f"the clip kept on {parent.name} is damaged; import it again") from error
    return parse_kimodo_folder(constraints, meta, Path(parent.name))


def marker_places(parent: Object) -> dict[str, Aim]:
    """By marker key, relative to the parent."""
    places: dict[str, Aim] = {}
    for item in parent.children:
        if (key := item.get(MARKER)) is None:
            continue
        if key in places:
            raise SmartSocketsError(f"{item.name} and its copy mark the same key; delete one")
        # The world matrix is coarse far from the origin and stale in a hidden collection, so only constraints need it.
        local = item.matrix_parent_inverse @ item.matrix_basis
        matrix = np.array(parent.matrix_world.inverted_safe() @ item.matrix_world if item.constraints else local)
        front = level(-matrix[:3, 1])
        places[key] = Aim(matrix[:3, 3], front if front.any() else None)
    return places


def _empty(marker: Marker) -> Object:
    """One with a heading faces its own -Y, as Blender's characters do."""
    item = bpy.data.objects.new(f"{marker.part.replace('_', ' ').title()} {marker.frame:03d}", None)
    item[MARKER] = marker.key
    position, front = marker.aim
    if front is None:
        item.location = position.tolist()
    else:
        item.matrix_basis = Matrix(plan_to_world(position, -right_of(front)).tolist())
    on_floor = marker.part == ROOT
    item.empty_display_type = "PLAIN_AXES" if on_floor else "CUBE" if marker.part == "pelvis" else "SPHERE"
    item.empty_display_size = _MARKER_SIZE
    item.show_name = not on_floor
    item.show_in_front = True
    item.lock_location[2] = on_floor
    item.lock_rotation = (True, True, front is None)
    item.lock_scale = (True,) * 3
    return item
