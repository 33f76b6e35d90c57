"""Draco and meshopt, each by its own library."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Arrays
from ...base.errors import FieldError, SmartSocketsError
from ...base.extras import import_extra, where_installed
from .gltf_records import Draco, Meshopt

_MOST_MESHOPT_RATIO = 1024  # more than the format can reach


def unpack_draco(content: memoryview, draco: Draco, place: str) -> tuple[dict[str, NDArray[Any]], NDArray[Any]]:
    """The attributes by their glTF names, and the faces."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(content))
        found = {name: mesh.get_attribute_by_unique_id(number) for name, number in draco.attributes.items()}
        return {name: np.asarray(one["data"]) for name, one in found.items() if one}, np.asarray(mesh.faces)
    except Exception as error:  # it has no one kind of error
        raise FieldError(place, "has Draco data that is damaged") from error


def unpack_meshopt(content: memoryview, packed: Meshopt, place: str) -> memoryview:
    if packed.count * packed.byte_stride > _MOST_MESHOPT_RATIO * len(content):
        raise FieldError(place, "claims more meshopt data than it holds")
    unpacked = where_installed(
        "meshopt",
        decode_meshopt,
        content=np.frombuffer(content, np.uint8),
        count=packed.count,
        stride=packed.byte_stride,
        mode=packed.mode,
        filter_name=packed.filter,
    )
    return memoryview(unpacked["content"].tobytes())


def decode_meshopt(content: NDArray[np.uint8], count: int, stride: int, mode: str, filter_name: str) -> Arrays:
    meshopt = import_extra("meshopt", "meshopt", "glTF with meshopt compression")
    chosen_filter = None if filter_name == "NONE" else str(filter_name)
    try:
        return {
            "content": meshopt.decode_gltf_buffer(content.tobytes(), int(count), int(stride), str(mode), chosen_filter)
        }
    except (ValueError, RuntimeError) as error:
        raise SmartSocketsError(f"its meshopt data is damaged ({error})") from error
