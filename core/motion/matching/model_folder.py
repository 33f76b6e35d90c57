"""A trained model on disk: four ONNX networks, and `model.json` to say what they are for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from ...base.arrays import Floats
from ...base.codec import Whole, decode, require_format
from ...base.drafts import SET_ASIDE, draft_folder
from ...base.errors import FieldError, FileError
from ...base.files import blaming, read_json, write_json
from ...base.version import FORMAT
from ...body.skeleton import Skeleton
from .features import FEATURES

DESCRIPTION_FILE = "model.json"
NETWORKS = ("compressor", "decompressor", "stepper", "projector")
LATENTS = 32
OPSET = 17
_FILES = {DESCRIPTION_FILE, *(f"{name}.onnx" for name in NETWORKS)}
_SIZE_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Description:
    """`scales` are the library's, by which features are compared."""

    skeleton: str
    joints: int
    standing_height: float
    scales: Floats

    def require_skeleton(self, skeleton: Skeleton, folder: Path) -> None:
        if (self.skeleton, self.joints) != (skeleton.name, len(skeleton.joints)):
            raise FileError(folder, f"the model was trained for {self.skeleton}, and the clip is for {skeleton.name}")
        if abs(self.standing_height / skeleton.standing_height - 1) > _SIZE_TOLERANCE:
            heights = f"{self.standing_height:.2f} m high, and the clip's are {skeleton.standing_height:.2f} m"
            raise FileError(folder, f"the model's hips are {heights}; preview with the library instead")


@dataclass(frozen=True)
class _StoredDescription:
    format: Whole
    skeleton: str
    joints: Whole
    hips_height: float
    feature_scales: Annotated[
        list[Annotated[float, Meta(gt=0)]],
        Meta(min_length=FEATURES, max_length=FEATURES, description=f"a list of {FEATURES} numbers above zero"),
    ]


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION_FILE
    if not os.path.lexists(path):
        raise FileError(folder, f"has no {DESCRIPTION_FILE}; name a folder that `smart-sockets train` wrote")
    document = read_json(path)
    with blaming(path):
        require_format(document, FORMAT)
    try:
        stored = decode(_StoredDescription, document)
    except FieldError as error:
        raise FileError(path, f"is not a model's description ({error})") from error
    return Description(
        skeleton=stored.skeleton,
        joints=stored.joints,
        standing_height=stored.hips_height,
        scales=np.array(stored.feature_scales),
    )


def require_room(folder: Path, force: bool) -> None:
    """Even with `force`, nothing but a model is replaced."""
    if not os.path.lexists(folder):
        return
    try:
        names = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise FileError(folder, f"cannot hold a model ({error.strerror})") from error
    if names - _FILES:
        raise FileError(folder, f"holds {min(names - _FILES)}, which is no part of a model; name a new folder")
    if names and not force:
        raise FileError(folder, "already holds a model; name a new folder, or add --force")


def write_model(
    folder: Path, description: Description, networks: Mapping[str, bytes], record: Mapping[str, Any], force: bool
) -> None:
    """Whole or not at all. `record` says how it was trained, for people to read."""
    folder = folder.resolve()
    require_room(folder, force)
    with draft_folder(folder) as draft:
        document = {
            "format": FORMAT,
            "opset": OPSET,
            "skeleton": description.skeleton,
            "joints": description.joints,
            "hips_height": description.standing_height,
            "feature_scales": description.scales.tolist(),
            "training": record,
        }
        write_json(draft / "new" / DESCRIPTION_FILE, document)
        for name in NETWORKS:
            (draft / "new" / f"{name}.onnx").write_bytes(networks[name])
        if folder.exists():
            folder.rename(draft / SET_ASIDE)
        (draft / "new").rename(folder)
