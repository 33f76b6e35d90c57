"""A phase once it is solved: its pose, the contacts that were made, and the checked track that leads there."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.frame_rate import FPS
from ..body.pose import Pose
from ..body.poses import Poses
from ..interactions.contact import Contact, On
from ..interactions.phase import ObjectMotion, Way
from .stage import ARRIVES_AT, EVERY_PART, ROOT_KEY_EVERY, ObjectKey, PoseKey, RootKey, Stage, frames_for_a_move

_SPARE_SHARE = 0.01  # keeps a rounded arrival ahead of the rest


class Load(NamedTuple):
    """What the hands hold. A clip of format 1 does not give its kilograms."""

    object: str
    hands: tuple[str, ...]
    mass: float | None


class Keyed(NamedTuple):
    """A key on the pose that lies a share of the way along a track. With no `parts`, it is a key of the route."""

    share: float
    parts: tuple[str, ...] = EVERY_PART
    is_whole: bool = True


@dataclass(frozen=True, eq=False)
class SolvedPhase:
    """All is in the world. Its frames mean something only once it is on a timeline."""

    name: str
    prompt: str
    seconds: float
    pose: Pose | None
    """None if the user has taken its key out of an exported clip."""
    contacts: tuple[Contact, ...]
    floor: float
    """The height that the person stands at."""
    way: Way
    object_motion: ObjectMotion = ObjectMotion.NONE
    load: Load | None = None
    track: Poses | None = None
    """A pose a frame, from the frame before the first up to the key frame. This is what is checked and played."""
    load_track: Floats | None = None
    """The load's matrix (N, 4, 4) beside each pose of `track`, if it moves."""
    furniture_tracks: Mapping[str, Floats] = field(default_factory=dict)
    """The matrix (N, 4, 4), beside each pose of `track`, of each part of a chair that the clip moves."""
    keyed: tuple[Keyed, ...] = ()
    """The keys that it has besides those of its pose."""
    leads_in: bool = False
    """It comes before its task's key pose. It does not rest at its end, and its own pose is no key."""
    is_on_route: bool = False
    """Its track is a part of the route, as side steps are."""
    first_frame: int = 0
    key_frame: int = 0
    last_frame: int = 0

    @property
    def busy_hands(self) -> tuple[str, ...]:
        """Those that end on a load, on furniture or on a handle."""
        limbs = (contact.limb for contact in self.contacts if contact.on in (On.LOAD, On.OBJECT, On.PART))
        return tuple(limb for limb in limbs if limb is not None and limb.endswith("hand"))

    @property
    def is_seated(self) -> bool:
        return any(contact.is_seat for contact in self.contacts)

    def first_frame_of(self, contact: Contact) -> int:
        """A contact lasts from there to the phase's last frame."""
        return self.first_frame + round(contact.start * (self.key_frame - self.first_frame))

    def timed(self, first_frame: int, frame_count: int | None, is_followed: bool) -> "SolvedPhase":
        """The phase on a timeline. If another follows, it arrives early and holds its pose."""
        count = frames_for_a_move(frame_count or self.seconds * FPS)
        arrival = round((ARRIVES_AT - _SPARE_SHARE) * (count - 1)) if is_followed and not self.leads_in else count - 1
        return replace(
            self,
            track=None if self.track is None else _resampled(self.track, arrival + 2),
            first_frame=first_frame,
            key_frame=first_frame + arrival,
            last_frame=first_frame + count - 1,
        )

    @property
    def stage(self) -> Stage:
        return Stage(self.name, self.prompt, self.first_frame, self.last_frame - self.first_frame + 1)

    @property
    def pose_keys(self) -> tuple[PoseKey, ...]:
        assert self.pose is not None
        keys = []
        for share, parts, is_whole in (key for key in self.keyed if key.parts):
            assert self.track is not None
            row = round(share * (len(self.track) - 1))
            keys.append(PoseKey(self.first_frame - 1 + row, self.track[row], parts, is_whole))
        frames = () if self.leads_in else dict.fromkeys((self.key_frame, self.last_frame))
        return (*keys, *(PoseKey(frame, self.pose) for frame in frames))

    @property
    def root_keys(self) -> tuple[RootKey, ...]:
        if self.track is None:
            return ()
        last = len(self.track) - 1
        wanted = [round(key.share * last) for key in self.keyed if not key.parts]
        rows = np.unique([*wanted, *(range(last, 0, -ROOT_KEY_EVERY) if self.is_on_route else ())]).astype(int)
        spots = np.c_[self.track.root_positions[rows, :2], np.full(len(rows), self.floor)]
        frames = (self.first_frame - 1 + rows).tolist()
        return tuple(RootKey(*key) for key in zip(frames, spots, self.track.fronts[rows], strict=True))

    @property
    def object_keys(self) -> tuple[ObjectKey, ...]:
        paths = dict(self.furniture_tracks)
        if self.load is not None and self.load_track is not None:
            paths[self.load.object] = self.load_track
        return tuple(
            ObjectKey(frame, name, matrix)
            for name, path in paths.items()
            for frame, matrix in zip(
                np.linspace(self.first_frame - 1, self.key_frame, len(path)).tolist(), path, strict=True
            )
        )


def _resampled(track: Poses, count: int) -> Poses:
    """The same curve at another pace, for a phase that a later slot's overrides have retimed."""
    if len(track) == count:
        return track
    return track.between_rows(np.linspace(0, len(track) - 1, count))
