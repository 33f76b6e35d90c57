"""A scene library, as ProtoMotions' `SceneLib` loads it. It is written one scene at a time, however many there are."""

import pickle
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

from ...base.version import FORMAT

SCENES_FOLDER = "scenes"
"""`SceneLib` looks for meshes from the folder above its file's."""
SceneObjects: TypeAlias = list[dict[str, Any]]
"""One scene's, whose paths have no suffix yet."""

_PADDING_SIDE = 0.005  # SceneLib masks out a box under 1 cm a side
_PADDING_DEPTH = -1.0  # under the ground, where nobody meets it
_PADDING_APART = 0.05
_PROTOCOL = 2  # torch's own
_BLOCK_BYTES = 2**20
_SCENES_KEY = "original_scenes"


def scene_entry(objects: SceneObjects, motion_id: int, suffix: str, object_count: int) -> dict[str, Any]:
    """Every scene of a library must have as many objects."""
    meshes = [one | {"object_path": one["object_path"] + suffix} for one in objects]
    padding = [_padding(number) for number in range(len(objects), object_count)]
    return {"offset": [0.0, 0.0], "humanoid_motion_id": motion_id, "objects": [*meshes, *padding]}


def library_head(scene_count: int, object_count: int) -> dict[str, Any]:
    return {"format": FORMAT, "num_original_scenes": scene_count, "num_objects_per_scene": object_count}


def library_file(head: dict[str, Any], scenes: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """A `.pt` file in blocks. `torch.save` would need all in memory, and with no tensors it only zips a pickle."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            with archive.open(zipfile.ZipInfo("archive/data.pkl"), "w", force_zip64=True) as stream:
                stream.write(
                    pickle.PROTO + bytes([_PROTOCOL]) + _pickled(head) + _pickled(_SCENES_KEY) + pickle.EMPTY_LIST
                )
                for scene in scenes:
                    stream.write(_pickled(scene) + pickle.APPEND)
                stream.write(pickle.SETITEM + pickle.STOP)
            archive.writestr(zipfile.ZipInfo("archive/version"), "3\n")
        file.seek(0)
        yield from iter(partial(file.read, _BLOCK_BYTES), b"")


def _pickled(value: Any) -> bytes:
    """Less the two bytes that begin a pickle, and the one that ends it."""
    return pickle.dumps(value, _PROTOCOL)[2:-1]


def _padding(number: int) -> dict[str, Any]:
    return {
        "type": "BoxSceneObject",
        **dict.fromkeys(("width", "depth", "height"), _PADDING_SIDE),
        "translation": [[round(_PADDING_APART * number, 3), 0.0, _PADDING_DEPTH]],
        "rotation": [[0.0, 0.0, 0.0, 1.0]],
        "fps": 1.0,
        "options": {"fix_base_link": True},
    }
