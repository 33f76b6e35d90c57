"""Motion matching itself: play a clip, and jump whenever another frame suits the route better."""

from typing import NamedTuple, Protocol

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.frame_rate import FPS
from ...plan.ground import Ground
from ...plan.track import about_up
from .features import FEATURES, HIPS_VELOCITY, POSE, future_features
from .frames import Frames

_SEARCH_EVERY = 5  # frames
_WORTH_A_JUMP = 0.85  # of the distance from the query that playing on would have
_PULL = 0.12  # of the way back to the route, each frame
_URGENCY = 5.0  # the query's hips move with the leash, or a clip that is always about to set off would keep winning
_MOST_ASTRAY = 0.06
_MOST_TURNED_AWAY = np.radians(12)


class Source(Protocol):
    """A library, or the networks that stand in for one. A state is a vector that begins with its features."""

    @property
    def scales(self) -> Floats: ...

    def nearest(self, query: Floats) -> Floats: ...

    def following(self, state: Floats, played: int) -> Floats | None:
        """The next frame's state, `played` frames after a jump. None if it is time for another."""

    def frame(self, state: Floats) -> Frames: ...


class Played(NamedTuple):
    """Raw frames, whether each is the first after a jump, and where their root went."""

    frames: Frames
    jumps: Bools
    root: Ground


def play(source: Source, first_features: Floats, route: Ground) -> Played:
    """`first_features` are the pose features (15,) to begin with. The root travels as the clips do, on a leash."""
    count = len(route.yaws)
    root = Ground(route.positions.copy(), route.yaws.copy())
    jumps = np.zeros(count, bool)
    frames = []
    state: Floats | None = None
    features = first_features
    played = 0
    dragged = np.zeros(3)
    for frame in range(count):
        if state is None or played % _SEARCH_EVERY == 0:
            here = Ground(root.positions[frame : frame + 1], root.yaws[frame : frame + 1])
            query = np.r_[features, future_features(route, np.array([frame]), here)[0]]
            query[HIPS_VELOCITY] += _URGENCY * dragged
            found = source.nearest(query)
            if state is None or _distance(source, found, query) < _WORTH_A_JUMP * _distance(source, state, query):
                state = found
                played = 0
                jumps[frame] = True
        frames.append(source.frame(state))
        if frame + 1 < count:
            dragged = FPS * _travel(root, route, frame, frames[-1].travel[0] / FPS)
        following = source.following(state, played)
        played = played + 1
        features = state[POSE] if following is None else following[POSE]
        state = following
    return Played(Frames.joined(frames), jumps, root)


def _distance(source: Source, state: Floats, query: Floats) -> float:
    return float(np.linalg.norm((state[:FEATURES] - query) / source.scales))


def _travel(root: Ground, route: Ground, frame: int, step: Floats) -> Floats:
    """In place: the root's next frame. Returns how far the leash dragged it, in its own frame."""
    left, ahead, turn = step
    astray = root.positions[frame] + about_up(root.yaws[frame]) @ (left, 0.0, ahead) - route.positions[frame + 1]
    astray *= (1.0, 0.0, 1.0)
    root.positions[frame + 1] += astray * min(1 - _PULL, _MOST_ASTRAY / max(float(np.linalg.norm(astray)), 1e-9))
    turned_away = (1 - _PULL) * (root.yaws[frame] + turn - route.yaws[frame + 1])
    root.yaws[frame + 1] += np.clip(turned_away, -_MOST_TURNED_AWAY, _MOST_TURNED_AWAY)
    return (root.positions[frame + 1] - route.positions[frame + 1] - astray) @ about_up(root.yaws[frame])
