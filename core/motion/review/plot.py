"""A review as a picture: one lane a measure, with time across and the limit as a line."""

import io
from collections.abc import Mapping

import numpy as np
from PIL import Image

from ...base.curves import runs
from ...reporting import palette
from ...reporting.lettering import lettered, shortened
from ...reporting.pen import Pen
from .review import Review

_WIDTH = 900  # pixels, as are the five below
_LANE = 38
_HEAD = 50
_FOOT = 26
_LEFT = 165
_RIGHT = 14
_TOP_SHARE = 2.0  # of its limit, above which a value is cut off
_MOST_PLOTS = 12


def plot_png(reviews: Mapping[str, Review]) -> bytes:
    """Several motions stand side by side, two to a row."""
    plots = [plot_of(name, review) for name, review in list(reviews.items())[:_MOST_PLOTS]]
    columns = min(len(plots), 2)
    height = max(plot.height for plot in plots)
    sheet = Image.new("RGB", (columns * _WIDTH, -(-len(plots) // columns) * height), palette.PAPER)
    for number, plot in enumerate(plots):
        sheet.paste(plot, (number % columns * _WIDTH, number // columns * height))
    content = io.BytesIO()
    sheet.save(content, "PNG", optimize=True)
    return content.getvalue()


def plot_of(name: str, review: Review) -> Image.Image:
    bottom = _HEAD + _LANE * len(review.measures)
    pen = Pen(Image.new("RGB", (_WIDTH, bottom + _FOOT), palette.PAPER))
    xs = np.linspace(_LEFT, _WIDTH - _RIGHT, review.frame_count)
    verdict, colour = ("passes", palette.ACCEPTED) if review.passed else ("fails", palette.REJECTED)
    pen.text((10, 6), f"{shortened(name, 90)} {verdict}", 15, colour)
    for number, code in enumerate(review.measures):
        top = _HEAD + number * _LANE
        worst = review.worst(code)
        colour = palette.REJECTED if worst.value > worst.limit else palette.INK
        pen.text((10, top + 2), worst.definition.label, 13, colour)
        pen.text((10, top + 18), " of ".join(worst.figures), 11, palette.FAINT)
        _lane(pen, review, code, xs, top, _LANE - 4)
    for stage in review.stages:
        x = xs[stage.first_frame]
        room = xs[stage.last_frame] - x
        pen.line([(x, _HEAD - 18), (x, bottom)], palette.FURNITURE, 1)
        if lettered(stage.name, 11).width < room:
            pen.text((x + 3, _HEAD - 18), stage.name, 11, palette.FAINT)
    pen.text((10, bottom + 4), "Frame", 11, palette.FAINT)
    for frame in range(0, review.frame_count, 30 * -(-review.frame_count // 450)):
        pen.line([(xs[frame], bottom - 4), (xs[frame], bottom + 2)], palette.FAINT, 1)
        pen.text((xs[frame] - lettered(str(frame), 11).width / 2, bottom + 4), str(frame), 11, palette.FAINT)
    return pen.finished()


def square_plot(review: Review, size: int) -> Image.Image:
    """For a narrow panel, with each label inside its lane."""
    pen = Pen(Image.new("RGB", (size, size), palette.PAPER))
    lane = size / len(review.measures)
    xs = np.linspace(0.36 * size, size - 4, review.frame_count)
    letters = size // 25
    for number, code in enumerate(review.measures):
        colour = palette.REJECTED if np.nanmax(review.shares(code)) > 1 else palette.INK
        pen.text((3, (number + 0.5) * lane - 0.7 * letters), code.replace("_", " ").capitalize(), letters, colour)
        _lane(pen, review, code, xs, number * lane + 1, lane - 2)
    return pen.finished()


def _lane(pen: Pen, review: Review, code: str, xs: np.ndarray, top: float, height: float) -> None:
    shares = review.shares(code)
    points = np.c_[xs, top + height * (1 - np.minimum(shares / _TOP_SHARE, 1.0))]
    pen.box([(xs[0], top), (xs[-1], top + height)], palette.FLOOR)
    for first, last in runs(shares > 1, 2):
        pen.box([(xs[first] - 2, top), (xs[last] + 2, top + height)], palette.REJECTED_BODY)
    pen.line([(x, top + height * (1 - 1 / _TOP_SHARE)) for x in xs[[0, -1]]], palette.SOCKETED, 1)
    for first, last in runs(np.isfinite(shares)):
        if first == last:
            pen.circle(points[first], 1.8, palette.REJECTED if shares[first] > 1 else palette.ROUTE)
        else:
            pen.line(points[first : last + 1], palette.ROUTE)
