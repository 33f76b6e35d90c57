"""What is around a seat while someone gets into it: things that stay put, and perhaps a chair that does not."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import transform_rows
from ...body.rig import Rig
from ...scene.obstacles import Obstacles
from ...scene.surroundings import Surroundings, obstacles_of_parts
from ..fitting.tables import Table
from ..situation import Situation
from .chairs import Chair
from .elbowroom import RADIUS, Elbowroom
from .stations import ORIGIN, matrices_of, seen_from

_REACH = RADIUS + 0.6


@dataclass(frozen=True, eq=False)
class Scenery:
    """In the stance frame under the socket. The situation has the chair where it ends up, at that frame's origin."""

    situation: Situation
    stance_to_world: Floats
    chair: Chair | None
    table: Table | None
    _obstacles: dict[bytes, Obstacles] = field(default_factory=dict)
    _rooms: dict[bytes, Elbowroom] = field(default_factory=dict)

    @property
    def rig(self) -> Rig:
        return self.situation.rig

    @property
    def size(self) -> float:
        return self.situation.skeleton.size

    @cached_property
    def own(self) -> frozenset[str]:
        """The names of the seat's own parts."""
        return self.situation.own | {part.name for part in self.situation.piece.members}

    @cached_property
    def fixed(self) -> Obstacles:
        """All that stays put."""
        return self._fixed_surroundings.around(self.stance_to_world, _REACH)

    @cached_property
    def moving(self) -> Obstacles | None:
        """The chair alone, at the origin."""
        return obstacles_of_parts(self.chair.parts, self.stance_to_world, self.rig.device) if self.chair else None

    def obstacles(self, chair_station: Floats) -> Obstacles:
        """Everything, with the chair at a station."""
        if self.chair is None:
            return self.fixed
        if (key := chair_station.tobytes()) not in self._obstacles:
            solids = [*self.chair.parts_at(chair_station), *self.fixed.objects]
            self._obstacles[key] = obstacles_of_parts(solids, self.stance_to_world, self.rig.device)
        return self._obstacles[key]

    def elbowroom(self, chair_station: Floats) -> Elbowroom:
        if self.chair is None:
            return self._fixed_room
        if (key := chair_station.tobytes()) not in self._rooms:
            self._rooms[key] = self._fixed_room.with_parts(self.chair.parts_at(chair_station))
        return self._rooms[key]

    def situation_with_chair_at(self, station: Floats) -> Situation:
        if self.chair is None or not station.any():
            return self.situation
        return self.situation.with_furniture_at(self.chair.matrices_at(station))

    def gaps(self, points: Floats, chair_stations: Floats, reach: float) -> Floats:
        """From points (T, K, 3) to the nearest thing, with the chair at a station (T, 3) on each frame."""
        gaps = self.fixed.nearest(points, reach).distances
        return gaps if self.chair is None else np.minimum(gaps, self.gaps_to_the_chair(points, chair_stations, reach))

    def gaps_to_the_chair(self, points: Floats, chair_stations: Floats, reach: float) -> Floats:
        assert self.moving is not None
        back = matrices_of(seen_from(chair_stations, ORIGIN))
        return self.moving.nearest(transform_rows(back, points), reach).distances

    @cached_property
    def _fixed_surroundings(self) -> Surroundings:
        return self.situation.surroundings.without_parts(self.chair.parts if self.chair else ())

    @cached_property
    def _fixed_room(self) -> Elbowroom:
        return Elbowroom.draw(self.rig, self._fixed_surroundings, self.stance_to_world)
