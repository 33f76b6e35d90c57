"""What should happen when an MJCF file is run. `primitive_constraints.json` lists these under `simulations`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..json_entry import Entry
from ..scene.pieces import bounds_of, piece_containing
from ..schemas import Contact
from .moments import Moment

_NEAR_PERSON, _NEAR_PROP = 0.5, 0.3
# Shares of the weight. A backrest or an armrest may bear nothing.
_LEAST_LOAD = {"pelvis": 0.2, "left_foot": 0.005, "right_foot": 0.005}
_LEAST_LOAD_ALOFT = 0.05
GRAVITY = 9.81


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
            least = _LEAST_LOAD.get(contact.part, 0.0) * snapshot.pose.skeleton.mass
            names = [] if contact.object is None else [contact.object]
            if contact.object in masses:
                least = _LEAST_LOAD_ALOFT * masses[contact.object] * moment.is_aloft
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
    """The solids that the person or a prop could meet before the verdict is clear, less those that the slot ignores."""
    snapshot = moment.snapshot
    scene, centres = snapshot.scene, snapshot.pose.sphere_centres
    boxes = [(centres.min(axis=0) - _NEAR_PERSON, centres.max(axis=0) + _NEAR_PERSON)]
    for prop in snapshot.props:
        low, high = bounds_of(item for item in map(scene.__getitem__, scene.family(prop.name)) if item.mesh is not None)
        boxes.append((np.r_[low[:2], snapshot.floor] - _NEAR_PROP, high + _NEAR_PROP))
    ignored = (name for name in moment.result.slot.overrides.ignored_obstacles if name in scene)
    left_out = {member for name in ignored for member in scene.family(name)}
    found = dict.fromkeys(item.name for box in boxes for item in scene.solids_within(*box))
    return [name for name in found if name not in left_out]
