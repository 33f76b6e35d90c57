"""Pictures as icons that a panel can draw. They are neither saved nor undone."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import bpy.utils.previews

if TYPE_CHECKING:
    from PIL.Image import Image


class Icons:
    def __init__(self) -> None:
        self._previews: Any = None
        self._pictures: Mapping[str, Image] = {}

    def id_of(self, name: str) -> int:
        return int(self._previews[name].icon_id) if name in self._pictures else 0

    def show(self, pictures: Mapping[str, "Image"]) -> None:
        """These take the place of all earlier ones."""
        import numpy as np

        if self._previews is None:
            self._previews = bpy.utils.previews.new()
        for name, picture in self._pictures.items():
            if pictures.get(name) is not picture:
                del self._previews[name]
        for name, picture in pictures.items():
            if name not in self._previews:
                preview = self._previews.new(name)
                preview.image_size = picture.size
                rows_upward = np.asarray(picture.convert("RGBA"))[::-1]
                preview.image_pixels.foreach_set(np.frombuffer(rows_upward.tobytes(), np.int32))
        self._pictures = pictures

    def close(self) -> None:
        if self._previews is not None:
            bpy.utils.previews.remove(self._previews)
        self._previews = None
        self._pictures = {}
