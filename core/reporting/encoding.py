"""A picture as the bytes of a file."""

import io
from typing import Any

from PIL import Image, PngImagePlugin, WebPImagePlugin  # noqa: F401  (or saving would load every plugin)


def encoded(picture: Image.Image, suffix: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    buffer.name = f"picture{suffix}"  # told a format instead, Pillow first loads those of five others
    picture.save(buffer, **options)
    return buffer.getvalue()
