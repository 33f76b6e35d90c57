"""Users' names in a picture, in whatever script they are written."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TypeAlias

from PIL import Image, ImageDraw, ImageFont

Font: TypeAlias = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Pillow's own font has little beyond ASCII. It looks for these among the system's.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "NotoSansCJK-Regular.ttc",
    "Arial Unicode.ttf",
    "arial.ttf",
    "msyh.ttc",
    "malgun.ttf",
)
_NO_GLYPH = "\U0010fffd"
_LONGEST = 300
_LINE_HEIGHT = 1.3


@lru_cache(maxsize=512)
def lettered(text: str, size: int) -> Image.Image:
    """A mask of one line. A letter that no font here has stands as its code point, so that names stay distinct."""
    runs = list(_runs(unicodedata.normalize("NFC", text[:_LONGEST]), size))
    widths = [font.getlength(run) for run, font in runs]
    mask = Image.new("L", (int(sum(widths)) + 2, round(size * _LINE_HEIGHT)))
    draw = ImageDraw.Draw(mask)
    x = 0.0
    for (run, font), width in zip(runs, widths, strict=True):
        draw.text((x, size), run, 255, font, anchor="ls")
        x += width
    return mask


def shortened(text: str, letters: int) -> str:
    """Without its middle, since names often differ only at the end."""
    tail = letters // 3
    return text if len(text) <= letters else f"{text[: letters - tail - 2]}..{text[-tail:]}"


def wrapped(text: str, size: int, width: int, most_lines: int) -> list[str]:
    lines = [""]
    used = 0.0
    for letter in text[:_LONGEST]:
        lines[-1] += letter
        used += _advance(letter, size)
        if used > width:
            head, _, tail = lines[-1].rpartition(" ")
            lines[-1:] = [head, tail] if head else [lines[-1][:-1], letter]
            used = sum(_advance(kept, size) for kept in lines[-1])
    return lines if len(lines) <= most_lines else [*lines[: most_lines - 1], lines[most_lines - 1][:-2] + "..."]


def _runs(text: str, size: int) -> Iterator[tuple[str, Font]]:
    run = ""
    font = _own_font(size)
    for shown, its_font in (_glyph(letter, size) for letter in text):
        if its_font is not font:
            yield run, font
            run = ""
            font = its_font
        run += shown
    yield run, font


@lru_cache(maxsize=4096)
def _advance(letter: str, size: int) -> float:
    shown, font = _glyph(letter, size)
    return font.getlength(shown)


@lru_cache(maxsize=4096)
def _glyph(letter: str, size: int) -> tuple[str, Font]:
    own = _own_font(size)
    if not letter.isprintable():
        return " ", own
    if letter.isascii() or _has(own, letter):
        return letter, own
    for name in _SYSTEM_FONTS:
        if (font := _system_font(name, size)) and _has(font, letter):
            return letter, font
    return f"[{ord(letter):X}]", own


def _has(font: Font, letter: str) -> bool:
    return bytes(font.getmask(letter)) != bytes(font.getmask(_NO_GLYPH))


@cache
def _own_font(size: int) -> Font:
    return ImageFont.load_default(size)


@cache
def _system_font(name: str, size: int) -> Font | None:
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        return None
