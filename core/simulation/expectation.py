"""What should happen when an MJCF file is run. `primitive_constraints.json` lists these under `simulations`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..base.coordinates import plan_to_world
from ..base.json_entry import Entry
from ..interactions.contact import Contact
from ..physics.snapshot import GRAVITY
from ..scene.obstacles import Obstacles
from ..scene.pieces import bounds_of, piece_containing
from .moments import Moment

_NEAR = 0.2


@dataclass(frozen=True)
class Bearing:
    """A scheduled contact. `bodies` are those of its object; with none, anything that is fixed counts."""

    part: str
    object: str | None
    bodies: tuple[str, ...]
    least_force: float


@dataclass(frozen=True)
class Loose:
    object: str
    body: str
    is_held: bool
    is_let_go: bool


@dataclass(frozen=True)
class Expectation:
    """`nearby` are the furniture's bodies that are worth compiling."""

    name: str
    file: str
    frame: int
    contacts: tuple[Bearing, ...]
    props: tuple[Loose, ...]
    nearby: tuple[str, ...]
    limits: Mapping[str, float]
    """The slot's own, which win over those of the settings."""

    @classmethod
    def of(cls, moment: Moment, body_names: Mapping[str, str]) -> "Expectation":
        snapshot = moment.snapshot
        scene, masses = snapshot.scene, {prop.name: prop.mass for prop in snapshot.props}

        def bearing(contact: Contact) -> Bearing:
            least = contact.bears * snapshot.pose.skeleton.mass
            names = [] if contact.object is None else [contact.object]
            if contact.object in masses:
                least = 0.05 * masses[contact.object] * moment.is_aloft
            elif contact.object is not None:
                names = [item.name for item in piece_containing(scene, contact.object).members]
                names += scene.family(contact.object)
            bodies = tuple(dict.fromkeys(body_names[name] for name in names if name in body_names))
            return Bearing(contact.part, contact.object, bodies, round(least * GRAVITY, 3))

        props = (Loose(prop.name, body_names[prop.name], bool(prop.hands), prop.is_let_go) for prop in snapshot.props)
        return cls(
            snapshot.name,
            moment.file,
            moment.frame,
            tuple(map(bearing, snapshot.contacts)),
            tuple(props),
            tuple(body_names[name] for name in nearby_objects(moment) if name in body_names),
            dict(moment.result.slot.overrides.limits),
        )

    def document(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def parse(cls, entry: Entry) -> "Expectation":
        contacts = tuple(
            Bearing(one.text("part"), one.text("object") or None, tuple(one.texts("bodies")), one.number("least_force"))
            for one in entry.items("contacts")
        )
        props = tuple(
            Loose(one.text("object"), one.text("body"), one.flag("is_held", False), one.flag("is_let_go", False))
            for one in entry.items("props")
        )
        limits = entry.child("limits")
        return cls(
            entry.text("name"),
            entry.text("file"),
            entry.integer("frame"),
            contacts,
            props,
            tuple(entry.texts("nearby")),
            {key: limits.number(key) for key in limits.values},
        )


def nearby_objects(moment: Moment) -> list[str]:
    """The solids that the person or what they hold could soon meet, less those that the slot ignores."""
    snapshot = moment.snapshot
    scene, pose, ignored = snapshot.scene, snapshot.pose, moment.result.slot.overrides.ignored_obstacles
    left_out = {member for name in ignored if name in scene for member in scene.family(name)}
    centres, reaches, found = pose.sphere_centres, pose.skeleton.spheres.radii + _NEAR, []
    for prop in (prop for prop in snapshot.props if prop.hands):
        found += scene.family(prop.name)
        bounds = bounds_of(item for item in map(scene.__getitem__, scene.family(prop.name)) if item.mesh is not None)
        centres = np.r_[centres, [bounds.mean(axis=0)]]
        reaches = np.r_[reaches, np.linalg.norm(np.ptp(bounds, axis=0)) / 2 + _NEAR]
    frame_to_world, reach = plan_to_world(pose.root_position, (1.0, 0.0, 0.0)), float(reaches.max())
    for item in scene.solids_within(centres.min(axis=0) - reach, centres.max(axis=0) + reach):
        distances = Obstacles([item], frame_to_world).nearest(centres - pose.root_position, reach).distances
        if item.name not in left_out and (distances < reaches).any():
            found.append(item.name)
    return list(dict.fromkeys(found))
